"""Registers OpenStack as a backend of create."""

from __future__ import annotations

from ....domain.create.backend import CreateBackend
from ....domain.openstack.kinds import PROVIDER
from .creator import OpenStackCreator

BACKEND = CreateBackend(
    name=PROVIDER,
    provider=PROVIDER,
    creator=OpenStackCreator,
    options={
        "load_balancer_provider": {"type": "str"},
        "server_group_policy": {"type": "str", "choices": ["soft-anti-affinity", "anti-affinity"]},
    },
    retainable=frozenset(
        {"api_floating_ip", "bastion_floating_ip", "network", "router", "load_balancer", "security_groups"}
    ),
)
