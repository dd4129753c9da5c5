"""Keeps the clusters of one ansible-playbook run from overwriting each other's report or plan."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Mapping
from typing import Any

from ..module_utils.core.errors import Refusal
from ..module_utils.core.files import is_content, path_of, paths_in
from ..module_utils.core.text import clean, printable
from .run_folder import locked

# Two tasks are about different clusters if both set one of these, and to different values.
_IDENTITY = (
    *("cluster_name", "cluster_namespace", "cluster_id", "cluster_key", "cluster_keys", "cluster_metadata"),
    *("openstack_cloud", "openstack_config_file", "openstack_auth", "openstack_project", "openstack_region_name"),
    *("vcenter_hostname", "vcenter_datacenter", "management_kubeconfig", "management_context", "management_host"),
    *("dns_project", "inventory_hostname"),
)
_PLAIN_NAME = re.compile(r"[^{}:=\n]+")


def claim_outputs(options: Mapping[str, Any], host: str, check_mode: bool, machine: str = "") -> None:
    """Raises Refusal if another cluster has used one of the files. `machine` is empty for the controller."""
    given = [("report_path", path) for path in paths_in(options.get("report_path"))]
    given += [("plan_path", clean(options.get("plan_path")))] * check_mode
    files = {os.path.realpath(path_of(path)): option for option, path in given if path and not is_content(path)}
    files.pop(os.devnull, None)
    if not files:
        return
    values = {**options, "inventory_hostname": host}
    # Hashed, because a cloud's settings may hold a password.
    identity = {name: _hashed(values[name]) for name in _IDENTITY if clean(values.get(name))}
    with locked("outputs") as record:
        for its_machine, path, its_identity, owner in map(json.loads, record):
            differs = any(identity.get(name, value) != value for name, value in its_identity.items())
            if differs and its_machine == machine and path in files:
                raise Refusal(
                    printable(f"{files[path]}: this run has already used {path} for {owner}."),
                    "Give each cluster its own file: use the variable cluster_name or inventory_hostname in the path.",
                )
        name = clean(options.get("cluster_name"))
        owner = f"cluster {name} of host {host}" if name else f"host {host}"
        record.writelines(json.dumps([machine, path, identity, owner]) + "\n" for path in files)


def report_key(options: Mapping[str, Any], host: str) -> str:
    """Where a cluster's plan and report are published, such as `localhost:mycloud/default/prod`.

    It uses only what was asked for, so that a preview and its run get the same key.
    """
    place = ("openstack_cloud", "openstack_region_name", "openstack_project")
    names = (*place, "cluster_namespace", "cluster_name", "cluster_id", "cluster_key")
    # A whole cloud entry, as a dictionary or as text, may hold a password.
    parts = (clean(options[name]) for name in names if isinstance(options.get(name), str))
    return f"{host}:{'/'.join(part for part in parts if _PLAIN_NAME.fullmatch(part))}"


def _hashed(value: object) -> str:
    return hashlib.sha256(clean(value).encode(errors="backslashreplace")).hexdigest()
