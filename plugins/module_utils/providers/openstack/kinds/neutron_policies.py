"""Subnet pools, QoS policies and segment ranges: the other Neutron resources that can hold a tag."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ....core.discovery.capabilities import AddsLinks, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.errors import Forbidden, Gone
from ....core.model import Link, LinkType, Ref, Resource
from ....core.remedy import Remedy, Stuck, Who
from ....core.resource_graph import ResourceGraph
from ....domain.openstack import kinds
from ..client.session import Record
from .neutron import NeutronKind
from .neutron_extensions import lacks, shown


class OptionalKind(NeutronKind, RarelyUsed):
    """Many clouds lack this kind, so it is not asked for when Neutron shows that its extension is missing."""

    def list(self) -> Iterable[Resource]:
        if lacks(self.client, self.extension):
            return ()
        try:
            return super().list()
        except Gone:
            if self.extension in shown(self.client):
                raise
            return ()

    def resource(self, record: Record) -> Resource:
        return self.build(record)

    def expected(self, discovery: Discovery) -> bool:
        return False


class SubnetPools(OptionalKind):
    name, member = kinds.SUBNET_POOL, "subnetpool"
    path, collection = "/subnetpools", "subnetpools"
    extension = "subnet_allocation"

    def expected(self, discovery: Discovery) -> bool:
        return any(link.target.kind == self.name for subnet in discovery.owned(kinds.SUBNET) for link in subnet.links)


class QosPolicies(OptionalKind, AddsLinks):
    name, member = "qos_policy", "policy"
    path, collection = "/qos/policies", "policies"
    extension = "qos"

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        """Links only to the project's own policies. Most belong to the admin, and each would cost a request."""
        users = (kinds.NETWORK, kinds.PORT, kinds.ROUTER_INTERFACE, kinds.FLOATING_IP, kinds.ROUTER)
        for kind in users if graph.of_kind(self.name) else ():
            for user in graph.of_kind(kind):
                for holder in (user.facts, user.facts.get("external_gateway_info") or {}):
                    if (policy := Ref(self.name, holder.get("qos_policy_id") or "")) in graph:
                        yield Link(user.ref, LinkType.USES, policy)

    def delete(self, resource: Resource) -> None:
        try:
            super().delete(resource)
        except Forbidden:
            remedy = Remedy(Who.ADMIN, "delete it", f"openstack network qos policy delete {resource.id}")
            raise Stuck("this login is not allowed to delete a QoS policy", remedy) from None


class SegmentRanges(OptionalKind):
    name = member = "network_segment_range"
    path, collection = "/network_segment_ranges", "network_segment_ranges"
    extension = "network-segment-range"

    def list(self) -> Iterable[Resource]:
        """Neutron shows segment ranges only to an admin."""
        return super().list() if self.client.is_admin else ()

    def resource(self, record: Record) -> Resource:
        # A shared range has no project, and serves them all.
        return self.build(record, outsider=record.get("project_id") != self.client.project_id)
