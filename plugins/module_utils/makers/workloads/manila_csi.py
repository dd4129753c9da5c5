"""The shares and snapshots that Manila CSI makes."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.model import Ref
from ...core.ownership.findings import Finding, MakerInput, OwnedViaParent, Unproven
from ...domain.installer_text import installer_text
from ...domain.openstack import kinds
from ...domain.openstack.details import ShareSnapshotDetails
from .cloud_controller import name_match

DRIVER = "manila.csi.openstack.org"
CLUSTER_KEY = f"{DRIVER}/cluster"


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    for share in graph.of_kind(kinds.SHARE):
        if CLUSTER_KEY in share.seen_metadata or installer_text(share) == f"provisioned-by={DRIVER}":
            yield name_match(share, share.seen_metadata.get(CLUSTER_KEY, ""), "CSI metadata")
    for snapshot in graph.of_kind(kinds.SHARE_SNAPSHOT):
        share_ref = Ref(kinds.SHARE, ShareSnapshotDetails.of(snapshot).share_id)
        evidence = f"a snapshot of {graph.label(share_ref)}"
        if installer_text(snapshot) == f"snapshotted-by={DRIVER}":
            yield OwnedViaParent(snapshot.ref, (share_ref,), f"{evidence}, with the CSI driver's description")
        else:
            yield Unproven(
                snapshot.ref, evidence, "it has no mark of the cluster's: someone made it by hand", share_ref
            )
