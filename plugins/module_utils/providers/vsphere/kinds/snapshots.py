"""Snapshots of CNS and data volumes. They live inside the volume's disk, so deleting the volume would destroy them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from ....core.discovery.capabilities import ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.errors import Forbidden, Gone
from ....core.model import Link, LinkType, Ref, Resource
from ....domain.vsphere.names import DATA_VOLUME, PROVIDER, SNAPSHOT, VOLUME
from ..client.sdk import VmomiSupport, vim
from ..client.vcenter import VCenterClient
from .task_kind import TaskKind

# vCenter 6.7, the first whose disks can have snapshots.
FIRST_VERSION = "vim.version.version12"


class CnsSnapshots(TaskKind, ListsForCluster):
    name = SNAPSHOT
    holds_marks = False
    protects = frozenset({VOLUME, DATA_VOLUME})
    follows_in = 2  # The second pass, when the CSI driver's cluster id is known.

    def __init__(self, client: VCenterClient) -> None:
        super().__init__(client)
        self._deleting: dict[str, Resource] = {}

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """It takes one request for each volume, so it is done only when volumes may be deleted."""
        volumes = [*discovery.owned(VOLUME), *discovery.owned(DATA_VOLUME)]
        return snapshots_of(self.client, volumes if self.client.context.request.delete_volumes else ())

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        wanted, disks = {each.ref for each in resources}, {each.facts["disk"] for each in resources}
        return [found for disk in disks for found in _on_disk(self.client, *disk) if found.ref in wanted]

    def existing(self, ids: Sequence[str]) -> Iterable[str]:
        return [found.id for found in self.reread([self._deleting[each] for each in ids])]

    def start(self, resource: Resource) -> Any:
        self._deleting[resource.id] = resource
        (volume, datastore), snapshot_id = resource.facts["disk"], resource.id.rpartition("+")[2]
        disks = self.client.session.content.vStorageObjectManager
        return disks.DeleteSnapshot_Task(
            vim.vslm.ID(id=volume.id), vim.Datastore(datastore), vim.vslm.ID(id=snapshot_id)
        )


def snapshots_of(client: VCenterClient, volumes: Iterable[Resource]) -> list[Resource]:
    disks = [volume for volume in volumes if volume.markable]  # a file volume has no disk, and no snapshots
    if not disks or not VmomiSupport.IsChildVersion(client.session.version, FIRST_VERSION):
        return []
    datastores = client.collector.everything(vim.Datastore, ["summary.url"])
    by_url = {record.get("summary.url"): key for key, record in datastores.items()}
    homes = {each.ref: each.facts.get("datastore") or by_url.get(each.facts["datastore_url"], "") for each in disks}
    for volume in disks:
        if not homes[volume.ref]:
            raise Forbidden(f"this user does not see the datastore of {volume.label}")
    return [found for ref, datastore in homes.items() for found in _on_disk(client, ref, datastore)]


def _on_disk(client: VCenterClient, volume: Ref, datastore: str) -> Iterator[Resource]:
    disks = client.session.content.vStorageObjectManager
    with suppress(Gone):
        for snapshot in disks.RetrieveSnapshotInfo(vim.vslm.ID(id=volume.id), vim.Datastore(datastore)).snapshots:
            # The CSI driver's snapshotHandle has this form too.
            ref = Ref(SNAPSHOT, f"{volume.id}+{snapshot.id.id}")
            yield Resource(
                PROVIDER,
                ref,
                snapshot.description,
                links=(Link(ref, LinkType.USES, volume), Link(volume, LinkType.WANTS, ref)),
                facts={"disk": (volume, datastore)},
                created_at=snapshot.createTime.isoformat(),
                holds_data=True,
            )
