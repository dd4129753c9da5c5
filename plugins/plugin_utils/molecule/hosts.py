"""The cluster's hosts as molecule needs them: an inventory for converge, and the entries for `molecule login`."""

from __future__ import annotations

import getpass
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils.core.errors import TeardownError
from ...module_utils.core.text import printable, some
from ...module_utils.domain.create.inventory_file import KEY_FILE
from ...module_utils.domain.create.kubespray import SSH_ARGUMENTS, as_inventory, molecule_ssh_options

HEADER = "# Written by clusterops.teardown.molecule_create."
# The hosts that create has made. A scenario's own inventory may have others.
GROUP = "molecule_cluster"

Entry = Mapping[str, Any]


def inventory(entries: Sequence[Entry], config: Mapping[str, Any], with_bastion: bool) -> dict[str, Any]:
    """`config` is the scenario's molecule.yml. Every host is in `all`, so the bastion is left out unless asked for."""
    hosts = [entry for entry in entries if with_bastion or "bastion" not in entry["groups"]]
    names = _platform_names([host for host in hosts if "bastion" not in host["groups"]], config.get("platforms") or ())
    # An unmanaged driver often sets the connection `local` for its platforms. The role must not run on the controller.
    settings = (
        config.get("driver", {}).get("options", {}).get("ansible_connection_options", {}),
        config.get("provisioner", {}).get("connection_options", {}),
    )
    over_ssh = {"ansible_connection": "ssh"} if any(s.get("ansible_connection") == "local" for s in settings) else {}
    document = as_inventory(
        {
            "name": names.get(host["name"], host["name"]),
            "groups": [*host["groups"], GROUP],
            "vars": {**host["vars"], **(over_ssh if host["name"] in names else {})},
        }
        for host in hosts
    )
    # A group's variable, so that group_vars can name a jump host of the user's.
    has_key = any(KEY_FILE in host["vars"] for host in hosts)
    document["children"][GROUP]["vars"] = {SSH_ARGUMENTS: shlex.join(molecule_ssh_options(has_key))}
    return {"all": document}


def _platform_names(nodes: Sequence[Entry], platforms: Sequence[Entry]) -> dict[str, str]:
    """Molecule makes a host of each platform, so each gives its name to one node. Returns them by the node's name."""
    if len(platforms) > len(nodes):
        raise TeardownError(
            printable(f"molecule.yml has {len(platforms)} platforms ({some(p['name'] for p in platforms)}), ")
            + f"and the cluster has nodes for only {len(nodes)}. Raise node_count, or remove platforms."
        )
    names: dict[str, str] = {}
    left = list(platforms)
    for fits in (_is_named_like, _is_grouped_like, lambda platform, node: True):
        for platform in list(left):
            if node := next((node for node in nodes if node["name"] not in names and fits(platform, node)), None):
                names[node["name"]] = platform["name"]
                left.remove(platform)
    return names


def _is_named_like(platform: Entry, node: Entry) -> bool:
    return f"-{node['name']}".endswith(f"-{platform['name']}")


def _is_grouped_like(platform: Entry, node: Entry) -> bool:
    wanted = [g for g in platform.get("groups", ()) if g.startswith(("kube_", "node_group_")) or g == "etcd"]
    return bool(wanted) and set(wanted) <= set(node["groups"])


def login_entry(name: str, variables: Mapping[str, Any]) -> dict[str, Any]:
    """Molecule runs `ssh {address} -l {user} -p {port} -i {identity_file}`, so the hop has to go with the address."""
    return {
        "instance": str(name),
        "address": f"{variables['ansible_host']} {variables.get(SSH_ARGUMENTS, '')}".strip(),
        "user": str(variables.get("ansible_user") or getpass.getuser()),
        "port": int(variables.get("ansible_port") or 22),
        "identity_file": shlex.quote(str(key)) if (key := variables.get(KEY_FILE)) else None,
    }
