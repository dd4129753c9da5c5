"""Magnum's drivers, told apart by the `stack_id` that each gives a cluster."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import Enum
from typing import Any

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
MAKER = "magnum"
# Magnum ends the name of a Heat stack or a Helm release with twelve random characters.
RANDOM_END = re.compile(r"(.*)-[a-z2-7]{12}")

# magnum-cluster-api's namespace, its label on the Cluster, and the ending of the one Secret that also has that label.
NAMESPACE = "magnum-system"
UUID_LABEL = "cluster-uuid"
CLOUD_CONFIG = "-cloud-config"
# magnum-capi-helm labels its Secrets, but not the Cluster.
HELM_UUID_LABEL = "magnum.openstack.org/cluster-uuid"
# The endings of each driver's Secret with the application credential.
LOGIN_SECRETS = (CLOUD_CONFIG, "-cloud-credentials")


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


def secret_names(uuid: str, stack_id: str) -> list[str]:
    """The Secrets that magnum-cluster-api makes. It names a ClusterResourceSet like each of the first two."""
    return [uuid, *(f"{stack_id}-{part}" for part in ("cloud-provider", "cloud-config", "ca", "etcd", "proxy", "sa"))]


def helm_stem(cluster_name: str) -> str:
    """The start of the stack_id that magnum-capi-helm gives a cluster: `My_Prod` gives `my-prod`."""
    return re.sub("[^a-z0-9]+", "-", cluster_name.lower()).strip("-")[:30]
