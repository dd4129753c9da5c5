"""Finds the resources of Cluster API Provider OpenStack (CAPO), by their names and descriptions."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import Claim, Finding, MakerInput, NameMatch, NodeDisk, OwnedViaParent, Unproven
from ...core.resource_graph import ResourceGraph
from ...core.text import stems
from ...domain.evidence_source import evidence_source
from ...domain.installer_text import installer_text
from ...domain.openstack import kinds
from ...domain.openstack.details import PortDetails, TrunkDetails
from .names import MAKER, JoinedName, described_cluster, name_readings

_PREFIX = "k8s-clusterapi-cluster-"
_GROUP = re.compile(r"k8s-cluster-(.+)-secgroup-(?:controlplane|worker|bastion)")
_DISK = re.compile(r"(?:Root volume|Additional block device) for (.+)")
_DESCRIBED_KINDS = (kinds.SUBNET, kinds.ROUTER, kinds.LOAD_BALANCER, kinds.FLOATING_IP)


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    joined: dict[str, JoinedName] = {}
    joined_of: dict[Ref, JoinedName] = {}
    for resource, name, evidence in _infrastructure(maker_input):
        joined_of[resource.ref] = joined.setdefault(name, JoinedName(name))
        joined[name].marked.append((resource, evidence))
    ports = [
        (port, name) for port in graph.of_kind(kinds.PORT) if (name := described_cluster(port)) and not port.outsider
    ]
    loose = []
    for port, name in ports:
        home = next(
            (ref for ref in _port_locations(port) if ref in joined_of and joined_of[ref].may_be_called(name)), None
        )
        if home:
            joined_of[home].ports.append((port, name, home))
        elif _is_old_style(port, name):
            joined.setdefault(name, JoinedName(name)).ports.append((port, name, None))
        else:
            loose.append((port, name))
    clusters = {name: group.clusters(maker_input) for name, group in joined.items()}
    for name, group in joined.items():
        yield from _claims(group, clusters[name], maker_input)
    placed = {port.ref for group in joined.values() for port, _, _ in group.ports}
    by_alias = defaultdict(list)
    for name, found in clusters.items():
        for cluster in found:
            for alias in cluster.known_as:
                by_alias[alias].append((name, cluster))
    for port, name in loose:
        yield from _loose_port(port, name, by_alias[name], placed, joined, clusters, maker_input)
    yield from _servers_and_trunks(graph, {port.ref for port, _ in ports}, joined_of)
    yield from _disks(maker_input, [port for port, _ in ports], [c for found in clusters.values() for c in found])


def _infrastructure(maker_input: MakerInput) -> Iterator[tuple[Resource, str, str]]:
    """Each resource whose name or description holds `<namespace>-<name>`, with that text and the evidence."""
    for kind in (kinds.NETWORK, kinds.SECURITY_GROUP, *_DESCRIBED_KINDS):
        for resource in maker_input.graph.of_kind(kind):
            if resource.outsider or marks.values(resource, marks.RELEASED):
                continue
            if kind == kinds.NETWORK and resource.name.startswith(_PREFIX) and resource.name != _PREFIX:
                yield resource, resource.name.removeprefix(_PREFIX), f"named {resource.name}"
            elif kind == kinds.SECURITY_GROUP and installer_text(resource) == "Cluster API managed group":
                if match := _GROUP.fullmatch(resource.name):
                    yield resource, match[1], f"named {resource.name}"
            elif kind in _DESCRIBED_KINDS and (name := described_cluster(resource)):
                yield resource, name, f"description names cluster {name}"


def _port_locations(port: Resource) -> list[Ref]:
    """The port's security groups, network and subnets. Groups come first, because clusters can share a network."""
    details = PortDetails.of(port)
    groups = [Ref(kinds.SECURITY_GROUP, id) for id in details.security_group_ids]
    return [*groups, Ref(kinds.NETWORK, details.network_id), *details.subnets]


def _is_old_style(port: Resource, described: str) -> bool:
    """Up to v0.10 a port's description held `<namespace>-<name>`, while its own name starts with `<name>`."""
    if port.name.startswith(f"{described}-"):
        return False
    return any(port.name.startswith(f"{name}-") for _, name in name_readings(described))


def _claims(group: JoinedName, clusters: list[Cluster], maker_input: MakerInput) -> Iterator[Finding]:
    ports = [(port, f"description names cluster {name}", name, home) for port, name, home in group.ports]
    if (
        not clusters[0].settled
        and group.may_be_called(maker_input.request.name)
        and maker_input.request.name != group.name
    ):
        namespace = group.name.removesuffix(f"-{maker_input.request.name}")
        reason = f"'{group.name}' can be read in several ways; if its namespace is {namespace}, set cluster_namespace"
        unproven = [*group.marked, *((port, evidence) for port, evidence, _, _ in ports)]
        yield from (Unproven(resource.ref, evidence, reason) for resource, evidence in unproven)
        return
    for cluster in clusters:
        for resource, evidence in group.marked:
            yield Claim(resource.ref, cluster, evidence, tuple(ref for ref in cluster.via if ref != resource.ref))
        for port, evidence, name, home in ports:
            if len(clusters) == 1 or name == group.name or name in cluster.known_as:
                yield Claim(port.ref, cluster, evidence, (home,) if home else ())


