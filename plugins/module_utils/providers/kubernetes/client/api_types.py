"""The Kubernetes types that this provider reads or writes."""

from __future__ import annotations

from .objects_api import Type

CORE_GROUP = "cluster.x-k8s.io"
ADDON_GROUP = f"addons.{CORE_GROUP}"
INFRASTRUCTURE_GROUP = f"infrastructure.{CORE_GROUP}"
# The API groups that can hold a Cluster's parts, such as its Machines and its control plane.
PART_GROUPS = (INFRASTRUCTURE_GROUP, f"bootstrap.{CORE_GROUP}", f"controlplane.{CORE_GROUP}", CORE_GROUP)

CLUSTER = Type(CORE_GROUP, "clusters", "Cluster")
MACHINE = Type(CORE_GROUP, "machines", "Machine")
CHART_PROXY = Type(ADDON_GROUP, "helmchartproxies", "HelmChartProxy")
RELEASE_PROXY = Type(ADDON_GROUP, "helmreleaseproxies", "HelmReleaseProxy")
RESOURCE_SET = Type(ADDON_GROUP, "clusterresourcesets", "ClusterResourceSet")
OPENSTACK_CLUSTER = Type(INFRASTRUCTURE_GROUP, "openstackclusters", "OpenStackCluster")
VSPHERE_CLUSTER = Type(INFRASTRUCTURE_GROUP, "vsphereclusters", "VSphereCluster")
ADDRESS_POOL = Type(INFRASTRUCTURE_GROUP, "openstackfloatingippools", "OpenStackFloatingIPPool")
OPENSTACK_IDENTITY = Type(INFRASTRUCTURE_GROUP, "openstackclusteridentities", "OpenStackClusterIdentity")
# The types that record cloud resources in their spec or status, or from which a controller would rebuild them.
BUILDERS = (
    OPENSTACK_CLUSTER,
    Type(INFRASTRUCTURE_GROUP, "openstackmachines", "OpenStackMachine"),
    Type(INFRASTRUCTURE_GROUP, "openstackservers", "OpenStackServer"),
    VSPHERE_CLUSTER,
    Type(INFRASTRUCTURE_GROUP, "vspherevms", "VSphereVM"),
)

ACCESS_REVIEW = Type("authorization.k8s.io", "selfsubjectaccessreviews", "SelfSubjectAccessReview")
ADDRESS_CLAIM = Type(f"ipam.{CORE_GROUP}", "ipaddressclaims", "IPAddressClaim")
CONFIG_MAP = Type("", "configmaps", "ConfigMap")
DEPLOYMENT = Type("apps", "deployments", "Deployment")
EXTENSION_CONFIG = Type(f"runtime.{CORE_GROUP}", "extensionconfigs", "ExtensionConfig")
INGRESS = Type("networking.k8s.io", "ingresses", "Ingress")
NAMESPACE = Type("", "namespaces", "Namespace")
NODE = Type("", "nodes", "Node")
PERSISTENT_VOLUME = Type("", "persistentvolumes", "PersistentVolume")
SECRET = Type("", "secrets", "Secret")
SERVICE = Type("", "services", "Service")
SNAPSHOT_CONTENT = Type("snapshot.storage.k8s.io", "volumesnapshotcontents", "VolumeSnapshotContent")
