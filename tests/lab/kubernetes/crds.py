"""Cluster API's kinds under their real names and versions. The schemas accept any spec and status."""

from __future__ import annotations

from typing import Any

CORE = "cluster.x-k8s.io"
ADDONS = "addons.cluster.x-k8s.io"
INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io"

# kind: (group, served versions). Tests write the first version.
KINDS = {
    "Cluster": (CORE, ["v1beta1", "v1beta2"]),
    "Machine": (CORE, ["v1beta1", "v1beta2"]),
    "HelmChartProxy": (ADDONS, ["v1alpha1"]),
    "HelmReleaseProxy": (ADDONS, ["v1alpha1"]),
    "ClusterResourceSet": (ADDONS, ["v1beta1", "v1beta2"]),
    "ClusterResourceSetBinding": (ADDONS, ["v1beta1", "v1beta2"]),
    "OpenStackCluster": (INFRASTRUCTURE, ["v1beta1"]),
    "OpenStackMachine": (INFRASTRUCTURE, ["v1beta1"]),
    "OpenStackServer": (INFRASTRUCTURE, ["v1alpha1"]),
    "OpenStackFloatingIPPool": (INFRASTRUCTURE, ["v1alpha1"]),
    "VSphereCluster": (INFRASTRUCTURE, ["v1beta1"]),
    "VSphereMachine": (INFRASTRUCTURE, ["v1beta1"]),
    "VSphereVM": (INFRASTRUCTURE, ["v1beta1"]),
    "IPAddressClaim": (f"ipam.{CORE}", ["v1beta1", "v1beta2"]),
    "ExtensionConfig": (f"runtime.{CORE}", ["v1beta2"]),
}
# The snapshot controller's CRD, for a workload cluster. It is not namespaced.
SNAPSHOT_CONTENT = {"VolumeSnapshotContent": ("snapshot.storage.k8s.io", ["v1"])}
ALL = KINDS | SNAPSHOT_CONTENT


def plural(kind: str) -> str:
    return kind.lower().replace("proxy", "proxie") + "s"


def definition(kind: str) -> dict[str, Any]:
    group, versions = ALL[kind]
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": anything, "status": anything}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{plural(kind)}.{group}",
            "annotations": {"api-approved.kubernetes.io": "unapproved, for tests"},
        },
        "spec": {
            "group": group,
            "scope": "Namespaced" if kind in KINDS and kind != "ExtensionConfig" else "Cluster",
            "names": {"kind": kind, "plural": plural(kind)},
            "versions": [
                {"name": version, "served": True, "storage": version == versions[0], "schema": schema}
                for version in versions
            ],
        },
    }