def _loose_port(
    port: Resource,
    name: str,
    namesakes: list[tuple[str, Cluster]],
    placed: set[Ref],
    joined: dict[str, JoinedName],
    clusters: dict[str, list[Cluster]],
    maker_input: MakerInput,
) -> Iterator[Finding]:
    """Findings for a port with CAPO's description that is in none of its cluster's networks or security groups."""
    evidence, request = f"description names cluster {name}", maker_input.request
    servers = maker_input.graph.sources(port.ref, LinkType.USES, kinds.SERVER)
    siblings = [
        p.ref for s in servers for p in maker_input.graph.targets(s.ref, LinkType.USES, kinds.PORT) if p.ref in placed
    ]
    if siblings:
        yield OwnedViaParent(port.ref, (siblings[0],), f"{evidence}, and it shares a server with another of its ports")
        return
    may_be_joined = not port.name.startswith(f"{name}-") or port.name.startswith(f"{name}-bastion")
    if may_be_joined and not namesakes and name in clusters and clusters[name][0].settled:
        yield from (Claim(port.ref, cluster, evidence, cluster.via) for cluster in clusters[name])
    elif may_be_joined and not namesakes and name == f"{request.namespace}-{request.name}":
        yield Claim(port.ref, Cluster(request.name, request.namespace, maker=MAKER), evidence)
    elif namesakes and all(joined[group].has_network_or_group for group, _ in namesakes):
        if name == request.name or any(cluster.name == request.name for _, cluster in namesakes):
            yield Unproven(
                port.ref, evidence, "it has neither the cluster's network nor its groups: it may be a namesake's"
            )
    elif may_be_joined and not namesakes and request.name and name.endswith(f"-{request.name}"):
        namespace = name.removesuffix(f"-{request.name}")
        yield Unproven(
            port.ref, evidence, f"that may be another cluster's name; set cluster_namespace={namespace} if it is not"
        )
    elif namesakes or not request.namespace or name != request.name:
        marked = [resource for group, _ in namesakes for resource, _ in joined[group].marked]
        yield NameMatch(port.ref, name, evidence, maker=MAKER, via=evidence_source(marked))
    elif servers and servers[0].ref in maker_input.spoken_for and port.ref not in maker_input.spoken_for:
        yield OwnedViaParent(port.ref, (servers[0].ref,), f"{evidence}, and it is a port of {servers[0].label}")
    else:
        yield Unproven(
            port.ref, evidence, "nothing shows its namespace; if it is this cluster's, unset cluster_namespace"
        )


def _is_named_for(port: Resource, server: Resource) -> bool:
    """Up to v0.10 the bastion `<name>-bastion` had the port `<namespace>-<name>-bastion-0`."""
    old_bastion = server.name.endswith("-bastion") and f"-{server.name}-" in port.name
    return port.name.startswith(f"{server.name}-") or old_bastion


def _servers_and_trunks(graph: ResourceGraph, marked: set[Ref], joined_of: dict[Ref, JoinedName]) -> Iterator[Finding]:
    for server in graph.of_kind(kinds.SERVER):
        ports = graph.targets(server.ref, LinkType.USES, kinds.PORT)
        for port in ports:
            named_alike = _is_named_for(port, server)
            if port.ref in marked and named_alike:
                yield OwnedViaParent(server.ref, (port.ref,), f"the server behind {port.label}")
            elif port.ref in marked:
                yield Unproven(server.ref, f"it has {port.label}", "that port was not made for this server", port.ref)
            elif named_alike:
                for group in graph.targets(port.ref, LinkType.USES, kinds.SECURITY_GROUP):
                    if group.ref in joined_of:
                        evidence, reason = f"it is in {group.label}", "its port lacks Cluster API's description"
                        yield from (Unproven(ref, evidence, reason, group.ref) for ref in (server.ref, port.ref))
    for trunk in graph.of_kind(kinds.TRUNK):
        parent = Ref(kinds.PORT, TrunkDetails.of(trunk).parent_port_id)
        if parent in marked and installer_text(trunk) == installer_text(graph[parent]):
            yield OwnedViaParent(trunk.ref, (parent,), f"the trunk of {graph.label(parent)}")


def _disks(maker_input: MakerInput, ports: list[Resource], clusters: list[Cluster]) -> Iterator[Finding]:
    graph, wanted = maker_input.graph, maker_input.request.name
    names = {wanted, *(cluster.name for cluster in clusters)}
    machines: dict[str, list[Ref]] = defaultdict(list)
    for port in ports:
        machines[port.name.rpartition("-")[0]].append(port.ref)
    for volume in graph.of_kind(kinds.VOLUME):
        match = _DISK.fullmatch(installer_text(volume))
        if not match or not volume.name.startswith(f"{match[1]}-"):
            continue
        machine, evidence = match[1], f"description is '{installer_text(volume)}'"
        holders = graph.sources(volume.ref, LinkType.USES, kinds.SERVER)
        if not holders or holders[0].name == machine:
            yield NodeDisk(volume.ref)
        if holders and holders[0].name == machine:
            yield OwnedViaParent(volume.ref, (holders[0].ref,), evidence)
        elif not holders and machine in machines:
            yield OwnedViaParent(volume.ref, tuple(machines[machine]), f"{evidence}, whose port is the cluster's")
        elif not holders and _best_fit(machine, names) == wanted != "":
            yield Unproven(volume.ref, evidence, "that server is gone, and only its name resembles the cluster's")


def _best_fit(machine: str, names: set[str]) -> str:
    return next((stem for stem in stems(machine) if stem in names), "")
