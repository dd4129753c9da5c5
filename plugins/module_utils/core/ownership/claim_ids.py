"""Decides which entries of claim_ids make a resource the cluster's: what is unproven, and what blocks the teardown."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ..cluster import Cluster
from ..errors import Refusal
from ..model import KEEPING_LINKS, LinkType, Ref
from ..resource_graph import ResourceGraph
from ..text import printable, some
from .cluster_resources import ClusterResources
from .owners import ANY_CLUSTER, Ownership, Proof

EVIDENCE = "named in claim_ids"


def claims(
    entries: Collection[Sequence[Ref]], cluster: Cluster, ownership: Ownership, cluster_resources: ClusterResources
) -> dict[Ref, Proof]:
    """`entries` has the resources that each entry of claim_ids stands for."""
    blockers = _blockers(ownership, cluster_resources) if entries else {}
    named_exactly = {ref for refs in entries if _is_exact(refs) for ref in refs}
    found = {}
    for ref in (ref for refs in entries for ref in refs):
        could_be_anyones = ANY_CLUSTER in ownership.unproven_reasons.get(ref, ()) and not ownership.proofs(ref)
        if could_be_anyones or ref in cluster_resources.unproven or ref in cluster_resources.shared:
            found[ref] = Proof(cluster.key, EVIDENCE)
        elif ref in blockers and ref in named_exactly and not ownership.graph[ref].incidental:
            # It can be claimed only while it blocks something, so that resource is part of the evidence.
            found[ref] = Proof(cluster.key, EVIDENCE, (blockers[ref],))
    return found


def _is_exact(refs: Sequence[Ref]) -> bool:
    """False for an address that stands for a port and for its server. The user may mean only the port."""
    return len({ref.kind for ref in refs}) == 1


def _blockers(ownership: Ownership, cluster_resources: ClusterResources) -> dict[Ref, Ref]:
    """Each resource that no cluster claims and that keeps one of this cluster's, with the resource that it keeps.

    It follows chains: a stranger's port keeps the network, and the stranger's server keeps that port.
    """
    found: dict[Ref, Ref] = {}
    stack = sorted(cluster_resources.owned)
    while stack:
        kept = stack.pop()
        for ref in _keepers(kept, ownership.graph):
            if ref not in found and _is_unclaimed(ref, ownership):
                found[ref] = kept
                stack.append(ref)
    return found


def _keepers(ref: Ref, graph: ResourceGraph) -> Iterator[Ref]:
    yield from (link.source for link in graph.links_to(ref) if link.link_type in KEEPING_LINKS)
    yield from (link.target for link in graph.links_from(ref) if link.link_type is LinkType.TAKES)


def _is_unclaimed(ref: Ref, ownership: Ownership) -> bool:
    """False also for a mark that names another cluster but proves nothing: that cluster's teardown can claim it."""
    resource = ownership.graph.get(ref)
    if resource is None or resource.outsider or ref in ownership.evidence.released or ownership.proofs(ref):
        return False
    named = any(not match.generic for match in ownership.evidence.name_matches.get(ref, ()))
    return not named and not ownership.evidence.claims.get(ref)


def unclaimable(entry: str, refs: Sequence[Ref], graph: ResourceGraph) -> Refusal:
    if not _is_exact(refs):
        return Refusal(
            printable(f"claim_ids names {entry}, which stands for {some(map(graph.label, refs))}."),
            "Give the id of each one that should be deleted.",
        )
    start, resource = f"claim_ids names {entry}, but", graph[refs[0]]
    if resource.outsider:
        return Refusal(
            printable(f"{start} {resource.label} belongs to another project."), "Ask that project to remove it."
        )
    if resource.incidental and (parents := graph.sources(resource.ref, LinkType.TAKES)):
        return Refusal(
            printable(f"{start} {resource.label} is a part of {some(parent.label for parent in parents)}."),
            "If that is the cluster's, put its id in claim_ids instead.",
        )
    return Refusal(
        printable(f"{start} nothing ties {resource.label} to this cluster."),
        "claim_ids takes what is unproven, and what blocks the cluster and has no other cluster's mark.",
    )
