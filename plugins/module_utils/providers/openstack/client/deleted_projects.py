"""Projects that Keystone has deleted. The other services are not told, so such a project keeps its resources."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple

from ....core.errors import AccessFault, CloudError, Fault, Forbidden, Gone
from ....core.text import some
from ....core.timing import retrying

if TYPE_CHECKING:
    from .session import OpenStackClient, Record

PROJECT_ID = re.compile(r"[0-9a-f]{32}")


class Holding(NamedTuple):
    """A listing in which an admin sees the resources of every project."""

    service: str
    path: str
    key: str
    # The field that holds a record's project, and the query parameter that narrows the listing to one project.
    field: str = "project_id"
    parameter: str = "project_id"
    query: Mapping[str, Any] = {}
    headers: Mapping[str, str] = {}


_ALL = {"all_tenants": 1}
_SERVERS = Holding("nova", "/servers/detail", "servers", "tenant_id", "tenant_id", _ALL)
# A resource of most other kinds needs one of these, as a subnet needs a network and a snapshot needs a volume.
_HOLDINGS = (
    *(
        Holding("neutron", f"/{key}", key, query={"fields": ["id", "project_id"]})
        for key in ("networks", "ports", "routers", "floatingips")
    ),
    Holding(
        "neutron", "/security-groups", "security_groups", parameter="", query={"fields": ["id", "project_id", "name"]}
    ),
    _SERVERS,
    Holding("nova", "/os-server-groups", "server_groups", parameter="", query={"all_projects": True}),
    Holding("cinder", "/volumes/detail", "volumes", "os-vol-tenant-attr:tenant_id", query=_ALL),
    Holding("octavia", "/lbaas/loadbalancers", "loadbalancers"),
    Holding("glance", "/images", "images", "owner", "owner", {"limit": 1000}),
    Holding("manila", "/shares/detail", "shares", query=_ALL),
    Holding("designate", "/zones", "zones", "project_id", "", {"limit": "max"}, {"X-Auth-All-Projects": "true"}),
    Holding("heat", "/stacks", "stacks", "project", ""),
    Holding("magnum", "/clusters/detail", "clusters", parameter=""),
)


def _record(project_id: str) -> Record:
    return {"id": project_id, "name": project_id, "enabled": False, "deleted": True}


def _read(client: OpenStackClient, holding: Holding, **query: Any) -> list[Record]:
    service, path, key = holding[:3]
    return retrying(
        lambda: [*client.pages(service, path, key, {**holding.query, **query}, headers=holding.headers)],
        client.context.deadline,
    )


def in_keystone(client: OpenStackClient, project_id: str) -> Record | None:
    """Reads a project by id. Keystone's listing may be cut short, so only a 404 proves that a project is gone."""
    try:
        reply = retrying(lambda: client.get("keystone", f"/projects/{project_id}"), client.context.deadline)
    except Gone:
        return None
    return dict(reply["project"])


def deleted_project(client: OpenStackClient, project_id: str) -> Record:
    """Refuses an id of which no service has a trace, because a mistyped id would look like an empty project."""
    failures = []
    # Nova's deleted servers and Neutron's default security group outlast a teardown, so a second run is not refused.
    traces = (*_HOLDINGS, _SERVERS._replace(query={**_ALL, "deleted": True}))
    for holding in (each for each in traces if client.has(each.service)):
        try:
            records = _read(client, holding, **({holding.parameter: project_id} if holding.parameter else {}))
        except CloudError as error:
            failures.append(str(error))
            continue
        if any(record.get(holding.field) == project_id for record in records):
            return _record(project_id)
    if client.has("swift") and _has_containers(client.visit(_record(project_id))):
        return _record(project_id)
    unread = f" Not every service answered: {failures[0]}." if failures else ""
    raise AccessFault(
        Fault.UNKNOWN_PROJECT,
        f"Keystone has no project {project_id}, and no resource of such a project was found.{unread}",
        "Check openstack_project. find_clusters.yml with all_projects=true shows the ids of deleted projects that "
        "still have resources. If an earlier run emptied this project, nothing is left to do.",
    )


def _has_containers(client: OpenStackClient) -> bool:
    try:
        reply = retrying(lambda: client.request("swift", "HEAD", ""), client.context.deadline)
    except CloudError:
        return False
    return str(reply.headers.get("X-Account-Container-Count", "0")) != "0"


def deleted_projects(client: OpenStackClient, living: Collection[Record]) -> tuple[list[Record], list[str]]:
    """The deleted projects that still have resources, and warnings. `living` is Keystone's listing of projects."""
    failures: list[str] = []

    def owners(holding: Holding) -> Iterator[str]:
        try:
            records = _read(client, holding)
        except CloudError as error:
            failures.append(str(error))
            return
        for record in records:
            # Neutron makes this group for every project, and nothing deletes it.
            if (holding.key, record.get("name")) != ("security_groups", "default"):
                yield record.get(holding.field) or ""

    def is_gone(project_id: str) -> bool:
        try:
            return in_keystone(client, project_id) is None
        except Forbidden:
            return False  # it is in a domain that this admin may not see
        except CloudError as error:
            failures.append(str(error))
            return False

    with ThreadPoolExecutor(min(8, client.context.request.concurrency)) as pool:
        found = pool.map(lambda holding: set(owners(holding)), [each for each in _HOLDINGS if client.has(each.service)])
        unlisted = sorted(filter(PROJECT_ID.fullmatch, set().union(*found) - {project["id"] for project in living}))
        gone = [id for id, is_deleted in zip(unlisted, pool.map(is_gone, unlisted), strict=True) if is_deleted]
    warnings = []
    if gone:
        warnings.append(
            f"These projects were deleted but still have resources: {some(gone, 20)}. "
            "To clean one up, give its id as openstack_project."
        )
    if failures:
        warnings.append(f"Deleted projects may be missing from this listing: {min(failures)}. Run again.")
    return [*map(_record, gone)], warnings
