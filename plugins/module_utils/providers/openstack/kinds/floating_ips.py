"""Floating IPs and their port forwardings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ....core import marks
from ....core.discovery.capabilities import AddsLinks, ListsForCluster, Releasable
from ....core.discovery.discover import Discovery
from ....core.errors import Gone, Outdated
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource
from ....core.planning.plan import Step
from ....core.resource_graph import ResourceGraph
from ....core.unknown import known
from ....domain.openstack import kinds
from ....domain.openstack.details import PortForwardingDetails
from ..client.session import Record, segment
from .neutron import NeutronKind
from .neutron_extensions import lacks
from .rest import RestKind


def _before_router_interfaces(ref: Ref, port: Ref, graph: ResourceGraph) -> Iterator[Link]:
    """Orders `ref` before the router interfaces of the port's subnets.

    Neutron refuses to remove an interface while a floating IP is routed through it.
    """
    for interface in graph.targets(port, LinkType.KEEPS, kinds.ROUTER_INTERFACE):
        yield Link(ref, LinkType.PRECEDES, interface.ref)


class FloatingIps(NeutronKind, AddsLinks, Releasable):
    name, member = kinds.FLOATING_IP, "floatingip"
    path, collection = "/floatingips", "floatingips"
    extension = "router"
    priority = 2
    forbidden_reason = "policy forbids delete_floatingip"

    def resource(self, record: Record) -> Resource:
        ref, address = self.ref(record), record["floating_ip_address"]
        links = (Link(Ref(kinds.PORT, record["port_id"]), LinkType.WANTS, ref),) if record["port_id"] else ()
        return self.build(record, name=address, handles=(address,), links=links, releasable=True)

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        for address in graph.of_kind(self.name):
            if address.facts["port_id"]:
                port = Ref(kinds.PORT, address.facts["port_id"])
                users = [link.source for link in graph.links_to(port) if link.link_type is LinkType.USES]
                devices = [user for user in users if user.kind in (kinds.SERVER, kinds.LOAD_BALANCER) and user in graph]
                yield Link(devices[0] if devices else port, LinkType.HOLDS, address.ref)
                yield from _before_router_interfaces(address.ref, port, graph)

    def detach(self, resource: Resource, step: Step) -> None:
        if step.detach_from and resource.facts["port_id"]:
            self.update(resource, port_id=None)
        super().detach(resource, step)

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        super().mark(resource, add, (*remove, marks.RELEASED_BY) if marks.RELEASED in remove else remove)

    def release(self, resource: Resource, add: Sequence[Mark]) -> None:
        """Writes the marks before it disassociates.

        If the run is killed in between, the next run sees the mark and disassociates the address instead of deleting
        it. A Neutron without tags gets cluster-released in the description instead.
        """
        ended = (marks.OWNER, marks.EXPIRES)
        description = marks.without(known(resource.description), ended)
        if resource.markable:
            self.write_tags(resource, add, (marks.RELEASED_BY,))
        else:
            description = " ".join([description, *(str(mark) for mark in add if mark.key == marks.RELEASED)]).strip()
        changes = {"port_id": None, **({"description": description} if "description" in resource.facts else {})}
        try:
            self._update_unless_moved(resource, changes, (None, resource.facts["port_id"]))
        except Outdated:
            # The same run may have just deleted the port. No later round would finish with an address that is free.
            if not self._update_unless_moved(resource, changes, (None,)):
                raise
        self.write_tags(resource, (), ended)

    def _update_unless_moved(self, resource: Resource, changes: Record, ports: Sequence[str | None]) -> bool:
        """Returns False if the address is gone, or is attached to a port that is not among `ports`."""
        for fresh in self.reread([resource]):
            if fresh.facts["port_id"] in ports:
                if any(fresh.facts[field] != value for field, value in changes.items()):
                    self.update(fresh, **changes)
                return True
        return False


class PortForwardings(RestKind, AddsLinks, ListsForCluster):
    name, member = kinds.PORT_FORWARDING, "port_forwarding"
    service, collection = "neutron", "port_forwardings"
    mark_fields = ("description",)

    def offers(self, field: str) -> bool:
        return not lacks(self.client, "floating-ip-port-forwarding-description")

    def list(self) -> Iterable[Resource]:
        return ()

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        return ()  # it cannot be read without the id of its floating IP

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        ours = {address for port in discovery.owned(kinds.PORT) for address in port.handles}
        addresses = [
            address
            for address in discovery.graph.of_kind(kinds.FLOATING_IP)
            for forwardings in [address.facts.get("port_forwardings") or []]
            if forwardings
            and (
                address.ref in discovery.cluster_resources or any(f["internal_ip_address"] in ours for f in forwardings)
            )
        ]
        return self.each(lambda address: self._of(address.id, address.name), addresses)

    def _of(self, address_id: str, address: str) -> Iterator[Resource]:
        with suppress(Gone):
            path = f"/floatingips/{segment(address_id)}/port_forwardings"
            for record in self.client.pages("neutron", path, self.collection):
                yield self.resource({**record, "floatingip_id": address_id, "address": address})

    def resource(self, record: Record) -> Resource:
        ref, port = self.ref(record), Ref(kinds.PORT, record["internal_port_id"])
        links = (
            Link(ref, LinkType.USES, Ref(kinds.FLOATING_IP, record["floatingip_id"])),
            Link(ref, LinkType.USES, port),
            Link(port, LinkType.KEEPS, ref),
        )
        outside = record.get("external_port") or record.get("external_port_range")
        details = PortForwardingDetails(record["floatingip_id"], port.id)
        return self.build(record, name=f"{record['address']}:{outside}", links=links, details=details)

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        for forwarding in graph.of_kind(self.name):
            yield from _before_router_interfaces(
                forwarding.ref, Ref(kinds.PORT, forwarding.facts["internal_port_id"]), graph
            )

    def path_of(self, resource: Resource) -> str:
        return f"/floatingips/{segment(resource.facts['floatingip_id'])}/port_forwardings/{segment(resource.id)}"

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        addresses = {(resource.facts["floatingip_id"], resource.facts["address"]) for resource in resources}
        return [forwarding for address in addresses for forwarding in self._of(*address)]
