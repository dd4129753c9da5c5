"""What follows from a tagged cluster's nodes: boot disks, kinds that hold no marks, and which VMs belong together."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import Finding, MakerInput, NodeDisk, OwnedViaParent, Suffix, Unproven, UserProvided
from ...core.ownership.namesakes import SUFFIX_LENGTH
from ...core.ownership.selection import refs_named
from ...core.resource_graph import ResourceGraph
from ...domain.openstack import kinds
from ...domain.openstack.details import ServerDetails
from ...domain.openstack.disks import root_disk
from ...domain.vsphere import names as vsphere
from ...domain.vsphere.details import TagDetails, VmDetails
from ..workloads.cinder_csi import CLUSTER_KEY


def of(cluster: Cluster, marked: Sequence[Resource], is_asked_for: bool, maker_input: MakerInput) -> Iterator[Finding]:
    servers = [resource for resource in marked if resource.kind == kinds.SERVER]
    yield from _boot_disks(servers, {resource.ref for resource in marked}, maker_input.graph)
    yield from _server_groups(cluster, servers, maker_input)
    yield from _separate_vms(marked, bool(servers), is_asked_for and "@@" in maker_input.request.key, maker_input.graph)
    if is_asked_for:
        yield from _keypairs(servers, maker_input)
        yield from _unused(cluster, maker_input)
        yield from _vsphere_tags(cluster, maker_input)


def _boot_disks(servers: Sequence[Resource], marked: set[Ref], graph: ResourceGraph) -> Iterator[Finding]:
    for server in (server for server in servers if not ServerDetails.of(server).boots_from_image):
        root = root_disk(server, graph.targets(server.ref, LinkType.USES, kinds.VOLUME))
        if root and root.ref in marked and CLUSTER_KEY not in root.seen_metadata:
            yield NodeDisk(root.ref, shown_by=server.ref)


def _is_named_for(resource: Resource, cluster: Cluster, maker_input: MakerInput) -> bool:
    """The longest name wins, because `prod-2-nodes` is named for `prod-2` if there is such a cluster."""
    names = {cluster.name, *(other.name for other in maker_input.known.values())}
    fitting = [name for name in names if f"{resource.name}-".startswith((f"{name}-", f"{name}_"))]
    return max(fitting, key=len, default="") == cluster.name


def _server_groups(cluster: Cluster, servers: Sequence[Resource], maker_input: MakerInput) -> Iterator[Finding]:
    """A server group cannot be tagged, so two signs must agree: its name and its members."""
    graph, ours = maker_input.graph, {server.ref for server in servers}
    groups = {each.ref: each for ref in ours for each in graph.targets(ref, LinkType.KEEPS, kinds.SERVER_GROUP)}
    for group in (group for ref, group in sorted(groups.items()) if ref not in maker_input.spoken_for):
        members = tuple(link.source for link in graph.links_to(group.ref) if link.link_type is LinkType.KEEPS)
        member = min(ours.intersection(members))
        if not ours.issuperset(members):
            yield UserProvided(group.ref, f"{graph.label(member)} is in it, with other servers", member)
        elif _is_named_for(group, cluster, maker_input):
            yield OwnedViaParent(group.ref, members, "it is named for the cluster, and holds only its servers")
        else:
            reason = "a server group cannot be tagged, and it is not named for the cluster"
            yield Unproven(group.ref, "it holds only the cluster's servers", reason, member)


def _keypairs(servers: Sequence[Resource], maker_input: MakerInput) -> Iterator[Finding]:
    for server in servers:
        ref, evidence = Ref(kinds.KEYPAIR, ServerDetails.of(server).key_name), f"{server.label} was started with it"
        yield Unproven(ref, evidence, "a keypair cannot be tagged, and may be in use in other projects", server.ref)


def _unused(cluster: Cluster, maker_input: MakerInput) -> Iterator[Finding]:
    """Lets a later run name and claim the keypair or server group, although the servers that used it are gone."""
    graph = maker_input.graph
    claimed = refs_named(maker_input.request.claim_ids, graph)
    keys_in_use = {ServerDetails.of(server).key_name for server in graph.of_kind(kinds.SERVER)}
    unused = [keypair for keypair in graph.of_kind(kinds.KEYPAIR) if keypair.id not in keys_in_use]
    unused += [group for group in graph.of_kind(kinds.SERVER_GROUP) if not graph.links_to(group.ref)]
    for resource in (resource for resource in unused if resource.ref not in maker_input.spoken_for):
        if _is_named_for(resource, cluster, maker_input):
            yield Unproven(resource.ref, f"its name begins with {cluster.name}", "it cannot be tagged, and is unused")
        elif resource.ref in claimed:
            yield Unproven(resource.ref, "claim_ids names it", "it cannot be tagged, and is unused")


def _vsphere_tags(cluster: Cluster, maker_input: MakerInput) -> Iterator[Finding]:
    """The tag itself stays, since it may be on objects that we do not list, such as a datastore."""
    request = maker_input.request
    wanted = {*map(str, request.owner_tags)} or {f"{key}={cluster.name}" for key in request.owner_tag_keys}
    for tag in maker_input.graph.of_kind(vsphere.TAG):
        if found := wanted & {tag.name, f"{TagDetails.of(tag).category}={tag.name}"}:
            yield UserProvided(tag.ref, f"it is the mark {min(found)}", cluster=cluster)


def _separate_vms(
    marked: Sequence[Resource], has_servers: bool, is_picked: bool, graph: ResourceGraph
) -> Iterator[Finding]:
    """VMs that share neither a network nor a folder are separate clusters (docs/safety.md, rule 2)."""
    marked_folders = {resource.ref for resource in marked if resource.kind == vsphere.FOLDER}
    groups: list[tuple[set[str], list[Resource]]] = []
    for vm in (resource for resource in marked if resource.kind == vsphere.VM):
        places, vms = _places_of(vm, marked_folders, graph), [vm]
        for joined in [group for group in groups if group[0] & places]:
            groups.remove(joined)
            places, vms = places | joined[0], vms + joined[1]
        groups.append((places, vms))
    for places, vms in groups if is_picked or len(groups) + has_servers > 1 else ():
        stamps = (Cluster.from_key(key).suffix for vm in vms for key in marks.values(vm, marks.OWNER))
        suffix = min(filter(None, stamps), default=hashlib.sha256(min(places).encode()).hexdigest()[:SUFFIX_LENGTH])
        yield from (Suffix(vm.ref, suffix) for vm in vms)


def _places_of(vm: Resource, marked_folders: set[Ref], graph: ResourceGraph) -> set[str]:
    places = {f"network {network}" for network in VmDetails.of(vm).networks}
    folders = graph.targets(vm.ref, LinkType.USES, vsphere.FOLDER)
    # A datacenter's own folder holds anyone's VMs, so it counts only for a VM that has no network.
    places |= {f"folder {folder.id}" for folder in folders if not (folder.beyond_reach and places)}
    for folder in folders:
        folders += graph.targets(folder.ref, LinkType.USES, vsphere.FOLDER)
    return places | {f"folder {folder.id}" for folder in folders if folder.ref in marked_folders} or {"no folder"}
