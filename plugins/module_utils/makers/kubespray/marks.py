"""Kubespray's Terraform for OpenStack. It writes no tag, so a resource needs two marks that agree on the cluster."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import Caveat, Claim, Finding, MakerInput, Unproven, UserProvided
from ...domain.evidence_source import evidence_source
from ...domain.openstack import kinds
from ...domain.openstack.by_name import (
    ByName,
    group_by_members,
    has_mark,
    in_project,
    members_of,
    surroundings,
    used_by,
)
from ...domain.openstack.details import PortDetails, ServerDetails
from . import names
from .networks import TerraformNetworks, reminder

_NAMED_KINDS = (kinds.SECURITY_GROUP, kinds.SUBNET, kinds.ROUTER, kinds.LOAD_BALANCER, kinds.KEYPAIR)
_MAY_BE_THE_USERS = "an address that Terraform allocated looks the same as one that you supplied"


def read(maker_input: MakerInput) -> Iterator[Finding]:
    return _KubesprayReader(maker_input).findings()


def _asked_for(maker_input: MakerInput) -> str:
    """The name that the user gave, unless it means another maker's cluster. `prod-router` is a common name."""
    request = maker_input.request
    if request.maker or request.key:
        key = Cluster.from_key(request.key).marked_key
        is_ours = request.maker in ("", names.MAKER) and key in ("", names.cluster(request.name).key)
        return request.name if is_ours else ""
    others = [each.name for each in maker_input.known.values() if each.maker != names.MAKER]
    others += [name for each in maker_input.graph.of_kind(kinds.SERVER) for name in marks.values(each, marks.OWNER)]
    is_another = request.namespace or request.cluster_id or request.owner_tags or request.name in others
    return "" if is_another else request.name


