"""Every maker, in the order in which they speak: each sees the clusters that those above it have found."""

from __future__ import annotations

from ..core.ownership.findings import Maker
from . import heat, keep_marks, openstack_parts, unread_kubernetes
from .capo import marks as capo
from .cluster_api.addons import cluster_addons
from .cluster_api.clusters import cluster_objects
from .clusterops import owner_marks as own
from .clusterops import vsphere as clusterops_vsphere
from .dns import dns
from .kops import marks as kops
from .magnum import marks as magnum
from .openshift import openstack as openshift
from .openshift import vsphere as openshift_vsphere
from .workloads import barbican, cinder_csi, cloud_controller, manila_csi, vsphere_csi
from .workloads.keep_marks import workload_keeps

MAKERS: tuple[Maker, ...] = (
    magnum.read,
    own.stamps,
    clusterops_vsphere.read,
    openshift_vsphere.read,
    openshift.read,
    kops.read,
    cluster_objects,
    capo.read,
    cloud_controller.read,
    cinder_csi.read,
    manila_csi.read,
    barbican.read,
    heat.read,
    cluster_addons,
    own.names,
    openstack_parts.read,
    vsphere_csi.read,
    dns,
    workload_keeps,
    keep_marks.read,
    unread_kubernetes.read,
)
