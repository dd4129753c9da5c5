"""The Cloud DNS provider's options and its entry in providers/registry.py."""

from __future__ import annotations

from ...core.discovery.provider import ProviderSpec
from ...domain.dns.settings import OPTIONS
from ..dns.kinds import KIND_NAMES
from .kinds.backend import NAME
from .provider import CloudDnsProvider

SPEC = ProviderSpec(
    name=NAME,
    build=CloudDnsProvider,
    options={
        "dns_project": {"type": "str"},
        "dns_endpoint": {"type": "str"},
        "dns_auth_kind": {"type": "str", "choices": ["serviceaccount", "accesstoken", "application"]},
        "dns_service_account_file": {"type": "path"},
        "dns_service_account_contents": {"type": "json", "no_log": True},
        "dns_access_token": {"type": "str", "no_log": True},
        "dns_validate_certs": {"type": "bool", "default": True},
        "dns_ca_cert": {"type": "path"},
    },
    named_by=("dns_project", "dns_service_account_file", "dns_service_account_contents", "dns_access_token"),
    # GOOGLE_APPLICATION_CREDENTIALS does not enable this provider, because many machines set it for other tools.
    environment=(
        "GCP_SERVICE_ACCOUNT_FILE",
        "GCP_SERVICE_ACCOUNT_CONTENTS",
        "GCP_ACCESS_TOKEN",
        "GCE_CREDENTIALS_FILE_PATH",
    ),
    kind_names=KIND_NAMES,
    teardown_options=OPTIONS,
)
