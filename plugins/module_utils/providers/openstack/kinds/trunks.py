"""Trunks."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.discovery.capabilities import AddsLinks, Repairable
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.remedy import Repair
from ....core.resource_graph import ResourceGraph
from ....domain.openstack import kinds
from ....domain.openstack.details import TrunkDetails
from ..client.session import Record
from .neutron import NeutronKind


class Trunks(NeutronKind, AddsLinks, Repairable):
    name = kinds.TRUNK
    member = extension = "trunk"
    role = Role.CONNECTOR
    path, collection = "/trunks", "trunks"

    def resource(self, record: Record) -> Resource:
        port_ids = [record["port_id"], *(subport["port_id"] for subport in record["sub_ports"])]
        links = tuple(Link(self.ref(record), LinkType.USES, Ref(kinds.PORT, id)) for id in port_ids)
        repair = None if record.get("admin_state_up", True) else Repair("enabled first, as Neutron requires")
        return self.build(record, links=links, details=TrunkDetails(record["port_id"]), repair=repair)

    def repair(self, resource: Resource) -> None:
        if resource.repair:
            self.update(resource, admin_state_up=True)

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        for trunk in graph.of_kind(self.name):
            for server in graph.sources(Ref(kinds.PORT, trunk.facts["port_id"]), LinkType.USES, kinds.SERVER):
                yield Link(server.ref, LinkType.USES, trunk.ref)
