"""Finds the one cluster that the user means, and the resources that the user named."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from . import marks
from .belongings import Belongings, belongings_of
from .cluster import UNKNOWN_MAKER, Cluster, escape, has_namesake
from .errors import Refusal
from .evidence import Evidence
from .inventory import Inventory
from .model import Ref
from .ownership import ANY_CLUSTER, Ownership, Proof
from .request import Request
from .text import printable, some


def choose(evidence: Evidence, request: Request) -> Cluster:
    named = [c for c in evidence.clusters.values() if c.settled and request.name in (c.name, c.id)]
    fitting = [cluster for cluster in named if _fits(cluster, request)]
    if len(fitting) > 1:
        choices = "; ".join(sorted(_how_to_pick(cluster, fitting) for cluster in fitting))
        raise Refusal(f"The name '{request.name}' fits {len(fitting)} clusters.", f"Pick one: {printable(choices)}.")
    if fitting:
        return fitting[0].merged(request.wanted)
    if request.wanted.key in evidence.clusters:
        # That key is a cluster that the user has just ruled out.
        return replace(request.wanted, id=request.maker or "absent")
    return request.wanted


def _fits(cluster: Cluster, request: Request) -> bool:
    wanted = ((request.namespace, cluster.namespace), (request.cluster_id, cluster.id), (request.maker, cluster.maker))
    return request.key in ("", cluster.key) and all(asked in ("", actual) for asked, actual in wanted)


def _how_to_pick(cluster: Cluster, among: list[Cluster]) -> str:
    if cluster.id:
        choice = f"cluster_id={cluster.id}"
    elif cluster.namespace and sum(other.namespace == cluster.namespace for other in among) == 1:
        choice = f"cluster_namespace={cluster.namespace}"
    elif cluster.maker != UNKNOWN_MAKER and sum(other.maker == cluster.maker for other in among) == 1:
        choice = f"cluster_maker={cluster.maker}"
    else:
        choice = f"cluster_key={cluster.key}"
    return f"{cluster.key} (made by {cluster.maker}) with {choice}"


def select(evidence: Evidence, request: Request, cluster: Cluster) -> tuple[Ownership, Belongings]:
    evidence.add_cluster(cluster)
    ownership = Ownership(evidence)
    belongings = belongings_of(cluster, ownership)
    vouched = {
        ref: Proof(cluster.key, "named in claim_ids")
        for refs in named_by(request.claim_ids, evidence.inventory).values()
        for ref in refs
        if _claimable(ref, ownership, belongings)
    }
    if request.floating_ip_mode == "delete":
        vouched |= _released_by(cluster, ownership, belongings, request)
    if vouched:
        ownership = Ownership(evidence, vouched)
        belongings = belongings_of(cluster, ownership)
    return ownership, belongings


def _released_by(cluster: Cluster, ownership: Ownership, belongings: Belongings, request: Request) -> dict[Ref, Proof]:
    """A mark that holds only a name does not tell two clusters of that name apart; claim_ids then settles it."""
    claimed = {ref for refs in named_by(request.claim_ids, ownership.inventory).values() for ref in refs}
    bare = marks.spellings(escape(cluster.name)) if has_namesake(cluster, ownership.clusters.values()) else frozenset()
    return {
        ref: Proof(cluster.key, evidence)
        for ref, evidence in belongings.released.items()
        if ref in claimed or bare.isdisjoint(ownership.evidence.released[ref])
    }


def _claimable(ref: Ref, ownership: Ownership, belongings: Belongings) -> bool:
    could_be_anyones = ANY_CLUSTER in ownership.suspicions.get(ref, ()) and not ownership.proofs(ref)
    return could_be_anyones or ref in belongings.doubted or ref in belongings.shared


def named_by(entries: Iterable[str], inventory: Inventory) -> dict[str, list[Ref]]:
    """The resources that each id, address or record name stands for."""
    by_handle = defaultdict(list)
    for entry in entries:
        by_handle[_handle(entry)].append(entry)
    found: dict[str, list[Ref]] = {entry: [] for spelt in by_handle.values() for entry in spelt}
    if by_handle:
        for resource in inventory:
            for handle in {_handle(text) for text in (resource.id, *resource.handles)}:
                for entry in by_handle.get(handle, ()):
                    found[entry].append(resource.ref)
    return found


def _handle(text: str) -> str:
    return text.lower().removesuffix(".")


def near_names(name: str, clusters: Iterable[Cluster]) -> list[str]:
    wanted = name.lower()

    def near(other: str) -> bool:
        return wanted in other or other in wanted or difflib.SequenceMatcher(None, wanted, other).ratio() >= 0.7

    return sorted({cluster.key for cluster in clusters if near(cluster.name.lower())})


def refuse_unmatched(request: Request, inventory: Inventory, belongings: Belongings, unlisted: Iterable[str]) -> None:
    """A typo in retain_ids would cost the very resource that it was meant to save."""
    missing = [entry for entry, refs in named_by(request.retain_ids, inventory).items() if not refs]
    if missing:
        namesakes = [resource.label for resource in inventory if resource.name in missing]
        hints = [f"That is the name of {some(namesakes)}."] if namesakes else []
        if kinds := sorted(unlisted):
            hints.append(f"These kinds were not listed: {some(kinds)}.")
        raise Refusal(
            f"retain_ids names {printable(some(missing))}, which matches no resource.",
            printable(" ".join([*hints, "Give ids, addresses or record names."])),
        )
    for entry, refs in named_by(request.claim_ids, inventory).items():
        if refs and not any(ref in belongings for ref in refs):
            raise Refusal(
                printable(f"claim_ids names {entry}, but nothing ties {inventory.label(refs[0])} to this cluster."),
                "claim_ids takes only what a preview reports as unproven.",
            )
