"""The cluster as an Ansible inventory, with Kubespray's groups."""

from __future__ import annotations

import re
import shlex
from pathlib import Path
from typing import Any

from ...core.errors import Refusal
from ...core.file_output import write_text
from ...core.files import path_of, read_text
from .backend import CreatedCluster, Host
from .spec import BASTION, CONTROL_PLANE, ClusterSpec

HEADER = "# Written by clusterops.teardown.create_cluster, which rewrites it on each run."
# Kubespray puts the name into YAML without quotes, where it must not read as a number, a boolean or a template.
_PLAIN_NAME = re.compile(r"(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w.-]{0,62}", re.ASCII | re.IGNORECASE)


def inventory_path(spec: ClusterSpec) -> Path | None:
    """Where to write the inventory. If inventory_path is a directory, the file is <cluster>-inventory.yml in it."""
    given = spec.inventory_path
    if not given:
        return None
    path = path_of(given).absolute()
    if given.endswith("/") or path.is_dir():
        return path / f"{re.sub(r'[^A-Za-z0-9_.-]', '_', spec.key)[:200]}-inventory.yml"
    return path


def check_path(path: Path) -> None:
    if path.suffix not in (".yml", ".yaml") or re.search(r"{[{%#]", str(path)):
        raise Refusal(
            f"Ansible would not read {path} as a YAML inventory.", "End inventory_path in .yml, with no braces."
        )
    if path.is_file() and path.stat().st_size and not read_text(path, "inventory_path").startswith(HEADER):
        raise Refusal(f"inventory_path: {path} exists and was not written by this playbook.", "Choose another path.")


def hosts_of(spec: ClusterSpec, cluster: CreatedCluster) -> list[dict[str, Any]]:
    """Each host's name, groups and variables."""
    hosts = [host for host in cluster.hosts if host.address or host.public_address]
    gateways = sorted((host for host in hosts if host.public_address), key=lambda host: host.group != BASTION)
    login = {"ansible_user": spec.ssh_user, "ansible_ssh_private_key_file": cluster.details.get("ssh_private_key_file")}
    entries = []
    for host in hosts:
        variables = {"ansible_host": host.public_address or host.address, **login}
        if gateways and not host.public_address:
            variables["ansible_ssh_common_args"] = _through(gateways[0], spec, login["ansible_ssh_private_key_file"])
        if host.group != BASTION:
            variables |= {"ip": host.address, "access_ip": host.address, **_api_variables(spec, cluster)}
            variables |= _name_variables(spec, cluster)
        kept = {name: value for name, value in variables.items() if value}
        entries.append({"name": host.name, "groups": _groups(host), "vars": kept})
    return entries


def _groups(host: Host) -> list[str]:
    if host.group == BASTION:
        return ["bastion"]
    if host.group == CONTROL_PLANE:
        return ["kube_control_plane", "etcd", "k8s_cluster"]
    return ["kube_node", "k8s_cluster", f"node_group_{host.group.replace('-', '_')}"]


def _through(gateway: Host, spec: ClusterSpec, key_file: str | None) -> str:
    """SSH arguments to connect through `gateway`. ProxyJump is not used, because it ignores -i for the first hop."""
    target = f"{spec.ssh_user}@{gateway.public_address}" if spec.ssh_user else gateway.public_address
    key = ["-i", key_file.replace("%", "%%")] if key_file else []
    return shlex.join(["-o", "ProxyCommand=" + shlex.join(["ssh", *key, "-W", "%h:%p", target])])


def _api_variables(spec: ClusterSpec, cluster: CreatedCluster) -> dict[str, Any]:
    internal = cluster.api_internal_address
    balanced = internal and all(host.address != internal for host in cluster.hosts)
    return {
        "kube_apiserver_port": spec.api_port,
        "loadbalancer_apiserver": {"address": internal, "port": spec.api_port} if balanced else None,
        "supplementary_addresses_in_ssl_keys": sorted({cluster.api_address, internal} - {""}),
    }


def _name_variables(spec: ClusterSpec, cluster: CreatedCluster) -> dict[str, str]:
    """Kubespray passes cluster_name to Cinder CSI and the cloud controller, which mark their resources with it."""
    if not (cluster.named_in_inventory and _PLAIN_NAME.fullmatch(spec.name)):
        return {}
    # By default Kubespray uses cluster_name as the DNS domain, but many Helm charts assume cluster.local.
    return {"cluster_name": spec.name, "dns_domain": "cluster.local"}


def write(path: Path, hosts: list[dict[str, Any]]) -> bool:
    """Writes the inventory, and returns whether the file changed."""
    import yaml

    groups: dict[str, Any] = {name: {"hosts": {}} for name in ("kube_control_plane", "etcd", "kube_node")}
    for host in hosts:
        for group in host["groups"]:
            groups.setdefault(group, {"hosts": {}})["hosts"][host["name"]] = {}
    groups["k8s_cluster"] = {"children": {"kube_control_plane": {}, "kube_node": {}}}
    document = {"all": {"hosts": {host["name"]: host["vars"] for host in hosts}, "children": groups}}
    text = f"{HEADER}\n{yaml.safe_dump(document, sort_keys=False, width=1000)}"
    if path.is_file() and read_text(path, "inventory_path") == text:
        return False
    write_text(path, text)
    return True
