"""Resource pools as availability zones: which one a name means, which one a VM is in, and what storage it reaches."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from ....core.errors import Refusal
from ....core.model import Resource
from ....core.text import printable, some
from ....domain.create.nodes import Node, spread
from ....domain.create.spec import NodeGroup
from ..client.collector import Records
from ..client.paths import one, the_datacenter
from ..client.sdk import vim
from ..client.vcenter import VCenterClient


class ResourcePools:
    def __init__(self, client: VCenterClient) -> None:
        self.client = client
        self.datacenter, self._datacenter_record = the_datacenter(client)

    def listed(self, kind: type, *more: str) -> Records:
        return self.client.collector.everything(kind, ["name", "parent", *more], self.datacenter)

    @cached_property
    def folders(self) -> Records:
        return {**self.listed(vim.Folder), self.datacenter._moId: self._datacenter_record}

    @cached_property
    def datastores(self) -> Records:
        return self.listed(vim.Datastore, "summary.freeSpace", "summary.multipleHostAccess")

    @cached_property
    def _pools(self) -> tuple[Records, Records]:
        """The root resource pools, and all pools. Every root pool is named Resources, so it gets its cluster's name."""
        pools, clusters = self.listed(vim.ResourcePool), self.listed(vim.ComputeResource, "datastore")
        tops = {key: clusters[pool["parent"]._moId] for key, pool in pools.items() if pool["parent"]._moId in clusters}
        return tops, {**pools, **tops}

    def find(self, option: str, typed: str) -> str:
        wanted = "/".join(part for part in typed.split("/") if part != "Resources")
        tops, pools = self._pools
        return one(option, wanted, pools if wanted else tops, {**self.folders, **pools})

    def _lineage(self, pool: str) -> Iterator[str]:
        while record := self._pools[1].get(pool):
            yield pool
            pool = record["parent"]._moId

    def reaches(self, pool: str, datastore: str) -> bool:
        """True also when this user does not see the pool's compute cluster. vCenter then decides."""
        tops = self._pools[0]
        mounted = [each._moId for key in self._lineage(pool) for each in tops.get(key, {}).get("datastore", ())]
        return not mounted or datastore in mounted

    def zones(self, group: NodeGroup) -> dict[str, str]:
        """The pool of each of the group's availability_zones."""
        pools = {zone: self.find(f"availability_zones of {group.name}:", zone) for zone in group.availability_zones}
        if len({*pools.values()}) < len(pools):
            raise Refusal(
                printable(f"availability_zones of {group.name} names one place twice: {some(pools)}."),
                "List each compute cluster or resource pool once.",
            )
        return pools

    def zone_of(self, vm: Resource, zones: Mapping[str, str]) -> str:
        """The listed zone nearest above the VM's resource pool, or "" if it is in none."""
        names = {pool: zone for zone, pool in zones.items()}
        return next((names[pool] for pool in self._lineage(vm.facts["pool"]) if pool in names), "") if zones else ""

    def spread(
        self,
        zones: Mapping[str, str],
        staying: Mapping[Node, str],
        new: Sequence[Node],
        datastores: Mapping[Node, Collection[str]],
    ) -> dict[Node, str]:
        """The zones of one group's nodes. A new node that gets its data volumes back needs a zone that reaches them."""
        placed = dict(staying)
        for node in (node for node in new if datastores[node]):
            fitting = [zone for zone, pool in zones.items() if all(self.reaches(pool, d) for d in datastores[node])]
            # With no such zone, the plan of its volumes refuses the node and names the datastore.
            placed = spread([*placed, node], fitting or list(zones), placed)
        return spread([*staying, *new], list(zones), placed)
