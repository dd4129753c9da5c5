"""The volumes and snapshots that Cinder CSI makes."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.marks import installer_text
from ...core.model import Ref, Tie
from ...core.ownership.findings import Doubt, Finding, Inherit, Sight
from .cloud_controller import mention

CLUSTER_KEY = "cinder.csi.openstack.org/cluster"
DESCRIPTION = "Created by OpenStack Cinder CSI driver"


def read(sight: Sight) -> Iterator[Finding]:
    inventory = sight.inventory
    for volume in inventory.of_kind("volume"):
        if CLUSTER_KEY in volume.seen_metadata or installer_text(volume) == DESCRIPTION:
            servers = (server.ref for server in inventory.sources(volume.ref, Tie.USES, "server"))
            yield mention(volume, volume.seen_metadata.get(CLUSTER_KEY, ""), "CSI metadata", servers)
    for kind in ("snapshot", "backup"):
        for copy in inventory.of_kind(kind):
            volume_ref = Ref("volume", copy.facts["volume_id"])
            evidence = f"a {kind} of {inventory.label(volume_ref)}"
            if CLUSTER_KEY in copy.seen_metadata:
                yield mention(copy, copy.seen_metadata[CLUSTER_KEY], "CSI metadata", [volume_ref])
            elif installer_text(copy) == DESCRIPTION:
                yield Inherit(copy.ref, (volume_ref,), f"{evidence}, with the CSI driver's description")
            else:
                yield Doubt(copy.ref, evidence, "it has no mark of the cluster's: someone made it by hand", volume_ref)
