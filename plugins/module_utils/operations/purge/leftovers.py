"""Finds what is left of a cluster, and holds back what is in use or was supplied by the user."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import KEEPING_LINKS, LinkType, Ref, Resource, Role
from ...core.ownership.claim_ids import EVIDENCE as CLAIMED
from ...core.ownership.cluster_resources import ClusterResources
from ...core.ownership.evidence import Evidence
from ...core.ownership.findings import Keep
from ...core.ownership.owners import Ownership, Proof, UnprovenReason
from ...core.ownership.selection import choose, refs_named, select
from ...core.request import Request
from ...core.resource_graph import ResourceGraph
from ...core.text import some
from ...domain.dns.kinds import RECORD
from ...domain.openstack import kinds
from ...domain.openstack.details import LoadBalancerDetails, MemberDetails, PortDetails
from ...providers.openstack.create.reservation import is_reserved_by_another
from ...providers.openstack.kinds.attachments import ATTACHING_STATES
from .released import ReleasedAddresses
from .settings import PurgeSettings


class LeftoverFinder:
    """Gives the engine its `focus`. The request's floating_ip_mode must be `auto`: this class judges the addresses."""

    def __init__(self, request: Request) -> None:
        self._request, self._settings = request, request.settings.of(PurgeSettings)
        self._cluster: Cluster | None = None

    def pin(self, cluster: Cluster | None) -> None:
        """Later listings look for this cluster, even after the last mark that showed its identity has gone."""
        self._cluster = cluster

    def focus(self, evidence: Evidence) -> tuple[Cluster | None, Ownership, ClusterResources]:
        released = ReleasedAddresses(evidence, self._request)
        for each in released.named():
            evidence.add_cluster(each)
        chosen = self._cluster or choose(evidence, self._request)
        cluster, ownership, found = select(evidence, self._request, chosen)
        claimed = set(refs_named(self._request.claim_ids, evidence.graph))
        self._add_addresses(cluster, ownership, found, released, claimed)
        _doubt_data_of_unseen_nodes(ownership, found, claimed)
        for ref in (*found.owned, *(ref for ref in found.unproven if _is_attached(ref, evidence.graph))):
            if reason := self._why_it_stays(evidence.graph[ref], evidence, found):
                evidence.keeps.setdefault(ref, Keep(ref, reason))
        # The warning that asks for workload_kubeconfig cannot be followed once the cluster is gone.
        graph = evidence.graph
        evidence.caveats = [c for c in evidence.caveats if not (c.ref and c.ref in graph and graph[c.ref].holds_data)]
        # The report suggests similar names from these.
        for other in released.others():
            ownership.clusters.setdefault(other.key, other)
        return cluster, ownership, found

    @staticmethod
    def _add_addresses(
        cluster: Cluster, ownership: Ownership, found: ClusterResources, released: ReleasedAddresses, claimed: set[Ref]
    ) -> None:
        evidence = ownership.evidence
        found.released.clear()
        for ref, doubt in released.of(cluster, ownership.clusters.values()).items():
            text = f"marked {marks.RELEASED}={evidence.released[ref][0]}"
            found.user_provided.pop(ref, None)
            if doubt and ref not in claimed:
                found.unproven[ref] = UnprovenReason(text, doubt)
            else:
                found.owned[ref] = Proof(cluster.key, CLAIMED if doubt else text)
        # A teardown disassociates an address that it cannot prove, such as Kubespray's. Nothing links it any more.
        for ref in sorted(claimed):
            address, is_named = evidence.graph[ref], ref in evidence.name_matches or ref in evidence.released
            if address.releasable and not (address.outsider or ref in found or is_named or ownership.proofs(ref)):
                found.owned[ref] = Proof(cluster.key, CLAIMED)

    def _why_it_stays(self, resource: Resource, evidence: Evidence, found: ClusterResources) -> str:
        graph = evidence.graph
        if users := [*_foreign_users(resource.ref, graph, found), *_foreign_backends(resource, graph, found)]:
            return f"it is in use by {some(dict.fromkeys(map(graph.label, users)), 3)}"
        if graph.role(resource.ref) is Role.VOLUME and resource.state in ATTACHING_STATES:
            # If it names a server that is gone, the engine asks Nova about that server before it deletes anything.
            names_a_server = any(graph.role(link.source) is Role.NODE for link in graph.links_to(resource.ref))
            return "" if names_a_server else f"it is {resource.state}, so someone uses it or is about to"
        if not resource.releasable:
            return ""
        if is_reserved_by_another(resource, port_id=""):
            return "a run of create_cluster.yml or molecule has reserved it"
        handles = {resource.id, *resource.handles}
        if any(each.lower() in handles or each in resource.seen_tags for each in self._settings.own_addresses):
            return "api_floating_ip or floating_ip_pool names it, so it is yours"
        return "floating_ip_mode is disassociate" if self._settings.keeps_addresses else ""


