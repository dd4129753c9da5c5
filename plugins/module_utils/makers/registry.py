"""Every maker, in the order in which they speak: each sees the clusters that those above it have found."""

from __future__ import annotations

from ..core.findings import Maker
from . import (
    barbican,
    capo,
    cinder_csi,
    cloud_controller,
    clusterops_vsphere,
    heat,
    keep_marks,
    kops,
    magnum,
    manila_csi,
    openshift,
    openshift_vsphere,
    openstack_parts,
    own,
    unread_kubernetes,
    vsphere_csi,
)
from .cluster_addons import cluster_addons
from .cluster_api import cluster_objects
from .dns import dns
from .workload_keeps import workload_keeps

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
