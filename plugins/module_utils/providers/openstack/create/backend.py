"""OpenStack's line in the registry of backends."""

from __future__ import annotations

from ....domain.create.builder import Backend
from ....domain.openstack.kinds import PROVIDER
from .builder import OpenStackBuilder

BACKEND = Backend(
    name=PROVIDER,
    provider=PROVIDER,
    build=OpenStackBuilder,
    options={
        "load_balancer_provider": {"type": "str"},
        "server_group_policy": {"type": "str", "choices": ["soft-anti-affinity", "anti-affinity"]},
    },
    retainable=frozenset(
        {"api_floating_ip", "bastion_floating_ip", "network", "router", "load_balancer", "security_groups"}
    ),
)
