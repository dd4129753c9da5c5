"""CNS volumes: the PersistentVolumes of the vSphere CSI driver."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ....core import marks
from ....core.discovery.capabilities import ListsForCluster, Markable
from ....core.discovery.discover import Discovery
from ....core.errors import Blocked, CloudError, Forbidden, Gone, Retryable, Stale
from ....core.limits import within_limit
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource
from ....core.unknown import Unknown
from ....domain.vsphere.details import CnsVolumeDetails
from ....domain.vsphere.names import POLICY, PROVIDER, SNAPSHOT, VOLUME
from ..client.faults import translated
from ..client.sdk import vim
from ..client.soap import CNS, NoSuchService
from ..client.tagging import Tag
from ..client.vcenter import VCenterClient
from . import marking
from .disk_tags import DiskTags
from .snapshots import snapshots_of
from .task_kind import TaskKind

PAGE_SIZE = 500
# A delete that fails in a way that may pass is sent this often.
MOST_DELETES = 3


class CnsVolumes(TaskKind, ListsForCluster, Markable):
    name = VOLUME
    marks_tell_owner = False  # The owner comes from the cluster id in CNS.
    follows_in = 2  # The second pass, when the CSI driver's cluster id is known.

    def __init__(self, client: VCenterClient) -> None:
        super().__init__(client)
        self._deletes: Counter[Ref] = Counter()
        # We mark a volume with tags, because the CSI driver rewrites its labels.
        self._disk_tags = DiskTags(client)

    def records(self, ids: Sequence[str] = ()) -> dict[str, Any]:
        try:
            return self._query(ids)
        except (NoSuchService, Gone):
            # An early vCenter 6 has no CNS. On a later vCenter, "not found" is a failure and does not mean that there
            # are no volumes.
            if not self.client.session.content.about.apiVersion.startswith("6."):
                raise
            return {}

    def list(self) -> Iterable[Resource]:
        records = self.records()
        if not records:
            return []
        tags = self.client.tagging.on_everything("fcd")
        datastores = self.client.in_scope(vim.Datastore, "summary.url")
        inside = None if datastores is None else {each.get("summary.url") for each in datastores.values()}
        return [
            replace(
                _resource(record, tags.get(key, ())), outsider=inside is not None and record.datastoreUrl not in inside
            )
            for key, record in records.items()
        ]

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Reads the tags of the cluster's volumes again from vStorageObjectManager.

        That service is the authority on a disk's tags, but takes one request for each disk.
        """
        ours = [
            each
            for each in discovery.graph.of_kind(VOLUME)
            if each.ref in discovery.cluster_resources and each.markable
        ]
        tagged = ((volume, self._tags(volume.id)) for volume in ours)
        return [
            replace(volume, tags=marking.tag_texts(tags))
            for volume, tags in tagged
            if marking.tag_texts(tags) != volume.seen_tags
        ]

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        records = self._query([each.id for each in resources])
        return [
            _resource(record, self._tags(key) if _is_disk(record) else self._associated(key))
            for key, record in records.items()
        ]

    def existing(self, ids: Sequence[str]) -> Iterable[str]:
        return self._query(ids)

    def start(self, resource: Resource) -> Any:
        if SNAPSHOT not in self.client.context.request.skip_kinds and snapshots_of(self.client, [resource]):
            raise Stale(f"{resource.label} has a new snapshot")
        task = self._manager().Delete([vim.cns.VolumeId(id=resource.id)], True)
        self._deletes[resource.ref] += 1
        return task

    def still_exists_error(self, resource: Resource, task: str) -> Exception:
        """Looks for the volume's own fault, because a CNS delete task reports success even when the delete failed."""
        result = self.client.collector.these(vim.Task, ["info.result"], [task]).get(task, {}).get("info.result")
        faults = [each.fault for each in getattr(result, "volumeResults", ()) if each.fault]
        if not faults:
            return self.explained(resource, Retryable("CnsDeleteVolume reported success, but CNS still lists it"))
        error = translated(faults[0], "CnsDeleteVolume")
        return self.explained(resource, Blocked(str(error)) if isinstance(error, Gone) else error)

    def explained(self, resource: Resource, error: CloudError) -> CloudError:
        may_pass = isinstance(error, Retryable) and self._deletes[resource.ref] < MOST_DELETES
        return error if may_pass or isinstance(error, (Blocked, Forbidden, Gone)) else Blocked(str(error))

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        try:
            self._disk_tags.mark(resource.id, self._tags(resource.id), add, remove)
        except Gone:
            if self._query([resource.id]):
                raise Blocked("CNS lists it, but vCenter does not find its disk") from None
            raise
        if any(marks.parse(label).key in remove for label in resource.seen_metadata):
            raise Blocked("the mark is a label of its PersistentVolume or claim: remove it in the cluster")

    def _tags(self, volume_id: str) -> Sequence[Tag]:
        try:
            return self._disk_tags.on(volume_id)
        except Gone:
            # CNS can list a volume whose disk cannot be found just now, as when its datastore is down.
            return self._associated(volume_id)

    def _associated(self, volume_id: str) -> Sequence[Tag]:
        return self.client.tagging.on("fcd", [volume_id]).get(volume_id, ())

    def _manager(self) -> Any:
        return vim.cns.VolumeManager("cns-volume-manager", self.client.session.stub(CNS))

    def _query(self, ids: Sequence[str] = ()) -> dict[str, Any]:
        """Returns every volume by id, or only those in `ids`."""
        volumes = within_limit(self._pages(ids), "CNS")
        return {each.volumeId.id: each for each in volumes if not ids or each.volumeId.id in ids}

    def _pages(self, ids: Sequence[str]) -> Iterator[Any]:
        wanted = [vim.cns.VolumeId(id=each) for each in ids]
        offset = 0
        while True:
            cursor = vim.cns.Cursor(offset=offset, limit=PAGE_SIZE)
            page = self._manager().Query(vim.cns.QueryFilter(volumeIds=wanted, cursor=cursor))
            yield from page.volumes
            offset += len(page.volumes)
            if not page.volumes or offset >= (page.cursor.totalRecords or 0):
                return


def _is_disk(record: Any) -> bool:
    return (record.volumeType or "").upper() != "FILE"


def _resource(record: Any, tags: Sequence[Tag]) -> Resource:
    ref, metadata = Ref(VOLUME, record.volumeId.id), record.metadata
    clusters = [metadata.containerCluster, *metadata.containerClusterArray] if metadata else []
    entities = metadata.entityMetadata if metadata else ()
    labels = [label for entity in entities for label in entity.labels]
    # When a PersistentVolume and its claim have the same label, a value such as "true" wins over "false".
    by_key = {label.key: label.value for label in sorted(labels, key=lambda each: Mark("", each.value).switched_on)}
    gigabytes = math.ceil((getattr(record.backingObjectDetails, "capacityInMb", 0) or 0) / 1024)
    return Resource(
        PROVIDER,
        ref,
        record.name or "",
        tags=marking.tag_texts(tags),
        metadata=by_key if metadata else Unknown("CNS did not send its labels"),
        links=(Link(ref, LinkType.USES, Ref(POLICY, record.storagePolicyId)),) if record.storagePolicyId else (),
        details=CnsVolumeDetails(tuple(dict.fromkeys(cluster.clusterId for cluster in clusters)), gigabytes),
        facts={"gigabytes": gigabytes, "datastore_url": record.datastoreUrl},
        handles=tuple(each.entityName for each in entities if getattr(each, "entityType", "") == "PERSISTENT_VOLUME"),
        holds_data=True,
        markable=_is_disk(record),
    )
