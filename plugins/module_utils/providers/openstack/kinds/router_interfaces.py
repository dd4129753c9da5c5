"""Router interfaces. Neutron stores them as ports, so the listing of ports yields them."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence

from ....core.discovery.discover import Discovery
from ....core.errors import Gone, Stale
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.resource_graph import ResourceGraph
from ....domain.openstack import kinds
from ....domain.openstack.details import PortDetails
from ..client.session import OpenStackClient, segment
from .ports import Ports, interface, interface_on


class RouterInterfaces(Ports):
    name = kinds.ROUTER_INTERFACE
    role = Role.CONNECTOR

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        # Neutron rewrites a port's whole list of addresses to remove one, so two removals at once can undo each other.
        self._one_subnet_at_a_time = threading.Lock()

    def list(self) -> Iterable[Resource]:
        return ()

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        return ()

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        return iter(())

    def relate(self, discovery: Discovery) -> Iterator[Link]:
        """The user's subnet is unplugged only so that the router can go, so a router that stays keeps the interface."""
        owned = discovery.cluster_resources.owned
        for each in discovery.owned(self.name):
            if owned[each.ref].via == (router := Ref(kinds.ROUTER, PortDetails.of(each).device_id),):
                yield Link(router, LinkType.KEEPS, each.ref)

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        return self._read(ids)

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return self._read([resource.id for resource in resources])

    def _read(self, ids: Sequence[str]) -> Iterator[Resource]:
        """Each interface keeps the id that it was listed with, although its port may have gained or lost subnets."""
        records = {record["id"]: record for record in self.records_with("id", (id.partition(":")[0] for id in ids))}
        for port_id, _, subnet_id in (id.partition(":") for id in ids):
            # Only a 404 proves that a port which the listing left out is gone.
            record = records.get(port_id) or self.read(Resource(kinds.PROVIDER, Ref(kinds.PORT, port_id)))
            if record and not subnet_id:
                yield interface(self, record)
            elif record and any(address["subnet_id"] == subnet_id for address in record["fixed_ips"]):
                yield interface_on(self, record, subnet_id)

    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        """Stops if the network has a new port. Neutron would remove the interface anyway, and cut that port off."""
        graph = discovery.graph
        known = {each.facts["id"] for each in graph.of_kind(self.name)}
        for port in self.resources(self.records(network_id=resource.facts["network_id"])):
            if port.ref not in graph and port.facts["id"] not in known and not PortDetails.of(port).is_dhcp:
                raise Stale(f"{port.label} is new on the network")

    def delete(self, resource: Resource) -> None:
        path = f"/routers/{segment(resource.facts['device_id'])}/remove_router_interface"
        port_id, _, subnet_id = resource.id.partition(":")
        if subnet_id:
            with self._one_subnet_at_a_time:
                self.client.request("neutron", "PUT", path, {"subnet_id": subnet_id})
            return
        try:
            self.client.request("neutron", "PUT", path, {"port_id": port_id})
        except Gone:
            # A failed delete of a router can leave its port behind. Neutron then lets the port itself be deleted.
            super().delete(resource)
