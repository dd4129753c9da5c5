"""Trunks."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.model import Link, Ref, Resource, Tie
from ....core.resource_graph import Inventory
from ..client.session import Record
from .neutron import NeutronKind


class Trunks(NeutronKind):
    name = member = extension = "trunk"
    path, collection = "/trunks", "trunks"

    def resource(self, record: Record) -> Resource:
        port_ids = [record["port_id"], *(subport["port_id"] for subport in record["sub_ports"])]
        return self.build(record, links=tuple(Link(self.ref(record), Tie.USES, Ref("port", id)) for id in port_ids))

    def links(self, inventory: Inventory) -> Iterator[Link]:
        for trunk in inventory.of_kind(self.name):
            for server in inventory.sources(Ref("port", trunk.facts["port_id"]), Tie.USES, "server"):
                yield Link(server.ref, Tie.USES, trunk.ref)
