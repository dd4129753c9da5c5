"""One cluster's share of what was found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from .. import marks
from ..cluster import Cluster
from ..model import Ref, Tie
from ..text import some
from .findings import Inherit, Supplied
from .owners import ANY_CLUSTER, Ownership, Proof, Suspicion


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
    index = BelongingsIndex(ownership)
    found = index.of(cluster)
    index.add_unattributed(found)
    return found


class BelongingsIndex:
    """Sorts all findings by cluster once, so that a cluster's share costs only as much as it holds."""

    def __init__(self, ownership: Ownership) -> None:
        self._ownership, evidence = ownership, ownership.evidence
        self._owned: dict[str, dict[Ref, Proof]] = defaultdict(dict)
        self._shared: dict[str, dict[Ref, Suspicion]] = defaultdict(dict)
        self._suspected: dict[str, dict[Ref, Suspicion]] = defaultdict(dict)
        self._released: dict[str, list[Ref]] = defaultdict(list)
        # Positions in the evidence's lists, where the earlier of two findings wins.
        self._doubts: dict[Ref | None, list[int]] = defaultdict(list)
        self._supplied: dict[Hashable, list[int]] = defaultdict(list)
        # What has no owner, but would have its parents'.
        self._parts: dict[Ref, list[Inherit]] = defaultdict(list)
        for ref, inherits in evidence.inherits.items():
            for inherit in () if ownership.proofs(ref) else inherits:
                for parent in inherit.parents:
                    self._parts[parent].append(inherit)
        for ref, proof in ownership.owners.items():
            self._owned[proof.cluster][ref] = proof
        for ref in (*evidence.claims, *evidence.mentions, *evidence.inherits):
            if len(proofs := ownership.proofs(ref)) > 1:
                self._file_shared(ref, proofs)
        for ref, names in evidence.released.items():
            for name in names:
                self._released[name].append(ref)
        for ref, suspicions in list(ownership.suspicions.items()):
            for key, suspicion in () if ownership.proofs(ref) else suspicions.items():
                self._suspected[key][ref] = suspicion
        for position, doubt in enumerate(evidence.doubts):
            if not ownership.proofs(doubt.ref):
                self._doubts[doubt.parent].append(position)
        for position, each in enumerate(evidence.supplied):
            for served in (each.parent, ("alias", each.known_as), ("key", each.cluster and each.cluster.key)):
                self._supplied[served].append(position)

    def _file_shared(self, ref: Ref, proofs: Mapping[str, Proof]) -> None:
        for key, proof in proofs.items():
            rivals = some(sorted(proofs.keys() - {key}))
            self._shared[key][ref] = Suspicion(proof.evidence, f"cluster {rivals} claims or uses it too")

    def of(self, cluster: Cluster) -> Belongings:
        """All that the evidence ties to this cluster rather than to any."""
        key = cluster.key
        found = Belongings(dict(self._owned[key]), dict(self._shared[key]), dict(self._suspected[key]))
        if cluster.suffix:
            found.doubted.update(self._suspected[cluster.marked_key])
        self._add_released(found, cluster)
        self._add_doubts(found, [*found.owned, *found.shared])
        self._spread_doubt(found)
        self._add_supplied(found, cluster)
        return found

    def add_unattributed(self, found: Belongings) -> None:
        """For the one cluster that the user named: what has only a default name, or only resembles that cluster."""
        for ref, suspicion in self._suspected[ANY_CLUSTER].items() if found.owned else ():
            found.doubted.setdefault(ref, suspicion)
        self._add_doubts(found, [None])
        self._spread_doubt(found)

    def _spread_doubt(self, found: Belongings) -> None:
        """What would be the cluster's through an unproven resource is itself unproven."""
        stack = list(found.doubted)
        while stack:
            parent = stack.pop()
            for part in self._parts.get(parent, ()):
                if part.ref not in found.doubted and all(other in found for other in part.parents):
                    reason = f"it was found through {self._ownership.inventory.label(parent)}, which is unproven"
                    found.doubted[part.ref] = Suspicion(part.evidence, reason)
                    stack.append(part.ref)

    def _add_released(self, found: Belongings, cluster: Cluster) -> None:
        inventory = self._ownership.inventory
        for name in sorted(marks.released_values(cluster)):
            for ref in self._released[name]:
                holders = [link.source for link in inventory.links_to(ref) if link.tie is Tie.HOLDS]
                if ref not in found.owned and all(holder in found.owned for holder in holders):
                    found.released.setdefault(ref, f"marked {marks.RELEASED}={name}")

    def _add_doubts(self, found: Belongings, parents: Iterable[Ref | None]) -> None:
        for position in sorted(position for parent in parents for position in self._doubts.get(parent, ())):
            doubt = self._ownership.evidence.doubts[position]
            found.doubted.setdefault(doubt.ref, Suspicion(doubt.evidence, doubt.reason))

    def _add_supplied(self, found: Belongings, cluster: Cluster) -> None:
        served = (*found.owned, *(("alias", alias) for alias in cluster.known_as if alias), ("key", cluster.marked_key))
        for position in sorted({position for each in served for position in self._supplied.get(each, ())}):
            supplied = self._ownership.evidence.supplied[position]
            if supplied.ref in found.owned or supplied.ref in found.released:
                continue
            if cluster.suffix and supplied.parent is None:
                supplied = supplied._replace(drop_tags=())  # the tags may be the other cluster's too
            if earlier := found.supplied.get(supplied.ref):
                supplied = earlier._replace(
                    drop_tags=earlier.drop_tags + supplied.drop_tags, lets_go=earlier.lets_go + supplied.lets_go
                )
            found.supplied[supplied.ref] = supplied
