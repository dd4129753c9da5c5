"""Runs the makers, and indexes their findings by resource."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from .. import marks
from ..cluster import Cluster
from ..model import Ref
from ..request import Request
from ..resource_graph import ResourceGraph
from .findings import (
    Caveat,
    Claim,
    Exclusive,
    Finding,
    Keep,
    Maker,
    MakerInput,
    NameMatch,
    NodeDisk,
    Objection,
    OwnedViaParent,
    PossibleMakers,
    Release,
    Suffix,
    Unproven,
    UserProvided,
)
from .known_clusters import KnownClusters


class Evidence:
    def __init__(
        self,
        graph: ResourceGraph,
        makers: Sequence[Maker],
        request: Request,
        remembered: Iterable[Finding] = (),
        listed: Set[str] = frozenset(),
    ) -> None:
        self.graph = graph
        self.clusters: dict[str, Cluster] = {}
        self.claims: dict[Ref, list[Claim]] = defaultdict(list)
        self.name_matches: dict[Ref, list[NameMatch]] = defaultdict(list)
        self.via_parents: dict[Ref, list[OwnedViaParent]] = defaultdict(list)
        self.unproven: list[Unproven] = []
        self.user_provided: list[UserProvided] = []
        self.keeps: dict[Ref, Keep] = {}
        self.releases: dict[Ref, Release] = {}
        # For clusters with the same marks: the Cluster.suffix that an owner mark, a record or an earlier round gave
        # each resource.
        self.suffixes: dict[Ref, str] = {}
        self.node_disks: set[Ref] = set()
        # For each node disk that only its attachment shows to be one: that node.
        self.disks_shown_by: dict[Ref, Ref] = {}
        self.exclusive: list[Exclusive] = []
        self.objections: list[Objection] = []
        self.caveats: list[Caveat] = []
        self.possible_makers = PossibleMakers()
        # The values of each address's cluster-released marks. A released address has no owner, whatever its other marks
        # say.
        self.released: dict[Ref, list[str]] = {
            resource.ref: names
            for resource in graph
            if resource.releasable and (names := marks.values(resource, marks.RELEASED))
        }
        self._stays_unproven: set[Ref] = set()
        for finding in remembered:
            self._file(finding)
        for maker in makers:
            spoken_for = self.claims.keys() | self.name_matches.keys() | self.via_parents.keys()
            for finding in maker(
                MakerInput(
                    graph, request, KnownClusters(self.clusters), spoken_for, self.node_disks, listed, self.claims
                )
            ):
                self._file(finding)

    def add_cluster(self, cluster: Cluster) -> None:
        cluster = replace(cluster, suffix="") if cluster.suffix else cluster
        known = self.clusters.get(cluster.key)
        if known != cluster:
            self.clusters[cluster.key] = known.merged(cluster) if known else cluster

    def _file(self, finding: Finding) -> None:
        if isinstance(finding, Cluster):
            self.add_cluster(finding)
        elif isinstance(finding, Caveat):
            self.caveats.append(finding)
        elif isinstance(finding, PossibleMakers):
            self.possible_makers = finding
        elif isinstance(finding, Objection):
            self.objections.append(finding)
        elif finding.ref not in self.graph:
            return
        elif isinstance(finding, Exclusive):
            self.exclusive.append(finding)
        elif isinstance(finding, Keep):
            # Prefer a keep mark that is on the resource itself, because it need not be copied there.
            if finding.ref not in self.keeps or not finding.remember:
                self.keeps[finding.ref] = finding
        elif isinstance(finding, Release):
            self.releases.setdefault(finding.ref, finding)
        elif isinstance(finding, Suffix):
            self.suffixes[finding.ref] = finding.suffix
        elif isinstance(finding, NodeDisk):
            if not self.graph[finding.ref].copy_of:
                self.node_disks.add(finding.ref)
                self.disks_shown_by.update({finding.ref: finding.shown_by} if finding.shown_by else {})
        elif isinstance(finding, UserProvided):
            self.user_provided.append(finding)
            if finding.cluster:
                self.add_cluster(finding.cluster)
        elif finding.ref not in self.released and finding.ref not in self._stays_unproven:
            self._file_ownership(finding)

    def _file_ownership(self, finding: Claim | NameMatch | OwnedViaParent | Unproven) -> None:
        resource = self.graph[finding.ref]
        if resource.outsider and not resource.incidental:
            return
        if isinstance(finding, Claim):
            if finding.cluster.suffix:
                self.suffixes[finding.ref] = finding.cluster.suffix
            self.claims[finding.ref].append(finding)
            self.add_cluster(finding.cluster)
        elif isinstance(finding, NameMatch):
            self.name_matches[finding.ref].append(finding)
        elif isinstance(finding, OwnedViaParent):
            self.via_parents[finding.ref].append(finding)
        else:
            self.unproven.append(finding)
            if finding.binding:
                self._stays_unproven.add(finding.ref)
