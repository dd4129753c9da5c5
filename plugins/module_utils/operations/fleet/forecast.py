"""What a teardown with the default settings would do to each cluster. It uses the planner's own decisions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from ...core.discovery.discover import Discovery
from ...core.model import LinkType, Outcome, Ref, Resource, Role
from ...core.ownership.cluster_resources import ClusterResources, ClusterResourcesIndex
from ...core.planning.decide import GOING, BlockReason, Decision, decide
from ...core.planning.frozen import evidence_to_keep
from ...core.planning.retention import Retention
from ...core.request import Request
from ...core.resource_graph import ResourceGraph
from ...core.text import some
from ...domain.capi.names import CLUSTER as CLUSTER_OBJECT
from ...domain.openstack import kinds
from .cluster_summary import ClusterSummary


@dataclass(frozen=True)
class Forecast:
    summary: ClusterSummary
    resources: ClusterResources
    decisions: Mapping[Ref, Decision]
    # The resources that the teardown would delete. None when the listing cannot tell.
    deleted: tuple[Resource, ...] | None
    # Why nothing would go, or why a preview may find something else. Empty when a preview gives the same.
    note: str


class Forecaster:
    def __init__(self, discovery: Discovery, request: Request) -> None:
        self._graph, self._request, self._unlisted = discovery.graph, request, discovery.unlisted(request.skip_kinds)
        self._index = ClusterResourcesIndex(discovery.ownership)
        self.retention = Retention(discovery.ownership.evidence, request)
        # By network: the load balancers whose name, such as `kubernetes`, leaves only their members to show the owner.
        self._ambiguous: dict[Ref, list[Resource]] = defaultdict(list)
        for balancer in self._graph.of_kind(kinds.LOAD_BALANCER):
            if balancer.ref in discovery.ownership.unproven_reasons and not discovery.ownership.proofs(balancer.ref):
                for network in _used(balancer, kinds.NETWORK):
                    self._ambiguous[network].append(balancer)

    def of(self, summary: ClusterSummary) -> Forecast:
        resources = self._index.of(summary.cluster)
        decisions, graph = self._decide(resources), self._graph
        if stop := self._why_nothing_goes(summary, resources, decisions):
            return Forecast(summary, resources, decisions, (), stop)
        if any(ref.kind == kinds.STACK for ref in resources.owned):
            return Forecast(summary, resources, decisions, None, "only a preview reads the contents of its Heat stack")
        undecided = [graph[ref] for ref in resources.owned if self._may_serve_strangers(ref, resources)]
        going = {ref for ref in resources.owned if decisions[ref].outcome is Outcome.DELETED}
        going -= {balancer.ref for balancer in undecided}
        deleted = tuple(graph[ref] for ref in going if carrier_of(graph[ref], graph).ref in going)
        doubts = some(self._doubts(resources, decisions, undecided))
        return Forecast(summary, resources, decisions, deleted, doubts and f"a preview may differ: {doubts}")

    def _may_serve_strangers(self, ref: Ref, resources: ClusterResources) -> bool:
        """Whether it is a default-named load balancer on a network that also has someone else's server."""
        graph, evidence = self._graph, self.retention.evidence
        if ref.kind != kinds.LOAD_BALANCER or ref in evidence.claims:
            return False
        if not any(match.generic for match in evidence.name_matches.get(ref, ())):
            return False
        networks = _used(graph[ref], kinds.NETWORK)
        ports = (port for network in networks for port in graph.sources(network, LinkType.USES, kinds.PORT))
        servers = (server for port in ports for server in graph.sources(port.ref, LinkType.USES, kinds.SERVER))
        return any(server.ref not in resources.owned for server in servers)

    def _decide(self, resources: ClusterResources) -> dict[Ref, Decision]:
        blocks: dict[Ref, BlockReason] = {}
        while True:
            decisions = decide(self._graph, resources, self.retention, self._request, blocks, self._unlisted)
            if not (kept := evidence_to_keep(self._graph, resources, decisions)):
                return decisions
            blocks = {**kept, **blocks}

    def _why_nothing_goes(
        self, summary: ClusterSummary, resources: ClusterResources, decisions: Mapping[Ref, Decision]
    ) -> str:
        if summary.protected_by:
            return "it is protected"
        if not summary.cluster.settled:
            return "its marks do not tell its name, so a teardown needs cluster_name and cluster_namespace"
        for resource in map(self._graph.__getitem__, resources.certain):
            if resource.unknowns:
                return f"{resource.label} may be marked to stay: {resource.unknowns[0]}"
        for ref in resources.owned:
            if self._graph.role(ref) is Role.RECORD and decisions[ref].outcome not in GOING:
                return f"{self._graph.label(ref)} stays, and its controller keeps the rest: {decisions[ref].reason}"
        return ""

    def _doubts(
        self, resources: ClusterResources, decisions: Mapping[Ref, Decision], undecided: Sequence[Resource]
    ) -> Iterator[str]:
        """What only a request for each cluster could settle."""
        owned = [self._graph[ref] for ref in resources.owned]
        present = {resource.kind for resource in owned}
        networks = {network for port in owned if port.kind == kinds.PORT for network in _used(port, kinds.NETWORK)}
        ambiguous = (self._ambiguous[each][0] for each in sorted(networks) if each in self._ambiguous)
        if balancer := next(chain(undecided, ambiguous), None):
            yield f"only its members show whether {balancer.label} is this cluster's"
        if CLUSTER_OBJECT in present and any(decisions[each.ref].outcome is Outcome.RELEASED for each in owned):
            yield "the listing does not read its Services, which show whether their addresses may go"
        has_controller = any(self._graph.role(each.ref) is Role.RECORD for each in owned)
        if has_controller and (kept := next((each for each in owned if self.retention.keep_reason(each)), None)):
            yield f"a teardown is refused if the cluster's controller would delete the retained {kept.label}"


def carrier_of(resource: Resource, graph: ResourceGraph) -> Resource:
    """The resource whose fate this one shares, as a DHCP port shares its network's. Usually itself."""
    return next(iter(graph.sources(resource.ref, LinkType.TAKES)), resource) if resource.incidental else resource


def _used(resource: Resource, kind: str) -> list[Ref]:
    """It includes another project's network, which is not listed."""
    return [link.target for link in resource.links if link.link_type is LinkType.USES and link.target.kind == kind]
