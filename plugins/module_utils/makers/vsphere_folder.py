"""A vSphere cluster with no marks, such as CAPV's or a user-provisioned install, which the user names by its folder."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from ..core import marks
from ..core.model import LinkType, Ref, Resource
from ..core.ownership.findings import Caveat, Finding, Keep, MakerInput, OwnedViaParent, Unproven
from ..core.ownership.selection import refs_named
from ..core.text import some
from ..domain.vsphere.details import CnsVolumeDetails, FolderDetails, VmDetails
from ..domain.vsphere.names import DEFAULT_CSI_IDS, FOLDER, GENERATED_CSI_ID, VM, VOLUME
from .openshift.install import stem_of_id, stem_of_name

# Kubernetes generates the end of a name from these characters.
_RANDOM = "[bcdfghjklmnpqrstvwxz2456789]{5,10}"
# What follows the cluster's name in a node's name, such as `md-0-7c9df-b4x2z`, `master-0` or only `x8k2p`.
_NODE = re.compile(rf"(?:(?:cp|control-?plane|master|md|worker|bootstrap)(?:-\d+)?(?:-{_RANDOM}){{0,3}}|{_RANDOM})")


class _Candidate(NamedTuple):
    """Why a folder may hold the cluster's nodes."""

    evidence: str
    # True when it is not named for the cluster, so other clusters may use it too.
    shared: bool = False


def read(maker_input: MakerInput) -> Iterator[Finding]:
    if not (maker_input.request.name and maker_input.graph.of_kind(FOLDER)):
        return
    claimed = set(refs_named(maker_input.request.claim_ids, maker_input.graph))
    for folder, candidate in _folders(maker_input, claimed).items():
        yield from _offer(maker_input.graph[folder], candidate, folder in claimed, maker_input)


def _folders(maker_input: MakerInput, claimed: Set[Ref]) -> dict[Ref, _Candidate]:
    request, graph = maker_input.request, maker_input.graph
    known = [cluster for cluster in maker_input.known.values() if request.name in (cluster.name, cluster.id)]
    ids = {request.cluster_id, *(cluster.id for cluster in known)} - {""}
    found, given = {}, []
    for folder in graph.of_kind(FOLDER):
        details = folder.details if isinstance(folder.details, FolderDetails) else FolderDetails()
        if folder.outsider or folder.beyond_reach or not details.in_vcenter_folder:
            continue
        if folder.ref in maker_input.spoken_for:
            # OpenShift's tag. Our own marked folder has no unmarked nodes.
            if folder.ref in claimed and not marks.values(folder, marks.OWNER):
                found[folder.ref] = ""
        elif folder.name in ids or (not ids and stem_of_id(folder.name) == stem_of_name(request.name) != ""):
            found[folder.ref] = "it is named for the cluster's infra id"
        elif folder.name == request.name and (folder.ref in claimed or not ids):
            found[folder.ref] = "it has the cluster's name"
        elif details.is_vcenter_folder:
            given.append(folder.ref)
    parents = list(found)
    for parent in parents:
        for inner in graph.sources(parent, LinkType.USES, FOLDER):
            if inner.ref not in maker_input.spoken_for and inner.ref not in found:
                found[inner.ref] = f"it is in {graph.label(parent)}"
                parents.append(inner.ref)
    # vcenter_folder is often one setting for all clusters, so it counts only when nothing else finds this one.
    by_option = _Candidate("vcenter_folder names it", shared=True)
    shared = {ref: by_option for ref in given if ref in claimed or not (known or found)}
    return shared | {ref: _Candidate(evidence) for ref, evidence in found.items()}


def _offer(folder: Resource, candidate: _Candidate, claimed: bool, maker_input: MakerInput) -> Iterator[Finding]:
    inside = maker_input.graph.sources(folder.ref, LinkType.USES, VM)
    vms = [vm for vm in inside if not vm.template and vm.ref not in maker_input.spoken_for]
    doubts = _doubts(vms, candidate.shared, maker_input)
    takes = "takes the VMs in it, except templates, retained VMs and other clusters'"
    if folder.ref not in maker_input.spoken_for and (vms or claimed):
        yield Unproven(folder.ref, candidate.evidence, f"nothing marks it; its id in claim_ids {takes}")
        if claimed:
            # Deleting it would also remove the permissions that an admin has set on it.
            yield Keep(folder.ref, "you supplied it, so claim_ids takes only its VMs")
        else:
            yield Caveat(f"The {folder.label} holds VMs with no marks. claim_ids={folder.id} {takes}.")
    for vm in vms:
        where = f"it is in {folder.label}"
        if vm.ref in doubts:
            yield Unproven(vm.ref, where, f"{doubts[vm.ref]}, so a claim on the folder does not take it")
        elif claimed:
            yield OwnedViaParent(vm.ref, (folder.ref,), f"{where}, which claim_ids names")
        else:
            yield Unproven(
                vm.ref, where, f"nothing marks it; claim_ids={folder.id} takes it with the folder's other VMs"
            )


