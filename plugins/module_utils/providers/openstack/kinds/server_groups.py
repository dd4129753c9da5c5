"""Server groups."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ....core.model import Link, LinkType, Ref, Resource
from ....domain.openstack import kinds
from ....domain.openstack.details import ProjectDetails
from ..client.session import Record
from .rest import RestKind

# Nova gives no `next` link for server groups. After a page of at least this size, we ask for another.
MAYBE_CUT = 50


class ServerGroups(RestKind):
    name, member = kinds.SERVER_GROUP, "server_group"
    service, path, collection = "nova", "/os-server-groups", "server_groups"
    holds_marks = False

    def records(self, **filters: Any) -> Iterator[Record]:
        query: dict[str, Any] = {"all_projects": True} if self.client.visiting else {}
        seen: set[str] = set()
        while True:
            page = [r for r in self.client.pages("nova", self.path, self.collection, query) if r["id"] not in seen]
            yield from (record for record in page if record["project_id"] == self.client.project_id)
            seen.update(record["id"] for record in page)
            if len(page) < MAYBE_CUT:
                return
            query["offset"] = len(seen)

    def resource(self, record: Record) -> Resource:
        ref = self.ref(record)
        links = tuple(Link(Ref(kinds.SERVER, id), LinkType.KEEPS, ref) for id in record["members"])
        return self.build(record, links=links, details=ProjectDetails(record["project_id"]))
