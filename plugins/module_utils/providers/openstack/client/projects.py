"""Finds the project that the user named."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....core.errors import AccessFault, CloudError, Fault, Retryable
from ....core.text import printable, some
from ....core.timing import retrying
from .deleted_projects import PROJECT_ID, deleted_project, in_keystone

if TYPE_CHECKING:
    from .session import OpenStackClient, Record


def find_project(client: OpenStackClient, wanted: str, option: str) -> Record:
    """`wanted` is a name or an id. An admin may also give the id of a deleted project."""
    # Keystone's ids are lower case with no dashes, but some tools print them as a UUID.
    as_id = wanted.lower().replace("-", "")
    try:
        projects = retrying(client.projects, client.context.deadline)
        found = [project for project in projects if wanted in (project["id"], project["name"])]
        found = found or [project for project in projects if project["id"] == as_id]
        if not found and client.is_admin and PROJECT_ID.fullmatch(as_id):
            return in_keystone(client, as_id) or deleted_project(client, as_id)
    except CloudError as error:
        fault = Fault.UNREACHABLE if isinstance(error, Retryable) else Fault.UNKNOWN_PROJECT
        cause = printable(f"{option} '{wanted}' cannot be looked up: {error}.")
        raise AccessFault(fault, cause, "Check its name, or give its id.") from None
    if len(found) == 1:
        return found[0]
    problem = f"fits {len(found)} projects" if found else "is not a project that this login can reach"
    fix = f"Use one of: {some((project['id' if found else 'name'] for project in found or projects), 10)}."
    if client.is_admin and not found:
        fix += " If the project was deleted, give its id of 32 characters."
    raise AccessFault(Fault.UNKNOWN_PROJECT, printable(f"{option} '{wanted}' {problem}."), printable(fix))
