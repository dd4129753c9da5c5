"""Gives each port that a service or a controller creates without a mark to the owner of its parent.

docs/unmarked.md lists these ports.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..core.model import LinkType, Ref, Resource
from ..core.ownership.findings import Finding, MakerInput, OwnedViaParent, Unproven
from ..domain.openstack import kinds
from ..domain.openstack.details import PortDetails
from ..domain.openstack.service_ports import (
    balancer_of_vip,
    is_gone,
    is_health_monitor_port,
    is_leaked_vip_port,
    node_of_egress_ip,
)


def service_ports(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    for port in graph.of_kind(kinds.PORT):
        details = PortDetails.of(port)
        balancer = balancer_of_vip(port.name, details)
        if is_health_monitor_port(details):
            yield from _with_subnet(port, "OVN's health-monitor port", maker_input)
        elif node := node_of_egress_ip(details):
            yield from _egress_ip(port, node, maker_input)
        elif is_leaked_vip_port(port, maker_input):
            yield from _with_subnet(port, "the VIP port of a load balancer that is gone", maker_input)
        elif (balancer or details.device_owner == "Octavia") and not graph.sources(port.ref, LinkType.USES):
            network = Ref(kinds.NETWORK, details.network_id)
            yield Unproven(port.ref, "a VIP port on the cluster's network", "its load balancer was not found", network)
    for share_network in graph.of_kind(kinds.SHARE_NETWORK):
        for subnet in graph.targets(share_network.ref, LinkType.USES, kinds.SUBNET):
            reason = "it has no mark of the cluster's, so someone may have made it by hand"
            yield Unproven(share_network.ref, f"its share servers are on {subnet.label}", reason, subnet.ref)


def _with_subnet(port: Resource, what: str, maker_input: MakerInput) -> Iterator[Finding]:
    if subnets := tuple(PortDetails.of(port).subnets):
        yield OwnedViaParent(port.ref, subnets, f"{what}, on {maker_input.graph.label(subnets[0])}")


def _egress_ip(port: Resource, node: Ref, maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    if not is_gone(node, maker_input):
        yield OwnedViaParent(port.ref, (node,), f"an egress IP of {graph.label(node)}")
    elif port.ref not in maker_input.spoken_for:
        what = "an egress IP of a node that is gone"
        yield from _with_subnet(port, what, maker_input)
        network = Ref(kinds.NETWORK, PortDetails.of(port).network_id)
        for neighbour in graph.sources(network, LinkType.USES, kinds.PORT):
            if any(tag.startswith("openshiftClusterID=") for tag in neighbour.seen_tags):
                yield Unproven(port.ref, what, "another OpenShift cluster may have used this network", neighbour.ref)
