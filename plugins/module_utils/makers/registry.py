"""Every maker, in the order in which they speak: each sees the clusters that those above it have found."""

from __future__ import annotations

from ..core.findings import Maker
from . import capo, cinder_csi, cloud_controller, keep_marks, openstack_parts, own

MAKERS: tuple[Maker, ...] = (
    own.stamps,
    capo.read,
    cloud_controller.read,
    cinder_csi.read,
    own.names,
    openstack_parts.read,
    keep_marks.read,
)
