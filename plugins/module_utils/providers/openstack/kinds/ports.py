"""Neutron ports. The same listing yields the router interfaces, which Neutron stores as ports."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ....core import marks
from ....core.discovery.capabilities import AddsLinks, ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.planning.plan import Step
from ....core.resource_graph import ResourceGraph
from ....domain.openstack import kinds
from ....domain.openstack.details import FixedIp, PortDetails
from ..client.session import Record
from .neutron import NeutronKind

INTERFACE_OWNERS = ("network:router_interface", "network:ha_router_replicated_interface")


def _details(record: Record) -> PortDetails:
    return PortDetails(
        network_id=record["network_id"],
        fixed_ips=tuple(FixedIp(entry["subnet_id"], entry["ip_address"]) for entry in record["fixed_ips"]),
        security_group_ids=tuple(record.get("security_groups") or ()),
        device_owner=record["device_owner"],
        device_id=record["device_id"],
    )


class Ports(NeutronKind, AddsLinks, ListsForCluster):
    name, member = kinds.PORT, "port"
    role = Role.PORT
    path, collection = "/ports", "ports"
    links_owners = True

    def ref(self, record: Record) -> Ref:
        return Ref(kinds.PORT, record["id"])

    def resource(self, record: Record) -> Resource | None:
        ref, owner, network = self.ref(record), record["device_owner"], Ref(kinds.NETWORK, record["network_id"])
        details = _details(record)
        if owner.startswith(INTERFACE_OWNERS):
            return self._interface(record, details)
        if details.is_dhcp:
            links = (Link(ref, LinkType.USES, network), Link(network, LinkType.TAKES, ref))
            return self.build(record, links=links, incidental=True, outsider=False, details=details)
        if owner.startswith("network:"):
            return None
        used = [network, *details.subnets, *(Ref(kinds.SECURITY_GROUP, id) for id in details.security_group_ids)]
        uses = [Link(ref, LinkType.USES, other) for other in used]
        if owner.startswith("compute:") and record["device_id"]:
            uses.append(Link(Ref(kinds.SERVER, record["device_id"]), LinkType.USES, ref))
        elif owner == "Octavia" and record["device_id"].startswith("lb-"):
            uses.append(Link(Ref(kinds.LOAD_BALANCER, record["device_id"].removeprefix("lb-")), LinkType.PRECEDES, ref))
        if trunk := (record.get("trunk_details") or {}).get("trunk_id"):
            uses.append(Link(Ref(kinds.TRUNK, trunk), LinkType.USES, ref))
        addresses = tuple(address["ip_address"] for address in record["fixed_ips"])
        return self._with_role(self.build(record, links=tuple(uses), handles=addresses, details=details))

    def _interface(self, record: Record, details: PortDetails) -> Resource:
        ref = Ref(kinds.ROUTER_INTERFACE, record["id"])
        used = [Ref(kinds.ROUTER, record["device_id"]), Ref(kinds.NETWORK, record["network_id"]), *details.subnets]
        addresses = ", ".join(address["ip_address"] for address in record["fixed_ips"])
        links = tuple(Link(ref, LinkType.USES, other) for other in used)
        return self.build(record, ref=ref, name=record["name"] or addresses, links=links, details=details)

    @staticmethod
    def _with_role(port: Resource) -> Resource:
        """Marks a port as incidental when Nova or Octavia created it for a server or an amphora."""
        if not port.facts["device_owner"].startswith("compute:") and not port.name.startswith("octavia-lb-"):
            return port
        if port.outsider:
            role = "amphora" if port.name.startswith("octavia-lb-") else ""
        else:
            role = "" if port.name or port.seen_description or marks.values(port, marks.OWNER) else "unnamed"
        return replace(port, incidental=bool(role), facts={**port.facts, "role": role})

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Adds other projects' ports on the cluster's networks, such as an amphora's or another user's."""
        networks = {network.id for network in discovery.owned(kinds.NETWORK)}
        networks |= {subnet.facts["network_id"] for subnet in discovery.owned(kinds.SUBNET)}
        return [port for port in self.resources(self.records_with("network_id", networks)) if port.outsider]

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        interfaces_on: dict[Ref, list[Ref]] = {}
        for interface in graph.of_kind(kinds.ROUTER_INTERFACE):
            for subnet in PortDetails.of(interface).subnets:
                interfaces_on.setdefault(subnet, []).append(interface.ref)
        # Router interfaces keep each other too. If only a second router's interface were left on the subnet, the next
        # run would take it for the cluster's.
        for port in (*graph.of_kind(kinds.PORT), *graph.of_kind(kinds.ROUTER_INTERFACE)):
            if not PortDetails.of(port).is_dhcp:
                for subnet in PortDetails.of(port).subnets:
                    yield from (
                        Link(port.ref, LinkType.KEEPS, other)
                        for other in interfaces_on.get(subnet, ())
                        if other != port.ref
                    )

    def detach(self, resource: Resource, step: Step) -> None:
        leaving = {ref.id for ref in step.detach_from}
        groups = resource.facts.get("security_groups") or []
        if leaving.intersection(groups):
            self.update(resource, security_groups=[group for group in groups if group not in leaving])
        super().detach(resource, step)
