"""`teardown_scope: workloads`: leaves a run only what the running cluster made for itself (docs/terraform.md)."""

from __future__ import annotations

from dataclasses import replace

from ...core.discovery.clearance import refuse_protected
from ...core.discovery.discover import Discovery
from ...core.model import Link, LinkType, Ref, Resource, Role
from ...core.ownership.cluster_resources import ClusterResources
from ...core.ownership.findings import Caveat, MakerInput, Release, UserProvided
from ...core.ownership.known_clusters import KnownClusters
from ...core.ownership.owners import UnprovenReason
from ...core.ownership.selection import refs_named
from ...core.planning.retention import Retention
from ...core.request import Request
from ...core.wording import counted
from ...domain.dns.kinds import RECORD
from ...domain.openstack import kinds
from ...makers.workloads import made_by_cluster

LEFT = "left to the installer, since teardown_scope is workloads"
_MAYBE_A_POD_ROUTE = "it may be the installer's own route: nothing shows that it leads to one node's pods"
# A live controller makes these again while their Service, Ingress or node exists.
_RECONCILED = frozenset({kinds.LOAD_BALANCER, kinds.LISTENER, kinds.ROUTER_ROUTE, RECORD})


def only_workloads(request: Request, discovery: Discovery) -> Discovery:
    """Turns the installer's resources into ones that the cluster only uses, which no step deletes or marks."""
    refuse_protected(discovery)
    return replace(discovery, cluster_resources=_Narrowing(request, discovery).cluster_resources())


class _Narrowing:
    def __init__(self, request: Request, discovery: Discovery) -> None:
        self.request, self.graph, self.whole = request, discovery.graph, discovery.cluster_resources
        self.evidence = evidence = discovery.ownership.evidence
        self.retention = Retention(evidence, request)
        self.nodes = [self.graph[ref] for ref in self.whole.owned if self.graph.is_node(self.graph[ref])]
        listed = {kind for _, kind in discovery.kinds} - discovery.unlisted(request.skip_kinds)
        # Nodes that are unproven, shared or not listed may be running too.
        doubtful = (self.graph[ref] for ref in (*self.whole.unproven, *self.whole.shared))
        has_nodes = bool(self.nodes) or any(map(self.graph.is_node, doubtful))
        has_nodes = has_nodes or not listed >= {kinds.SERVER, kinds.PORT}
        known = KnownClusters(evidence.clusters)
        self.workloads = made_by_cluster.made_by_controllers(
            MakerInput(self.graph, request, known, node_disks=evidence.node_disks, listed=listed)
        )
        claimed, routes = refs_named(request.claim_ids, self.graph), dict(made_by_cluster.routes(self.graph, has_nodes))
        self.workloads |= {ref for ref, is_certain in routes.items() if is_certain or ref in claimed}
        self.doubtful_routes = routes.keys() - self.workloads
        self._add_parts()
        self.workloads |= {*made_by_cluster.health_monitor_ports(self.graph, self.workloads, has_nodes)}
        self.owned = {ref: proof for ref, proof in self.whole.owned.items() if ref in self.workloads}

    def _add_parts(self) -> None:
        """Adds what belongs to a workload's resource, such as a load balancer's pools and ports."""
        while parts := {
            ref
            for ref, found in self.evidence.via_parents.items()
            if ref not in self.workloads and ref.kind != kinds.ROUTER_ROUTE
            # An amphora's port does not show which of the network's load balancers it serves.
            if any((any if self.graph[ref].incidental else all)(map(self._is_workload, e.parents)) for e in found)
        }:
            self.workloads |= parts

    def _is_workload(self, ref: Ref) -> bool:
        return ref in self.workloads

    def cluster_resources(self) -> ClusterResources:
        whole, unproven = self.whole, dict(self.whole.unproven)
        used = {
            # A Service's tag on a shared load balancer goes with its listener. Every other tag is the installer's.
            ref: UserProvided(ref, each.evidence, drop_tags=each.drop_tags * (each.parent in self.owned), may_go=True)
            for ref, each in whole.user_provided.items()
        }
        for ref, proof in whole.owned.items():
            if ref in self.doubtful_routes:
                unproven[ref] = UnprovenReason(proof.evidence, _MAYBE_A_POD_ROUTE)
            elif ref not in self.owned:
                used[ref] = UserProvided(ref, proof.evidence, reason=LEFT, may_go=True)
        for link in [link for ref in self.owned for link in self.graph.links_to(ref) if link.source not in self.owned]:
            self._loosen(link, used)
        self._write_no_keep_mark_on_the_rest()
        self._warn_about_controllers()
        # The installer's other doubtful resources are not this run's concern, and claim_ids would not delete them.
        for ref in [ref for ref in unproven if ref not in self.workloads and ref not in self.doubtful_routes]:
            used[ref] = UserProvided(ref, unproven.pop(ref).evidence, reason=f"unproven, and {LEFT}", may_go=True)
        shown = {ref: each for ref, each in used.items() if each.lets_go or not self.graph[ref].incidental}
        return ClusterResources(self.owned, whole.shared, unproven, shown, whole.released)

    def _loosen(self, link: Link, used: dict[Ref, UserProvided]) -> None:
        """Deals with something that stays and needs a workload's resource, where the cluster itself joined the two."""
        holder, held = self.graph.get(link.source), self.graph[link.target]
        if holder is None or self._must_stay_as_it_is(holder):
            return
        if holder.kind == RECORD and held.releasable and self.request.floating_ip_mode != "delete":
            # If the address were deleted, its next owner would get that record's traffic.
            self.evidence.releases[held.ref] = Release(held.ref, f"DNS record {holder.name} stays, and points at it")
            self.graph.remove_link(link)
        elif holder.ref not in used:
            return
        elif held.incidental or held.kind == kinds.ROUTER_ROUTE or holder.kind == kinds.SUBNET:
            self.graph.remove_link(link)
        elif self._is_attachment(holder, held) and held.ref not in used[holder.ref].lets_go:
            used[holder.ref] = used[holder.ref]._replace(lets_go=(*used[holder.ref].lets_go, held.ref))
            self.graph.add_links([Link(holder.ref, LinkType.PRECEDES, held.ref)])

    def _is_attachment(self, holder: Resource, held: Resource) -> bool:
        """A Service's security group on a node's port, or a persistent volume on a node."""
        is_group = self.graph.role(holder.ref) is Role.PORT and self.graph.role(held.ref) is Role.FIREWALL
        return is_group or (self.graph.is_node(holder) and held.holds_data and not holder.lock)

    def _must_stay_as_it_is(self, holder: Resource) -> bool:
        nodes = filter(self.graph.is_node, self.graph.sources(holder.ref, LinkType.USES))
        return holder.kind != kinds.SUBNET and any(map(self.retention.keep_reason, (holder, *nodes)))

    def _write_no_keep_mark_on_the_rest(self) -> None:
        keeps = self.evidence.keeps
        keeps.update({ref: keep._replace(remember=False) for ref, keep in keeps.items() if ref not in self.workloads})

    def _warn_about_controllers(self) -> None:
        running = [node for node in self.nodes if node.state not in ("SHUTOFF", "poweredOff")]
        if running and any(ref.kind in _RECONCILED for ref in self.owned):
            text = (
                f"The cluster still has {counted(len(running), 'running node')}, so its controllers may make load "
                "balancers, routes or DNS records again. If the installer's destroy then hangs, repeat this run."
            )
            self.evidence.caveats.append(Caveat(text))
