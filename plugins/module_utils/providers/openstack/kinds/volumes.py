"""Volumes and their snapshots."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ....core.discovery.capabilities import DeletesLater, Markable
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....domain.openstack import kinds
from ....domain.openstack.details import VolumeAttachment, VolumeCopyDetails, VolumeDetails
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
    name, member = kinds.VOLUME, "volume"
    role = Role.VOLUME
    path, collection = "/volumes", "volumes"
    project_field = "os-vol-tenant-attr:tenant_id"

    def resource(self, record: Record) -> Resource:
        ref = self.ref(record)
        attachments = tuple(
            VolumeAttachment(entry["server_id"], entry.get("device") or "")
            for entry in record["attachments"]
            if entry.get("server_id")
        )
        links = [Link(Ref(kinds.SERVER, attachment.server_id), LinkType.USES, ref) for attachment in attachments]
        if record.get("snapshot_id"):
            links.append(Link(ref, LinkType.PRECEDES, Ref(kinds.SNAPSHOT, record["snapshot_id"])))
        # A restore copies the name, the description and the metadata of the volume that was backed up.
        backup = (record.get("metadata") or {}).get("src_backup_id")
        details = VolumeDetails(record.get("size") or 0, attachments)
        return self.build(record, links=tuple(links), details=details, copy_of=f"backup {backup}" if backup else "")


class Snapshots(CinderKind):
    name, member = kinds.SNAPSHOT, "snapshot"
    path, collection = "/snapshots", "snapshots"
    project_field = "os-extended-snapshot-attributes:project_id"

    def resource(self, record: Record) -> Resource:
        link = Link(self.ref(record), LinkType.USES, Ref(kinds.VOLUME, record["volume_id"]))
        return self.build(
            record, links=(link,), details=VolumeCopyDetails(record.get("size") or 0, record["volume_id"])
        )
