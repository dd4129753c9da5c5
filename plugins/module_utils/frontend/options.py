"""Argument specs that modules share. Each has a doc fragment of the same name."""

from __future__ import annotations

from typing import Any

from ..core.request import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT, FLOATING_IP_MODES
from ..providers.registry import PROVIDERS

Options = dict[str, dict[str, Any]]

STRINGS = {"type": "list", "elements": "str"}
MAKER_NAMES = ["clusterops", "capo", "capi", "magnum", "openshift", "kops", "kubespray", "gardener", "tagged"]


def connection_options(*names: str) -> Options:
    """The connection options of the named providers, or of all providers if none is named."""
    chosen = [spec for spec in PROVIDERS if not names or spec.name in names]
    options = {name: dict(option) for spec in chosen for name, option in spec.options.items()}
    return options if len(chosen) == 1 else {"cluster_providers": dict(STRINGS), **options}


def run_options() -> Options:
    return {
        "teardown_timeout": {"type": "int", "default": DEFAULT_TIMEOUT},
        "teardown_concurrency": {"type": "int", "default": DEFAULT_CONCURRENCY},
    }


def identity_options() -> Options:
    return {
        "cluster_name": {"type": "str"},
        "cluster_namespace": {"type": "str"},
        "cluster_id": {"type": "str"},
        "cluster_maker": {"type": "str", "choices": MAKER_NAMES},
        "cluster_key": {"type": "str", "no_log": False},
        "cluster_metadata": {"type": "path"},
        "cluster_aliases": dict(STRINGS),
        "owner_tags": dict(STRINGS),
        **owner_tag_keys_option(),
    }


def owner_tag_keys_option() -> Options:
    return {"owner_tag_keys": {**STRINGS, "no_log": False}}


def deleting_options() -> Options:
    return {
        "retain_tags": dict(STRINGS),
        "retain_ids": dict(STRINGS),
        "claim_ids": dict(STRINGS),
        "skip_kinds": dict(STRINGS),
        **report_options(),
    }


def report_options() -> Options:
    return {"report_path": {"type": "list", "elements": "path"}, "change_reference": {"type": "str"}}


def floating_ip_options() -> Options:
    return {"floating_ip_mode": {"type": "str", "default": "auto", "choices": list(FLOATING_IP_MODES)}}


def provider_teardown_options() -> Options:
    return {name: dict(option) for spec in PROVIDERS for name, option in spec.teardown_options.items()}
