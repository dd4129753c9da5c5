"""Every maker. To add one, write a module with `read(maker_input)` and put that function in MAKERS.

The order matters: a maker sees the clusters and the claims of the makers above it.
"""

from __future__ import annotations

from ..core.ownership.findings import Maker
from . import heat, keep_marks, openstack_parts, swift, unread_kubernetes, vsphere_folder
from .capo import marks as cluster_api_openstack
from .cluster_api.addons import cluster_addons
from .cluster_api.clusters import cluster_objects
from .clusterops import owner_marks
from .clusterops import vsphere as clusterops_vsphere
from .dns import dns
from .gardener import marks as gardener
from .kops import marks as kops
from .kubespray import marks as kubespray
from .magnum import marks as magnum
from .openshift import openstack as openshift_openstack
from .openshift import vsphere as openshift_vsphere
from .tagged import marks as tagged
from .workloads import barbican, cinder_csi, cloud_controller, manila_csi, vsphere_csi
from .workloads.keep_marks import workload_keeps

MAKERS: tuple[Maker, ...] = (
    # Installers and cluster records. These find the clusters.
    magnum.read,
    owner_marks.read_full_keys,
    clusterops_vsphere.read,
    openshift_vsphere.read,
    openshift_openstack.read,
    kops.read,
    gardener.read,
    cluster_objects,
    cluster_api_openstack.read,
    kubespray.read,
    # Any other installer. It must see what all of those above have claimed.
    tagged.read,
    # What runs in a cluster or beside it. These need the clusters that were found above.
    cloud_controller.read,
    cinder_csi.read,
    manila_csi.read,
    barbican.read,
    heat.read,
    cluster_addons,
    # Weaker evidence, which depends on what the makers above have claimed.
    owner_marks.read_bare_names,
    openstack_parts.read,
    swift.read,
    vsphere_folder.read,
    vsphere_csi.read,
    dns,
    # Reasons to keep a resource.
    workload_keeps,
    keep_marks.read,
    unread_kubernetes.read,
)
