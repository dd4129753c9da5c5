"""Magnum's drivers, told apart by the `stack_id` that each gives a cluster."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import Enum
from typing import Any

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Driver(str, Enum):
    HEAT = "heat"
    CLUSTER_API = "magnum-cluster-api"
    HELM = "magnum-capi-helm"
    # An unrecognised driver, or a new cluster that has no stack_id yet.
    UNKNOWN = "unknown"


_STACK_IDS = {
    Driver.HEAT: UUID,
    Driver.CLUSTER_API: re.compile(r"kube-[a-z0-9]{5}"),
    Driver.HELM: re.compile(r".+-[a-z2-7]{12}"),
}


def driver_of(cluster: Mapping[str, Any]) -> Driver:
    """Goes by the form of stack_id, because the template's `driver` field may be empty or hold a custom name."""
    stack_id = cluster.get("stack_id") or ""
    return next((driver for driver, shape in _STACK_IDS.items() if shape.fullmatch(stack_id)), Driver.UNKNOWN)
