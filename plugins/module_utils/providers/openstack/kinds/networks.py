"""Networks and subnets."""

from __future__ import annotations

from collections.abc import Iterable

from ....core.discovery.capabilities import ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....domain.openstack import kinds
from ....domain.openstack.details import SubnetDetails
from ..client.session import Record
from .neutron import NeutronKind


class Networks(NeutronKind):
    name, member = kinds.NETWORK, "network"
    role = Role.NETWORK
    path, collection = "/networks", "networks"

    def resource(self, record: Record) -> Resource:
        ref = self.ref(record)
        subnets = [Ref(kinds.SUBNET, subnet_id) for subnet_id in record["subnets"]]
        return self.build(
            record,
            links=tuple(Link(ref, link_type, s) for s in subnets for link_type in (LinkType.TAKES, LinkType.WANTS)),
        )


class Subnets(NeutronKind, ListsForCluster):
    name, member = kinds.SUBNET, "subnet"
    role = Role.SUBNET
    path, collection = "/subnets", "subnets"

    def resource(self, record: Record) -> Resource:
        used = [Ref(kinds.NETWORK, record["network_id"])]
        if record.get("subnetpool_id") not in (None, "prefix_delegation"):
            used.append(Ref(kinds.SUBNET_POOL, record["subnetpool_id"]))
        links = tuple(Link(self.ref(record), LinkType.USES, other) for other in used)
        return self.build(record, links=links, details=SubnetDetails(record["network_id"], record["ip_version"]))

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Adds other projects' subnets on the cluster's networks, because deleting a network deletes its subnets."""
        subnet_ids = (subnet_id for network in discovery.owned(kinds.NETWORK) for subnet_id in network.facts["subnets"])
        unseen = [subnet_id for subnet_id in subnet_ids if Ref(kinds.SUBNET, subnet_id) not in discovery.graph]
        return self.resources(self.records_with("id", unseen))
