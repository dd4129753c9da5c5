"""Networks and subnets."""

from __future__ import annotations

from collections.abc import Iterable

from ....core.discovery.capabilities import ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.model import Link, LinkType, Ref, Resource, Role
from ..client.session import Record
from .neutron import NeutronKind


class Networks(NeutronKind):
    name = member = "network"
    role = Role.NETWORK
    path, collection = "/networks", "networks"

    def resource(self, record: Record) -> Resource:
        ref = self.ref(record)
        subnets = [Ref("subnet", subnet_id) for subnet_id in record["subnets"]]
        return self.build(
            record,
            links=tuple(Link(ref, link_type, s) for s in subnets for link_type in (LinkType.TAKES, LinkType.WANTS)),
        )


class Subnets(NeutronKind, ListsForCluster):
    name = member = "subnet"
    role = Role.SUBNET
    path, collection = "/subnets", "subnets"

    def resource(self, record: Record) -> Resource:
        return self.build(record, links=(Link(self.ref(record), LinkType.USES, Ref("network", record["network_id"])),))

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Another project's subnet on our network would go with it."""
        subnet_ids = (subnet_id for network in discovery.owned("network") for subnet_id in network.facts["subnets"])
        unseen = [subnet_id for subnet_id in subnet_ids if Ref("subnet", subnet_id) not in discovery.graph]
        return self.resources(self.records_with("id", unseen))
