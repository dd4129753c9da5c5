"""Tells a cluster that has no node yet from one that a teardown has left. The cloud has no record of teardowns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ...core import marks
from ...core.model import KEEPING_LINKS, LinkType, Outcome, Ref, Resource
from ...core.planning.decide import Decision
from ...core.resource_graph import ResourceGraph
from ...core.text import some
from ...domain.openstack import kinds
from ...domain.openstack.details import PortDetails
from ...domain.openstack.service_ports import balancer_of_vip

# The parts that an installer makes before the first server, by kind.
PARTS = {
    **dict.fromkeys((kinds.NETWORK, kinds.SUBNET, kinds.ROUTER), kinds.NETWORK),
    **{kind: kind for kind in (kinds.SECURITY_GROUP, kinds.LOAD_BALANCER, kinds.PORT)},
    **{kind: kind for kind in (kinds.KEYPAIR, kinds.SERVER_GROUP)},
}
_BEING_MADE = frozenset({"PENDING_CREATE", "CREATE_IN_PROGRESS"})
_NEEDING_LINKS = KEEPING_LINKS | {LinkType.WANTS, LinkType.TAKES}


def sign_of_build(graph: ResourceGraph, owned: Iterable[Ref], decisions: Mapping[Ref, Decision]) -> str:
    """Why the cluster may be waiting for its first node, or an empty string.

    A teardown leaves a retained resource and what that needs, such as a load balancer and its network. An installer
    makes parts that do not need each other, such as a network and security groups.
    """
    parts: dict[str, list[Ref]] = defaultdict(list)
    for resource in (graph[ref] for ref in sorted(owned) if decisions[ref].outcome is not Outcome.RETAINED):
        if resource.state in _BEING_MADE:
            return f"{resource.label} is {resource.state}"
        if resource.kind in PARTS and not resource.incidental:
            parts[PARTS[resource.kind]].append(resource.ref)
    every = {ref for refs in parts.values() for ref in refs}
    if all(_create_can_retain(graph[ref]) for ref in every):
        return ""  # a create in progress also has a server group, which it cannot retain
    # A port that needs more than a network is a node's, and an installer makes it just before that node.
    roots = [refs for part, refs in parts.items() if part != kinds.PORT or parts.keys() == {part, kinds.NETWORK}]
    if len(parts) < 2 or any(every <= _with_needs(refs, graph) for refs in roots):
        return ""
    return f"it has {some((graph.label(refs[0]) for refs in parts.values()), 3)}, and nothing marks them to stay"


def _create_can_retain(part: Resource) -> bool:
    if part.kind == kinds.PORT:
        return balancer_of_vip(part.name, PortDetails.of(part)) is not None
    return bool(marks.values(part, marks.ROLE))


def _with_needs(refs: Iterable[Ref], graph: ResourceGraph) -> set[Ref]:
    stack = [*refs]
    found = set(stack)
    while stack:
        for link in graph.links_from(stack.pop()):
            if link.link_type in _NEEDING_LINKS and link.target not in found:
                found.add(link.target)
                stack.append(link.target)
    return found
