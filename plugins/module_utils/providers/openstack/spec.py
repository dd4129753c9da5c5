"""OpenStack's line in the provider registry."""

from __future__ import annotations

from ...core.discovery.provider import ProviderSpec
from ...domain.dns.settings import OPTIONS as DNS_OPTIONS
from ..dns.kinds import KIND_NAMES as DNS_KIND_NAMES
from .kinds.registry import KINDS
from .provider import OpenStack

SPEC = ProviderSpec(
    name=OpenStack.name,
    build=OpenStack,
    options={
        "openstack_cloud": {"type": "raw"},
        "openstack_config_file": {"type": "path"},
        "openstack_project": {"type": "str"},
        "openstack_auth": {"type": "dict"},
        "openstack_auth_type": {"type": "str"},
        "openstack_region_name": {"type": "str"},
        "openstack_interface": {"type": "str", "choices": ["public", "internal", "admin"]},
        "openstack_validate_certs": {"type": "bool"},
        "openstack_ca_cert": {"type": "path"},
        "openstack_client_cert": {"type": "path"},
        "openstack_client_key": {"type": "path", "no_log": False},
        "openstack_api_timeout": {"type": "int"},
    },
    named_by=("openstack_cloud", "openstack_auth", "openstack_config_file", "openstack_project"),
    environment=("OS_CLOUD", "OS_AUTH_URL", "OS_CLIENT_CONFIG_FILE"),
    kind_names=frozenset(kind.name for kind in KINDS) | DNS_KIND_NAMES,
    teardown_options=DNS_OPTIONS,
)
