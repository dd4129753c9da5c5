"""Reaches the OpenStack projects that all_projects or openstack_projects asks for."""

from __future__ import annotations

from dataclasses import replace

from ...core.errors import Refusal
from ...core.timing import retrying
from ...providers.openstack.client.deleted_projects import deleted_projects
from ...providers.openstack.client.session import Record
from ...providers.openstack.provider import OpenStack
from .settings import FleetSettings


def chosen_projects(home: OpenStack, settings: FleetSettings) -> tuple[list[OpenStack], list[str]]:
    """A connected provider for each project, and warnings. A wrong name is refused before anything is listed."""
    client, warnings = home.client, list[str]()
    if settings.projects:
        records = [client.find_project(wanted, "In openstack_projects,") for wanted in settings.projects]
    elif client.is_admin:
        records = retrying(client.projects, client.context.deadline)
        deleted, warnings = deleted_projects(client, records)
        records += deleted
    else:
        raise Refusal(
            "all_projects needs the admin role.", "Use an admin's login, or name your projects in openstack_projects."
        )
    once = {record["id"]: record for record in records}.values()
    return [_reach(home, record) for record in sorted(once, key=lambda record: record["name"])], warnings


def _reach(home: OpenStack, project: Record) -> OpenStack:
    if home.client.is_admin or project["id"] == home.client.project_id:
        return OpenStack(home.context, home.client.visit(project))
    # A member's token is for one project, so each other project needs a login of its own.
    request = home.context.request
    settings = request.settings.replacing(replace(home.client.settings, project=project["id"]))
    provider = OpenStack(replace(home.context, request=replace(request, settings=settings)))
    provider.connect()
    return provider
