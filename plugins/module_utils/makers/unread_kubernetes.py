"""What may be marked to stay in a Kubernetes cluster that this run has not read."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.ownership.findings import Caveat, Finding, Release, Sight
from ..domain.capi import names
from .capo.names import described_cluster
from .workloads.cloud_controller import is_service_address

_SERVICE = "its Service may ask to keep it, and the workload cluster was not read"
_BROUGHT = "nothing else in the cluster is older, so someone may have brought it from an earlier cluster"
_VOLUMES = (
    "delete_volumes is true and the workload cluster was not read, so a PersistentVolume's Retain policy "
    "cannot be seen. Give workload_kubeconfig, or put such volumes in retain_ids."
)


def _was_read(kind: str, sight: Sight) -> bool:
    return kind in sight.listed and not any("unread" in record.facts for record in sight.inventory.of_kind(kind))


def read(sight: Sight) -> Iterator[Finding]:
    inventory = sight.inventory
    services_read = _was_read(names.WORKLOAD_SERVICE, sight)
    specs_read = {"{namespace}-{name}".format_map(record.facts) for record in inventory.of_kind(names.CLUSTER)}
    for address in inventory.of_kind("floating_ip"):
        if is_service_address(address) and not services_read:
            yield Release(address.ref, _SERVICE)
        elif (described := described_cluster(address)) and described not in specs_read:
            yield Release(address.ref, _BROUGHT, if_oldest=True)
    if sight.request.delete_volumes and not _was_read(names.WORKLOAD_VOLUME, sight):
        for resource in inventory:
            if resource.holds_data and resource.ref not in sight.node_disks:
                yield Caveat(_VOLUMES, resource.ref)
