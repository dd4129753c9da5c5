"""Summarizes each cluster that discovery found: its state, its age and its resources. Sends no request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ...core import marks
from ...core.cluster import Cluster
from ...core.discovery.discover import Discovery
from ...core.durations import timestamp
from ...core.model import Ref, Resource
from ...core.ownership.cluster_resources import ClusterResources, ClusterResourcesIndex
from ...core.ownership.evidence import Evidence
from ...core.request import Request
from ...domain.capi.names import CLUSTER as CLUSTER_OBJECT
from ...domain.dns.kinds import RECORD, ZONE
from ...domain.openstack.details import ServerDetails, StorageDetails
from ...domain.openstack.kinds import LOAD_BALANCER, MAGNUM_CLUSTER, SERVER
from ...domain.vsphere.details import CnsVolumeDetails, VmDetails
from ...domain.vsphere.names import VM
from .lifetime import Lifetime, Lifetimes

STATES = ("active", "remnant", "retained", "expired", "protected")
# A Cluster API Cluster counts as running, because its nodes may be on a provider that this run does not use.
RUNNING_CLUSTER_KINDS = frozenset({SERVER, VM, CLUSTER_OBJECT})


@dataclass(frozen=True)
class ClusterSummary:
    cluster: Cluster
    resources: Sequence[Resource]
    nodes: Sequence[Resource]
    lifetime: Lifetime
    # The resources that carry cluster-protected.
    protected_by: Sequence[str]
    remnant: bool
    # Why the cluster may be running although none of its nodes was found, or an empty string.
    may_run_unseen: str
    seen_at: datetime

    @property
    def age(self) -> float | None:
        born = self.lifetime.born
        return None if born is None else max(0.0, (self.seen_at - born).total_seconds())

    @property
    def expired(self) -> bool:
        return self.lifetime.expired(self.seen_at)

    @property
    def state(self) -> str:
        if self.protected_by:
            return "protected"
        if self.expired:
            return "expired"
        if self.remnant:
            return "remnant" if self.lifetime.has_unretained else "retained"
        return "active"

    def as_dict(self) -> dict[str, Any]:
        cluster, lifetime = self.cluster, self.lifetime
        return {
            "key": cluster.key,
            "name": cluster.name,
            "namespace": cluster.namespace,
            "id": cluster.id,
            "maker": cluster.maker,
            "providers": sorted({resource.provider for resource in self.resources}),
            "state": self.state,
            "created_at": lifetime.born and timestamp(lifetime.born),
            "age_seconds": None if self.age is None else int(self.age),
            "expires_at": lifetime.expires and timestamp(lifetime.expires),
            "expired": self.expired,
            "protected": bool(self.protected_by),
            "remnant": self.remnant,
            "holds": _holdings(self.resources, self.nodes),
            "kinds": dict(sorted(Counter(resource.kind for resource in self.resources).items())),
        }


class ClusterSummarizer:
    def __init__(
        self, evidence: Evidence, request: Request, sees_nodes: bool = True, uncounted: Container[Ref] = ()
    ) -> None:
        """`uncounted` are left out of each summary's resources, as a load balancer's listeners are in the account."""
        self._uncounted = uncounted
        self._evidence, self._graph, self._sees_nodes = evidence, evidence.graph, sees_nodes
        self._lifetimes, self._now = Lifetimes(evidence, request), request.now

    def summary_of(self, cluster: Cluster, cluster_resources: ClusterResources) -> ClusterSummary:
        listed = (self._graph[ref] for ref in (*cluster_resources.owned, *cluster_resources.shared))
        resources = [resource for resource in listed if not (resource.incidental or resource.ref in self._uncounted)]
        alive = any(self._graph.is_node(resource) or _stands_for_nodes(resource) for resource in resources)
        elsewhere = "" if alive else self._why_it_may_run(resources, cluster_resources) or cluster.may_be_hibernated
        inside = [ref for ref in cluster_resources.unproven if self._uses(ref, cluster_resources)]
        guards = (self._graph[ref] for ref in (*cluster_resources.certain, *inside))
        return ClusterSummary(
            cluster,
            resources,
            [resource for resource in resources if self._graph.is_node(resource)],
            self._lifetimes.of(cluster_resources),
            protected_by=[resource.label for resource in guards if marks.is_protected(resource)],
            remnant=self._sees_nodes and not alive and not elsewhere,
            may_run_unseen=elsewhere,
            seen_at=self._now,
        )

    def _uses(self, ref: Ref, cluster_resources: ClusterResources) -> bool:
        return any(link.target in cluster_resources.owned for link in self._graph.links_from(ref))

    def _why_it_may_run(self, resources: Sequence[Resource], cluster_resources: ClusterResources) -> str:
        if resources and all(resource.kind in (RECORD, ZONE) for resource in resources):
            return "only DNS marks name it, so it may run elsewhere"
        for ref in (*cluster_resources.owned, *cluster_resources.shared, *cluster_resources.unproven):
            for node in self._nodes_served(ref):
                what = f"{self._graph.label(ref)} names it and serves {node.label}"
                return f"{what}, so it may run on nodes that this run cannot tell for its own"
        return ""

    def _nodes_served(self, ref: Ref) -> list[Resource]:
        """Nodes that use this resource, though they are not proven to belong to the cluster.

        These are the users of a resource named after the cluster, such as a load balancer's members, and linked
        nodes outside the chosen project or datacenter.
        """
        named = (name_match for name_match in self._evidence.name_matches.get(ref, ()) if not name_match.generic)
        users = filter(None, (self._graph.get(user) for name_match in named for user in name_match.users))
        linked = filter(None, (self._graph.get(link.source) for link in self._graph.links_to(ref)))
        return [each for each in (*users, *(each for each in linked if each.outsider)) if self._graph.is_node(each)]


def summaries(
    discovery: Discovery, request: Request, listed_kinds: Iterable[str], uncounted: Container[Ref] = ()
) -> list[ClusterSummary]:
    """Leaves out a cluster that owns and shares nothing, such as one named only by a tag on a user's network."""
    unlisted = discovery.unlisted(request.skip_kinds)
    sees_nodes = bool(RUNNING_CLUSTER_KINDS.intersection(listed_kinds)) and not RUNNING_CLUSTER_KINDS & unlisted
    summarizer = ClusterSummarizer(discovery.ownership.evidence, request, sees_nodes, uncounted)
    index = ClusterResourcesIndex(discovery.ownership)
    found = (
        summarizer.summary_of(cluster, index.of(cluster)) for _, cluster in sorted(discovery.ownership.clusters.items())
    )
    return [cluster_summary for cluster_summary in found if cluster_summary.resources]


