"""Every backend that can build a cluster. Each provider's default has the provider's name."""

from __future__ import annotations

from ..magnum.backend import BACKEND as MAGNUM
from ..providers.openstack.building.backend import BACKEND as OPENSTACK
from ..providers.vsphere.backend import BACKEND as VSPHERE
from .builder import Backend

BACKENDS: tuple[Backend, ...] = (OPENSTACK, VSPHERE, MAGNUM)