class _KubesprayReader:
    def __init__(self, maker_input: MakerInput) -> None:
        self.graph, self.wanted = maker_input.graph, _asked_for(maker_input)
        self.by_name = ByName(self.graph, _NAMED_KINDS)
        # The cluster's name for each resource that has been claimed so far, and the reverse.
        self.owner: dict[Ref, str] = {}
        self.claimed: dict[str, list[Resource]] = defaultdict(list)

    def findings(self) -> Iterator[Finding]:
        for finding in self._of_all_clusters():
            if isinstance(finding, Claim):
                self.owner[finding.ref] = finding.cluster.name
                self.claimed[finding.cluster.name].append(self.graph[finding.ref])
            yield finding

    def _of_all_clusters(self) -> Iterator[Finding]:
        """Each part depends on the claims of the parts before it."""
        yield from self._described()
        for server in in_project(self.graph, kinds.SERVER):
            yield from self._server(server)
        subnets = (each.name for each in in_project(self.graph, kinds.SUBNET))
        with_subnet = {name.removesuffix(names.SUBNET_SUFFIX) for name in subnets if name.endswith(names.SUBNET_SUFFIX)}
        cluster_names = sorted({*self.claimed, *with_subnet, self.wanted} - {""})
        for name in cluster_names:
            networks = TerraformNetworks(self.graph, self.by_name, name, tuple(self.claimed[name]))
            yield from networks.proven()
            for resource, reason in networks.unproven():
                yield from self._unproven(resource, name, reason)
            yield from networks.behind_unproven_subnets() if name == self.wanted else ()
        for port in in_project(self.graph, kinds.PORT) if cluster_names else ():
            yield from self._port(port)
        for name in cluster_names:
            yield from self._lookalikes(name)
            yield from self._keypair(name)
        yield from self._server_groups()
        yield from self._addresses()

    def _unproven(self, resource: Resource, name: str, reason: str, evidence: str = "") -> Iterator[Finding]:
        evidence = evidence or f"named as Kubespray does for cluster {name}"
        if source := evidence_source(self.claimed[name]):
            yield Unproven(resource.ref, evidence, reason, source[0])
        elif name == self.wanted:
            yield Unproven(resource.ref, evidence, reason)

    def _described(self) -> Iterator[Finding]:
        for kind, cluster_of in (
            (kinds.SECURITY_GROUP, names.cluster_of_group),
            (kinds.VOLUME, names.cluster_of_volume),
        ):
            for resource in in_project(self.graph, kind):
                if name := cluster_of(resource):
                    evidence = f"named and described as Kubespray does for cluster {name}"
                    yield Claim(resource.ref, names.cluster(name), evidence)

    def _server(self, server: Resource) -> Iterator[Finding]:
        """A node's name may fit several clusters, so its keypair or a security group must name the same one."""
        key = ServerDetails.of(server).key_name
        groups = {self.owner.get(group.ref): group for group in used_by(server, kinds.SECURITY_GROUP, self.graph)}
        readings = names.node_readings(server.name)
        by_key = [name for name in readings if key == names.KEYPAIR_PREFIX + name]
        agreeing = by_key or [name for name in readings if name in groups]
        if names.GROUPS_KEY not in server.seen_metadata:
            for name in agreeing:
                yield from self._unproven(server, name, f"it lacks the metadata {names.GROUPS_KEY}")
            return
        for name in agreeing:
            second, via = (f"keypair {key}", ()) if by_key else (groups[name].label, (groups[name].ref,))
            evidence = f"named for cluster {name}, with the metadata {names.GROUPS_KEY} and {second}"
            yield Claim(server.ref, names.cluster(name), evidence, via)
            yield from self._unattached_address(server)
        for name in () if agreeing else {*readings, *filter(None, groups)}:
            reason = "its name, its keypair and its security groups do not agree on the cluster"
            yield from self._unproven(server, name, reason, f"it has the metadata {names.GROUPS_KEY}")

    def _unattached_address(self, server: Resource) -> Iterator[Finding]:
        is_public = not {"no_floating", "no-floating"} & set(server.seen_metadata[names.GROUPS_KEY].split(","))
        has_address = self.graph.targets(server.ref, LinkType.HOLDS, kinds.FLOATING_IP)
        if is_public and not has_address and not ServerDetails.of(server).boots_from_image:
            yield Caveat(
                "Kubespray's Terraform allocates an address for a node with a root volume, and may never attach it. "
                "Nothing links such an address to the cluster, so it stays. find_clusters.yml lists it as idle.",
                server.ref,
            )

    def _port(self, port: Resource) -> Iterator[Finding]:
        """Terraform makes a node's port before the server, and gives both the same name."""
        readings = names.node_readings(port.name)
        used = self.graph.targets(port.ref, LinkType.USES) if readings else []
        servers = self.graph.sources(port.ref, LinkType.USES, kinds.SERVER)
        for name in readings:
            # Prefer a security group or subnet as the evidence. Those outlast the port, so it needs no owner mark.
            places = [each for each in used if self.owner.get(each.ref) == name and each.kind != kinds.NETWORK]
            places.sort(key=lambda place: place.kind != kinds.SECURITY_GROUP)
            links = [*places[:1], *self._servers_of(port, name, servers)]
            if links and (links[-1].kind == kinds.SERVER or self._is_node_port(port, name, places)):
                evidence = f"named for a node of cluster {name}, and linked to {links[0].label}"
                yield Claim(port.ref, names.cluster(name), evidence, (links[0].ref,))
                yield from surroundings(port, self.graph)
                return
        for name in readings:
            is_near = any(self.owner.get(each.ref) == name for each in used)
            if is_near or (not servers and names.is_numbered_node(port.name, name)):
                yield from self._unproven(port, name, "nothing shows that it was made for a node")
        if any(server.ref in self.owner for server in servers):
            yield from surroundings(port, self.graph)

    def _servers_of(self, port: Resource, name: str, attached: list[Resource]) -> list[Resource]:
        """The cluster's server of the port's name, if it has this port, or has none because it found no host."""
        if attached:
            return [each for each in attached if each.name == port.name and self.owner.get(each.ref) == name]
        servers = (each for each in self.claimed[name] if each.kind == kinds.SERVER and each.name == port.name)
        return [each for each in servers if not self.graph.targets(each.ref, LinkType.USES, kinds.PORT)]

    @staticmethod
    def _is_node_port(port: Resource, name: str, places: list[Resource]) -> bool:
        """False for a port such as `prod-k8s-vip`, which a user may make for kube-vip or MetalLB."""
        in_workers_group = any(place.name == f"{name}-k8s-worker" for place in places)
        is_worker = port.name.startswith(f"{name}-k8s-node-") and in_workers_group
        return not PortDetails.of(port).device_id and (is_worker or names.is_numbered_node(port.name, name))

    def _lookalikes(self, name: str) -> Iterator[Finding]:
        for role in names.SECURITY_GROUPS if self.claimed[name] else ():
            for group in self.by_name.get(kinds.SECURITY_GROUP, f"{name}-{role}"):
                yield from self._unproven(group, name, "it does not have Kubespray's description")

    def _keypair(self, name: str) -> Iterator[Finding]:
        """A keypair belongs to a user, who may have a cluster of this name in another project. Only a node links it."""
        for keypair in self.by_name.get(kinds.KEYPAIR, names.KEYPAIR_PREFIX + name):
            users = self.by_name.servers_with_key(keypair.name)
            if others := [server for server in users if self.owner.get(server.ref) != name]:
                yield from self._unproven(keypair, name, f"{others[0].label} has this key too")
            elif users:
                evidence = f"named for cluster {name}, and the key of its nodes"
                yield Claim(keypair.ref, names.cluster(name), evidence, (users[0].ref,))
            else:
                reason = "no server here has this key, so it may be for a cluster of this name in another project"
                yield from self._unproven(keypair, name, reason)

    def _server_groups(self) -> Iterator[Finding]:
        for group in self.graph.of_kind(kinds.SERVER_GROUP):
            if names.SERVER_GROUP.fullmatch(group.name):
                yield from group_by_members(group, self.owner.__contains__, self.graph)
                if self.claimed[self.wanted] and not members_of(group, self.graph):
                    reason = "it is empty, and its name does not say which cluster it is for"
                    yield from self._unproven(group, self.wanted, reason, "named as Kubespray does")

    def _addresses(self) -> Iterator[Finding]:
        for address in in_project(self.graph, kinds.FLOATING_IP):
            holders = [link.source for link in self.graph.links_to(address.ref) if link.link_type is LinkType.HOLDS]
            for holder in filter(self.owner.__contains__, holders):
                evidence = f"attached to {self.graph.label(holder)}"
                yield Unproven(address.ref, evidence, _MAY_BE_THE_USERS, holder)
                yield UserProvided(address.ref, evidence, holder, remember=reminder(self.owner[holder]))
            if self.wanted and not holders and has_mark(address, marks.UNPROVEN, names.cluster(self.wanted)):
                yield Unproven(address.ref, f"marked {reminder(self.wanted)}", _MAY_BE_THE_USERS)
