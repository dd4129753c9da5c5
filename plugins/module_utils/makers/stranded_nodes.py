"""Finds nodes that have no port: they found no host, are still building, or have lost their port.

Cluster API and OpenShift's user-provisioned install mark a node's port, but not the server. The other installers mark
the server itself, or list it in a stack.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ..core import marks
from ..core.model import LinkType, Resource
from ..core.ownership.findings import Finding, MakerInput, OwnedViaParent, Unproven
from ..core.resource_graph import ResourceGraph
from ..core.text import moment, stems
from ..domain.openstack import kinds
from ..domain.openstack.details import PortDetails, ServerDetails
from .capo.names import described_cluster
from .openshift.user_provisioned import node_named_by

_NUMBERED_PORT = re.compile(r"(.+)-\d+")


def stranded_nodes(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    servers = [
        server
        for server in (graph.of_kind(kinds.SERVER) if kinds.PORT in maker_input.listed else ())
        if server.ref not in maker_input.spoken_for and (_never_ran(server) or not has_port(server, graph))
    ]
    if not servers:
        return
    ports: dict[str, list[Resource]] = defaultdict(list)
    for port in graph.of_kind(kinds.PORT):
        if port.ref in maker_input.spoken_for and (name := _made_for(port)):
            ports[name].append(port)
    twins, prefixes = Counter(server.name for server in servers), _name_prefixes(maker_input)
    for server in servers:
        yield from _by_port(server, ports[server.name], twins[server.name] > 1, graph)
        yield from _by_server_group(server, maker_input)
        yield from _by_name(server, prefixes, maker_input)


def _never_ran(server: Resource) -> bool:
    return server.state in ("ERROR", "BUILD") or (server.leaving and not ServerDetails.of(server).launched_at)


def has_port(server: Resource, graph: ResourceGraph) -> bool:
    return bool(graph.targets(server.ref, LinkType.USES, kinds.PORT))


def _made_for(port: Resource) -> str:
    """The name of the server for which an installer made this port."""
    numbered = _NUMBERED_PORT.fullmatch(port.name) if described_cluster(port) else None
    return numbered[1] if numbered else node_named_by(port)


def _by_port(server: Resource, ports: Sequence[Resource], has_twin: bool, graph: ResourceGraph) -> Iterator[Finding]:
    free = [port for port in ports if PortDetails.of(port).device_id in ("", server.id)]
    if not free:
        doubt = "that port is attached to another server"
    elif has_port(server, graph):
        doubt = "it has other ports, which are not the cluster's"
    elif has_twin:
        doubt = "another server without a port has the same name"
    elif not all(_in_order(port.created_at, server.created_at) for port in free):
        doubt = "it is older than that port, and an installer creates the port first"
    elif not _never_ran(server) and not any(_was_detached_from(port, server) for port in free):
        doubt = "nothing shows that it ever had that port"
    else:
        evidence = f"it has no port, and the unattached {free[0].label} was made for it"
        yield OwnedViaParent(server.ref, tuple(port.ref for port in free), evidence)
        doubt = "another cluster has a port of that name too"
    yield from (Unproven(server.ref, f"{port.label} is named for it", doubt, port.ref) for port in ports)


def _in_order(earlier: str, later: str) -> bool:
    first, second = moment(earlier), moment(later)
    return first is not None and second is not None and first <= second


def _was_detached_from(port: Resource, server: Resource) -> bool:
    """Whether the port changed after the server was created, for a reason other than a new mark."""
    updated, created = moment(PortDetails.of(port).updated_at), moment(server.created_at)
    marked = any(mark.key in marks.OUR_KEYS or mark.is_keep_mark for mark in marks.marks_of(port))
    return updated is not None and created is not None and updated > created and not marked


def _by_server_group(server: Resource, maker_input: MakerInput) -> Iterator[Finding]:
    """Magnum and OpenShift start the names of a server group and of its members with the cluster's random id."""
    graph = maker_input.graph
    for group in graph.targets(server.ref, LinkType.KEEPS, kinds.SERVER_GROUP):
        evidence = f"it is in {group.label}"
        ids = [stem for stem in stems(server.name) if any(c.id for c in maker_input.known.by_alias[stem])]
        if not has_port(server, graph) and any(id in (group.name, *stems(group.name)) for id in ids):
            yield OwnedViaParent(server.ref, (group.ref,), f"{evidence}, and its name starts with {ids[0]}")
        yield Unproven(server.ref, evidence, "it has neither a mark nor a port of the cluster's", group.ref)


def _name_prefixes(maker_input: MakerInput) -> Mapping[str, bool]:
    """The texts with which clusters start their nodes' names. True for those of the cluster that the user named."""
    request = maker_input.request
    prefixes: dict[str, bool] = {}
    for cluster in maker_input.known.values():
        named = request.name in (cluster.name, cluster.id) and request.cluster_id in ("", cluster.id)
        for prefix in (cluster.name, *cluster.known_as):
            prefixes[prefix] = named or prefixes.get(prefix, False)
    return {**prefixes, request.name: True} if request.name else prefixes


def _by_name(server: Resource, prefixes: Mapping[str, bool], maker_input: MakerInput) -> Iterator[Finding]:
    reason = "it has no port of the cluster's, so only its name resembles the cluster's nodes"
    # The longest prefix wins, because `prod-2-md-0` is a node of `prod-2` if there is such a cluster.
    prefix = next((stem for stem in stems(server.name) if stem in prefixes), "")
    if prefix and prefixes[prefix]:
        yield Unproven(server.ref, f"its name begins with {prefix}", reason)
    for stack in maker_input.graph.of_kind(kinds.STACK):
        if server.name.startswith(f"{stack.name}-"):
            yield Unproven(server.ref, f"it is named for {stack.label}", reason, stack.ref)
