"""The typed fields of the Kubernetes provider's resources, carried in `Resource.details`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...core.details import Details
from . import names
from .fields import Object, dig, each, selects


@dataclass(frozen=True)
class ObjectDetails(Details):
    """An object of the management cluster, such as a Cluster, a Machine or a HelmChartProxy."""

    # The Kubernetes kind, such as "OpenStackCluster".
    kind: str
    api_version: str
    namespace: str
    name: str
    labels: Mapping[str, str]
    # The UIDs in its ownerReferences.
    owners: tuple[str, ...]
    finalizers: tuple[str, ...]
    # Its deletionTimestamp, or an empty string.
    deleted_at: str
    # Their layout depends on the kind and the API version. Makers use the properties below instead.
    spec: Object
    status: Object
    # For a Cluster that describes the management cluster itself, the evidence for that. Otherwise empty.
    management_evidence: str = ""
    # True when the login could list objects in every namespace.
    all_namespaces_listed: bool = False
    # For a listed Cluster: True when someone else may have registered a BeforeClusterDelete hook for its namespace.
    has_other_extensions: bool = False

    def field(self, path: str) -> Any:
        """Returns the value at a dotted path such as `status.network.id`, or None."""
        return dig({"spec": self.spec, "status": self.status}, path)

    @property
    def cloud_name(self) -> str:
        """`<namespace>-<name>`, which CAPO puts into the names of a Cluster's OpenStack resources."""
        return f"{self.namespace}-{self.name}"

    @property
    def waits_only_for_us(self) -> bool:
        """Whether Cluster API has finished deleting this Cluster, and our finalizer still holds it."""
        held = names.TEARDOWN_FINALIZER in self.finalizers and names.CLUSTER_API_FINALIZER not in self.finalizers
        return held and bool(self.deleted_at)

    @property
    def infrastructure_kind(self) -> str:
        """The kind in a Cluster's infrastructureRef."""
        return dig(self.spec, "infrastructureRef.kind") or ""

    @property
    def chart_name(self) -> str | None:
        """None for an add-on that is not a Helm chart."""
        name: str | None = self.spec.get("chartName")
        return name

    @property
    def chart_namespace(self) -> str:
        """The namespace that a Helm add-on installs into."""
        return self.spec.get("namespace") or ""

    @property
    def chart_values(self) -> str:
        """A Helm add-on's values, as YAML text."""
        return self.spec.get("valuesTemplate") or self.spec.get("values") or ""

    @property
    def release_cluster(self) -> str:
        """The name of the Cluster that a HelmReleaseProxy is installed on."""
        return dig(self.spec, "clusterRef.name") or ""

    @property
    def matching_clusters(self) -> list[str]:
        """The names of the Clusters that a HelmChartProxy's controller has selected."""
        return each(self.status, "matchingClusters", "name")

    @property
    def resource_names(self) -> list[str]:
        """The names of the ConfigMaps and Secrets that a ClusterResourceSet applies."""
        return each(self.spec, "resources", "name")

    def selects(self, cluster: ObjectDetails) -> bool:
        """Whether this add-on's clusterSelector matches the Cluster's labels."""
        return selects(self.spec.get("clusterSelector"), cluster.labels)


@dataclass(frozen=True)
class KeepMarkDetails(Details):
    """An object of the workload cluster that keeps cloud resources, such as a PersistentVolume with policy Retain."""

    # The ids, names or addresses of the cloud resources to keep.
    keeps: tuple[str, ...] = ()
    reason: str = ""
    # Set only on the placeholder that is listed when the workload cluster could not be read.
    unread_warning: str = ""
