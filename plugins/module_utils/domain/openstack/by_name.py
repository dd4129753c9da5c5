"""What the makers share whose installers mark resources only by name: Kubespray and Gardener."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import Finding, OwnedViaParent, Unproven, UserProvided
from ...core.resource_graph import ResourceGraph
from ...core.text import moment
from . import kinds
from .details import PortDetails, ServerDetails

_SEPARATORS = " \t\r\n,;:.!|-()[]"


class ByName:
    """The project's own resources by kind and name, so that many clusters do not each scan a listing."""

    def __init__(self, graph: ResourceGraph, wanted_kinds: Iterable[str]) -> None:
        self._named: dict[tuple[str, str], list[Resource]] = defaultdict(list)
        self._key_users: dict[str, list[Resource]] = defaultdict(list)
        for kind in wanted_kinds:
            for resource in in_project(graph, kind):
                self._named[kind, resource.name].append(resource)
        for server in in_project(graph, kinds.SERVER):
            self._key_users[ServerDetails.of(server).key_name].append(server)

    def get(self, kind: str, name: str) -> Sequence[Resource]:
        return self._named.get((kind, name), ())

    def servers_with_key(self, name: str) -> Sequence[Resource]:
        return self._key_users.get(name, ())


def in_project(graph: ResourceGraph, kind: str) -> list[Resource]:
    return [resource for resource in graph.of_kind(kind) if not resource.outsider]


def is_described(resource: Resource, text: str) -> bool:
    """Whether the description is `text`, apart from marks that someone has added, such as `keep`."""
    pieces = (resource.seen_description, *marks.around_marks(resource.seen_description))
    return any(piece.strip(_SEPARATORS) == text for piece in pieces)


def has_description(resource: Resource) -> bool:
    """Whether someone has described it. Neither installer describes a network, a subnet or a router."""
    return any(piece.strip(_SEPARATORS) for piece in marks.around_marks(resource.seen_description))


def is_labelled_apart(resource: Resource, companions: Iterable[Resource]) -> bool:
    """Whether it has a description, or a user's tag that the rest of the cluster lacks. Its maker wrote neither."""
    common = {tag for companion in companions for tag in companion.seen_tags}
    own = map(marks.parse, set(resource.seen_tags) - common)
    return has_description(resource) or any(tag.key not in marks.OUR_KEYS and not tag.is_keep_mark for tag in own)


def has_mark(resource: Resource, key: str, cluster: Cluster) -> bool:
    """Whether an earlier run wrote the cluster's key on the resource, in the mark `key`."""
    return any(Cluster.from_key(value).marked_key == cluster.key for value in marks.values(resource, key))


def made_before(resource: Resource, other: Resource, margin: timedelta) -> bool:
    first, second = moment(resource.created_at), moment(other.created_at)
    return first is not None and second is not None and first + margin <= second


def made_with(resource: Resource, other: Resource, before: timedelta, after: timedelta = timedelta.max) -> bool:
    """Whether it was made less than `before` before the other, or less than `after` after it. False if unknown."""
    made, others = moment(resource.created_at), moment(other.created_at)
    return made is not None and others is not None and -before < made - others < after


def used_by(server: Resource, kind: str, graph: ResourceGraph) -> list[Resource]:
    """The networks, subnets or security groups of a server's ports."""
    ports = graph.targets(server.ref, LinkType.USES, kinds.PORT)
    return [used for port in ports for used in graph.targets(port.ref, LinkType.USES, kind)]


def interfaces_of(router_or_subnet: Resource, graph: ResourceGraph) -> list[Resource]:
    return graph.sources(router_or_subnet.ref, LinkType.USES, kinds.ROUTER_INTERFACE)


def split_interfaces(router: Resource, subnets: set[Ref], graph: ResourceGraph) -> tuple[list[Resource], bool]:
    """The router's interfaces on `subnets`, and whether it served another subnet before it got those."""
    interfaces = interfaces_of(router, graph)
    ours = [each for each in interfaces if subnets.intersection(PortDetails.of(each).subnets)]
    others = (each for each in interfaces if each not in ours)
    return ours, any(all(made_before(other, each, timedelta()) for each in ours) for other in others)


def surroundings(user: Resource, graph: ResourceGraph) -> Iterator[Finding]:
    """Reports the network, subnets and routers of a port or subnet as the user's. Proof of ownership overrules this."""
    subnets = [user] if user.kind == kinds.SUBNET else graph.targets(user.ref, LinkType.USES, kinds.SUBNET)
    interfaces = (interface for subnet in subnets for interface in interfaces_of(subnet, graph))
    routers = [router for each in interfaces for router in graph.targets(each.ref, LinkType.USES, kinds.ROUTER)]
    for used in (*graph.targets(user.ref, LinkType.USES, kinds.NETWORK), *subnets, *routers):
        if used is not user and not used.outsider:
            yield UserProvided(used.ref, f"used by {user.label}", user.ref)


def members_of(group: Resource, graph: ResourceGraph) -> tuple[Ref, ...]:
    """A server group's members, including any that the listing of servers left out."""
    return tuple(link.source for link in graph.links_to(group.ref) if link.link_type is LinkType.KEEPS)


def group_by_members(group: Resource, is_node: Callable[[Ref], bool], graph: ResourceGraph) -> Iterator[Finding]:
    """A server group whose name shows an installer but no cluster belongs to the owner of all its members."""
    members = members_of(group, graph)
    nodes = [member for member in members if is_node(member)]
    if nodes and len(nodes) == len(members):
        yield OwnedViaParent(group.ref, members, "it holds only the cluster's servers")
    for node in nodes:
        yield Unproven(group.ref, f"it holds {graph.label(node)}", "it holds other servers too", node)
