"""The lab's services, one file each, listed so that each comes after those it needs."""

from __future__ import annotations

from tests.lab.openstack.services import (
    barbican,
    cinder,
    designate,
    glance,
    heat,
    keystone,
    magnum,
    manila,
    neutron,
    nova,
    octavia,
    placement,
    swift,
)
from tests.lab.openstack.services.base import Service

_MODULES = (
    keystone,
    neutron,
    glance,
    placement,
    nova,
    octavia,
    cinder,
    magnum,
    designate,
    barbican,
    heat,
    manila,
    swift,
)
SERVICES: dict[str, Service] = {module.SERVICE.name: module.SERVICE for module in _MODULES}
