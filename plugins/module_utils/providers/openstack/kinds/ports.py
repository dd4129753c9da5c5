"""Neutron ports. The same listing yields the router interfaces, which Neutron stores as ports."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from ....core import marks
from ....core.discovery.capabilities import AddsLinks, ChecksBeforeDelete, ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.errors import Gone, Stale
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.owner_tags import written_on
from ....core.planning.plan import Step
from ....core.resource_graph import ResourceGraph
from ....domain.openstack import kinds
from ....domain.openstack.details import FixedIp, PortDetails
from ....domain.openstack.service_ports import balancer_of_vip, is_health_monitor_port, node_of_egress_ip
from ..client.session import Record, segment
from .health_monitor_ports import monitor_port_links
from .neutron import NeutronKind

INTERFACE_OWNERS = ("network:router_interface", "network:ha_router_replicated_interface")
# Neutron creates and deletes these ports together with a router, its interface or its gateway, or a floating IP.
_PARTS_OF_OTHERS = (
    "network:floatingip",
    "network:floatingip_agent_gateway",
    "network:router_centralized_snat",
    "network:router_gateway",
    "network:router_ha_interface",
)


def _details(record: Record) -> PortDetails:
    return PortDetails(
        network_id=record["network_id"],
        fixed_ips=tuple(FixedIp(entry["subnet_id"], entry["ip_address"]) for entry in record["fixed_ips"]),
        security_group_ids=tuple(record.get("security_groups") or ()),
        device_owner=record["device_owner"],
        device_id=record["device_id"],
        updated_at=record.get("updated_at") or "",
        allowed_addresses=tuple(pair["ip_address"] for pair in record.get("allowed_address_pairs") or ()),
    )


def interface(kind: NeutronKind, record: Record) -> Resource:
    return _interface(kind, record, record["id"])


def interface_on(kind: NeutronKind, record: Record, subnet_id: str) -> Resource:
    """One subnet's share of a router port. A router has a single port for all the IPv6 subnets of a network."""
    addresses = [address for address in record["fixed_ips"] if address["subnet_id"] == subnet_id]
    share = _interface(kind, {**record, "fixed_ips": addresses}, f"{record['id']}:{subnet_id}")
    # A tag on the port would also speak for its other subnets.
    return replace(share, handles=(record["id"],), markable=False)


def _interface(kind: NeutronKind, record: Record, id: str) -> Resource:
    ref, details = Ref(kinds.ROUTER_INTERFACE, id), _details(record)
    used = [Ref(kinds.ROUTER, record["device_id"]), Ref(kinds.NETWORK, record["network_id"]), *details.subnets]
    addresses = ", ".join(address["ip_address"] for address in record["fixed_ips"])
    links = tuple(Link(ref, LinkType.USES, other) for other in used)
    return kind.build(record, ref=ref, name=record["name"] or addresses, links=links, details=details)


def _device_links(ref: Ref, name: str, port: PortDetails) -> Iterator[Link]:
    if port.device_owner.startswith("compute:") and port.device_id:
        yield Link(Ref(kinds.SERVER, port.device_id), LinkType.USES, ref)
    elif balancer := balancer_of_vip(name, port):
        yield Link(balancer, LinkType.USES, ref)
    elif node := node_of_egress_ip(port):
        # The port only reserves the address, and would be made again while the node runs.
        yield Link(node, LinkType.KEEPS, ref)
        yield Link(node, LinkType.PRECEDES, ref)


