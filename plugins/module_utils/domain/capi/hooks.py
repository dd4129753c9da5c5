"""Hooks that tell Cluster API to wait before it deletes a cluster's machines (docs/safety.md, rule 18)."""

from __future__ import annotations

from collections.abc import Iterable

from ...core.model import Resource
from . import names
from .details import ObjectDetails

_PRE_DRAIN = "pre-drain.delete.hook.machine.cluster.x-k8s.io"
_PRE_TERMINATE = "pre-terminate.delete.hook.machine.cluster.x-k8s.io"
# A control plane puts these on its own machines, to take them out of etcd or a load balancer. A deleted cluster does
# not need that.
_CONTROL_PLANES_OWN = (
    f"{_PRE_TERMINATE}/kcp-cleanup",
    f"{_PRE_TERMINATE}/rke2-cleanup",
    f"{_PRE_DRAIN}/rke2-lb-exclusion",
)
# The k3s control plane uses the bare prefix, and names itself in the value.
_K3S_OWN = (_PRE_TERMINATE, "k3s")
_OK_TO_DELETE = "runtime.cluster.x-k8s.io/ok-to-delete"


def pending(cluster: Resource, parts: Iterable[Resource]) -> list[str]:
    """Each hook that is holding, or will hold, the Cluster's deletion."""
    return (["the BeforeClusterDelete hook"] if _waits_for_extension(cluster) else []) + _on_machines(parts)


def others_may_hold(cluster: Resource, parts: Iterable[Resource]) -> bool:
    """Whether a hook other than ours holds the Cluster's deletion, or may once that begins.

    Such a hook, a backup for example, can need the cluster whole, with its DNS names and add-ons.
    """
    details = ObjectDetails.of(cluster)
    if may_call_extension(cluster) and details.has_other_extensions:
        return True
    may_be_ours = names.TEARDOWN_FINALIZER in details.finalizers
    return bool(_on_machines(parts)) or (_waits_for_extension(cluster) and not may_be_ours)


def may_call_extension(cluster: Resource) -> bool:
    """Whether a BeforeClusterDelete hook may still appear.

    Only a ClusterClass's cluster calls it, and it shows in the status only after the delete request.
    """
    return bool(ObjectDetails.of(cluster).field("spec.topology")) and not _is_past_extensions(cluster)


def _on_machines(parts: Iterable[Resource]) -> list[str]:
    return [
        f"hook {key} on Machine {ObjectDetails.of(part).name}"
        for part in parts
        if ObjectDetails.of(part).kind == "Machine"
        for key, value in part.seen_metadata.items()
        if key.startswith((_PRE_DRAIN, _PRE_TERMINATE)) and key not in _CONTROL_PLANES_OWN and (key, value) != _K3S_OWN
    ]


def _is_past_extensions(cluster: Resource) -> bool:
    # Without the RuntimeSDK feature gate, Cluster API finishes without ever writing the annotation.
    return _OK_TO_DELETE in cluster.seen_metadata or ObjectDetails.of(cluster).waits_only_for_us


def _waits_for_extension(cluster: Resource) -> bool:
    paths = ("status.conditions", "status.v1beta2.conditions")
    return not _is_past_extensions(cluster) and any(
        condition.get("reason") == "WaitingForBeforeDeleteHook"
        # Older releases name the hook only in the message of TopologyReconciled.
        or (condition.get("type") == "TopologyReconciled" and "BeforeClusterDelete" in (condition.get("message") or ""))
        for path in paths
        for condition in ObjectDetails.of(cluster).field(path) or ()
    )
