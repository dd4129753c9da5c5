"""Decides which cluster owns each resource, and which resources are unproven (docs/safety.md, rules 1 and 2)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from .. import marks
from ..cluster import Cluster, escape
from ..model import LinkType, Ref, Role
from ..owner_tags import TAGGED_MAKER
from ..text import some
from .evidence import Evidence
from .findings import NameMatch
from .namesakes import Namesakes

# Stands in for a cluster key when a resource has only a default name, and so could belong to any cluster.
ANY_CLUSTER = ""


class Proof(NamedTuple):
    cluster: str
    evidence: str
    via: tuple[Ref, ...] = ()


class UnprovenReason(NamedTuple):
    evidence: str
    reason: str


class Ownership:
    """The owners of all resources. `claimed` holds those that the user claimed, which no mark overrules."""

    def __init__(
        self, evidence: Evidence, claimed: Mapping[Ref, Proof] | None = None, wanted: Cluster | None = None
    ) -> None:
        self.evidence = evidence
        self.graph = evidence.graph
        self.clusters = dict(evidence.clusters)
        self.unproven_reasons: dict[Ref, dict[str, UnprovenReason]] = defaultdict(dict)
        self._claimed: dict[Ref, Proof] = {}
        self._suffixes = dict(evidence.suffixes)
        for ref, proof in (claimed or {}).items():
            cluster = Cluster.from_key(proof.cluster)
            self._claimed[ref] = proof._replace(cluster=cluster.marked_key) if cluster.suffix else proof
            self._suffixes.update({ref: cluster.suffix} if cluster.suffix else {})
        self._proofs: dict[Ref, dict[str, Proof]] = {}
        self._by_alias: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for cluster in self.clusters.values():
            self._index(cluster)
        self._implied = self._imply_clusters()
        spoken_for = dict.fromkeys((*evidence.claims, *evidence.name_matches, *evidence.via_parents, *self._claimed))
        by_cluster: dict[str, dict[Ref, Proof]] = defaultdict(dict)
        for ref in spoken_for:
            for key, proof in self.proofs(ref).items():
                by_cluster[key][ref] = proof
        # For each key that several clusters share: those clusters, each with True if a Cluster object names its
        # resources.
        self.namesakes: dict[str, dict[Cluster, bool]] = {}
        for key, proofs in by_cluster.items():
            # A cluster with a unique id, such as an infra id, cannot share its key with another.
            if key in self.clusters and (self.clusters[key].derived_id or not self.clusters[key].id):
                self._tell_apart(key, proofs, wanted.suffix if wanted and wanted.marked_key == key else "")
        # The sole owner of each resource that has one.
        self.owners = {ref: next(iter(found.values())) for ref in spoken_for if len(found := self._proofs[ref]) == 1}

    def _tell_apart(self, key: str, proofs: Mapping[Ref, Proof], wanted_suffix: str) -> None:
        claims = (claim for ref in proofs for claim in self.evidence.claims.get(ref, ()))
        recorded = {claim.ref: claim.via[0] for claim in claims if claim.by_id and claim.cluster.marked_key == key}
        via = {ref: proof.via for ref, proof in proofs.items()}
        nodes = {ref for ref in proofs if self.graph.role(ref) is Role.NODE and self._is_node(ref)}
        is_tagged = self.clusters[key].maker == TAGGED_MAKER
        found = Namesakes(self.graph, via, nodes, self._suffixes, recorded, is_tagged).found(wanted_suffix)
        if len(found) < (1 if wanted_suffix else 2):
            return
        marked = self.clusters.pop(key)
        clusters = {replace(marked, suffix=each.suffix): each for each in found}
        self.clusters.update({cluster.key: cluster for cluster in clusters})
        self.namesakes[key] = {cluster: each.recorded for cluster, each in clusters.items()}
        for ref, proof in proofs.items():
            del self._proofs[ref][key]
            for cluster in [cluster for cluster, each in clusters.items() if ref in each.refs] or clusters:
                sources = tuple(source for source in clusters[cluster].evidence_sources if source != ref)
                self._proofs[ref][cluster.key] = Proof(cluster.key, proof.evidence, proof.via + sources)

    def _is_node(self, server: Ref) -> bool:
        """Whether an installer made the server. One that a user only marked `cluster-owner` may be on any network."""
        by_installer = any(not claim.stamped for claim in self.evidence.claims.get(server, ()))
        return by_installer or server in self.evidence.via_parents or bool(marks.values(self.graph[server], marks.ROLE))

    def proofs(self, ref: Ref) -> Mapping[str, Proof]:
        """The resource's proofs of ownership, by cluster key. If there are several, no cluster may delete it."""
        if ref not in self._proofs:
            self._proofs[ref] = {}  # ends the recursion if the evidence is circular
            self._proofs[ref] = self._find_proofs(ref)
        return self._proofs[ref]

    def _index(self, cluster: Cluster) -> None:
        for alias in cluster.known_as:
            self._by_alias[alias].add(cluster.key)
        for name in (*marks.spellings(escape(cluster.name)), cluster.name, *cluster.known_as):
            self._by_name[name].add(cluster.key)

    def _candidates(self, name_match: NameMatch) -> set[str]:
        return (self._by_name if name_match.by_name else self._by_alias).get(name_match.name, set())

    def _imply_clusters(self) -> set[str]:
        """Adds a cluster for each name that fits no known one. Only the resources with that name are left of it."""
        implied: dict[str, Cluster] = {}
        for name_matches in self.evidence.name_matches.values():
            for name_match in name_matches:
                if not name_match.generic and not self._candidates(name_match):
                    cluster = Cluster(name_match.name, maker=name_match.maker)
                    implied[cluster.key] = implied.get(cluster.key, cluster).merged(cluster)
        for cluster in implied.values():
            self.clusters.setdefault(cluster.key, cluster)
            self._index(cluster)
        return set(implied)

    def _find_proofs(self, ref: Ref) -> dict[str, Proof]:
        if ref in self._claimed:
            return {self._claimed[ref].cluster: self._claimed[ref]}
        claims = self.evidence.claims.get(ref, ())
        found = [Proof(claim.cluster.marked_key, claim.evidence, claim.via) for claim in claims]
        name_matches = self.evidence.name_matches.get(ref, ())
        stamp_settles = any(claim.stamped for claim in claims) and len({m.name for m in name_matches}) == 1
        for name_match in name_matches:
            if not (stamp_settles and (name_match.generic or self._candidates(name_match) <= self._implied)):
                found += self._resolve(name_match)
        for via_parent in self.evidence.via_parents.get(ref, ()):
            parents = [self.proofs(parent) for parent in via_parent.parents]
            keys = {key for proofs in parents for key in proofs}
            # If several clusters claim a parent, they all claim the child too.
            if all(parents) and (len(keys) == 1 or any(len(proofs) > 1 for proofs in parents)):
                found += [Proof(key, via_parent.evidence, via_parent.parents) for key in sorted(keys)]
        proofs: dict[str, Proof] = {}
        for proof in sorted(found, key=lambda proof: bool(proof.via)):
            proofs.setdefault(proof.cluster, proof)
        return self._without_held(ref, self._unless_copied(ref, proofs)) if proofs else proofs

    def _unless_copied(self, ref: Ref, proofs: dict[str, Proof]) -> dict[str, Proof]:
        """Drops the proofs of a copy, such as a server's snapshot, whose marks may be inherited (docs/safety.md, rule
        16).

        A copy that holds data, such as a volume's backup, keeps its owner.
        """
        resource = self.graph[ref]
        if not resource.copy_of or resource.holds_data:
            return proofs
        reason = f"it was made from {resource.copy_of}, and may only have inherited that mark"
        self.unproven_reasons[ref].update(
            {key: UnprovenReason(proof.evidence, reason) for key, proof in proofs.items()}
        )
        return {}

    def _without_held(self, ref: Ref, proofs: dict[str, Proof]) -> dict[str, Proof]:
        """Drops the proofs of an address or volume that is attached to a foreign resource: its mark may be old."""
        for link in self.graph.links_to(ref):
            if link.link_type is LinkType.HOLDS:
                holders = self.proofs(link.source)
                # If the holder's cluster also claims the resource, keep every proof: the resource is then shared.
                for key in list(proofs) if holders.keys().isdisjoint(proofs) else ():
                    reason = f"it is attached to {self.graph.label(link.source)}, which is not this cluster's"
                    self.unproven_reasons[ref][key] = UnprovenReason(proofs.pop(key).evidence, reason)
                for key in holders.keys() - proofs.keys() if proofs else ():
                    proofs[key] = Proof(key, f"attached to {self.graph.label(link.source)}", (link.source,))
        return proofs

    def _owners_of(self, refs: Iterable[Ref]) -> dict[str, Ref]:
        return {key: ref for ref in refs for key in self.proofs(ref)}

    def _resolve(self, name_match: NameMatch) -> list[Proof]:
        users, places = self._owners_of(name_match.users), self._owners_of(name_match.places)
        candidates = self._candidates(name_match)
        if len(candidates) == 1 and not name_match.generic:
            return self._resolve_exact(name_match, next(iter(candidates)), users, places)
        linked = users or places
        fitting = [key for key in linked if name_match.generic or key in candidates]
        foreign = [ref for ref in name_match.users if ref in self.graph and not self.proofs(ref)]
        if fitting and not foreign:
            return [self._linked(name_match, key, places.get(key) or users[key]) for key in linked]
        if fitting:
            self._mark_unproven(name_match, fitting, f"it also serves {some(map(self.graph.label, foreign))}")
        elif not name_match.generic:
            if not linked:
                self._mark_unproven(name_match, candidates, f"that name fits {some(sorted(candidates))}")
        elif not foreign:
            cause = (
                f"'{name_match.name}' is a default that any cluster may use"
                if name_match.name
                else "it names no cluster"
            )
            reason = f"{cause}, and nothing else links it to this one"
            self._mark_unproven(name_match, [ANY_CLUSTER], reason)
        return []

    def _resolve_exact(
        self, name_match: NameMatch, key: str, users: dict[str, Ref], places: dict[str, Ref]
    ) -> list[Proof]:
        linked = users or places
        if linked and key not in linked:
            self._mark_unproven(name_match, [key], f"it is in the service of cluster {some(sorted(linked))}")
            if key in self._implied:
                self._mark_unproven(
                    name_match, users, f"it names '{name_match.name}'; if that is this cluster, set cluster_aliases"
                )
            return []
        foreign = [ref for ref in name_match.users if self.graph.role(ref) is Role.NODE and not self.proofs(ref)]
        if foreign and name_match.places and not linked:
            self._mark_unproven(
                name_match, [key], f"it serves {some(map(self.graph.label, foreign))}, not this cluster"
            )
            return []
        # On another cluster's network, the proof depends on the resource that it serves. So add that one to `via`.
        via = name_match.via + ((users[key],) if places and key not in places else ())
        cluster = self.clusters[key]
        if cluster.id and name_match.name != cluster.name:
            # The mark holds an id, and only the cluster's record links that id to the name that the user gives.
            via += tuple(ref for ref in cluster.via if ref != name_match.ref)
        rivals = [self._linked(name_match, rival, ref) for rival, ref in users.items() if rival != key]
        return [Proof(key, name_match.evidence, via), *rivals]

    def _linked(self, name_match: NameMatch, key: str, evidence_source: Ref) -> Proof:
        return Proof(
            key, f"{name_match.evidence}, and it is linked to {self.graph.label(evidence_source)}", (evidence_source,)
        )

    def _mark_unproven(self, name_match: NameMatch, keys: Iterable[str], reason: str) -> None:
        for key in keys:
            self.unproven_reasons[name_match.ref].setdefault(key, UnprovenReason(name_match.evidence, reason))
