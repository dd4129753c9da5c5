"""Who holds the addresses that records point at."""

from __future__ import annotations

import ipaddress
from collections import defaultdict
from typing import NamedTuple

from ...core.discovery.discover import Discovery
from ...core.model import LinkType, Resource
from . import names
from .kinds import RECORD, ZONE
from .model import RecordSet


class HeldAddress(NamedTuple):
    address: str
    resource: Resource

    def __str__(self) -> str:
        held = "" if self.resource.name == self.address else f"{self.address}, held by "
        return f"it points at {held}{self.resource.label}"

    @property
    def public(self) -> bool:
        """Tenant networks repeat each other's private ranges, so a fixed address there says little."""
        return self.resource.releasable or ipaddress.ip_address(self.address).is_global


class AddressIndex:
    def __init__(self, discovery: Discovery) -> None:
        self._ours: dict[str, list[HeldAddress]] = defaultdict(list)
        self._foreign: dict[str, list[HeldAddress]] = defaultdict(list)
        certain = set(discovery.cluster_resources.certain) - discovery.cluster_resources.shared.keys()
        for resource in discovery.graph:
            for address in filter(
                None, map(names.address, () if resource.kind in (RECORD, ZONE) else resource.handles)
            ):
                # An address that the user brought serves whatever it is attached to.
                holders = [
                    link.source for link in discovery.graph.links_to(resource.ref) if link.link_type is LinkType.HOLDS
                ]
                ours = resource.ref in certain or (bool(holders) and certain.issuperset(holders))
                (self._ours if ours else self._foreign)[address].append(HeldAddress(address, resource))

    def held(self, record: RecordSet) -> list[HeldAddress]:
        """By the cluster, whoever else uses the same private address."""
        return [held_address for address in sorted(record.addresses) for held_address in self._ours.get(address, ())]

    def ours(self, record: RecordSet) -> list[HeldAddress]:
        return [held_address for held_address in self.held(record) if held_address.address not in self._foreign]

    def foreign(self, record: RecordSet) -> list[HeldAddress]:
        return [held[0] for a in sorted(record.addresses) if a not in self._ours and (held := self._foreign.get(a))]
