"""Cinder and Manila."""

from __future__ import annotations

import uuid
from typing import ClassVar

from tests.lab.fast.services.base import Answer, Call, Collection, NotModelled, Refuse, WithMetadata


class Storage(WithMetadata):
    has_detail = True
    created = deleted = 202
    # The kind that this one is made from, and the field that names it.
    source: tuple[str, str] | None = None
    deletable: tuple[str, ...] = ("available", "error")
    refusal = 400

    def create(self, fields: dict, call: Call) -> dict:
        fields.pop("force", None)
        if self.source:
            self.others[self.source[0]].need(fields[self.source[1]])
        return super().create(fields, call)

    def is_in_use(self, record: dict) -> bool:
        return False

    def delete(self, record: dict, call: Call) -> None:
        if record["status"] not in self.deletable or self.is_in_use(record):
            raise Refuse(
                self.refusal, f"Invalid {self.singular}: status must be available or error, with nothing dependent."
            )
        super().delete(record, call)


class Volumes(Storage):
    kind = singular = "volume"
    service, path, plural, project_field = "cinder", "/v3/volumes", "volumes", "os-vol-tenant-attr:tenant_id"
    since: ClassVar = {"group_id": (3, 13), "shared_targets": (3, 48), "service_uuid": (3, 48)}
    deletable = ("available", "error", "error_extending", "error_restoring")

    def check(self, record: dict, call: Call) -> None:
        if "/metadata" in call.path and record["status"] in ("maintenance", "uploading"):
            raise Refuse(400, f"Invalid volume: Updating metadata is not allowed in {record['status']} status.")

    def post_action(self, record: dict, call: Call) -> Answer:
        if "os-extend" in call.body:
            return self._extend(record, call)
        if "os-unreserve" not in call.body:
            raise NotModelled
        if record["status"] == "attaching":
            record["status"] = "in-use" if record["attachments"] else "available"
        return Answer(202)

    def _extend(self, record: dict, call: Call) -> Answer:
        size = call.body["os-extend"]["new_size"]
        if size <= record["size"]:
            raise Refuse(400, "Invalid input received: New size for extend must be greater than current size.")
        if record["status"] != "available" and not (record["status"] == "in-use" and call.microversion >= (3, 42)):
            raise Refuse(400, f"Invalid volume: Volume {record['id']} status must be 'available' to extend.")
        self.store.change(record, size=size)
        return Answer(202)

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


class Attachments(Collection):
    """A volume's record holds its attachments: the finished ones in `attachments`, and the others in `_reserved`."""

    kind, service, path = "attachment", "cinder", "/v3/attachments"

    def _of(self, volume: dict) -> list[dict]:
        finished = [
            {"id": each["attachment_id"], "instance": each["server_id"], "status": "attached"}
            for each in volume["attachments"]
        ]
        return [{**each, "volume_id": volume["id"]} for each in (*finished, *volume.get("_reserved", ()))]

    def answer(self, call: Call, parts: list[str]) -> Answer:
        if call.microversion < (3, 27):
            raise Refuse(404, "The resource could not be found.")
        every = [each for volume in self.store.all("volume") for each in self._of(volume)]
        if call.method == "GET" and not parts:
            return Answer(200, {"attachments": [a for a in every if call.one("volume_id") in ("", a["volume_id"])]})
        if call.method == "POST" and not parts:
            asked = call.body["attachment"]
            volume = self.others["volume"].need(asked["volume_uuid"])
            made = {"id": str(uuid.uuid4()), "instance": asked.get("instance_uuid"), "status": "reserved"}
            volume.update(status="reserved", _reserved=[*volume.get("_reserved", ()), made])
            return Answer(200, {"attachment": made})
        if call.method != "DELETE":
            raise NotModelled
        for attachment in every:
            if attachment["id"] == parts[0]:
                return self._delete(attachment)
        raise Refuse(404, f"Volume attachment {parts[0]} could not be found.")

    def _delete(self, attachment: dict) -> Answer:
        if attachment["status"] == "attached" and self.store.get("server", attachment["instance"]):
            raise Refuse(409, f"Detach volume from instance {attachment['instance']} using the Compute API")
        volume = self.store.get("volume", attachment["volume_id"])
        volume["attachments"] = [each for each in volume["attachments"] if each["attachment_id"] != attachment["id"]]
        volume["_reserved"] = [each for each in volume.get("_reserved", ()) if each["id"] != attachment["id"]]
        volume["status"] = "in-use" if volume["attachments"] else "reserved" if volume["_reserved"] else "available"
        return Answer(200, {"attachments": self._of(volume)})


class Snapshots(Storage):
    kind = singular = "snapshot"
    service, path, plural = "cinder", "/v3/snapshots", "snapshots"
    project_field, source = "os-extended-snapshot-attributes:project_id", ("volume", "volume_id")
    since: ClassVar = {"group_snapshot_id": (3, 14), "user_id": (3, 41)}

    def delete(self, record: dict, call: Call) -> None:
        if not (self.store.ceph and self.store.all("volume", snapshot_id=record["id"])):
            super().delete(record, call)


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
    created, refusal = 200, 403
    deletable = ("available", "error", "inactive")

    def delete(self, record: dict, call: Call) -> None:
        if self.store.all("share_snapshot", share_id=record["id"]):
            raise Refuse(403, "Invalid share: Share still has 1 dependent snapshots.")
        super().delete(record, call)


class ShareSnapshots(Storage):
    kind, singular = "share_snapshot", "snapshot"
    service, path, plural, source = "manila", "/v2/snapshots", "snapshots", ("share", "share_id")
    since: ClassVar = {"metadata": (2, 73)}


COLLECTIONS = (Volumes, Attachments, Snapshots, Backups, Shares, ShareSnapshots)
