"""The options that cluster_info, cluster_reap and the inventory share. The doc fragment `fleet` describes them."""

from __future__ import annotations

from ..domain.dns.settings import OPTIONS as DNS_OPTIONS
from .options import STRINGS, Options, connection_options, owner_tag_keys_option, run_options

# These DNS options describe a single cluster.
_NOT_FLEET_WIDE = ("cluster_domain", "dns_names")


def fleet_options() -> Options:
    return {
        **connection_options(),
        **run_options(),
        **{name: dict(option) for name, option in DNS_OPTIONS.items() if name not in _NOT_FLEET_WIDE},
        **owner_tag_keys_option(),
        "retain_tags": dict(STRINGS),
        "skip_kinds": dict(STRINGS),
    }
