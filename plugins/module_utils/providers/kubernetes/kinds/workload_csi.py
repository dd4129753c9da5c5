"""Reads the cluster id that the vSphere CSI driver generates when it is given none, as in CAPV's template."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ....core.discovery.capabilities import ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.discovery.kind import Kind
from ....core.errors import CloudError, WriteRefused
from ....core.model import Ref, Resource
from ....core.timing import retrying
from ....domain.capi import names
from ....domain.capi.fields import dig
from ....domain.vsphere.details import CnsVolumeDetails, CsiClusterIdDetails
from ....domain.vsphere.names import GENERATED_CSI_ID, VM, VOLUME, WORKLOAD_CSI_ID
from ..client import api_types
from .workload import Workload

CONFIG_MAP = "vsphere-csi-cluster-id"
NAMESPACE = "vmware-system-csi"


class WorkloadCsiId(Kind, ListsForCluster):
    """It is read in the first pass, so that the second pass reads the keep marks of the volumes that it finds."""

    name = WORKLOAD_CSI_ID
    holds_marks = False

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        # It is read once, since the run then deletes the workload cluster.
        self._details: CsiClusterIdDetails | None = None

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        cluster, machines = discovery.cluster, tuple(vm.ref for vm in discovery.owned(VM) if not vm.template)
        ids = {each for volume in discovery.graph.of_kind(VOLUME) for each in CnsVolumeDetails.of(volume).cluster_ids}
        if not self._details and cluster and machines and any(map(GENERATED_CSI_ID.fullmatch, ids - cluster.known_as)):
            try:
                cluster_id = retrying(lambda: self._read(discovery), self.workload.client.context.deadline)
                self._details = CsiClusterIdDetails(cluster, cluster_id, machines)
            except CloudError as error:
                warning = (
                    f"The workload cluster's ConfigMap {CONFIG_MAP} was not read, so detached volumes may be left: "
                    f"{error}. To find them, put the clusterID from that ConfigMap in cluster_aliases."
                )
                self._details = CsiClusterIdDetails(cluster, unread_warning=warning)
        ref = Ref(self.name, CONFIG_MAP)
        return [Resource(names.PROVIDER, ref, details=self._details, incidental=True)] if self._details else ()

    def _read(self, discovery: Discovery) -> str:
        found = self.workload.proved(discovery).get(api_types.CONFIG_MAP, NAMESPACE, CONFIG_MAP)
        cluster_id = str(dig(found or {}, "data.clusterID") or "")
        return cluster_id if GENERATED_CSI_ID.fullmatch(cluster_id) else ""

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return resources

    def delete(self, resource: Resource) -> None:
        raise WriteRefused("the workload cluster is only read")
