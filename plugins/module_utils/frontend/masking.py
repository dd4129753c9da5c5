"""Masks secrets in Ansible's output and log. ansible-core 2.22 replaced `no_log_values` with a registry of secrets."""

from __future__ import annotations

import json
from collections.abc import Mapping, Set
from typing import Any

try:
    from ansible.module_utils.secrets import mask_secrets, register_secrets

    HAS_REGISTRY = True
except ImportError:
    from ansible.module_utils.common.parameters import remove_values

    HAS_REGISTRY = False


def register(no_log_values: Set[str]) -> None:
    """Before 2.22, Ansible reads the module's `no_log_values` by itself."""
    if HAS_REGISTRY:
        register_secrets(no_log_values)


def masked(text: str, no_log_values: Set[str]) -> str:
    return str(mask_secrets(text) if HAS_REGISTRY else remove_values(text, no_log_values))


def would_mask(value: Mapping[str, Any], no_log_values: Set[str]) -> bool:
    if HAS_REGISTRY:
        text = json.dumps(value, ensure_ascii=False)
        return bool(mask_secrets(text) != text)
    return bool(remove_values(value, no_log_values) != value)
