"""Sorts one cluster's resources into owned, shared, unproven, user-provided and released."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from .. import marks
from ..cluster import Cluster
from ..model import LinkType, Ref
from ..text import some
from .findings import OwnedViaParent, UserProvided
from .owners import ANY_CLUSTER, Ownership, Proof, UnprovenReason


@dataclass(frozen=True)
class ClusterResources:
    owned: dict[Ref, Proof] = field(default_factory=dict)
    # Resources that this cluster and another one both claim or use.
    shared: dict[Ref, UnprovenReason] = field(default_factory=dict)
    unproven: dict[Ref, UnprovenReason] = field(default_factory=dict)
    user_provided: dict[Ref, UserProvided] = field(default_factory=dict)
    # Addresses that an earlier run released, with the evidence.
    released: dict[Ref, str] = field(default_factory=dict)

    def __contains__(self, ref: object) -> bool:
        return any(ref in part for part in (self.owned, self.shared, self.unproven, self.user_provided, self.released))

    def __or__(self, other: ClusterResources) -> ClusterResources:
        return ClusterResources(
            self.owned | other.owned,
            self.shared | other.shared,
            self.unproven | other.unproven,
            self.user_provided | other.user_provided,
            self.released | other.released,
        )

    @property
    def certain(self) -> list[Ref]:
        """Every resource except the unproven ones."""
        return [*self.owned, *self.shared, *self.user_provided, *self.released]


def resources_of(cluster: Cluster, ownership: Ownership) -> ClusterResources:
    index = ClusterResourcesIndex(ownership)
    found = index.of(cluster)
    index.add_unattributed(found)
    return found


class ClusterResourcesIndex:
    """Indexes all findings by cluster once, so that looking up each of many clusters does not scan every resource."""

    def __init__(self, ownership: Ownership) -> None:
        self._ownership, evidence = ownership, ownership.evidence
        self._owned: dict[str, dict[Ref, Proof]] = defaultdict(dict)
        self._shared: dict[str, dict[Ref, UnprovenReason]] = defaultdict(dict)
        self._unproven: dict[str, dict[Ref, UnprovenReason]] = defaultdict(dict)
        self._released: dict[str, list[Ref]] = defaultdict(list)
        # These two hold positions in the Evidence lists, because the earlier of two findings wins.
        self._unproven_findings: dict[Ref | None, list[int]] = defaultdict(list)
        self._user_provided: dict[Hashable, list[int]] = defaultdict(list)
        # By parent: the resources that have no owner now, but would be owned if the parent were.
        self._parts: dict[Ref, list[OwnedViaParent]] = defaultdict(list)
        for ref, via_parents in evidence.via_parents.items():
            for via_parent in () if ownership.proofs(ref) else via_parents:
                for parent in via_parent.parents:
                    self._parts[parent].append(via_parent)
        for ref, proof in ownership.owners.items():
            self._owned[proof.cluster][ref] = proof
        for ref in (*evidence.claims, *evidence.name_matches, *evidence.via_parents):
            if len(proofs := ownership.proofs(ref)) > 1:
                self._file_shared(ref, proofs)
        for ref, names in evidence.released.items():
            for name in names:
                self._released[name].append(ref)
        for ref, unproven_reasons in list(ownership.unproven_reasons.items()):
            for key, unproven_reason in () if ownership.proofs(ref) else unproven_reasons.items():
                self._unproven[key][ref] = unproven_reason
        for position, finding in enumerate(evidence.unproven):
            if not ownership.proofs(finding.ref):
                self._unproven_findings[finding.parent].append(position)
        for position, each in enumerate(evidence.user_provided):
            for served in (each.parent, ("alias", each.known_as), ("key", each.cluster and each.cluster.key)):
                self._user_provided[served].append(position)

    def _file_shared(self, ref: Ref, proofs: Mapping[str, Proof]) -> None:
        for key, proof in proofs.items():
            rivals = some(sorted(proofs.keys() - {key}))
            self._shared[key][ref] = UnprovenReason(proof.evidence, f"cluster {rivals} claims or uses it too")

    def of(self, cluster: Cluster) -> ClusterResources:
        """Returns the resources whose evidence points to this particular cluster."""
        key = cluster.key
        found = ClusterResources(dict(self._owned[key]), dict(self._shared[key]), dict(self._unproven[key]))
        if cluster.suffix:
            found.unproven.update(self._unproven[cluster.marked_key])
        self._add_released(found, cluster)
        self._add_unproven(found, [*found.owned, *found.shared])
        self._spread_unproven(found)
        self._add_user_provided(found, cluster)
        return found

    def add_unattributed(self, found: ClusterResources) -> None:
        """Adds, as unproven, resources that could be any cluster's, such as a volume marked only `kubernetes`.

        Call it only for the cluster that the user named.
        """
        for ref, unproven_reason in self._unproven[ANY_CLUSTER].items() if found.owned else ():
            found.unproven.setdefault(ref, unproven_reason)
        self._add_unproven(found, [None])
        self._spread_unproven(found)

    def _spread_unproven(self, found: ClusterResources) -> None:
        """Marks as unproven each resource that was found only through an unproven one."""
        stack = list(found.unproven)
        while stack:
            parent = stack.pop()
            for part in self._parts.get(parent, ()):
                if part.ref not in found.unproven and all(other in found for other in part.parents):
                    reason = f"it was found through {self._ownership.graph.label(parent)}, which is unproven"
                    found.unproven[part.ref] = UnprovenReason(part.evidence, reason)
                    stack.append(part.ref)

    def _add_released(self, found: ClusterResources, cluster: Cluster) -> None:
        graph = self._ownership.graph
        for name in sorted(marks.released_values(cluster)):
            for ref in self._released[name]:
                holders = [link.source for link in graph.links_to(ref) if link.link_type is LinkType.HOLDS]
                if ref not in found.owned and all(holder in found.owned for holder in holders):
                    found.released.setdefault(ref, f"marked {marks.RELEASED}={name}")

    def _add_unproven(self, found: ClusterResources, parents: Iterable[Ref | None]) -> None:
        for position in sorted(position for parent in parents for position in self._unproven_findings.get(parent, ())):
            finding = self._ownership.evidence.unproven[position]
            found.unproven.setdefault(finding.ref, UnprovenReason(finding.evidence, finding.reason))

    def _add_user_provided(self, found: ClusterResources, cluster: Cluster) -> None:
        served = (*found.owned, *(("alias", alias) for alias in cluster.known_as if alias), ("key", cluster.marked_key))
        for position in sorted({position for each in served for position in self._user_provided.get(each, ())}):
            user_provided = self._ownership.evidence.user_provided[position]
            if user_provided.ref in found.owned or user_provided.ref in found.released:
                continue
            if cluster.suffix and user_provided.parent is None:
                # A cluster with the same marks may still need these tags.
                user_provided = user_provided._replace(drop_tags=())
            if earlier := found.user_provided.get(user_provided.ref):
                user_provided = earlier._replace(
                    drop_tags=earlier.drop_tags + user_provided.drop_tags,
                    lets_go=earlier.lets_go + user_provided.lets_go,
                )
            found.user_provided[user_provided.ref] = user_provided
