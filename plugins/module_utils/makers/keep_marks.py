"""Reads other tools' keep marks, such as `kubernetes.io/cluster/prod=shared` and CAPO's floating IP pools."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core import marks
from ..core.cluster import Cluster
from ..core.marks import Mark
from ..core.ownership.findings import Finding, Keep, MakerInput
from ..domain.installer_text import installer_text

_SHARED_PREFIXES = ("kubernetes.io/cluster/", "kubernetes-io-cluster-")
_POOL_TAG = "cluster-api-provider-openstack-fip-pool-"
_POOL_DESCRIPTION = re.compile(r"Created by cluster-api-provider-openstack OpenStackFloatingIPPool (.+)")


def _reason(mark: Mark) -> str:
    if mark.slashed_key.startswith(_SHARED_PREFIXES) and mark.value.lower() == "shared":
        return f"marked {mark}"
    if mark.key.startswith(_POOL_TAG):
        return f"it belongs to IP pool {mark.key.removeprefix(_POOL_TAG)}"
    return ""


def _is_stamp(owner: str) -> bool:
    cluster = Cluster.from_key(owner)
    return bool(cluster.namespace or cluster.id)


def read(maker_input: MakerInput) -> Iterator[Finding]:
    for resource in maker_input.graph:
        pool = _POOL_DESCRIPTION.fullmatch(installer_text(resource))
        if pool and resource.ref in maker_input.spoken_for and all(map(_is_stamp, marks.values(resource, marks.OWNER))):
            continue  # the IP pool was read from Kubernetes, and its policy is to delete this address
        reason = (
            f"it belongs to IP pool {pool[1]}"
            if pool
            else next(filter(None, map(_reason, marks.marks_of(resource))), "")
        )
        if reason:
            yield Keep(resource.ref, reason)
