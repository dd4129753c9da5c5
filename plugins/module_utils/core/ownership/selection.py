"""Finds the one cluster that the user means, and the resources that the user named."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from .. import marks
from ..cluster import OUR_MAKER, UNKNOWN_MAKER, Cluster, escape, has_namesake
from ..errors import Refusal
from ..model import Ref
from ..owner_tags import TAGGED_MAKER, tagged_cluster
from ..request import Request
from ..resource_graph import ResourceGraph
from ..text import printable, some
from .claim_ids import claims, unclaimable
from .cluster_resources import ClusterResources, resources_of
from .evidence import Evidence
from .findings import PossibleMakers
from .owner_tag_conflicts import NARROW, refuse_conflicts
from .owners import Ownership, Proof


def choose(evidence: Evidence, request: Request) -> Cluster:
    named = [c for c in evidence.clusters.values() if c.settled and request.name in (c.name, c.id)]
    fitting = [cluster for cluster in named if _fits(cluster, request, evidence.possible_makers)]
    if len(fitting) > 1:
        raise _ambiguous(request, fitting)
    keyed = Cluster.from_key(request.key)
    if fitting:
        return replace(fitting[0].merged(request.wanted), suffix=keyed.suffix)
    wanted = request.wanted
    if request.maker == TAGGED_MAKER:
        wanted = replace(tagged_cluster(request.name), aliases=wanted.aliases)
    if keyed.name == request.name:
        wanted = replace(keyed, maker=keyed.origin or UNKNOWN_MAKER, aliases=wanted.aliases)
    if wanted.marked_key in evidence.clusters:
        # The user's filters ruled out the cluster with this key. Return an identity that matches no resource.
        return replace(request.wanted, id=request.maker or "absent", origin="")
    return wanted


def _ambiguous(request: Request, fitting: list[Cluster], why: str = "") -> Refusal:
    choices = printable("; ".join(sorted(_how_to_pick(cluster, fitting) for cluster in fitting)))
    if request.owner_tags:
        cause = printable(f"owner_tags {some(map(str, request.owner_tags))} fits {len(fitting)} clusters{why}.")
        return Refusal(cause, f"{NARROW} If they do have the same marks, pick one: {choices}.")
    return Refusal(f"The name '{request.name}' fits {len(fitting)} clusters{why}.", f"Pick one: {choices}.")


def _fits(cluster: Cluster, request: Request, possible: PossibleMakers) -> bool:
    wanted = (
        ("" if request.namespace in cluster.namespace_aliases else request.namespace, cluster.namespace),
        (request.cluster_id, cluster.id),
        (request.key.partition("@@")[0], cluster.key),
    )
    makers = _makers_of(cluster, possible)
    return request.maker in ("", *makers) and all(asked in ("", actual) for asked, actual in wanted)


def _makers_of(cluster: Cluster, possible: PossibleMakers) -> tuple[str, ...]:
    """The values of cluster_maker that match this cluster.

    An interrupted run may leave only our owner marks, and those do not name the original maker.
    """
    if cluster.maker == OUR_MAKER and cluster.id:
        return OUR_MAKER, *possible.with_id
    if cluster.maker == OUR_MAKER and cluster.namespace:
        return OUR_MAKER, *possible.with_namespace
    return (cluster.maker,)


def _how_to_pick(cluster: Cluster, among: list[Cluster]) -> str:
    if cluster.id and sum(other.id == cluster.id for other in among) == 1:
        choice = f"cluster_id={cluster.id}"
    elif cluster.namespace and sum(other.namespace == cluster.namespace for other in among) == 1:
        choice = f"cluster_namespace={cluster.namespace}"
    elif cluster.maker != UNKNOWN_MAKER and sum(other.maker == cluster.maker for other in among) == 1:
        choice = f"cluster_maker={cluster.maker}"
    else:
        choice = f"cluster_key={cluster.key}"
    return f"{cluster.key} (made by {cluster.maker}) with {choice}"


def select(evidence: Evidence, request: Request, cluster: Cluster) -> tuple[Cluster, Ownership, ClusterResources]:
    evidence.add_cluster(cluster)
    ownership = Ownership(evidence, wanted=cluster)
    refuse_conflicts(cluster, ownership)
    if not cluster.suffix and (namesakes := ownership.namesakes.get(cluster.key)):
        recorded = [namesake for namesake, is_recorded in namesakes.items() if is_recorded]
        if len(recorded) != 1:
            raise _ambiguous(request, [*namesakes], ", whose nodes are not connected to each other")
        (cluster,) = recorded
    cluster = ownership.clusters.get(cluster.key, cluster)
    cluster_resources = resources_of(cluster, ownership)
    entries = list(named_by(request.claim_ids, evidence.graph).values())
    claimed: dict[Ref, Proof] = {}
    more = claims(entries, cluster, ownership, cluster_resources)
    if request.floating_ip_mode == "delete":
        more |= _released_by(cluster, ownership, cluster_resources, [ref for refs in entries for ref in refs])
    # A claim can bring in further resources, such as a stack's parts. What blocks those can then be claimed too.
    while more:
        claimed |= more
        ownership = Ownership(evidence, claimed, cluster)
        cluster_resources = resources_of(cluster, ownership)
        found = claims(entries, cluster, ownership, cluster_resources)
        more = {ref: proof for ref, proof in found.items() if ref not in claimed}
    return cluster, ownership, cluster_resources


def _released_by(
    cluster: Cluster, ownership: Ownership, cluster_resources: ClusterResources, in_claim_ids: list[Ref]
) -> dict[Ref, Proof]:
    """Returns the addresses that this cluster released earlier, so that floating_ip_mode=delete can delete them.

    If two clusters have the name in the cluster-released mark, the address must also be in claim_ids.
    """
    bare = marks.spellings(escape(cluster.name)) if has_namesake(cluster, ownership.clusters.values()) else frozenset()
    return {
        ref: Proof(cluster.key, evidence)
        for ref, evidence in cluster_resources.released.items()
        if ref in in_claim_ids or bare.isdisjoint(ownership.evidence.released[ref])
    }


def named_by(entries: Iterable[str], graph: ResourceGraph) -> dict[str, list[Ref]]:
    """The resources that each id, address or record name stands for."""
    by_handle = defaultdict(list)
    for entry in entries:
        by_handle[_handle(entry)].append(entry)
    found: dict[str, list[Ref]] = {entry: [] for spelt in by_handle.values() for entry in spelt}
    if by_handle:
        for resource in graph:
            for handle in {_handle(text) for text in (resource.id, *resource.handles)}:
                for entry in by_handle.get(handle, ()):
                    found[entry].append(resource.ref)
    return found


def refs_named(entries: Iterable[str], graph: ResourceGraph) -> list[Ref]:
    """The resources that any of these ids, addresses or record names stands for."""
    return [ref for refs in named_by(entries, graph).values() for ref in refs]


def _handle(text: str) -> str:
    return text.lower().removesuffix(".")


def near_names(name: str, clusters: Iterable[Cluster]) -> list[str]:
    wanted = name.lower()

    def near(other: str) -> bool:
        return wanted in other or other in wanted or difflib.SequenceMatcher(None, wanted, other).ratio() >= 0.7

    return sorted({cluster.key for cluster in clusters if near(cluster.name.lower())})


def refuse_unmatched(
    request: Request, graph: ResourceGraph, cluster_resources: ClusterResources, unlisted: Iterable[str]
) -> None:
    """Refuses entries of retain_ids that match nothing, and entries of claim_ids that are unrelated to the cluster.

    Otherwise a typo in retain_ids would delete the resource that it was meant to keep.
    """
    missing = [entry for entry, refs in named_by(request.retain_ids, graph).items() if not refs]
    if missing:
        namesakes = [resource.label for resource in graph if resource.name in missing]
        hints = [f"That is the name of {some(namesakes)}."] if namesakes else []
        if kinds := sorted(unlisted):
            hints.append(f"These kinds were not listed: {some(kinds)}.")
        raise Refusal(
            f"retain_ids names {printable(some(missing))}, which matches no resource.",
            printable(" ".join([*hints, "Give ids, addresses or record names."])),
        )
    for entry, refs in named_by(request.claim_ids, graph).items():
        if refs and not any(ref in cluster_resources for ref in refs):
            raise unclaimable(entry, refs, graph)
