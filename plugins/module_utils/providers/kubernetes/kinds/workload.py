"""Reads the keep marks inside the workload cluster. They are read once, since the run then deletes that cluster."""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from ....core import marks
from ....core.discovery.capabilities import ListsForCluster, ProtectsSome
from ....core.discovery.discover import Discovery
from ....core.discovery.kind import Kind
from ....core.errors import AccessFault, CloudError, Retryable, WriteRefused
from ....core.model import Ref, Resource
from ....core.planning.retention import retaining_mark
from ....domain.capi import names
from ....domain.capi.details import KeepMarkDetails
from ....domain.capi.fields import Object, dig
from ..client import api_types
from ..client.objects_api import KubernetesClient
from .workload_proof import prove, served_addresses, volume_ids

KEEP_ANNOTATIONS = ("loadbalancer.openstack.org/keep-floatingip", "octavia.ingress.kubernetes.io/keep-floatingip")


class Workload:
    """The workload cluster's client. It connects on first use, so a cluster with nothing to keep need not answer."""

    def __init__(self, client: KubernetesClient) -> None:
        self.client = client
        self._lock = threading.Lock()
        self._connected = self._proved = False

    def proved(self, discovery: Discovery) -> KubernetesClient:
        with self._lock:
            if not self._connected:
                try:
                    self.client.connect(retry=False)
                except AccessFault as fault:
                    if isinstance(fault.__cause__, Retryable):
                        raise fault.__cause__.about("The workload cluster cannot be reached") from None
                    raise CloudError(fault.cause.removesuffix(".")) from None
                self._connected = True
            if not self._proved:
                prove(self.client, discovery)
                self._proved = True
        return self.client


class KeepMarks(Kind, ListsForCluster, ProtectsSome):
    # These marks keep single addresses and volumes. They never protect the whole cluster.
    holds_marks = False
    follows_in = 2  # The second pass, when every server is known.

    def __init__(self, workload: Workload) -> None:
        self.workload, self.request = workload, workload.client.context.request
        self._read: Sequence[Resource] | None = None

    @abstractmethod
    def concerns(self, resource: Resource) -> bool: ...

    @abstractmethod
    def at_risk(self, resource: Resource, discovery: Discovery) -> bool:
        """Whether the run would delete the resource if the workload cluster had no keep mark for it."""

    def could_protect(self, resource: Resource, discovery: Discovery) -> bool:
        """Always true: deleting the machines or the API address would make the keep marks unreadable for good."""
        return True

    @abstractmethod
    def read(self, client: KubernetesClient) -> Iterator[Resource]: ...

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        unmarked = [resource for resource in discovery.graph if self._unmarked(resource, discovery)]
        if unmarked and self._read is None:
            try:
                self._read = [*self.read(self.workload.proved(discovery))]
            except CloudError as error:
                if any(self.at_risk(resource, discovery) for resource in unmarked):
                    raise
                text = (
                    "The workload cluster's keep marks were not read, so nothing that they could keep is "
                    f"deleted: {error}. Correct workload_kubeconfig, or leave it out if that API is gone."
                )
                # Leave `_read` unset so that we try again: a later listing may find a resource that a mark could keep.
                return [
                    Resource(names.PROVIDER, Ref(self.name, "unread"), details=KeepMarkDetails(unread_warning=text))
                ]
        return self._read or ()

    def _unmarked(self, resource: Resource, discovery: Discovery) -> bool:
        ours = resource.ref in discovery.cluster_resources.owned or resource.ref in discovery.cluster_resources.unproven
        return ours and self.concerns(resource) and not retaining_mark(resource, self.request.now.date())

    def keeping(self, record: Object, handles: Iterable[str | None], why: str) -> Resource:
        metadata = record["metadata"]
        name = "/".join(filter(None, (metadata.get("namespace"), metadata["name"])))
        details = KeepMarkDetails(tuple(filter(None, handles)), f"{record['kind']} {name} {why}")
        return Resource(names.PROVIDER, Ref(self.name, metadata["uid"]), name, details=details, incidental=True)

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return resources

    def delete(self, resource: Resource) -> None:
        raise WriteRefused("the workload cluster is only read")


class WorkloadServices(KeepMarks):
    name = names.WORKLOAD_SERVICE

    def concerns(self, resource: Resource) -> bool:
        return resource.releasable

    def at_risk(self, resource: Resource, discovery: Discovery) -> bool:
        return self.request.floating_ip_mode != "disassociate" and resource.ref in discovery.cluster_resources.owned

    def read(self, client: KubernetesClient) -> Iterator[Resource]:
        for record in (*client.listing(api_types.SERVICE), *client.listing(api_types.INGRESS)):
            annotations = dig(record, "metadata.annotations") or {}
            if any(
                key in annotations and marks.Mark(key, annotations[key].strip()).switched_on for key in KEEP_ANNOTATIONS
            ):
                handles = [
                    *served_addresses(record),
                    dig(record, "spec.loadBalancerIP"),
                    annotations.get("loadbalancer.openstack.org/load-balancer-address"),
                    annotations.get("octavia.ingress.kubernetes.io/floatingip"),
                ]
                yield self.keeping(record, handles, "has the keep-floatingip annotation")


class WorkloadVolumes(KeepMarks):
    name = names.WORKLOAD_VOLUME

    def concerns(self, resource: Resource) -> bool:
        return resource.holds_data

    def at_risk(self, resource: Resource, discovery: Discovery) -> bool:
        is_data = resource.ref not in discovery.ownership.evidence.node_disks
        return is_data and self.request.delete_volumes and resource.ref in discovery.cluster_resources.owned

    def read(self, client: KubernetesClient) -> Iterator[Resource]:
        for record in client.listing(api_types.PERSISTENT_VOLUME):
            if dig(record, "spec.persistentVolumeReclaimPolicy") == "Retain":
                handles = volume_ids(record)
                # An in-tree vSphere volume has no id, but CNS knows it by the PersistentVolume's name.
                if dig(record, "spec.vsphereVolume"):
                    handles.append(record["metadata"]["name"])
                yield self.keeping(record, handles, "has the reclaim policy Retain")
        for record in client.listing(api_types.SNAPSHOT_CONTENT):
            if dig(record, "spec.deletionPolicy") == "Retain":
                given = filter(None, (dig(record, "status.snapshotHandle"), dig(record, "spec.source.snapshotHandle")))
                # On vSphere the handle is `<volume>+<snapshot>`, and the snapshot lives inside that volume.
                yield self.keeping(record, (each.partition("+")[0] for each in given), "has the deletion policy Retain")
