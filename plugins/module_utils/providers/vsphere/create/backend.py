"""Registers vSphere as a backend of create."""

from __future__ import annotations

from typing import Any

from ....core.discovery.provider import Context
from ....domain.create.backend import CreateBackend, Creator
from ....domain.create.spec import ClusterSpec
from ....domain.vsphere.names import PROVIDER


def creator(context: Context, spec: ClusterSpec, provider: Any) -> Creator:
    from .creator import VSphereCreator

    return VSphereCreator(spec, provider)


BACKEND = CreateBackend(
    name=PROVIDER,
    provider=PROVIDER,
    creator=creator,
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
            *("ssh_allowed_cidrs", "api_allowed_cidrs", "node_port_allowed_cidrs"),
            *("security_groups", "allowed_address_pairs"),
        }
    ),
)
