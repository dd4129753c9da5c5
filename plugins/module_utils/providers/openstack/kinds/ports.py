"""Ports. Their listing also yields the router interfaces, which are ports to Neutron."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ....core import marks
from ....core.discovery.capabilities import AddsLinks, ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.planning.plan import Step
from ....core.resource_graph import ResourceGraph
from ..client.session import Record
from .neutron import NeutronKind

INTERFACE_OWNERS = ("network:router_interface", "network:ha_router_replicated_interface")
# Neutron removes these with their network. Its other ports go with a router or a floating IP.
NETWORK_PLUMBING = ("network:dhcp", "network:distributed")


def subnets_of(record: Mapping[str, Any]) -> list[Ref]:
    return [Ref("subnet", address["subnet_id"]) for address in record["fixed_ips"]]


class Ports(NeutronKind, AddsLinks, ListsForCluster):
    name = member = "port"
    role = Role.PORT
    path, collection = "/ports", "ports"
    links_owners = True

    def ref(self, record: Record) -> Ref:
        return Ref("port", record["id"])

    def resource(self, record: Record) -> Resource | None:
        ref, owner, network = self.ref(record), record["device_owner"], Ref("network", record["network_id"])
        if owner.startswith(INTERFACE_OWNERS):
            return self._interface(record)
        if owner in NETWORK_PLUMBING:
            links = (Link(ref, LinkType.USES, network), Link(network, LinkType.TAKES, ref))
            return self.build(record, links=links, incidental=True, outsider=False, facts={**record, "role": "dhcp"})
        if owner.startswith("network:"):
            return None
        used = [
            network,
            *subnets_of(record),
            *(Ref("security_group", id) for id in record.get("security_groups") or ()),
        ]
        uses = [Link(ref, LinkType.USES, other) for other in used]
        if owner.startswith("compute:") and record["device_id"]:
            uses.append(Link(Ref("server", record["device_id"]), LinkType.USES, ref))
        elif owner == "Octavia" and record["device_id"].startswith("lb-"):
            uses.append(Link(Ref("load_balancer", record["device_id"].removeprefix("lb-")), LinkType.PRECEDES, ref))
        if trunk := (record.get("trunk_details") or {}).get("trunk_id"):
            uses.append(Link(Ref("trunk", trunk), LinkType.USES, ref))
        addresses = tuple(address["ip_address"] for address in record["fixed_ips"])
        return self._with_role(self.build(record, links=tuple(uses), handles=addresses))

    def _interface(self, record: Record) -> Resource:
        ref = Ref("router_interface", record["id"])
        used = [Ref("router", record["device_id"]), Ref("network", record["network_id"]), *subnets_of(record)]
        addresses = ", ".join(address["ip_address"] for address in record["fixed_ips"])
        links = tuple(Link(ref, LinkType.USES, other) for other in used)
        return self.build(record, ref=ref, name=record["name"] or addresses, links=links)

    @staticmethod
    def _with_role(port: Resource) -> Resource:
        """Tells the ports that a service made by itself from those that someone asked for."""
        if not port.facts["device_owner"].startswith("compute:") and not port.name.startswith("octavia-lb-"):
            return port
        if port.outsider:
            role = "amphora" if port.name.startswith("octavia-lb-") else ""
        else:
            role = "" if port.name or port.seen_description or marks.values(port, marks.OWNER) else "unnamed"
        return replace(port, incidental=bool(role), facts={**port.facts, "role": role})

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Other projects' ports on our networks: an amphora's, or a stranger's."""
        networks = {network.id for network in discovery.owned("network")}
        networks |= {subnet.facts["network_id"] for subnet in discovery.owned("subnet")}
        return [port for port in self.resources(self.records_with("network_id", networks)) if port.outsider]

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        ways_out: dict[Ref, list[Ref]] = {}
        for interface in graph.of_kind("router_interface"):
            for subnet in subnets_of(interface.facts):
                ways_out.setdefault(subnet, []).append(interface.ref)
        # A second router counts too: left alone on the subnet, it would pass for the cluster's.
        for port in (*graph.of_kind("port"), *graph.of_kind("router_interface")):
            if port.facts.get("role") != "dhcp":
                for subnet in subnets_of(port.facts):
                    yield from (
                        Link(port.ref, LinkType.KEEPS, way) for way in ways_out.get(subnet, ()) if way != port.ref
                    )

    def detach(self, resource: Resource, step: Step) -> None:
        leaving = {ref.id for ref in step.detach_from}
        groups = resource.facts.get("security_groups") or []
        if leaving.intersection(groups):
            self.update(resource, security_groups=[group for group in groups if group not in leaving])
        super().detach(resource, step)
