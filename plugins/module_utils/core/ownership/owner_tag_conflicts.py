"""Refuses owner_tags that also match another cluster's resources (docs/safety.md, rule 2)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Set
from itertools import combinations

from ..cluster import UNKNOWN_MAKER, Cluster
from ..errors import Refusal
from ..model import Ref
from ..owner_tags import TAGGED_MAKER
from ..request import Request
from ..text import printable, some
from .owners import Ownership

NARROW = "Give only marks that no other cluster has."
_ALIAS = "If '{}' is this cluster's name in its cloud controller or CSI driver, put it in cluster_aliases."


def refuse_conflicts(cluster: Cluster, ownership: Ownership) -> None:
    if cluster.maker != TAGGED_MAKER:
        return
    evidence = ownership.evidence
    marked = {each.ref: each.mark for each in evidence.exclusive if each.cluster.key == cluster.marked_key}
    for ref in sorted(marked):
        _refuse_other_owner(ref, marked[ref], cluster, ownership)
    for objection in evidence.objections:
        if objection.cluster.key == cluster.marked_key:
            raise Refusal(printable(objection.cause), printable(objection.fix))
    _refuse_two_control_planes(marked.keys(), cluster, ownership)


def _is_ours(ref: Ref, cluster: Cluster, ownership: Ownership) -> bool:
    return any(key.partition("@@")[0] == cluster.marked_key for key in ownership.proofs(ref))


def _refuse_other_owner(ref: Ref, mark: str, cluster: Cluster, ownership: Ownership) -> None:
    start = f"The mark {mark} is also on {ownership.graph.label(ref)}"
    for key, proof in ownership.proofs(ref).items():
        other = ownership.clusters.get(key) or Cluster.from_key(key)
        if other.marked_key == cluster.marked_key:
            continue
        if other.maker == UNKNOWN_MAKER:
            hint = _ALIAS.format(other.name)
        else:
            hint = f"To delete that cluster, leave owner_tags out and set cluster_name={other.name}."
        raise Refusal(
            printable(f"{start}, which belongs to cluster {key} ({proof.evidence})."), printable(f"{NARROW} {hint}")
        )
    for match in ownership.evidence.name_matches.get(ref, ()):
        serves_us = any(_is_ours(user, cluster, ownership) for user in match.users)
        if not (match.generic or match.name in cluster.known_as or serves_us):
            raise Refusal(
                printable(f"{start}, whose {match.evidence}."), printable(f"{NARROW} {_ALIAS.format(match.name)}")
            )


def _refuse_two_control_planes(marked: Set[Ref], cluster: Cluster, ownership: Ownership) -> None:
    """Nodes on one network are still two clusters if their load balancers, or their volumes, name two clusters."""
    graph = ownership.graph
    served: dict[tuple[str, str], set[Ref]] = defaultdict(set)
    for ref, matches in ownership.evidence.name_matches.items():
        for match in (match for match in matches if not match.generic):
            name = cluster.name if match.name in cluster.known_as else match.name
            nodes = (user for user in match.users if user in marked and graph.is_node(graph[user]))
            served[ref.kind, name].update(user for user in nodes if cluster.key in ownership.proofs(user))
    in_use = sorted(key for key, nodes in served.items() if nodes)
    for one, other in combinations(in_use, 2):
        if one[0] == other[0] and served[one].isdisjoint(served[other]):
            kind = one[0].replace("_", " ")
            first, second = (
                f"{graph.label(min(served[each]))} has a {kind} of cluster '{each[1]}'" for each in (one, other)
            )
            alias = other[1] if one[1] == cluster.name else one[1]
            raise Refusal(
                printable(f"The marks are on the nodes of two clusters: {first}, and {second}."),
                printable(f"{NARROW} {_ALIAS.format(alias)}"),
            )


def refuse_missed_nodes(request: Request, ownership: Ownership) -> None:
    """Refuses owner_tags that match nothing while a cluster of that name still runs. They are probably misspelt."""
    evidence, graph = ownership.evidence, ownership.graph
    unmatched = [caveat.text for caveat in evidence.caveats if caveat.nothing_marked]
    for ref, matches in sorted(evidence.name_matches.items()) if unmatched else ():
        users = (user for match in matches if match.name in request.wanted.known_as for user in match.users)
        nodes = [graph[user] for user in users if user in graph and not ownership.proofs(user)]
        if running := [node.label for node in nodes if graph.is_node(node)]:
            raise Refusal(
                printable(
                    f"{unmatched[0]} Yet the cluster seems to be running: {graph.label(ref)} "
                    f"names it, and serves {some(dict.fromkeys(running), 3)}."
                ),
                "Correct owner_tags, or put the marks on the cluster's nodes.",
            )
