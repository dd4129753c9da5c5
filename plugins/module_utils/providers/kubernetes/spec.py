"""The Kubernetes provider's options and its entry in providers/registry.py."""

from __future__ import annotations

from ...core.discovery.provider import ProviderSpec
from ...domain.capi import names
from .client.settings import DEFAULT_CONTROLLER_TIMEOUT
from .provider import Kubernetes

SPEC = ProviderSpec(
    name=names.PROVIDER,
    build=Kubernetes,
    options={
        "management_kubeconfig": {"type": "path"},
        "management_context": {"type": "str"},
        "management_host": {"type": "str"},
        "management_api_key": {"type": "str", "no_log": True},
        "management_ca_cert": {"type": "path"},
        "management_validate_certs": {"type": "bool"},
        "management_namespace": {"type": "str"},
        "workload_kubeconfig": {"type": "path"},
        "workload_context": {"type": "str"},
    },
    named_by=("management_kubeconfig", "management_host", "management_namespace", "workload_kubeconfig"),
    environment=("K8S_AUTH_HOST", "K8S_AUTH_KUBECONFIG"),
    kind_names=names.KIND_NAMES,
    teardown_options={
        "remove_finalizers": {"type": "bool", "default": False},
        "controller_timeout": {"type": "int", "default": DEFAULT_CONTROLLER_TIMEOUT},
    },
)
