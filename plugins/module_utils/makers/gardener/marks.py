"""Gardener on OpenStack. Its machine controller marks servers, ports and boot volumes. The rest has only names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from ...core import marks
from ...core.model import LinkType, Resource
from ...core.ownership.findings import Caveat, Claim, Finding, MakerInput, NodeDisk, Unproven
from ...core.resource_graph import ResourceGraph
from ...domain.openstack import kinds
from ...domain.openstack.by_name import ByName, in_project, is_described
from ...domain.openstack.details import PortDetails
from ..workloads import cinder_csi, cloud_controller, manila_csi
from . import names
from .bastions import bastions
from .infrastructure import NAMED_KINDS, Infrastructure, technical_id_of
from .server_groups import server_groups

_HIBERNATED = "it is a Gardener shoot with its network but no nodes, so it may only be hibernated"
_STILL_MANAGED = (
    "If Gardener still manages this shoot, it will make these resources again. Delete the Shoot object first. "
    "A shoot without nodes may only be hibernated."
)


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph, request = maker_input.graph, maker_input.request
    marked: dict[str, list[Resource]] = defaultdict(list)
    for finding in chain(_machines(graph), _node_groups(graph, marked)):
        if isinstance(finding, Claim):
            marked[finding.cluster.id].append(graph[finding.ref])
        yield finding
    yield from _machines_without_marks(maker_input, marked)
    named = {technical_id_of(resource) for kind in NAMED_KINDS for resource in in_project(graph, kind)}
    by_name = ByName(graph, NAMED_KINDS)
    shoots: dict[str, Infrastructure] = {}
    for technical_id in sorted({*marked, *named} - {""}):
        found = Infrastructure(graph, by_name, technical_id, marked[technical_id])
        yield from found.findings(names.is_asked_for(technical_id, request))
        if found.source:
            shoots[technical_id] = found
        if found.is_untouched:
            yield Caveat(_STILL_MANAGED, found.source[0])
            yield replace(found.cluster, may_be_hibernated=_HIBERNATED)
    if shoots:
        yield from bastions(graph, shoots)
        yield from server_groups(maker_input, shoots)
    yield from map(names.shoot, filter(names.is_technical_id, _other_ids(maker_input)))


def _keys(resource: Resource) -> list[str]:
    return [*resource.seen_metadata, *resource.seen_tags]


def _machine_parts(graph: ResourceGraph) -> Iterator[Resource]:
    return (resource for kind in (kinds.SERVER, kinds.PORT, kinds.VOLUME) for resource in in_project(graph, kind))


def _machines(graph: ResourceGraph) -> Iterator[Finding]:
    """The machine controller itself takes a server for its own only if it has both the cluster's key and a role's."""
    for resource in _machine_parts(graph):
        for technical_id in names.shoots_marked(_keys(resource)):
            if names.has_role(_keys(resource)):
                yield Claim(resource.ref, names.shoot(technical_id), f"marked kubernetes.io-cluster-{technical_id}")
                if resource.kind == kinds.VOLUME and _is_boot_volume(resource, technical_id, graph):
                    yield NodeDisk(resource.ref)


def _is_boot_volume(volume: Resource, technical_id: str, graph: ResourceGraph) -> bool:
    """A boot volume has its machine's name. On another server, someone is using it for its data."""
    servers = graph.sources(volume.ref, LinkType.USES, kinds.SERVER)
    return bool(names.pool_of(volume.name, technical_id)) and all(server.name == volume.name for server in servers)


def _node_groups(graph: ResourceGraph, marked: dict[str, list[Resource]]) -> Iterator[Finding]:
    for group in in_project(graph, kinds.SECURITY_GROUP):
        if names.is_technical_id(group.name) and is_described(group, "Cluster Nodes"):
            # With the nodes in `via`, the group gets an owner mark before they go. That mark tells an interrupted
            # teardown from a hibernated shoot.
            nodes = tuple(each.ref for each in marked[group.name] if each.kind == kinds.SERVER)
            evidence = f"named {group.name}, and described 'Cluster Nodes'"
            yield Claim(group.ref, names.shoot(group.name), evidence, nodes)


def _machines_without_marks(maker_input: MakerInput, marked: dict[str, list[Resource]]) -> Iterator[Finding]:
    """The machine controller tags a port in a second request, so a port can be left without its tags."""
    graph = maker_input.graph
    for resource in _machine_parts(graph):
        claimed = names.shoots_marked(_keys(resource))
        if claimed and names.has_role(_keys(resource)):
            continue
        fitting = [
            each for each in names.readings(resource.name) if each in marked and names.pool_of(resource.name, each)
        ]
        if resource.kind == kinds.PORT and (links := [*_port_links(resource, fitting, marked, graph)]):
            technical_id, link = links[0]
            evidence = f"named for a machine of {technical_id}, and linked to {link.label}"
            yield Claim(resource.ref, names.shoot(technical_id), evidence, (link.ref,))
            continue
        for technical_id in claimed or fitting[:1]:
            if names.is_asked_for(technical_id, maker_input.request):
                evidence = (
                    f"marked kubernetes.io-cluster-{technical_id}" if claimed else "named as a machine of the shoot"
                )
                yield Unproven(resource.ref, evidence, "Gardener marks a machine with both its shoot and its role")


def _port_links(
    port: Resource, technical_ids: list[str], marked: dict[str, list[Resource]], graph: ResourceGraph
) -> Iterator[tuple[str, Resource]]:
    servers = [server for server in graph.sources(port.ref, LinkType.USES, kinds.SERVER) if server.name == port.name]
    groups = [] if PortDetails.of(port).device_id else graph.targets(port.ref, LinkType.USES, kinds.SECURITY_GROUP)
    return ((each, link) for each in technical_ids for link in (*servers, *groups) if link in marked[each])


def _other_ids(maker_input: MakerInput) -> Iterator[str]:
    """Cluster names in owner marks and in what workloads made, so that a shoot's name finds even its last volume."""
    graph, request = maker_input.graph, maker_input.request
    yield from (cluster.id for cluster in maker_input.known.values())
    for kind in (kinds.VOLUME, kinds.SNAPSHOT, kinds.BACKUP, kinds.SHARE):
        for resource in in_project(graph, kind):
            yield from (resource.seen_metadata.get(driver.CLUSTER_KEY, "") for driver in (cinder_csi, manila_csi))
    yield from (cloud_controller.cluster_named_on(each) or "" for each in in_project(graph, kinds.LOAD_BALANCER))
    # A released address alone must not make a bare name ambiguous for another maker's cluster.
    is_exact = bool(request.namespace or request.cluster_id or request.maker or names.is_technical_id(request.name))
    for kind in (kinds.FLOATING_IP, kinds.SECURITY_GROUP):
        for resource in in_project(graph, kind):
            released = marks.values(resource, marks.RELEASED)
            if is_exact or not released or not any(each.name == request.name for each in maker_input.known.values()):
                yield from (cloud_controller.cluster_described_on(resource) or "", *released)
