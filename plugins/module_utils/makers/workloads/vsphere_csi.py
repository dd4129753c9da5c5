"""The vSphere CSI driver's volumes, and other persistent disks on a cluster's VMs."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.cluster import Cluster
from ...core.model import LinkType
from ...core.ownership.findings import Claim, Finding, MakerInput, NameMatch, UserProvided
from ...domain.vsphere.details import CnsVolumeDetails
from ...domain.vsphere.names import DISK, VM, VOLUME

# Default cluster ids, which prove nothing (docs/safety.md, rule 2). The last two are Kubespray's.
DEFAULT_IDS = frozenset({"", "kubernetes", "default", "cluster.local", "kubernetes-cluster-id"})


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    aliases = {alias for cluster in maker_input.known.values() for alias in cluster.known_as} | set(
        maker_input.request.aliases
    )
    for volume in graph.of_kind(VOLUME):
        users = tuple(vm.ref for vm in graph.sources(volume.ref, LinkType.HOLDS, VM))
        for cluster_id in CnsVolumeDetails.of(volume).cluster_ids:
            evidence = f"CNS lists it for cluster {cluster_id}"
            namespace, _, name = cluster_id.partition("/")
            if namespace and name and "/" not in name and cluster_id not in aliases:
                # Older CAPV templates set the cluster id to <namespace>/<name>.
                yield Claim(volume.ref, Cluster(name, namespace), evidence)
            else:
                yield NameMatch(volume.ref, cluster_id, evidence, users=users, generic=cluster_id in DEFAULT_IDS)
    for disk in (*graph.of_kind(VOLUME), *graph.of_kind(DISK)):
        for vm in graph.sources(disk.ref, LinkType.HOLDS, VM):
            yield UserProvided(disk.ref, f"a persistent disk of {vm.label}", parent=vm.ref)
