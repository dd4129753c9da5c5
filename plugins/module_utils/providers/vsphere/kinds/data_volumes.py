"""The first-class disks that create makes for data_volumes. Their owner tags find them, also while detached."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ....core import marks
from ....core.cluster import Cluster
from ....core.discovery.capabilities import ListsForCluster, Markable
from ....core.discovery.discover import Discovery
from ....core.errors import CloudError, Gone, Retryable, Stale
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource
from ....core.text import some
from ....domain.vsphere.details import CnsVolumeDetails
from ....domain.vsphere.names import DATA_ROLE, DATA_VOLUME, FOLDER, PROVIDER, SNAPSHOT, TAG, UNTAGGED_VOLUMES
from ..client.collector import name_of
from ..client.sdk import vim
from ..client.tagging import Tag
from ..client.vcenter import VCenterClient
from . import marking
from .disk_tags import MARKS_CATEGORY, DiskTags
from .snapshots import snapshots_of
from .task_kind import TaskKind
from .volumes import CnsVolumes


class Untagged(NamedTuple):
    """A request that creates a disk cannot tag it. Until it is tagged, this note on the folder finds it."""

    # The end of each new disk's name.
    suffix: str
    datastores: list[str]

    @classmethod
    def of(cls, folder: Resource | None) -> Untagged | None:
        with suppress(ValueError, TypeError):
            noted = cls(**json.loads(next(iter(marks.values(folder, UNTAGGED_VOLUMES) if folder else ()), "")))
            return noted if noted.suffix else None
        return None


class DataVolumes(TaskKind, ListsForCluster, Markable):
    name = DATA_VOLUME
    marks_tell_owner = False

    def __init__(self, client: VCenterClient) -> None:
        super().__init__(client)
        self.tags = DiskTags(client)
        # The datastore of each disk whose delete was sent, and the disks that were then seen to be gone.
        self._deleting: dict[str, str] = {}
        self._deleted: set[str] = set()

    def list(self) -> Iterable[Resource]:
        """Leaves out a disk that someone has made a PersistentVolume, because CNS says who else uses it."""
        disks = self.tagged()
        in_cns = CnsVolumes(self.client).records([disk.id for disk in disks]) if disks else {}
        return [disk for disk in disks if disk.id not in in_cns]

    def tagged(self) -> Sequence[Resource]:
        owners = {key: tag for tag in self._owner_tags() for key in self.tags.disks_with(tag)}
        tags = {key: self._last_known_tags(key) for key in owners}
        role = f"{marks.ROLE}={DATA_ROLE}."
        ids = {key for key, found in tags.items() if any(tag.name.startswith(role) for tag in found)} - self._deleted
        inside = self.client.in_scope(vim.Datastore) if ids else None
        return [
            replace(
                disk,
                links=(Link(disk.ref, LinkType.USES, Ref(TAG, owners[key].id)),),  # nothing else finds the disk
                outsider=inside is not None and datastore not in inside,
            )
            for key, datastore in self._locate(ids)
            for disk in self._read(key, datastore, tags[key])
        ]

    def untagged(self, folder: Resource | None) -> Sequence[Resource]:
        noted = Untagged.of(folder)
        return self.named_like(noted) if noted else []

    def named_like(self, noted: Untagged) -> Sequence[Resource]:
        """The disks that were created and not yet tagged. No node has had them, so they hold no data."""
        stores = self.client.collector.these(vim.Datastore, ["name"], noted.datastores)
        disks = (disk for store in stores for key in self._ids_on(store) for disk in self._read(key, store, ()))
        named = [each for disk in disks if disk.name.endswith(noted.suffix) for each in self.reread([disk])]
        return [replace(disk, holds_data=False) for disk in named if not marks.values(disk, marks.OWNER)]

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        return [
            replace(disk, links=(Link(disk.ref, LinkType.USES, folder.ref),))
            for folder in discovery.owned(FOLDER)
            for disk in self.untagged(folder)
        ]

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return [
            replace(fresh, holds_data=disk.holds_data or bool(marks.values(fresh, marks.OWNER)), links=disk.links)
            for disk in resources
            for fresh in self._read(disk.id, disk.facts["datastore"], None)
        ]

    def existing(self, ids: Sequence[str]) -> Iterable[str]:
        left = [key for key in ids if self._read(key, self._deleting[key], ())]
        self._deleted |= {*ids} - {*left}
        return left

    def start(self, resource: Resource) -> Any:
        if SNAPSHOT not in self.client.context.request.skip_kinds and snapshots_of(self.client, [resource]):
            raise Stale(f"{resource.label} has a new snapshot")
        datastore = self._deleting[resource.id] = resource.facts["datastore"]
        return self._manager.DeleteVStorageObject_Task(vim.vslm.ID(id=resource.id), vim.Datastore(datastore))

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        self.tags.mark(resource.id, self.tags.on(resource.id), add, remove)

    @property
    def _manager(self) -> Any:
        return self.client.session.content.vStorageObjectManager

    def _owner_tags(self) -> Iterator[Tag]:
        """A run for one cluster reads no other's disks: that takes requests, and rights on their datastores."""
        name = self.client.context.request.name
        for tag in self.client.tagging.tags().values():
            mark = marks.parse(tag.name)
            if (tag.category, mark.key) == (MARKS_CATEGORY, marks.OWNER):
                owner = Cluster.from_key(mark.value)
                if not name or name in (owner.name, mark.value):
                    yield tag

    def _last_known_tags(self, disk_id: str) -> Sequence[Tag]:
        try:
            return self.tags.on(disk_id)
        except Gone:  # deleted, or on a datastore that is down
            return self.client.tagging.on("fcd", [disk_id]).get(disk_id, ())

    def _ids_on(self, datastore: str) -> Sequence[str]:
        return [each.id for each in self._manager.ListVStorageObject(vim.Datastore(datastore))]

    def _locate(self, ids: set[str]) -> Iterator[tuple[str, str]]:
        """A tag does not say where its disk is, and it may outlive the disk."""
        missing, unread = set(ids), []
        datastores = self.client.collector.everything(vim.Datastore, ["name", "summary.accessible"]) if ids else {}
        for key, record in datastores.items():
            try:
                if not record.get("summary.accessible"):
                    raise CloudError("it is not accessible")
                here = missing.intersection(self._ids_on(key))
            except Retryable:
                raise
            except CloudError as error:
                unread.append(f"{name_of(record)} ({error})")
                continue
            yield from ((disk_id, key) for disk_id in sorted(here))
            if not (missing := missing - here):
                return
        if unread:
            raise CloudError(f"data volume {some(sorted(missing))} may be on datastore {some(unread)}")

    def _read(self, disk_id: str, datastore: str, tags: Sequence[Tag] | None) -> Sequence[Resource]:
        """The disk, or nothing if it is gone. With None for `tags`, it reads those too."""
        try:
            config = self._manager.RetrieveVStorageObject(vim.vslm.ID(id=disk_id), vim.Datastore(datastore)).config
            tags = self.tags.on(disk_id) if tags is None else tags
        except Gone:
            return []
        disk = Resource(
            PROVIDER,
            Ref(DATA_VOLUME, disk_id),
            config.name,
            tags=marking.tag_texts(tags),
            details=CnsVolumeDetails(gigabytes=math.ceil(config.capacityInMB / 1024)),
            facts={"datastore": datastore, "megabytes": config.capacityInMB, "tags": tuple(tags)},
            created_at=config.createTime.isoformat(),
            holds_data=True,
            markable=True,
        )
        return [disk]
