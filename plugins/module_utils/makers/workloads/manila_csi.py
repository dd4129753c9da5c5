"""The shares and snapshots that Manila CSI makes."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.marks import installer_text
from ...core.model import Ref
from ...core.ownership.findings import Doubt, Finding, Inherit, Sight
from .cloud_controller import mention

DRIVER = "manila.csi.openstack.org"
CLUSTER_KEY = f"{DRIVER}/cluster"


def read(sight: Sight) -> Iterator[Finding]:
    inventory = sight.inventory
    for share in inventory.of_kind("share"):
        if CLUSTER_KEY in share.seen_metadata or installer_text(share) == f"provisioned-by={DRIVER}":
            yield mention(share, share.seen_metadata.get(CLUSTER_KEY, ""), "CSI metadata")
    for snapshot in inventory.of_kind("share_snapshot"):
        share_ref = Ref("share", snapshot.facts["share_id"])
        evidence = f"a snapshot of {inventory.label(share_ref)}"
        if installer_text(snapshot) == f"snapshotted-by={DRIVER}":
            yield Inherit(snapshot.ref, (share_ref,), f"{evidence}, with the CSI driver's description")
        else:
            yield Doubt(snapshot.ref, evidence, "it has no mark of the cluster's: someone made it by hand", share_ref)
