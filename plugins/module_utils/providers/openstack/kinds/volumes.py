"""Volumes and their snapshots."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ....core.discovery.capabilities import DeletesLater, Markable
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource, Role
from ..client.session import Record
from .rest import RestKind


class CinderKind(RestKind, DeletesLater, Markable):
    service, listing_suffix = "cinder", "/detail"
    mark_fields = ("description", "metadata")

    def filters(self) -> Mapping[str, Any]:
        return {"all_tenants": 1, "project_id": self.client.project_id} if self.client.visiting else {}

    def build(self, record: Record, **fields: Any) -> Resource:
        common = {"holds_data": True, "markable": True, "leaving": record["status"] == "deleting"}
        if record["status"] == "error_deleting":
            fields["obstacle"] = "Cinder failed to delete it (error_deleting); an admin must reset its state"
        return super().build(record, **{**common, **fields})

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        self.write_metadata(resource, add, remove)


class Volumes(CinderKind):
    name = member = "volume"
    role = Role.VOLUME
    path, collection = "/volumes", "volumes"
    project_field = "os-vol-tenant-attr:tenant_id"

    def resource(self, record: Record) -> Resource:
        ref = self.ref(record)
        servers = [attachment["server_id"] for attachment in record["attachments"] if attachment.get("server_id")]
        links = [Link(Ref("server", server_id), LinkType.USES, ref) for server_id in servers]
        if record.get("snapshot_id"):
            links.append(Link(ref, LinkType.PRECEDES, Ref("snapshot", record["snapshot_id"])))
        # A restore copies the name, the description and the metadata of the volume that was backed up.
        backup = (record.get("metadata") or {}).get("src_backup_id")
        return self.build(record, links=tuple(links), copy_of=f"backup {backup}" if backup else "")


class Snapshots(CinderKind):
    name = member = "snapshot"
    path, collection = "/snapshots", "snapshots"
    project_field = "os-extended-snapshot-attributes:project_id"

    def resource(self, record: Record) -> Resource:
        return self.build(record, links=(Link(self.ref(record), LinkType.USES, Ref("volume", record["volume_id"])),))
