"""Remembers ownership from one round of a teardown to the next.

Deleting a resource must not make an owned one look unowned, or an unproven one look owned.
"""

from __future__ import annotations

from collections.abc import Iterator

from .. import marks
from ..discovery.discover import Discovery
from ..errors import Refusal
from ..model import NODE_ROLES, Link, Outcome, Ref, Resource, Role
from ..ownership.findings import Claim, Finding, Keep, NodeDisk, Release, Unproven
from ..planning.plan import Plan
from ..resource_graph import ResourceGraph
from ..text import some
from .freshness import difference

# An installer makes resources with these roles only when it creates a cluster.
_MADE_ONCE = frozenset({Role.RECORD, Role.NETWORK, Role.ROUTER, Role.FOLDER})


class PriorFindings:
    def __init__(self) -> None:
        self._claims: dict[Ref, tuple[Resource, Claim]] = {}
        self._namesakes_claims: dict[Ref, Claim] = {}
        self._first_seen: set[Ref] | None = None
        self._node_disks: set[Ref] = set()
        self._releases: dict[Ref, Release] = {}
        self._keeps: dict[Ref, Keep] = {}
        self._unproven: dict[Ref, tuple[Resource, set[Link], Unproven]] = {}

    def refuse_new_cluster(self, discovery: Discovery) -> None:
        """Raises Refusal if a new cluster of the same name has appeared (docs/safety.md, rule 13).

        A late load balancer or an autoscaler's new node is not a new cluster, and is deleted.
        """
        if self._first_seen is None:
            self._first_seen = {resource.ref for resource in discovery.graph}
        new = [discovery.graph[ref] for ref in discovery.cluster_resources.owned if ref not in self._first_seen]
        role = discovery.graph.role
        new_nodes = [resource for resource in new if role(resource.ref) in NODE_ROLES]
        signs = [resource for resource in new if role(resource.ref) in _MADE_ONCE]
        # Only create_cluster.yml writes a cluster-role mark on a node, so an autoscaler did not make this one.
        signs += [node for node in new_nodes if marks.values(node, marks.ROLE)]
        # New nodes plus a new security group mean an installer. A Service's group has only a NameMatch, not a Claim.
        claims = discovery.ownership.evidence.claims
        signs += [each for each in new if new_nodes and role(each.ref) is Role.FIREWALL and each.ref in claims]
        if signs:
            labels = some((resource.label for resource in signs), 3)
            raise Refusal(f"a cluster of this name was created during the run ({labels}), so the run stopped")

    def note(self, discovery: Discovery, plan: Plan) -> None:
        evidence = discovery.ownership.evidence
        for ref, proof in discovery.cluster_resources.owned.items():
            resource, cluster = discovery.graph[ref], discovery.ownership.clusters.get(proof.cluster)
            if proof.via and cluster:
                self._claims[ref] = (resource, Claim(ref, cluster, proof.evidence, proof.via))
        # After a failed listing, a resource may be unproven only because its evidence was not listed.
        unproven = {} if discovery.listing_failures else discovery.cluster_resources.unproven
        for ref, unproven_reason in unproven.items():
            links = set(discovery.graph.links_to(ref))
            self._unproven[ref] = (discovery.graph[ref], links, Unproven(ref, *unproven_reason, binding=True))
        for ref, decision in plan.decisions.items():
            if discovery.graph[ref].releasable and decision.outcome in (Outcome.DELETED, Outcome.RELEASED):
                self._releases[ref] = Release(ref, decision.reason if decision.outcome is Outcome.RELEASED else "")
        others = {cluster.key: cluster for cluster in discovery.other_namesakes}
        for ref, proof in discovery.ownership.owners.items() if others else ():
            if proof.cluster in others:
                self._namesakes_claims[ref] = Claim(ref, others[proof.cluster], proof.evidence)
        self._node_disks |= evidence.node_disks
        self._keeps.update({ref: keep for ref, keep in evidence.keeps.items() if keep.remember})

    def findings(self, graph: ResourceGraph) -> Iterator[Finding]:
        for ref, (planned, links, finding) in self._unproven.items():
            fresh = graph.get(ref)
            if fresh and not difference(planned, fresh) and links.issuperset(graph.links_to(ref)):
                yield finding
        yield from self._namesakes_claims.values()
        yield from self._keeps.values()
        yield from self._releases.values()
        yield from map(NodeDisk, self._node_disks)
        for ref, (planned, claim) in self._claims.items():
            fresh = graph.get(ref)
            orphaned = any(evidence_source not in graph for evidence_source in claim.via)
            alike = fresh and fresh.incidental == planned.incidental
            if fresh and alike and orphaned and not difference(planned, fresh, [claim.cluster.key]):
                yield claim
