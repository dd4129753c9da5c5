"""Which Clusters have opted in to event-driven teardown, and what each needs next."""

from __future__ import annotations

import hashlib
import json
from enum import Enum

from ...core.text import boolean
from ...domain.capi.fields import Object, dig

LABEL = "clusterops.io/teardown"
_OK_TO_DELETE = "runtime.cluster.x-k8s.io/ok-to-delete"
_MOVING = "clusterctl.cluster.x-k8s.io/delete-for-move"
_PAUSED = "cluster.x-k8s.io/paused"


class RunStage(str, Enum):
    # The Cluster is alive: save what is retained from its controllers.
    SAVE = "save"
    # The hook holds the controllers: remove the add-ons and DNS records.
    PREPARE = "prepare"
    # The controllers are deleting: sweep, verify, and remove our finalizer.
    SWEEP = "sweep"


def _annotations(cluster: Object) -> Object:
    return dig(cluster, "metadata.annotations") or {}


def opted_in(cluster: Object) -> bool:
    """`clusterctl move` deletes the Cluster that it has copied. That Cluster is no longer ours."""
    labels = dig(cluster, "metadata.labels") or {}
    return boolean(labels.get(LABEL)) is True and _MOVING not in _annotations(cluster)


def is_deleting(cluster: Object) -> bool:
    return bool(dig(cluster, "metadata.deletionTimestamp"))


def is_paused(cluster: Object) -> bool:
    return bool(dig(cluster, "spec.paused")) or _PAUSED in _annotations(cluster)


def calls_hook(cluster: Object) -> bool:
    return bool(dig(cluster, "spec.topology")) and _OK_TO_DELETE not in _annotations(cluster)


def next_stage(cluster: Object, prepared_for: str) -> RunStage | None:
    """`prepared_for` is the Cluster's fingerprint at the last successful prepare."""
    if not opted_in(cluster) or is_paused(cluster):
        return None
    if not is_deleting(cluster):
        return RunStage.SAVE
    return RunStage.PREPARE if calls_hook(cluster) and prepared_for != fingerprint(cluster) else RunStage.SWEEP


def fingerprint(cluster: Object) -> str:
    """Changes when the last run's result may be out of date, as when someone sets or clears a protection mark."""
    metadata = cluster["metadata"]
    # The controllers and our own runs write annotations under these domains.
    marks = {
        key: value
        for key, value in _annotations(cluster).items()
        if not key.partition("/")[0].endswith(("cluster.x-k8s.io", "clusterops.io"))
    }
    building = [metadata.get("generation"), dig(cluster, "status.phase"), _ready_conditions(cluster)]
    facts = [metadata.get("labels"), marks, "deleting" if is_deleting(cluster) else building]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]


def _ready_conditions(cluster: Object) -> list[str]:
    """Addresses and machines appear as these conditions become true."""
    wanted = ("InfrastructureReady", "ControlPlaneInitialized")
    conditions = dig(cluster, "status.conditions") or ()
    return sorted(each["type"] for each in conditions if each.get("type") in wanted and each.get("status") == "True")
