"""floating_ip_release: runs a teardown that touches only the selected floating IPs."""

from __future__ import annotations

import ipaddress
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..core.cluster import Cluster
from ..core.discovery.discover import Discovery, focus_on_name
from ..core.discovery.provider import Context
from ..core.errors import Refusal
from ..core.model import LinkType, Outcome, Ref, Resource
from ..core.ownership.cluster_resources import ClusterResources, resources_of
from ..core.ownership.evidence import Evidence
from ..core.ownership.findings import Release, UserProvided
from ..core.ownership.owners import Ownership, Proof
from ..core.ownership.selection import refs_named
from ..core.report import Report
from ..core.request import Request
from ..core.resource_graph import ResourceGraph
from ..core.settings import Options
from ..core.text import items, some
from ..domain.dns.kinds import RECORD
from ..domain.openstack.details import PortForwardingDetails
from ..domain.openstack.kinds import FLOATING_IP, PORT_FORWARDING, PROVIDER, SERVER
from .teardown import tear_down

_SELECTORS = ("server", "address", "id")
# The placeholder owner of a server or address that belongs to no cluster.
_NO_CLUSTER = Cluster("", id="none")


def release_addresses(context: Context, progress: Callable[[str], None] = lambda line: None) -> Report:
    selector = _AddressSelector(context.request)
    report = tear_down(context, [PROVIDER], progress, scope=selector.covers, focus=selector.focus)
    if names := [name for entry in report.having(Outcome.DELETED) for name in selector.named_by_dns.get(entry.id, ())]:
        warning = f"DNS records point at a deleted address: {some(names)}. Remove them with dns_cluster_records."
        return replace(report, warnings=(*report.warnings, warning))
    if selector.settings.narrows and not report.entries and not report.not_checked:
        return replace(report, warnings=(*report.warnings, "No floating IP matches; it may be gone already."))
    return report


@dataclass(frozen=True)
class AddressReleaseSettings:
    servers: tuple[str, ...]
    addresses_and_ids: tuple[str, ...]
    # True if server, address or id is set, even to an empty list. That selects nothing, not the whole cluster.
    narrows: bool

    @classmethod
    def parse(cls, options: Options) -> AddressReleaseSettings:
        servers, addresses, ids = (items(options.get(name)) for name in _SELECTORS)
        narrows = any(options.get(name) is not None for name in _SELECTORS)
        return cls(servers, (*map(_address, addresses), *ids), narrows)


class _AddressSelector:
    """Gives the engine its scope (`covers`) and the ownership of the selected addresses (`focus`)."""

    def __init__(self, request: Request) -> None:
        self.request, self.settings = request, request.settings.of(AddressReleaseSettings)
        if not (self.settings.servers or self.settings.addresses_and_ids or request.name):
            raise Refusal("No floating IP is chosen.", "Set cluster_name, server, address or id.")
        # Kept between listings: an address that we detach from its server must still be checked at the end.
        self.chosen: set[Ref] = set()
        self.named_by_dns: dict[str, list[str]] = {}
        self._seen: ResourceGraph | None = None
        self._cluster: Cluster | None = None

    def _choose(self, graph: ResourceGraph) -> set[Ref]:
        if graph is not self._seen:
            self._seen = graph
            named = refs_named(self.settings.addresses_and_ids, graph)
            self.chosen |= {ref for ref in named if ref.kind == FLOATING_IP}
            for wanted in self.settings.servers:
                servers = [server for server in graph.of_kind(SERVER) if wanted in (server.id, server.name)]
                if len(servers) > 1:
                    raise Refusal(
                        f"{len(servers)} servers are named '{wanted}'.", f"Give one id: {some(s.id for s in servers)}."
                    )
                self.chosen |= {a.ref for s in servers for a in graph.targets(s.ref, LinkType.HOLDS, FLOATING_IP)}
        return {ref for ref in self.chosen if ref in graph}

    def covers(self, resource: Resource, discovery: Discovery) -> bool:
        if resource.kind == PORT_FORWARDING:
            address = Ref(FLOATING_IP, PortForwardingDetails.of(resource).floating_ip_id)
        elif resource.kind == FLOATING_IP:
            address = resource.ref
            records = discovery.graph.sources(address, LinkType.USES, RECORD)
            self.named_by_dns[address.id] = [record.name for record in records]
        else:
            return False
        return not self.settings.narrows or address in self._choose(discovery.graph)

    def focus(self, evidence: Evidence) -> tuple[Cluster | None, Ownership, ClusterResources]:
        # Keep an address that a DNS record points at. If it were deleted, its next owner would get that traffic.
        for address in evidence.graph.of_kind(FLOATING_IP):
            if records := evidence.graph.sources(address.ref, LinkType.USES, RECORD):
                evidence.releases[address.ref] = Release(address.ref, f"DNS record {records[0].name} points at it")
        # An address that the user names is not kept for a DNS record, or for a Service that could not be read.
        for ref in refs_named(self.settings.addresses_and_ids, evidence.graph):
            evidence.releases.pop(ref, None)
        if not self.request.name:
            return None, *self._of_any_cluster(evidence)
        self._cluster, ownership, cluster_resources = focus_on_name(self.request, self._cluster, evidence)
        return self._cluster, ownership, cluster_resources

    def _of_any_cluster(self, evidence: Evidence) -> tuple[Ownership, ClusterResources]:
        """For a run without cluster_name. Includes each address's whole cluster, so that its protection applies."""
        graph, by_marks = evidence.graph, Ownership(evidence)
        claimed = refs_named(self.request.claim_ids, graph)
        chosen = self._choose(graph)
        keys, vouched = {_NO_CLUSTER.key}, {}
        for ref in chosen:
            users = [link.source for link in graph.links_to(ref) if link.link_type in (LinkType.HOLDS, LinkType.WANTS)]
            owners = [key for other in (ref, *users) for key in by_marks.proofs(other)]
            keys.update(owners, by_marks.unproven_reasons.get(ref, ()))
            proof = Proof(owners[0] if owners else _NO_CLUSTER.key, "named by the user")
            vouched.update({user: proof for user in users if user in graph and not by_marks.proofs(user)})
            if ref in claimed:
                vouched[ref] = proof._replace(evidence="named in claim_ids")
            elif ref in evidence.released and not users and self.request.floating_ip_mode == "delete":
                vouched[ref] = proof._replace(evidence="marked cluster-released")
        evidence.add_cluster(_NO_CLUSTER)
        ownership = Ownership(evidence, vouched)
        cluster_resources = ClusterResources()
        for key in keys & ownership.clusters.keys():
            cluster_resources |= resources_of(ownership.clusters[key], ownership)
        for ref in chosen:
            if ref in evidence.released and ref not in cluster_resources.owned:
                cluster_resources.released.setdefault(ref, "marked cluster-released")
            elif ref not in cluster_resources:
                cluster_resources.user_provided[ref] = UserProvided(ref, "named by the user, and marked for no cluster")
        return ownership, cluster_resources


def _address(text: str) -> str:
    try:
        return str(ipaddress.ip_address(text.removesuffix("/32")))
    except ValueError:
        raise Refusal(f"address '{text}' is not an IP address.", "For a floating IP's id, use the option id.") from None