class Ports(NeutronKind, AddsLinks, ChecksBeforeDelete, ListsForCluster):
    name, member = kinds.PORT, "port"
    role = Role.PORT
    path, collection = "/ports", "ports"
    links_owners = True

    def ref(self, record: Record) -> Ref:
        return Ref(kinds.PORT, record["id"])

    def resources(self, records: Iterable[Record]) -> Iterator[Resource]:
        for record in records:
            subnet_ids = sorted({address["subnet_id"] for address in record["fixed_ips"]})
            if record["device_owner"].startswith(INTERFACE_OWNERS) and len(subnet_ids) > 1:
                yield from (interface_on(self, record, subnet_id) for subnet_id in subnet_ids)
            elif port := self.resource(record):
                yield port

    def resource(self, record: Record) -> Resource | None:
        ref, owner, network = self.ref(record), record["device_owner"], Ref(kinds.NETWORK, record["network_id"])
        details = _details(record)
        if owner.startswith(INTERFACE_OWNERS):
            return interface(self, record)
        if details.is_dhcp:
            links = (Link(ref, LinkType.USES, network), Link(network, LinkType.TAKES, ref))
            return self.build(record, links=links, incidental=True, outsider=False, details=details)
        if owner in _PARTS_OF_OTHERS:
            return None
        used = [network, *details.subnets, *(Ref(kinds.SECURITY_GROUP, id) for id in details.security_group_ids)]
        uses = [Link(ref, LinkType.USES, other) for other in used]
        uses += _device_links(ref, record["name"], details)
        if trunk := (record.get("trunk_details") or {}).get("trunk_id"):
            uses.append(Link(Ref(kinds.TRUNK, trunk), LinkType.USES, ref))
        addresses = tuple(address["ip_address"] for address in record["fixed_ips"])
        return self._with_role(self.build(record, links=tuple(uses), handles=addresses, details=details))

    def _with_role(self, port: Resource) -> Resource:
        """Marks a port as incidental when Nova or Octavia created it for a server or an amphora."""
        if not port.facts["device_owner"].startswith("compute:") and not port.name.startswith("octavia-lb-"):
            return port
        if port.outsider:
            role = "amphora" if port.name.startswith("octavia-lb-") else ""
        else:
            role = "" if port.name or port.seen_description or self._has_owner(port) else "unnamed"
        return replace(port, incidental=bool(role), facts={**port.facts, "role": role})

    def _has_owner(self, port: Resource) -> bool:
        """Terraform's ports need no name, so a mark that the user declared also shows that Nova may not delete it."""
        request, written = self.client.context.request, written_on(port)
        is_declared = any(tag in request.owner_tags or tag.key in request.owner_tag_keys for tag in written)
        return is_declared or bool(marks.values(port, marks.OWNER))

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Adds other projects' ports, such as an amphora's, on the cluster's networks and behind its routers."""
        networks = {network.id for network in discovery.owned(kinds.NETWORK)}
        networks |= {subnet.facts["network_id"] for subnet in discovery.owned(kinds.SUBNET)}
        for router in discovery.owned(kinds.ROUTER):
            interfaces = discovery.graph.sources(router.ref, LinkType.USES, kinds.ROUTER_INTERFACE)
            networks |= {each.facts["network_id"] for each in interfaces}
        return [port for port in self.resources(self.records_with("network_id", networks)) if port.outsider]

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        interfaces_on: dict[Ref, list[Ref]] = {}
        for each in graph.of_kind(kinds.ROUTER_INTERFACE):
            for subnet in PortDetails.of(each).subnets:
                interfaces_on.setdefault(subnet, []).append(each.ref)
        # Router interfaces keep each other too. If only a second router's interface were left on the subnet, the next
        # run would take it for the cluster's.
        for port in (*graph.of_kind(kinds.PORT), *graph.of_kind(kinds.ROUTER_INTERFACE)):
            if not PortDetails.of(port).is_dhcp and not is_health_monitor_port(PortDetails.of(port)):
                for subnet in PortDetails.of(port).subnets:
                    yield from (
                        Link(port.ref, LinkType.KEEPS, other)
                        for other in interfaces_on.get(subnet, ())
                        if other != port.ref
                    )
        yield from monitor_port_links(graph)

    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        """Checks that a leaked VIP port still has no load balancer. Octavia creates the port before it shows one."""
        balancer = balancer_of_vip(resource.name, PortDetails.of(resource))
        if balancer and balancer not in discovery.graph and self.client.has("octavia"):
            with suppress(Gone):
                found = self.client.get("octavia", f"/lbaas/loadbalancers/{segment(balancer.id)}")["loadbalancer"]
                if found["provisioning_status"] != "DELETED":
                    raise Stale(f"{resource.label} has a load balancer now")

    def detach(self, resource: Resource, step: Step) -> None:
        leaving = {ref.id for ref in step.detach_from}
        groups = resource.facts.get("security_groups") or []
        if leaving.intersection(groups):
            self.update(resource, security_groups=[group for group in groups if group not in leaving])
        super().detach(resource, step)
