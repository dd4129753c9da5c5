"""Finds the cloud resources that hold the IP addresses in DNS records."""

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
        """Whether the address is public.

        A private one is weak evidence, since tenant networks reuse the same ranges.
        """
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
                # An address that the user provided counts as the cluster's while it is attached only to the cluster's
                # resources.
                holders = [
                    link.source for link in discovery.graph.links_to(resource.ref) if link.link_type is LinkType.HOLDS
                ]
                ours = resource.ref in certain or (bool(holders) and certain.issuperset(holders))
                (self._ours if ours else self._foreign)[address].append(HeldAddress(address, resource))

    def held(self, record: RecordSet) -> list[HeldAddress]:
        """Returns the record's addresses that the cluster holds, even if another network uses them too."""
        return [held_address for address in sorted(record.addresses) for held_address in self._ours.get(address, ())]

    def ours(self, record: RecordSet) -> list[HeldAddress]:
        return [held_address for held_address in self.held(record) if held_address.address not in self._foreign]

    def foreign(self, record: RecordSet) -> list[HeldAddress]:
        return [held[0] for a in sorted(record.addresses) if a not in self._ours and (held := self._foreign.get(a))]