def _doubts(vms: Sequence[Resource], shared: bool, maker_input: MakerInput) -> dict[Ref, str]:
    """Why some of a folder's unmarked VMs may be another cluster's. `shared`: the folder is not named for this one."""
    request, graph = maker_input.request, maker_input.graph
    ours = {request.name, request.cluster_id, *request.aliases}
    others = [each for each in maker_input.known.values() if request.name not in (each.name, each.id)]
    csi_ids = {
        vm.ref: {
            cluster_id
            for volume in graph.targets(vm.ref, LinkType.HOLDS, VOLUME)
            for cluster_id in CnsVolumeDetails.of(volume).cluster_ids
        }
        - DEFAULT_CSI_IDS
        for vm in vms
    }
    generated = {each for found in csi_ids.values() for each in found if GENERATED_CSI_ID.fullmatch(each)}
    # A generated id does not show the cluster's name. It is ours if it is the only one, and is on a VM with our name.
    prefix, own_names = f"{request.name}-", {request.name, request.cluster_id} - {""}
    named_as_ours = {vm.ref for vm in vms if own_names.intersection(_cluster_names(vm))}
    if len(generated) == 1 and not any(map(GENERATED_CSI_ID.fullmatch, ours)):
        ours |= {each for vm in vms if vm.name.startswith(prefix) for each in csi_ids[vm.ref] & generated}
    namespace_fits = (lambda namespace: namespace == request.namespace) if request.namespace else bool

    def is_ours(cluster_id: str) -> bool:
        namespace, _, name = cluster_id.rpartition("/")
        by_stem = not request.cluster_id and stem_of_id(cluster_id) == stem_of_name(request.name)
        return cluster_id in ours or by_stem or (name == request.name and namespace_fits(namespace))

    # An infra id, such as prod-x7k2q, looks like another cluster's name unless the folder has it too.
    # So does a ClusterClass's control plane, whose nodes have two random suffixes.
    folder_names = {folder.name for vm in vms for folder in graph.targets(vm.ref, LinkType.USES, FOLDER)}
    doubts = {}
    for vm in vms:
        if copied_from := VmDetails.of(vm).copied_from:
            doubts[vm.ref] = f"it is a copy of a node of {copied_from}"
        elif foreign := sorted(each for each in csi_ids[vm.ref] if not is_ours(each)):
            doubts[vm.ref] = f"it has a volume of the CSI cluster id {some(foreign)}"
        elif named := [each.key for each in others if _is_named_for(vm, each.id or each.name, request.name)]:
            doubts[vm.ref] = f"it is named for cluster {some(named)}"
        elif vm.ref in named_as_ours:
            continue
        elif shared:
            doubts[vm.ref] = f"other clusters may use the folder, and it is not named like {prefix}md-0 or {prefix}cp-0"
        elif (longer := [name for name in _cluster_names(vm) if name.startswith(prefix)]) and not any(
            name in folder_names or re.fullmatch(_RANDOM, name.removeprefix(prefix)) for name in longer
        ):
            doubts[vm.ref] = f"it is named like a node of a cluster {longer[0]}"
    return doubts


def _cluster_names(vm: Resource) -> list[str]:
    """The clusters whose node could have this name, shortest first: `prod-2` for `prod-2-md-0`, but not `prod`."""
    dashes = (match.start() for match in re.finditer("-", vm.name))
    return [vm.name[:at] for at in dashes if _NODE.fullmatch(vm.name, at + 1)]


def _is_named_for(vm: Resource, other: str, ours: str) -> bool:
    """`prod-2-md-0` is named for `prod-2`, and not for `prod`."""
    return vm.name.startswith(f"{other}-") and not (vm.name.startswith(f"{ours}-") and len(ours) > len(other))
