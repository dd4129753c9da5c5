"""The options that a report's `run` record shows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .options import deleting_options, floating_ip_options, identity_options, provider_teardown_options

# The options that affect what is deleted. They are listed, so that a new option cannot bring a secret into a report.
_RECORDED = frozenset(
    {
        *identity_options(),
        *deleting_options(),
        *floating_ip_options(),
        *provider_teardown_options(),
        *("teardown_scope",),
        *("delete_volumes", "require_approved_plan", "teardown_timeout", "status_path", "cluster_providers"),
        *("openstack_project", "openstack_region_name", "vcenter_datacenter", "vcenter_folder"),
        *("management_kubeconfig", "management_context", "management_namespace"),
        *("workload_kubeconfig", "workload_context"),
        *("purge", "reap", "name_pattern", "older_than", "max_clusters", "cluster_keys"),
        *("server", "address", "id", "name", "kind", "records", "all_projects"),
    }
    - {"report_path", "change_reference"}
)


def recorded_options(params: Mapping[str, Any], spec: Mapping[str, Any]) -> dict[str, Any]:
    """`params` must have passed validation, which hides a file's content that was given as a path."""
    return {
        name: params[name]
        for name, option in spec.items()
        if name in _RECORDED and params.get(name) is not None and not option.get("no_log")
    }
