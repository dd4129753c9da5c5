"""The ClusterResourceSet of CAPV's stock template, which installs the cloud controller and the CSI driver."""

from __future__ import annotations

from ...core.model import Resource
from . import names
from .details import ObjectDetails

# The template's Secrets hold the vCenter password. These names are fixed, so the clusters of a namespace share them.
_LISTED = {
    "Secret": ("vsphere-config-secret", "cloud-provider-vsphere-credentials"),
    "ConfigMap": ("csi-manifests", "cpi-manifests"),
}


def served_cluster(resource_set: Resource) -> str:
    """The name of the Cluster that the template made this set for, or an empty string for any other set."""
    details = ObjectDetails.of(resource_set)
    name = details.labels.get(names.CLUSTER_LABEL, "")
    selects_only_it = details.field("spec.clusterSelector") == {"matchLabels": {names.CLUSTER_LABEL: name}}
    return name if details.name == f"{name}-crs-0" and selects_only_it and listed_by(resource_set) else ""


def listed_by(resource_set: Resource) -> list[tuple[str, str]]:
    """The template's own objects that a set lists, as (kind, name). Anything else there is the user's."""
    entries = ObjectDetails.of(resource_set).field("spec.resources") or ()
    return [(each["kind"], each["name"]) for each in entries if each.get("name") in _LISTED.get(each.get("kind"), ())]


def is_capv_default(resource: Resource) -> bool:
    details = ObjectDetails.of(resource)
    return details.name in _LISTED.get(details.kind, ()) or bool(served_cluster(resource))
