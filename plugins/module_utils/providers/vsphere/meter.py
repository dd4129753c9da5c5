"""vSphere's part of the account. vCenter has no quotas, so its totals have no limit."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ...core.model import LinkType, Resource
from ...core.resource_graph import ResourceGraph
from ...domain.account import UNLIMITED, Meter, MeterReading, Quota, Use, idle, in_use, may_be_in_use
from ...domain.vsphere.details import CnsVolumeDetails, VmDetails
from ...domain.vsphere.names import PROVIDER, VM, VOLUME

_TOTALS = {"servers": (VM,), "cores": (VM,), "ram_mb": (VM,), "volumes": (VOLUME,), "gigabytes": (VOLUME,)}


class VSphereMeter(Meter):
    provider, totals = PROVIDER, _TOTALS

    def read(self, graph: ResourceGraph) -> MeterReading:
        return MeterReading(quotas=dict.fromkeys(self.totals, Quota(limit=UNLIMITED)))

    def uses(self, graph: ResourceGraph, unlisted: frozenset[str]) -> Callable[[Resource], Use]:
        # vCenter leaves out a VM's notes and its disks together, as when its host is disconnected.
        unread = next((vm for vm in graph.of_kind(VM) if vm.hides_marks), None)

        def use_of(resource: Resource) -> Use:
            if resource.kind != VOLUME:
                return in_use()
            if holders := graph.sources(resource.ref, LinkType.HOLDS):
                return in_use(f"it is attached to {holders[0].label}")
            if VM in unlisted:
                return may_be_in_use("VMs were not listed")
            if unread:
                return may_be_in_use(f"the disks of {unread.label} cannot be read")
            if not resource.markable:
                return may_be_in_use("vCenter does not show who mounts a file volume")
            return idle("it is attached to no VM")

        return use_of

    def amounts(self, resource: Resource) -> Mapping[str, int]:
        if resource.kind == VM and not resource.template:
            return {"servers": 1, "cores": VmDetails.of(resource).cores, "ram_mb": resource.facts["memory_mb"]}
        if resource.kind == VOLUME:
            return {"volumes": 1, "gigabytes": CnsVolumeDetails.of(resource).gigabytes}
        return {}
