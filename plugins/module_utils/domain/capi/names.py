"""Kind names, labels and annotations that the Kubernetes provider and the Cluster API makers share."""

from __future__ import annotations

from ..openstack import kinds as openstack
from ..vsphere import names as vsphere

PROVIDER = "kubernetes"

CLUSTER = "capi_cluster"
# An object in which a Cluster's controllers record cloud resources, such as an OpenStackCluster or a Machine.
PART = "capi_part"
CHART_PROXY = "helm_chart_proxy"
RELEASE_PROXY = "helm_release_proxy"
RESOURCE_SET = "cluster_resource_set"
CONFIG_MAP = "addon_config_map"
SECRET = "addon_secret"
MAGNUM_SECRET = "magnum_secret"
WORKLOAD_SERVICE = "workload_service"
WORKLOAD_VOLUME = "workload_volume"

ADDON_KINDS = frozenset({CHART_PROXY, RELEASE_PROXY, RESOURCE_SET, CONFIG_MAP, SECRET})
KIND_NAMES = ADDON_KINDS | {CLUSTER, PART, MAGNUM_SECRET, WORKLOAD_SERVICE, WORKLOAD_VOLUME, vsphere.WORKLOAD_CSI_ID}

CLUSTER_LABEL = "cluster.x-k8s.io/cluster-name"
PROXY_LABEL = "helmreleaseproxy.addons.cluster.x-k8s.io/helmchartproxy-name"
# Our own keys. The label names an object's add-on. The annotation lists the addresses that a teardown wrote into an
# OpenStackCluster's spec.
ADDON_LABEL = "cluster-addon"
PINNED_ANNOTATION = "cluster-pinned-addresses"
# The finalizer that holds a Cluster until its cloud is verified clean, and our BeforeClusterDelete handler's name.
TEARDOWN_FINALIZER = "clusterops.io/teardown"
HOOK_HANDLER = "clusterops-teardown"
CLUSTER_API_FINALIZER = "cluster.cluster.x-k8s.io"

AUTOSCALER = "cluster-autoscaler"
# The provider that can see each kind of infrastructure.
CLOUDS = {"OpenStackCluster": openstack.PROVIDER, "VSphereCluster": vsphere.PROVIDER}
SUPERVISOR_GROUP = "vmware.infrastructure.cluster.x-k8s.io"
SUPERVISOR_CLUSTER = "supervisor-mode VSphereCluster"
