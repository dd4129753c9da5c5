"""The vSphere CSI driver's volumes, and other persistent disks on a cluster's VMs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import LinkType, Ref
from ...core.ownership.findings import Caveat, Claim, Finding, MakerInput, NameMatch, Unproven, UserProvided
from ...core.resource_graph import ResourceGraph
from ...domain.vsphere.details import CnsVolumeDetails, CsiClusterIdDetails
from ...domain.vsphere.names import (
    DATA_VOLUME,
    DEFAULT_CSI_IDS,
    DISK,
    GENERATED_CSI_ID,
    SNAPSHOT,
    VM,
    VOLUME,
    WORKLOAD_CSI_ID,
)


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    aliases = {alias for cluster in maker_input.known.values() for alias in cluster.known_as} | set(
        maker_input.request.aliases
    )
    read_ids = [CsiClusterIdDetails.of(each) for each in graph.of_kind(WORKLOAD_CSI_ID)]
    yield from (Caveat(each.unread_warning) for each in read_ids if each.unread_warning)
    in_workload = {each.cluster_id: each for each in read_ids if each.cluster_id}
    same_id = _users_by_generated_id(graph)
    for volume in graph.of_kind(VOLUME):
        users = tuple(vm.ref for vm in graph.sources(volume.ref, LinkType.HOLDS, VM))
        cluster_ids = CnsVolumeDetails.of(volume).cluster_ids
        is_settled = len(cluster_ids) == 1 and bool(marks.values(volume, marks.OWNER))
        for cluster_id in cluster_ids:
            evidence = f"CNS lists it for cluster {cluster_id}"
            namespace, _, name = cluster_id.partition("/")
            if found := in_workload.get(cluster_id):
                evidence += ", the id in the workload cluster's ConfigMap vsphere-csi-cluster-id"
                yield Claim(volume.ref, found.cluster, evidence, via=found.machines)
            elif is_settled and GENERATED_CSI_ID.fullmatch(cluster_id) and cluster_id not in aliases:
                continue  # a generated id names no cluster, so it does not contest our owner mark
            elif namespace and name and "/" not in name and cluster_id not in aliases:
                # Older CAPV templates set the cluster id to <namespace>/<name>.
                yield Claim(volume.ref, Cluster(name, namespace), evidence)
            else:
                linked = users or (() if cluster_id in aliases else same_id.get(cluster_id, ()))
                yield NameMatch(volume.ref, cluster_id, evidence, users=linked, generic=cluster_id in DEFAULT_CSI_IDS)
    for disk in (*graph.of_kind(VOLUME), *graph.of_kind(DATA_VOLUME), *graph.of_kind(DISK)):
        for vm in graph.sources(disk.ref, LinkType.HOLDS, VM):
            yield UserProvided(disk.ref, f"a persistent disk of {vm.label}", parent=vm.ref)
    for snapshot in graph.of_kind(SNAPSHOT):
        for volume in (
            each for kind in (VOLUME, DATA_VOLUME) for each in graph.targets(snapshot.ref, LinkType.USES, kind)
        ):
            reason = "a snapshot holds no mark, and a backup tool may have made it; it keeps its volume"
            yield Unproven(snapshot.ref, f"a snapshot of {volume.label}", reason, volume.ref)


def _users_by_generated_id(graph: ResourceGraph) -> dict[str, tuple[Ref, ...]]:
    """A generated id names no cluster, but the attached volumes show whose the detached ones with that id may be."""
    users: dict[str, dict[Ref, None]] = defaultdict(dict)
    for volume in graph.of_kind(VOLUME):
        for cluster_id in filter(GENERATED_CSI_ID.fullmatch, CnsVolumeDetails.of(volume).cluster_ids):
            users[cluster_id].update((vm.ref, None) for vm in graph.sources(volume.ref, LinkType.HOLDS, VM))
    return {cluster_id: tuple(vms) for cluster_id, vms in users.items()}
