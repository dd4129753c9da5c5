"""Every backend that can build a cluster. Each provider's default has the provider's name."""

from __future__ import annotations

from ..providers.openstack.building.backend import BACKEND as OPENSTACK
from .builder import Backend

BACKENDS: tuple[Backend, ...] = (OPENSTACK,)
