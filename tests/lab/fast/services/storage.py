"""Cinder and Manila."""

from __future__ import annotations

from typing import ClassVar

from tests.lab.fast.services.base import Call, Refuse, WithMetadata


class Storage(WithMetadata):
    has_detail = True
    created = deleted = 202
    # The kind that this one is made from, and the field that names it.
    source: tuple[str, str] | None = None

    def create(self, fields: dict, call: Call) -> dict:
        fields.pop("force", None)
        if self.source:
            self.others[self.source[0]].need(fields[self.source[1]])
        return super().create(fields, call)

    def is_in_use(self, record: dict) -> bool:
        return False

    def delete(self, record: dict, call: Call) -> None:
        if record["status"] not in ("available", "error") or self.is_in_use(record):
            raise Refuse(400, f"Invalid {self.singular}: status must be available or error, with nothing dependent.")
        super().delete(record, call)


class Volumes(Storage):
    kind = singular = "volume"
    service, path, plural, project_field = "cinder", "/v3/volumes", "volumes", "os-vol-tenant-attr:tenant_id"
    since: ClassVar = {"group_id": (3, 13), "shared_targets": (3, 48), "service_uuid": (3, 48)}

    def create(self, fields: dict, call: Call) -> dict:
        if image_id := fields.pop("imageRef", None):
            image = self.others["image"].need(image_id)
            copied = ("checksum", "container_format", "disk_format", "min_disk", "min_ram", "os_distro", "size")
            metadata = {name: str(image[name]) for name in copied if name in image}
            metadata.update(image_id=image_id, image_name=image["name"])
            fields.update(bootable="true", volume_image_metadata=metadata)
        return super().create(fields, call)

    def is_in_use(self, record: dict) -> bool:
        return bool(record["attachments"] or self.store.all("snapshot", volume_id=record["id"]))


class Snapshots(Storage):
    kind = singular = "snapshot"
    service, path, plural = "cinder", "/v3/snapshots", "snapshots"
    project_field, source = "os-extended-snapshot-attributes:project_id", ("volume", "volume_id")
    since: ClassVar = {"group_snapshot_id": (3, 14), "user_id": (3, 41)}


class Backups(Storage):
    kind = singular = "backup"
    service, path, plural, source = "cinder", "/v3/backups", "backups", ("volume", "volume_id")
    since: ClassVar = {"metadata": (3, 43)}

    def create(self, fields: dict, call: Call) -> dict:
        if fields.pop("incremental", False):
            parent = self.store.all(self.kind, volume_id=fields["volume_id"])[-1]
            parent["has_dependent_backups"] = True
            fields.update(is_incremental=True, _parent=parent["id"])
        return super().create(fields, call)

    def is_in_use(self, record: dict) -> bool:
        return record["has_dependent_backups"]

    def delete(self, record: dict, call: Call) -> None:
        super().delete(record, call)
        if parent := self.store.get(self.kind, record.get("_parent")):
            parent["has_dependent_backups"] = bool(self.store.all(self.kind, _parent=parent["id"]))


class Shares(Storage):
    kind = singular = "share"
    service, path, plural = "manila", "/v2/shares", "shares"
    created = 200

    def delete(self, record: dict, call: Call) -> None:
        if self.store.all("share_snapshot", share_id=record["id"]):
            raise Refuse(403, "Invalid share: Share still has 1 dependent snapshots.")
        super().delete(record, call)


class ShareSnapshots(Storage):
    kind, singular = "share_snapshot", "snapshot"
    service, path, plural, source = "manila", "/v2/snapshots", "snapshots", ("share", "share_id")
    since: ClassVar = {"metadata": (2, 73)}


COLLECTIONS = (Volumes, Snapshots, Backups, Shares, ShareSnapshots)
