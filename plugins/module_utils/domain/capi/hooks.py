"""Hooks that tell Cluster API to wait before it deletes a cluster's machines (docs/safety.md, rule 18)."""

from __future__ import annotations

from collections.abc import Iterable

from ...core.model import Resource
from .details import ObjectDetails

_MACHINE_HOOKS = (
    "pre-drain.delete.hook.machine.cluster.x-k8s.io",
    "pre-terminate.delete.hook.machine.cluster.x-k8s.io",
)
# A control plane puts these on its own machines to remove their etcd members, which a deleted cluster does not need.
_CONTROL_PLANES_OWN = ("kcp-cleanup", "rke2-cleanup", "kthrees-cleanup")
_OK_TO_DELETE = "runtime.cluster.x-k8s.io/ok-to-delete"


def pending(cluster: Resource, parts: Iterable[Resource]) -> list[str]:
    """Each hook that is holding, or will hold, the Cluster's deletion."""
    hooks = ["the BeforeClusterDelete hook"] if _waits_for_extension(cluster) else []
    return hooks + [
        f"hook {key} on Machine {ObjectDetails.of(part).name}"
        for part in parts
        if ObjectDetails.of(part).kind == "Machine"
        for key in part.seen_metadata
        if key.startswith(_MACHINE_HOOKS) and key.partition("/")[2] not in _CONTROL_PLANES_OWN
    ]


def may_call_extension(cluster: Resource) -> bool:
    """Whether a BeforeClusterDelete hook may still appear.

    Only a ClusterClass's cluster calls it, and it shows in the status only after the delete request.
    """
    return bool(ObjectDetails.of(cluster).field("spec.topology")) and _OK_TO_DELETE not in cluster.seen_metadata


def _waits_for_extension(cluster: Resource) -> bool:
    paths = ("status.conditions", "status.v1beta2.conditions")
    return _OK_TO_DELETE not in cluster.seen_metadata and any(
        condition.get("reason") == "WaitingForBeforeDeleteHook"
        # Older releases name the hook only in the message of TopologyReconciled.
        or (condition.get("type") == "TopologyReconciled" and "BeforeClusterDelete" in (condition.get("message") or ""))
        for path in paths
        for condition in ObjectDetails.of(cluster).field(path) or ()
    )
