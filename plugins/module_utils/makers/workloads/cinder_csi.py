"""The volumes and snapshots that Cinder CSI makes."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.model import LinkType, Ref
from ...core.ownership.findings import Finding, MakerInput, OwnedViaParent, Unproven
from ...domain.installer_text import installer_text
from ...domain.openstack import kinds
from ...domain.openstack.details import VolumeCopyDetails
from .cloud_controller import name_match

CLUSTER_KEY = "cinder.csi.openstack.org/cluster"
DESCRIPTION = "Created by OpenStack Cinder CSI driver"


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    for volume in graph.of_kind(kinds.VOLUME):
        if CLUSTER_KEY in volume.seen_metadata or installer_text(volume) == DESCRIPTION:
            servers = (server.ref for server in graph.sources(volume.ref, LinkType.USES, kinds.SERVER))
            yield name_match(volume, volume.seen_metadata.get(CLUSTER_KEY, ""), "CSI metadata", servers)
    for kind in (kinds.SNAPSHOT, kinds.BACKUP):
        for copy in graph.of_kind(kind):
            volume_ref = Ref(kinds.VOLUME, VolumeCopyDetails.of(copy).volume_id)
            evidence = f"a {kind} of {graph.label(volume_ref)}"
            if CLUSTER_KEY in copy.seen_metadata:
                yield name_match(copy, copy.seen_metadata[CLUSTER_KEY], "CSI metadata", [volume_ref])
            elif installer_text(copy) == DESCRIPTION:
                yield OwnedViaParent(copy.ref, (volume_ref,), f"{evidence}, with the CSI driver's description")
            else:
                yield Unproven(
                    copy.ref, evidence, "it has no mark of the cluster's: someone made it by hand", volume_ref
                )
