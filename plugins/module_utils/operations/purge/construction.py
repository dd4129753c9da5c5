"""Tells a cluster that has no node yet from one that a teardown has left. The cloud has no record of teardowns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from ...core import marks
from ...core.model import KEEPING_LINKS, LinkType, Outcome, Ref, Resource
from ...core.ownership.cluster_age import ONE_INSTALL
from ...core.ownership.cluster_resources import ClusterResources
from ...core.planning.decide import Decision
from ...core.resource_graph import ResourceGraph
from ...core.text import moment, some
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


def sign_of_build(
    graph: ResourceGraph, found: ClusterResources, decisions: Mapping[Ref, Decision], now: datetime
) -> str:
    """Why the cluster may be waiting for its first node, or an empty string."""
    going = [graph[ref] for ref in sorted(found.owned) if decisions[ref].outcome is not Outcome.RETAINED]
    for resource in (resource for resource in going if resource.state in _BEING_MADE):
        return f"{resource.label} is {resource.state}"
    parts = [resource for resource in going if resource.kind in PARTS and not resource.incidental]
    everything = [graph[ref] for ref in (*found.owned, *found.released)]
    return _separate_parts(parts, graph) or _new_part(parts, everything, now)


def _separate_parts(resources: Sequence[Resource], graph: ResourceGraph) -> str:
    """A teardown leaves a retained resource and what that needs, such as a load balancer and its network.

    An installer makes parts that do not need each other, such as a network and security groups.
    """
    if all(map(_create_can_retain, resources)):
        return ""  # a create in progress also has a server group, which it cannot retain
    parts: dict[str, list[Ref]] = defaultdict(list)
    for resource in resources:
        parts[PARTS[resource.kind]].append(resource.ref)
    every = {resource.ref for resource in resources}
    # A port that needs more than a network is a node's, and an installer makes it just before that node.
    roots = [refs for part, refs in parts.items() if part != kinds.PORT or parts.keys() == {part, kinds.NETWORK}]
    if len(parts) < 2 or any(every <= _with_needs(refs, graph) for refs in roots):
        return ""
    return f"it has {some((graph.label(refs[0]) for refs in parts.values()), 3)}, and nothing marks them to stay"


def _new_part(parts: Sequence[Resource], everything: Sequence[Resource], now: datetime) -> str:
    """An installer's first step, such as a network alone, looks the same as what a teardown retained."""
    dated = [(made, part.label) for part in parts if (made := moment(part.created_at))]
    if not dated or now - max(dated)[0] >= ONE_INSTALL:
        return ""
    newest, label = max(dated)
    # Data or a released address that is newer than every part shows that the install got further.
    later = (each for each in everything if each.holds_data or marks.values(each, marks.RELEASED))
    if any((moment(each.created_at) or newest) > newest for each in later):
        return ""
    return f"{label} is less than {ONE_INSTALL.seconds // 60} minutes old"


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
