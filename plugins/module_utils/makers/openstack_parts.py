"""Ownership that follows from links, for any installer.

For example, a listener belongs to its load balancer's owner, and an attached volume without marks is the user's.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..core.model import LinkType, Ref, Resource
from ..core.ownership.findings import Finding, MakerInput, NodeDisk, OwnedViaParent, Unproven, UserProvided
from ..core.resource_graph import ResourceGraph
from ..core.text import moment
from ..domain.installer_text import installer_text
from ..domain.openstack import kinds
from ..domain.openstack.details import PortDetails, PortForwardingDetails, ServerDetails, TrunkDetails
from ..domain.openstack.disks import root_disk
from .service_ports import service_ports
from .stranded_nodes import stranded_nodes
from .workloads import cinder_csi

_BALANCER_PARTS = (kinds.LISTENER, kinds.POOL, kinds.MEMBER, kinds.HEALTH_MONITOR, kinds.L7_POLICY, kinds.L7_RULE)


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    for kind in _BALANCER_PARTS:
        for part in graph.of_kind(kind):
            # A pool belongs to its listener's owner. On a shared load balancer, that may be another cluster.
            listeners = graph.sources(part.ref, LinkType.USES, kinds.LISTENER) if kind == kinds.POOL else []
            if part.ref not in maker_input.spoken_for:
                yield from _part_of(part, listeners or graph.sources(part.ref, LinkType.TAKES))
    for port in graph.of_kind(kinds.PORT):
        yield from _port(port, graph)
    for interface in graph.of_kind(kinds.ROUTER_INTERFACE):
        yield from _interface(interface, maker_input)
    for trunk in graph.of_kind(kinds.TRUNK):
        yield from _trunk(trunk, maker_input)
    for forwarding in graph.of_kind(kinds.PORT_FORWARDING):
        port_ref = Ref(kinds.PORT, PortForwardingDetails.of(forwarding).internal_port_id)
        yield OwnedViaParent(forwarding.ref, (port_ref,), f"it forwards to {graph.label(port_ref)}")
    for server in graph.of_kind(kinds.SERVER):
        yield from _disks(server, graph)
    for address in graph.of_kind(kinds.FLOATING_IP):
        for holder in graph.sources(address.ref, LinkType.HOLDS):
            yield UserProvided(address.ref, f"attached to {holder.label}", holder.ref)
    yield from service_ports(maker_input)
    yield from stranded_nodes(maker_input)


def _part_of(part: Resource, parents: list[Resource]) -> Iterator[Finding]:
    if parents:
        yield OwnedViaParent(part.ref, tuple(parent.ref for parent in parents), f"part of {parents[0].label}")


def _port(port: Resource, graph: ResourceGraph) -> Iterator[Finding]:
    carriers = graph.sources(port.ref, LinkType.TAKES)
    yield from _part_of(port, carriers)
    if not carriers:
        for device in graph.sources(port.ref, LinkType.USES):
            if device.kind in (kinds.SERVER, kinds.LOAD_BALANCER):
                yield UserProvided(port.ref, f"attached to {device.label}", device.ref)


def _interface(interface: Resource, maker_input: MakerInput) -> Iterator[Finding]:
    """A router interface belongs to its subnet's owner or, on a subnet that no cluster owns, to its router's.

    When an owned subnet has several interfaces, the cluster must own the router too, because the others may be someone
    else's.
    """
    graph, details = maker_input.graph, PortDetails.of(interface)
    subnets, router = details.subnets, Ref(kinds.ROUTER, details.device_id)
    if subnets:
        alone = all(len(graph.sources(subnet, LinkType.USES, kinds.ROUTER_INTERFACE)) == 1 for subnet in subnets)
        parents = (*subnets, *([] if alone else [router]))
        yield OwnedViaParent(interface.ref, parents, f"the router interface of {graph.label(subnets[0])}")
    # Only a network's owner sees all the ports on it, and so can tell that nothing else needs the interface.
    places = [graph.get(ref) for ref in (Ref(kinds.NETWORK, details.network_id), *subnets)]
    if all(place and not place.outsider for place in places) and maker_input.spoken_for.isdisjoint(subnets):
        yield OwnedViaParent(interface.ref, (router,), f"an interface of {graph.label(router)}")


def _trunk(trunk: Resource, maker_input: MakerInput) -> Iterator[Finding]:
    """A trunk cannot exist without its parent port. A subport can, unless its network is the cluster's too."""
    graph, parent = maker_input.graph, Ref(kinds.PORT, TrunkDetails.of(trunk).parent_port_id)
    if trunk.ref not in maker_input.spoken_for:
        yield OwnedViaParent(trunk.ref, (parent,), f"the trunk of {graph.label(parent)}")
    for port in graph.targets(trunk.ref, LinkType.USES, kinds.PORT):
        if port.ref != parent and port.ref not in maker_input.spoken_for:
            evidence, network = f"a subport of {trunk.label}", Ref(kinds.NETWORK, PortDetails.of(port).network_id)
            yield OwnedViaParent(port.ref, (trunk.ref, network), f"{evidence}, on the cluster's network")
            yield Unproven(port.ref, evidence, "it has no mark, and is not on a network of the cluster's", trunk.ref)


def _disks(server: Resource, graph: ResourceGraph) -> Iterator[Finding]:
    doomed = graph.targets(server.ref, LinkType.TAKES_UNLESS_SPARED, kinds.VOLUME)
    attached = graph.targets(server.ref, LinkType.USES, kinds.VOLUME)
    root = None if ServerDetails.of(server).boots_from_image else root_disk(server, attached)
    for volume in attached:
        is_persistent = (
            cinder_csi.CLUSTER_KEY in volume.seen_metadata or installer_text(volume) == cinder_csi.DESCRIPTION
        )
        if volume in doomed and not is_persistent and (volume is root or _made_by_nova(volume, server)):
            yield OwnedViaParent(
                volume.ref, (server.ref,), f"{'the root disk' if volume is root else 'a disk'} of {server.label}"
            )
            yield NodeDisk(volume.ref)
        else:
            yield UserProvided(volume.ref, f"attached to {server.label}", server.ref)


def _made_by_nova(volume: Resource, server: Resource) -> bool:
    """Whether Nova created the volume while the server booted.

    Such a volume has no description, and its name is empty or `<server id>-blank-vol`.
    """
    made, booted = moment(volume.created_at), moment(server.created_at)
    launched = moment(ServerDetails.of(server).launched_at)
    during_boot = made is not None and booted is not None and booted <= made <= (launched or made)
    return during_boot and volume.name in ("", f"{server.id}-blank-vol") and not installer_text(volume)
