"""The services of the fast tier. Where one path starts with another, the longer comes first."""

from tests.lab.fast.services import (
    barbican,
    designate,
    glance,
    heat,
    keystone,
    magnum,
    neutron,
    neutron_policies,
    nova,
    octavia,
    storage,
    swift,
)

_MODULES = (
    keystone,
    neutron,
    neutron_policies,
    nova,
    storage,
    octavia,
    glance,
    barbican,
    swift,
    designate,
    heat,
    magnum,
)
COLLECTIONS = tuple(collection for module in _MODULES for collection in module.COLLECTIONS)
