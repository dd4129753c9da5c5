"""Every backend that can build a cluster. Each provider's default has the provider's name."""

from __future__ import annotations

from ...domain.create.builder import Backend
from ...providers.openstack.create.backend import BACKEND as OPENSTACK
from ...providers.vsphere.create.backend import BACKEND as VSPHERE
from ..magnum.backend import BACKEND as MAGNUM

BACKENDS: tuple[Backend, ...] = (OPENSTACK, VSPHERE, MAGNUM)
