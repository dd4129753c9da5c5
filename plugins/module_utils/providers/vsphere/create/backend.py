"""vSphere's line in the registry of backends that create clusters."""

from __future__ import annotations

from typing import Any

from ....core.discovery.provider import Context
from ....domain.create.builder import Backend, Builder
from ....domain.create.spec import ClusterSpec
from ....domain.vsphere.names import PROVIDER


def build(context: Context, spec: ClusterSpec, provider: Any) -> Builder:
    from .builder import VSphereBuilder

    return VSphereBuilder(spec, provider)


BACKEND = Backend(
    name=PROVIDER,
    provider=PROVIDER,
    build=build,
    options={
        "vcenter_resource_pool": {"type": "str"},
        "vcenter_datastore": {"type": "str"},
        "vcenter_api_address": {"type": "str"},
        "vcenter_wait_for_addresses": {"type": "bool"},
    },
    unsupported=frozenset(
        {
            "allocate_floating_ips",
            "allowed_cidrs",
            "api_floating_ip",
            "dns_nameservers",
            "external_network",
            "fixed_subnet",
            "floating_ip_pool",
            "keypair",
            "root_volume_type",
            "subnet_cidr",
        }
    ),
)