def unattributed(discovery: Discovery) -> Iterator[dict[str, str]]:
    """Resources that some cluster created, but whose marks do not say which cluster."""
    for ref, unproven_reasons in discovery.ownership.unproven_reasons.items():
        resource = discovery.graph[ref]
        if unproven_reasons and not discovery.ownership.proofs(ref) and not resource.incidental:
            evidence = next(iter(unproven_reasons.values())).evidence
            yield {
                "provider": resource.provider,
                **ref._asdict(),
                "name": resource.name or ref.id,
                "evidence": evidence,
            }


def _stands_for_nodes(resource: Resource) -> bool:
    """Whether the resource implies running nodes. A fleet listing does not look inside Magnum's Heat stacks."""
    in_magnum = resource.kind == MAGNUM_CLUSTER and not resource.state.startswith("DELETE")
    return in_magnum or resource.kind == CLUSTER_OBJECT


def _holdings(resources: Sequence[Resource], nodes: Sequence[Resource]) -> Mapping[str, int]:
    sized = (StorageDetails, CnsVolumeDetails)
    return {
        "servers": len(nodes),
        "cores": sum(node.details.cores for node in nodes if isinstance(node.details, (ServerDetails, VmDetails))),
        "addresses": sum(resource.releasable for resource in resources),
        "load_balancers": sum(resource.kind == LOAD_BALANCER for resource in resources),
        "gigabytes": sum(each.details.gigabytes for each in resources if isinstance(each.details, sized)),
    }
