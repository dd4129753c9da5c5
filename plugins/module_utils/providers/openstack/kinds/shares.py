"""Manila's shares and their snapshots."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....core.discovery.capabilities import Markable, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.errors import CloudError
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource
from ....domain.openstack import kinds
from ....domain.openstack.details import ShareSnapshotDetails, StorageDetails
from ..client.replies import status_of
from ..client.session import Record
from . import states
from .stateful import StatefulKind

# Snapshots have metadata from microversion 2.73 (Antelope). Everything else that we read is in 2.17 (Newton).
WITH_SNAPSHOT_METADATA, OLDEST = "2.73", "2.17"


class ManilaKind(StatefulKind, Markable, RarelyUsed):
    service, listing_suffix = "manila", "/detail"
    mark_fields = ("description", "metadata")
    version = WITH_SNAPSHOT_METADATA

    def expected(self, discovery: Discovery) -> bool:
        return "openshift" in discovery.makers or bool(
            discovery.owned(kinds.SHARE) or discovery.owned(kinds.SHARE_SNAPSHOT)
        )

    def headers(self) -> Mapping[str, str]:
        return {"X-OpenStack-Manila-API-Version": self.version}

    def filters(self) -> Mapping[str, Any]:
        return {"all_tenants": 1, "project_id": self.client.project_id} if self.client.visiting else {}

    def records(self, **filters: Any) -> Iterator[Record]:
        """Pages by offset.

        Manila ignores the marker in its own `next` link, and gives no link when it shortens a page.
        """
        seen: set[str] = set()
        while page := [record for record in self._page(len(seen)) if record["id"] not in seen]:
            seen.update(record["id"] for record in page)
            yield from page

    def _page(self, offset: int) -> Sequence[Record]:
        query = {**self.filters(), "offset": offset, "sort_key": "id"}
        try:
            page = self.client.get("manila", self.path + self.listing_suffix, params=query, headers=self.headers())
        except CloudError as error:
            if status_of(error) != 406 or self.version == OLDEST:
                raise
            self.version = OLDEST
            return self._page(offset)
        return [*page[self.collection]]

    def build(self, record: Record, **fields: Any) -> Resource:
        # Manila does not show when a state began, except for the first one.
        status = record["status"]
        by_state = self.states.fields(
            record["id"], status, record["created_at"] if status.startswith("creating") else None
        )
        return super().build(record, holds_data=True, markable="metadata" in record, **{**fields, **by_state})

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        self.write_metadata(resource, add, remove)


class Shares(ManilaKind):
    name, member = kinds.SHARE, "share"
    table = states.SHARE
    path, collection = "/shares", "shares"

    def resource(self, record: Record) -> Resource:
        origin = record.get("snapshot_id")
        links = (Link(self.ref(record), LinkType.PRECEDES, Ref(kinds.SHARE_SNAPSHOT, origin)),) if origin else ()
        obstacle = "it has replicas; delete those first" if record.get("has_replicas") else ""
        return self.build(record, links=links, obstacle=obstacle, details=StorageDetails(record.get("size") or 0))

    def delete(self, resource: Resource) -> None:
        group = resource.facts.get("share_group_id")
        query = {"share_group_id": group} if group else {}
        self.client.request("manila", "DELETE", self.path_of(resource), params=query, headers=self.headers())


class ShareSnapshots(ManilaKind):
    name, member = kinds.SHARE_SNAPSHOT, "snapshot"
    table = states.SHARE_SNAPSHOT
    path, collection = "/snapshots", "snapshots"

    def offers(self, field: str) -> bool:
        return field != "metadata" or self.version != OLDEST

    def resource(self, record: Record) -> Resource:
        link = Link(self.ref(record), LinkType.USES, Ref(kinds.SHARE, record["share_id"]))
        return self.build(
            record, links=(link,), details=ShareSnapshotDetails(record.get("size") or 0, record["share_id"])
        )
