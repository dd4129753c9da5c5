"""Finds the resources that kops names but does not mark, such as security groups and routers.

A name is evidence only if it matches in full, and marks on other resources show that the cluster exists.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...core.cluster import Cluster
from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import Claim, Finding, MakerInput, OwnedViaParent, Unproven
from ...core.resource_graph import ResourceGraph
from ...core.text import stems
from ...domain.evidence_source import evidence_source
from ...domain.installer_text import installer_text
from ...domain.openstack import kinds
from ...domain.openstack.details import ServerDetails

_GROUP_ROLES = ("masters", "nodes", "bastion", "api")
_ONLY_GROUP = "only its security group repeats its name, as anyone's might"
_FINGERPRINT = r"[0-9a-f]{2}(?:_[0-9a-f]{2}){15}"


def dashed(name: str) -> str:
    """The name as kops writes it without dots. `a.b-c` and `a-b.c` give the same text, so it needs more evidence."""
    return name.replace(".", "-")


def named_resources(
    maker_input: MakerInput, clusters: Mapping[str, Cluster], marked: Mapping[str, Sequence[Resource]]
) -> Iterator[Finding]:
    wanted = maker_input.request.name
    if not clusters and "." not in wanted:
        return
    index, spellings = _Index(maker_input.graph), Counter(map(dashed, clusters))
    for name, cluster in clusters.items():
        for finding in _Names(index, cluster, marked[name], spellings[dashed(name)] > 1).findings():
            if name == wanted or not isinstance(finding, Unproven):
                yield finding
    if "." in wanted and wanted not in clusters:
        reason = "nothing with kops's marks is left to show that there was such a cluster"
        for finding in _Names(index, Cluster(wanted), (), False).findings():
            if isinstance(finding, (Claim, Unproven)):
                yield Unproven(finding.ref, finding.evidence, reason)


class _Index:
    """Resources by each cluster name that their own name could contain. It is only for speed: _Names checks again."""

    def __init__(self, graph: ResourceGraph) -> None:
        self.graph = graph
        self.named: dict[tuple[str, str], list[Resource]] = defaultdict(list)
        self.key_users: dict[str, list[Ref]] = defaultdict(list)
        for kind in (
            kinds.SECURITY_GROUP,
            kinds.ROUTER,
            kinds.LOAD_BALANCER,
            kinds.FLOATING_IP,
            kinds.SERVER_GROUP,
            kinds.KEYPAIR,
        ):
            for resource in graph.of_kind(kind):
                for name in set(map(dashed, self._names_in(resource))):
                    self.named[kind, name].append(resource)
        for server in graph.of_kind(kinds.SERVER):
            self.key_users[ServerDetails.of(server).key_name].append(server.ref)

    def _names_in(self, resource: Resource) -> Iterator[str]:
        text = dashed(resource.seen_description if resource.kind == kinds.FLOATING_IP else resource.name)
        yield text
        for stem in stems(text):
            yield from (stem.removeprefix("kubernetes-"), stem, text[len(stem) + 1 :])
        for subnet in self.graph.targets(resource.ref, LinkType.USES, kinds.SUBNET):
            yield from subnet.seen_tags


class _Names:
    def __init__(self, index: _Index, cluster: Cluster, marked: Sequence[Resource], has_namesake: bool) -> None:
        self.index, self.graph = index, index.graph
        self.cluster, self.name, self.has_namesake = cluster, cluster.name, has_namesake
        self.marked = {resource.ref: resource for resource in marked}
        self.via = evidence_source(marked)

    def findings(self) -> Iterator[Finding]:
        for group in self._candidates(kinds.SECURITY_GROUP):
            if group.name in (f"{role}.{self.name}" for role in _GROUP_ROLES):
                yield self._claim(group, self.via)
        for part in (self._routers, self._load_balancers, self._addresses, self._server_groups, self._keypairs):
            yield from part()

    def _candidates(self, kind: str) -> Sequence[Resource]:
        return self.index.named.get((kind, dashed(self.name)), ())

    def _evidence(self, resource: Resource) -> str:
        return f"{'described' if resource.releasable else 'named'} as kops does for cluster {self.name}"

    def _claim(self, resource: Resource, via: tuple[Ref, ...]) -> Claim:
        return Claim(resource.ref, self.cluster, self._evidence(resource), via)

    def _unproven(self, resource: Resource, reason: str) -> Unproven:
        return Unproven(resource.ref, self._evidence(resource), reason)

    def _routers(self) -> Iterator[Finding]:
        for router in self._candidates(kinds.ROUTER):
            if router.name == dashed(self.name):
                interfaces = self.graph.sources(router.ref, LinkType.USES, kinds.ROUTER_INTERFACE)
                subnets = [s for port in interfaces for s in self.graph.targets(port.ref, LinkType.USES, kinds.SUBNET)]
                ours = [subnet.ref for subnet in subnets if subnet.ref in self.marked]
                if ours:
                    # The interface is deleted before the router. It is in `via`, so that the router is tagged with its
                    # owner first.
                    yield self._claim(router, (*ours, *(interface.ref for interface in interfaces)))
                elif not subnets:
                    yield self._unproven(
                        router, "it leads to no subnet of the cluster's, and other names read the same"
                    )

    def _load_balancers(self) -> Iterator[Finding]:
        """Finds the API's load balancer, which is usually named `api.<cluster>`.

        With spec.api.publicName it can have any name. Its floating IP and its security group then repeat that name.
        """
        for balancer in self._candidates(kinds.LOAD_BALANCER):
            subnets = [
                s for s in self.graph.targets(balancer.ref, LinkType.USES, kinds.SUBNET) if self.name in s.seen_tags
            ]
            ports = self.graph.targets(balancer.ref, LinkType.USES, kinds.PORT)
            groups = [
                group for port in ports for group in self.graph.targets(port.ref, LinkType.USES, kinds.SECURITY_GROUP)
            ]
            parts = [group for group in groups if group.name == balancer.name]
            addresses = self.graph.targets(balancer.ref, LinkType.HOLDS, kinds.FLOATING_IP)
            # Anyone may name a security group after a load balancer, but only kops writes `fip-<name>` on an address.
            described = [address for address in addresses if installer_text(address) == f"fip-{balancer.name}"]
            parts += described
            # If several kops clusters share the subnet, a custom name does not show which of them owns the load
            # balancer.
            alone = any(sum("." in tag for tag in subnet.seen_tags) == 1 for subnet in subnets)
            usual = balancer.name == f"api.{self.name}"
            if subnets and (usual or (described and alone)):
                yield self._claim(balancer, self.via)
                yield from (OwnedViaParent(part.ref, (balancer.ref,), f"named for {balancer.label}") for part in parts)
            elif usual:
                yield self._unproven(balancer, "it is on no subnet of the cluster's")
            elif subnets and parts and not balancer.name.startswith("api."):
                yield self._unproven(
                    balancer, "its subnet serves other kops clusters too" if described else _ONLY_GROUP
                )

    def _addresses(self) -> Iterator[Finding]:
        of_node = re.compile(rf"fip-.+-\d+-{re.escape(dashed(self.name))}")
        for address in self._candidates(kinds.FLOATING_IP):
            holders = [holder.ref for holder in self.graph.sources(address.ref, LinkType.HOLDS)]
            if installer_text(address) == f"fip-api.{self.name}":
                yield self._claim(address, self.via)
            elif of_node.fullmatch(installer_text(address)) and holders and holders[0] in self.marked:
                yield self._claim(address, (holders[0],))
            elif of_node.fullmatch(installer_text(address)) and not holders:
                yield self._unproven(address, "it is attached to nothing, and other clusters' names end the same")

    def _server_groups(self) -> Iterator[Finding]:
        """kops names a server group `<cluster>-<instance group>`.

        That can be split in several ways, so a marked server or port must confirm it.
        """
        shown_by: dict[str, list[Resource]] = {}
        for resource in self.marked.values():
            pairs = dict(tag.partition("=")[::2] for tag in resource.seen_tags) | dict(resource.seen_metadata)
            shown_by.setdefault(pairs.get("KopsInstanceGroup", ""), []).append(resource)
        for group in self._candidates(kinds.SERVER_GROUP):
            if not group.name.startswith(f"{self.name}-"):
                continue
            members = [server.ref for server in self.graph.sources(group.ref, LinkType.KEEPS, kinds.SERVER)]
            if shown := shown_by.get(group.name.removeprefix(f"{self.name}-")):
                yield self._claim(group, evidence_source(shown))
            elif members and all(member in self.marked for member in members):
                yield self._claim(group, (members[0],))
            elif not members:
                yield self._unproven(group, "it is empty, and the rest of its name may be part of another cluster's")

    def _keypairs(self) -> Iterator[Finding]:
        pattern = re.compile(rf"kubernetes-{re.escape(dashed(self.name))}-{_FINGERPRINT}")
        for keypair in self._candidates(kinds.KEYPAIR):
            if pattern.fullmatch(keypair.name):
                users = self.index.key_users[keypair.name]
                if all(user in self.marked for user in users) and (users or not self.has_namesake):
                    yield self._claim(keypair, self.via)
                else:
                    yield self._unproven(
                        keypair, "another cluster's name reads the same, or another server has this key"
                    )
