"""Keeps the evidence for a resource whose state does not let it be marked (docs/safety.md, rule 12)."""

from __future__ import annotations

from collections.abc import Mapping

from ..model import LinkType, Outcome, Ref
from ..ownership.cluster_resources import ClusterResources
from ..resource_graph import ResourceGraph
from .decide import BlockReason, Decision


def is_frozen(graph: ResourceGraph, ref: Ref) -> bool:
    """True also for a part of a frozen resource, such as a listener of a load balancer in ERROR."""
    chain = [graph[ref]]
    for resource in chain:
        if resource.frozen:
            return True
        chain += [parent for parent in graph.sources(resource.ref, LinkType.TAKES) if parent not in chain]
    return False


def is_governed(graph: ResourceGraph, ref: Ref, controller: Ref) -> bool:
    return any(link.link_type is LinkType.GOVERNS and link.source == controller for link in graph.links_to(ref))


def evidence_to_keep(
    graph: ResourceGraph, cluster_resources: ClusterResources, decisions: Mapping[Ref, Decision]
) -> dict[Ref, BlockReason]:
    """Blocks what links a resource to the cluster, while that resource can be neither deleted nor marked.

    A controller is exempt, because its own record lasts until its resources are gone.
    """
    blocks = {}
    for ref, proof in cluster_resources.owned.items():
        is_stuck = decisions[ref].outcome in (Outcome.BLOCKED, Outcome.FAILED) and not graph[ref].incidental
        for source in proof.via if is_stuck and is_frozen(graph, ref) else ():
            going = source in cluster_resources.owned and decisions[source].outcome is Outcome.DELETED
            if going and not is_governed(graph, ref, source):
                reason = (
                    f"it shows that {graph.label(ref)} is the cluster's, and that can be neither deleted nor marked"
                )
                blocks[source] = BlockReason(reason)
    return blocks
