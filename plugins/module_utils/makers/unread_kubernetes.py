"""Releases addresses, and warns about volumes, whose keep marks may be in a cluster that the run could not read."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.ownership.findings import Caveat, Finding, MakerInput, Release
from ..domain.capi import names
from ..domain.capi.details import KeepMarkDetails, ObjectDetails
from ..domain.openstack import kinds as openstack
from .capo.names import described_cluster
from .workloads.cloud_controller import is_service_address

_SERVICE = "its Service may ask to keep it, and the workload cluster was not read"
_BROUGHT = "nothing else in the cluster is older, so someone may have brought it from an earlier cluster"
_VOLUMES = (
    "delete_volumes is true and the workload cluster was not read, so a PersistentVolume's Retain policy "
    "cannot be seen. Give workload_kubeconfig, or put such volumes in retain_ids."
)


def _was_read(kind: str, maker_input: MakerInput) -> bool:
    return kind in maker_input.listed and not any(
        KeepMarkDetails.of(record).unread_warning for record in maker_input.graph.of_kind(kind)
    )


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    services_read = _was_read(names.WORKLOAD_SERVICE, maker_input)
    specs_read = {ObjectDetails.of(record).cloud_name for record in graph.of_kind(names.CLUSTER)}
    for address in graph.of_kind(openstack.FLOATING_IP):
        if is_service_address(address) and not services_read:
            yield Release(address.ref, _SERVICE)
        elif (described := described_cluster(address)) and described not in specs_read:
            yield Release(address.ref, _BROUGHT, if_oldest=True)
    if maker_input.request.delete_volumes and not _was_read(names.WORKLOAD_VOLUME, maker_input):
        for resource in graph:
            if resource.holds_data and resource.ref not in maker_input.node_disks:
                yield Caveat(_VOLUMES, resource.ref)
