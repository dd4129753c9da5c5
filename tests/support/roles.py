"""The real kinds' roles, for tests that build a ResourceGraph or a provider by hand."""

from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.kinds.clusters import Clusters
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.kinds.registry import KINDS
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.vsphere.kinds.folders import Folders
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.vsphere.kinds.vms import VirtualMachines

ROLES = {kind.name: kind.role for kind in (*KINDS, Clusters, Folders, VirtualMachines)}