def _is_attached(ref: Ref, graph: ResourceGraph) -> bool:
    return any(link.link_type is LinkType.HOLDS for link in graph.links_to(ref))


def _foreign_users(ref: Ref, graph: ResourceGraph, found: ClusterResources) -> Iterator[Ref]:
    for link in graph.links_to(ref):
        supplied = found.user_provided.get(link.source)
        # If an address that a DNS record points at were deleted, its next owner would get that traffic.
        points_at_it = link.source.kind == RECORD and graph[ref].releasable
        if not (link.link_type in KEEPING_LINKS or points_at_it) or (supplied and ref in supplied.lets_go):
            continue
        if link.source not in found.owned and (link.source in graph or link.link_type is LinkType.HOLDS):
            yield link.source


def _foreign_backends(balancer: Resource, graph: ResourceGraph, found: ClusterResources) -> Iterator[Ref]:
    """The servers behind a load balancer. The cluster's own are gone, so someone has pointed it at theirs."""
    pools = graph.targets(balancer.ref, LinkType.TAKES, kinds.POOL) if balancer.kind == kinds.LOAD_BALANCER else ()
    members = [
        MemberDetails.of(each) for pool in pools for each in graph.targets(pool.ref, LinkType.TAKES, kinds.MEMBER)
    ]
    places = {(each.subnet_id or LoadBalancerDetails.of(balancer).vip_subnet_id, each.address) for each in members}
    for port in graph.of_kind(kinds.PORT) if places else ():
        if any((fixed_ip.subnet_id, fixed_ip.address) in places for fixed_ip in PortDetails.of(port).fixed_ips):
            servers = graph.sources(port.ref, LinkType.USES, kinds.SERVER)
            yield from (server.ref for server in servers if server.ref not in found.owned)


def _doubt_data_of_unseen_nodes(ownership: Ownership, found: ClusterResources, claimed: set[Ref]) -> None:
    """Makes data unproven if only a name shows its owner, and a volume of that name is attached to an unknown node.

    Someone may have attached that volume to rescue its data. But the node may also be part of a running cluster of
    this name whose nodes have no marks, and the detached volumes are then that cluster's.
    """
    evidence, graph = ownership.evidence, ownership.graph
    by_name = [
        ref
        for ref in (*found.owned, *found.unproven)
        if graph[ref].holds_data and ref not in evidence.claims and not marks.values(graph[ref], marks.OWNER)
    ]
    attached = {
        ref: graph[user]
        for ref in by_name
        for match in evidence.name_matches.get(ref, ())
        for user in match.users
        if not match.generic and user in graph and graph.is_node(graph[user]) and not ownership.proofs(user)
    }
    if not attached:
        return
    volume, node = next(iter(attached.items()))
    reason = f"{graph.label(volume)} names the cluster too and is attached to {node.label}, which may be a node of it"
    for ref in by_name:
        if ref in found.owned and ref not in attached and ref not in claimed:
            found.unproven[ref] = UnprovenReason(found.owned.pop(ref).evidence, reason)
