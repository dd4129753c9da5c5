"""Volumes and their snapshots."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....core.discovery.capabilities import ListsForCluster, Markable, Repairable
from ....core.discovery.discover import Discovery
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.remedy import Remedy, Repair, Stuck, Who
from ....core.text import some
from ....domain.openstack import kinds
from ....domain.openstack.details import VolumeAttachment, VolumeCopyDetails, VolumeDetails
from ..client.session import OpenStackClient, Record
from . import attachments, states
from .stateful import StatefulKind, for_id, stopped

_UNRESERVE = Repair("unreserved first, because its attach never finished")
_DETACH = Remedy(
    Who.USER, "delete its attachment", "openstack --os-volume-api-version 3.27 volume attachment delete {id}"
)
_DETACH_IF_UNUSED = _DETACH._replace(action="make sure that nothing uses it, and delete its attachment")
_FLATTEN = Remedy(Who.ADMIN, "make that volume independent of the snapshot", "rbd flatten POOL/volume-{id}")


class CinderKind(StatefulKind, Markable):
    service, listing_suffix = "cinder", "/detail"
    mark_fields = ("description", "metadata")

    def filters(self) -> Mapping[str, Any]:
        return {"all_tenants": 1, "project_id": self.client.project_id} if self.client.visiting else {}

    def build(self, record: Record, **fields: Any) -> Resource:
        return super().build(record, **{"holds_data": True, "markable": True, **self.by_state(record), **fields})

    def by_state(self, record: Record) -> dict[str, Any]:
        return self.states.fields(record["id"], record["status"], record.get("updated_at") or record.get("created_at"))

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        if resource.frozen and resource.remedy:
            raise Stuck(resource.obstacle, resource.remedy)
        self.write_metadata(resource, add, remove)


class Volumes(CinderKind, ListsForCluster, Repairable):
    name, member = kinds.VOLUME, "volume"
    role = Role.VOLUME
    table = states.VOLUME
    path, collection = "/volumes", "volumes"
    project_field = "os-vol-tenant-attr:tenant_id"

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        self._known_servers: set[str] = set()

    def resources(self, records: Iterable[Record]) -> Iterator[Resource]:
        volumes = [*records]
        unsettled = [*filter(attachments.may_have_unfinished, volumes)]
        found = attachments.by_volume(self.client, unsettled) if unsettled else {}
        for volume in unsettled:
            volume["all_attachments"] = found.get(volume["id"])
        return super().resources(volumes)

    def resource(self, record: Record) -> Resource:
        ref = self.ref(record)
        finished = tuple(
            VolumeAttachment(entry["server_id"], entry.get("device") or "")
            for entry in record["attachments"]
            if entry.get("server_id")
        )
        links = [Link(Ref(kinds.SERVER, server), LinkType.USES, ref) for server in _servers(record)]
        if record.get("snapshot_id"):
            links.append(Link(ref, LinkType.PRECEDES, Ref(kinds.SNAPSHOT, record["snapshot_id"])))
        # A restore copies the name, the description and the metadata of the volume that was backed up.
        backup = (record.get("metadata") or {}).get("src_backup_id")
        details = VolumeDetails(record.get("size") or 0, finished)
        return self.build(record, links=tuple(links), details=details, copy_of=f"backup {backup}" if backup else "")

    def by_state(self, record: Record) -> dict[str, Any]:
        status, held = record["status"], _attachments(record)
        if not held or status not in attachments.ATTACHING_STATES:
            fields = super().by_state(record)
            if "obstacle" in fields and status == "attaching":
                return {"repair": _UNRESERVE}
            return {**fields, "frozen": "obstacle" in fields and status in states.VOLUME_FROZEN}
        self.states.fields(record["id"], "attached", None)  # if its attachments go, the state's age starts then
        if outside := [each for each in held if not each.server_id and each.status != "reserved"]:
            return stopped("it is attached to a host outside Nova", for_id(_DETACH, outside[0].id))
        if attachments.may_have_unfinished(record):
            return {"repair": Repair(f"its attachment deleted first, because it is {status}")}
        return {}

    def follow(self, discovery: Discovery) -> Iterator[Resource]:
        """Adds a repair to each volume whose servers are all gone, and stops where Nova cannot tell."""
        self._known_servers.update(server.id for server in discovery.graph.of_kind(kinds.SERVER))
        for volume in discovery.owned(self.name):
            if not (volume.busy or volume.obstacle) and (unknown := self._to_unknown_server(volume)):
                cause = f"it is attached to server {unknown.server_id}, which may be another project's"
                yield replace(volume, repair=None, **stopped(cause, for_id(_DETACH_IF_UNUSED, unknown.id)))
                continue
            # Deleting an attachment resets the volume's status, so it must not interrupt a backup, for example.
            servers = () if volume.repair or volume.busy else _servers(volume.facts)
            if servers and all(Ref(kinds.SERVER, id) not in discovery.graph for id in servers):
                yield replace(volume, repair=Repair(f"its attachment deleted first, as server {some(servers)} is gone"))

    def _to_unknown_server(self, volume: Resource) -> attachments.Attachment | None:
        for attachment in _attachments(volume.facts):
            if attachment.server_id and attachment.server_id not in self._known_servers:
                if not attachments.nova_knows(self.client, attachment.server_id):
                    return attachment
                self._known_servers.add(attachment.server_id)
        return None

    def repair(self, resource: Resource) -> None:
        if resource.repair == _UNRESERVE:
            self.client.request("cinder", "POST", f"{self.path_of(resource)}/action", {"os-unreserve": {}})
        elif not resource.busy:
            attachments.delete_dead(self.client, _attachments(resource.facts), self._known_servers)


def _attachments(volume: Mapping[str, Any]) -> list[attachments.Attachment]:
    return volume.get("all_attachments") or attachments.finished(volume)


def _servers(volume: Mapping[str, Any]) -> list[str]:
    both = (*attachments.finished(volume), *_attachments(volume))
    return [*dict.fromkeys(each.server_id for each in both if each.server_id)]


class Snapshots(CinderKind):
    name, member = kinds.SNAPSHOT, "snapshot"
    table = states.SNAPSHOT
    path, collection = "/snapshots", "snapshots"
    project_field = "os-extended-snapshot-attributes:project_id"

    def resource(self, record: Record) -> Resource:
        link = Link(self.ref(record), LinkType.USES, Ref(kinds.VOLUME, record["volume_id"]))
        return self.build(
            record, links=(link,), details=VolumeCopyDetails(record.get("size") or 0, record["volume_id"])
        )

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        """Ceph keeps a snapshot while a volume is a clone of it. Cinder accepts the delete, and then undoes it."""
        if resource.state == "available":
            volumes = Volumes(self.client).records()
            if clones := [volume for volume in volumes if volume.get("snapshot_id") == resource.id]:
                names = some((f"volume {volume.get('name') or ''} ({volume['id']})" for volume in clones), 3)
                cause = f"Cinder accepted its delete but kept it, because {names} was made from it"
                return Stuck(cause, for_id(_FLATTEN, clones[0]["id"]))
        return super().stalled(resource, waited)
