"""Cinder backups. A backup does not need its volume, but an incremental backup needs its parent backup."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ....core.discovery.capabilities import AddsLinks, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.marks import Mark
from ....core.model import Link, LinkType, Resource, Role
from ....core.resource_graph import ResourceGraph
from ....core.unknown import known
from ....domain.openstack import kinds
from ....domain.openstack.details import VolumeCopyDetails
from ..client.session import Record
from . import states
from .rest import metadata_value, outdated
from .volumes import CinderKind


def _age(backup: Resource) -> tuple[str, bool, bool]:
    """A sort key, oldest first.

    Cinder's times are whole seconds. Within one second, a full backup comes first and a backup without dependents comes
    last.
    """
    facts = backup.facts
    return facts.get("data_timestamp") or backup.created_at, facts["is_incremental"], not facts["has_dependent_backups"]


class Backups(CinderKind, AddsLinks, RarelyUsed):
    name, member = kinds.BACKUP, "backup"
    role = Role.VOLUME
    table = states.BACKUP
    path, collection = "/backups", "backups"
    project_field = "os-backup-project-attr:project_id"

    def headers(self) -> Mapping[str, str]:
        return {"OpenStack-API-Version": "volume 3.43"}  # 3.43 (Pike) is the first to show a backup's metadata

    def expected(self, discovery: Discovery) -> bool:
        return any(volume.copy_of for volume in discovery.owned(kinds.VOLUME))

    def resource(self, record: Record) -> Resource:
        return self.build(record, details=VolumeCopyDetails(record.get("size") or 0, record["volume_id"]))

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        """Links each incremental backup to its parent.

        Cinder does not name the parent, so we take the latest earlier backup of the same volume.
        """
        latest: dict[str, Resource] = {}
        for backup in sorted(graph.of_kind(self.name), key=_age):
            volume = backup.facts["volume_id"]
            if backup.facts["is_incremental"] and volume in latest:
                yield Link(backup.ref, LinkType.USES, latest[volume].ref)
            if backup.facts["has_dependent_backups"]:
                latest[volume] = backup

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        old = outdated(known(resource.metadata), add, remove)
        metadata = {key: value for key, value in known(resource.metadata).items() if key not in old}
        metadata.update({mark.key: metadata_value(mark) for mark in add})
        if metadata != known(resource.metadata):
            body = {"backup": {"metadata": metadata}}
            self.client.request("cinder", "PUT", self.path_of(resource), body, headers=self.headers())
