"""One cluster's share of what was found."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import marks
from .cluster import Cluster, escape
from .findings import Supplied
from .model import Ref, Tie
from .ownership import ANY_CLUSTER, Ownership, Proof, Suspicion
from .text import some


@dataclass(frozen=True)
class Belongings:
    owned: dict[Ref, Proof] = field(default_factory=dict)
    # Proven to be this cluster's, and another's too.
    shared: dict[Ref, Suspicion] = field(default_factory=dict)
    doubted: dict[Ref, Suspicion] = field(default_factory=dict)
    supplied: dict[Ref, Supplied] = field(default_factory=dict)
    # Addresses that an earlier run released, with the evidence.
    released: dict[Ref, str] = field(default_factory=dict)

    def __contains__(self, ref: object) -> bool:
        return any(ref in part for part in (self.owned, self.shared, self.doubted, self.supplied, self.released))

    def __or__(self, other: Belongings) -> Belongings:
        return Belongings(
            self.owned | other.owned,
            self.shared | other.shared,
            self.doubted | other.doubted,
            self.supplied | other.supplied,
            self.released | other.released,
        )

    @property
    def certain(self) -> list[Ref]:
        """All but what merely looks like the cluster's."""
        return [*self.owned, *self.shared, *self.supplied, *self.released]


def belongings_of(cluster: Cluster, ownership: Ownership) -> Belongings:
    found = Belongings({ref: proof for ref, proof in ownership.owners.items() if proof.cluster == cluster.key})
    _add_shared(found, cluster.key, ownership)
    _add_released(found, cluster, ownership)
    _add_doubted(found, cluster.key, ownership)
    _add_supplied(found, cluster, ownership)
    return found


def _add_shared(found: Belongings, key: str, ownership: Ownership) -> None:
    evidence = ownership.evidence
    for ref in (*evidence.claims, *evidence.mentions, *evidence.inherits):
        proofs = ownership.proofs(ref)
        if len(proofs) > 1 and key in proofs:
            rivals = some(sorted(proofs.keys() - {key}))
            found.shared[ref] = Suspicion(proofs[key].evidence, f"cluster {rivals} claims or uses it too")


def _add_released(found: Belongings, cluster: Cluster, ownership: Ownership) -> None:
    names = marks.spellings(escape(cluster.name))
    for ref, released_by in ownership.evidence.released.items():
        holders = [link.source for link in ownership.inventory.links_to(ref) if link.tie is Tie.HOLDS]
        ours = names.intersection(released_by)
        if ours and ref not in found.owned and all(holder in found.owned for holder in holders):
            found.released[ref] = f"marked {marks.RELEASED}={min(ours)}"


def _add_doubted(found: Belongings, key: str, ownership: Ownership) -> None:
    exists = bool(found.owned)
    for ref, suspicions in ownership.suspicions.items():
        suspicion = suspicions.get(key) or (suspicions.get(ANY_CLUSTER) if exists else None)
        if suspicion and not ownership.proofs(ref):
            found.doubted[ref] = suspicion
    for doubt in ownership.evidence.doubts:
        concerns_us = doubt.parent is None or doubt.parent in found.owned
        if concerns_us and not ownership.proofs(doubt.ref):
            found.doubted.setdefault(doubt.ref, Suspicion(doubt.evidence, doubt.reason))


def _add_supplied(found: Belongings, cluster: Cluster, ownership: Ownership) -> None:
    for supplied in ownership.evidence.supplied:
        by_alias = supplied.known_as and supplied.known_as in cluster.known_as
        serves_us = (
            supplied.parent in found.owned or by_alias or (supplied.cluster and supplied.cluster.key == cluster.key)
        )
        if not serves_us or supplied.ref in found.owned or supplied.ref in found.released:
            continue
        earlier = found.supplied.get(supplied.ref)
        if earlier:
            supplied = earlier._replace(
                drop_tags=earlier.drop_tags + supplied.drop_tags, lets_go=earlier.lets_go + supplied.lets_go
            )
        found.supplied[supplied.ref] = supplied
