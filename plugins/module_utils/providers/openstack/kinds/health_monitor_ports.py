"""OVN's health-monitor ports. A subnet has one, which all the load balancers with monitored members there share."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.discovery.discover import Discovery
from ....core.model import Link, LinkType, Ref, Resource
from ....core.resource_graph import ResourceGraph
from ....domain.openstack import kinds
from ....domain.openstack.details import LoadBalancerDetails, MemberDetails, PortDetails
from ....domain.openstack.service_ports import is_health_monitor_port


def monitor_port_links(graph: ResourceGraph) -> Iterator[Link]:
    ports = [port for port in graph.of_kind(kinds.PORT) if is_health_monitor_port(PortDetails.of(port))]
    monitored = [*_monitored_members(graph)] if ports else []
    for port in ports:
        for subnet in PortDetails.of(port).subnets:
            members = [member for member, subnet_id in monitored if subnet_id == subnet.id]
            yield from (Link(member, LinkType.USES, port.ref) for member in members)
            # A load balancer on another network reaches its members through the subnet's router.
            for interface in graph.sources(subnet, LinkType.USES, kinds.ROUTER_INTERFACE):
                yield from (Link(member, LinkType.KEEPS, interface.ref) for member in members)
            # Another project's load balancers cannot be seen, but its ports on the subnet may be their members.
            for user in graph.sources(subnet, LinkType.USES, kinds.PORT):
                if user.outsider and not user.incidental and user.ref != port.ref:
                    yield Link(user.ref, LinkType.KEEPS, port.ref)
            if not members:
                # It has leaked, or serves a load balancer that this login cannot see. So it goes only with the subnet.
                yield Link(subnet, LinkType.KEEPS, port.ref)


def _monitored_members(graph: ResourceGraph) -> Iterator[tuple[Ref, str]]:
    for balancer in graph.of_kind(kinds.LOAD_BALANCER):
        for pool in graph.targets(balancer.ref, LinkType.TAKES, kinds.POOL):
            members = graph.targets(pool.ref, LinkType.TAKES, kinds.MEMBER)
            for member in members if pool.facts.get("healthmonitor_id") else ():
                yield member.ref, MemberDetails.of(member).subnet_id or LoadBalancerDetails.of(balancer).vip_subnet_id


def networks_near_monitor_ports(discovery: Discovery) -> set[str]:
    """The networks from which a load balancer could use one of the cluster's health-monitor ports.

    OVN reaches members only on the VIP's own network, or across one router.
    """
    graph = discovery.graph
    ports = (PortDetails.of(port) for port in discovery.owned(kinds.PORT))
    networks = {port.network_id for port in ports if is_health_monitor_port(port)}
    interfaces: list[Resource] = [*graph.of_kind(kinds.ROUTER_INTERFACE)] if networks else []
    routers = {each.device_id for each in map(PortDetails.of, interfaces) if each.network_id in networks}
    return networks | {each.network_id for each in map(PortDetails.of, interfaces) if each.device_id in routers}
