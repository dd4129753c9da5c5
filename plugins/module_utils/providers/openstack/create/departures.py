"""Divides what scaling down removes among the nodes, so that they can go one at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....core.model import LinkType, Ref
from ....domain.create.backend import Departure, Host
from ....domain.create.draining import DrainSettings
from ....domain.create.nodes import Node
from ....domain.create.spec import CONTROL_PLANE
from ....domain.openstack import kinds
from ....domain.openstack.details import TrunkDetails
from .parts import Key
from .state import CreateState


def departures(state: CreateState, nodes: Sequence[Node], departing: frozenset[Ref]) -> Iterator[Departure]:
    graph = state.graph
    for node in nodes:
        server, port = state.own[kinds.SERVER, node.role], state.own.get((kinds.PORT, node.role))
        refs = {found.ref for (_, role), found in state.own.items() if role == node.role}
        refs |= {held.ref for ref in refs for held in graph.targets(ref, LinkType.HOLDS, kinds.FLOATING_IP)}
        address = public = ""
        if port:
            refs |= {each.ref for each in graph.of_kind(kinds.TRUNK) if TrunkDetails.of(each).parent_port_id == port.id}
            floating = (each.name for each in graph.of_kind(kinds.FLOATING_IP) if each.facts["port_id"] == port.id)
            address, public = next(iter(port.handles), ""), next(floating, "")
        host = Host(node.name_in(state.spec.name), node.group, server.id, address, public)
        yield Departure(host, departing & refs, (host.name, server.name, server.id, *server.handles))


def undrained_api_ports(state: CreateState, nodes: Sequence[Node]) -> list[Key]:
    """A surplus control-plane node stays behind the load balancer until before_remove_tasks have run for it."""
    if state.client.context.request.check_mode:
        return []
    settings = state.spec.settings.of(DrainSettings)
    held = (n for n in nodes if n.group == CONTROL_PLANE and settings.holds(state.id_of(kinds.SERVER, n.role)))
    return [(kinds.PORT, node.role) for node in held if (kinds.PORT, node.role) in state.own]
