"""The cluster as an Ansible inventory, with Kubespray's groups and variables."""

from __future__ import annotations

import hashlib
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from ...core.text import without_userinfo
from ..molecule import SSH_OPTIONS, MoleculeRun
from .backend import CreatedCluster, Host
from .inventory_file import IDENTITY, KEY_FILE, Template, identity
from .spec import BASTION, CONTROL_PLANE, ClusterSpec, NodeGroup

CONTROL_PATH, SSH_ARGUMENTS = "ansible_control_path", "ansible_ssh_common_args"
# Kubespray puts the name into YAML without quotes, where it must not read as a number, a boolean or a template.
_PLAIN_NAME = re.compile(r"(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w.-]{0,62}", re.ASCII | re.IGNORECASE)

Variables = dict[str, Any]


def group_name(group: str) -> str:
    """The inventory's group for one of the cluster's groups."""
    return {BASTION: "bastion", CONTROL_PLANE: "kube_control_plane"}.get(group, f"node_group_{group.replace('-', '_')}")


def hosts_of(spec: ClusterSpec, cluster: CreatedCluster) -> list[dict[str, Any]]:
    """Each host's name, groups and variables, for this run. They hold full paths, and no template."""
    key_file = cluster.details.get("ssh_private_key_file", "")
    of_group = {group.name: _group_variables(group) for group in spec.groups}
    entries = []
    for host, variables in _hosts(spec, cluster, key_file, partial(_through, spec, key_file)):
        if host.group != BASTION:
            variables |= of_group.get(host.group, {}) | _cloud_variables(cluster)
        entries.append({"name": host.name, "groups": _groups(host), "vars": variables})
    return entries


def inventory_of(spec: ClusterSpec, cluster: CreatedCluster, key_file: str) -> dict[str, Any]:
    """The inventory for a file. What is not about one host is a group's variable, so that group_vars can replace it."""
    through = partial(_through_with_hosts_key, spec) if key_file else partial(_through, spec, "")
    hosts = _hosts(spec, cluster, key_file, through)
    document = as_inventory({"name": host.name, "groups": _groups(host), "vars": its} for host, its in hosts)
    for group in spec.groups:
        if variables := _group_variables(group):
            document["children"].setdefault(group_name(group.name), {"hosts": {}})["vars"] = variables
    shared = {IDENTITY: identity(spec.key, cluster.details.get("place", {})), **_cloud_variables(cluster)}
    return {"all": {"vars": shared, **document}}


def as_inventory(entries: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The hosts and children of the group `all`."""
    hosts = {}
    groups: dict[str, Any] = {name: {"hosts": {}} for name in ("kube_control_plane", "etcd", "kube_node")}
    for entry in entries:
        hosts[entry["name"]] = entry["vars"]
        for group in entry["groups"]:
            groups.setdefault(group, {"hosts": {}})["hosts"][entry["name"]] = {}
    groups["k8s_cluster"] = {"children": {"kube_control_plane": {}, "kube_node": {}}}
    return {"hosts": hosts, "children": groups}


def _hosts(
    spec: ClusterSpec, cluster: CreatedCluster, key_file: str, through: Callable[[Host], str]
) -> Iterator[tuple[Host, Variables]]:
    hosts = [host for host in cluster.hosts if host.address or host.public_address]
    gateways = sorted((host for host in hosts if host.public_address), key=lambda host: host.group != BASTION)
    for host in hosts:
        variables: Variables = {"ansible_host": host.public_address or host.address}
        variables |= {"ansible_user": spec.ssh_user, KEY_FILE: key_file}
        if gateways and not host.public_address:
            variables[SSH_ARGUMENTS] = through(gateways[0])
            # Ansible names a shared SSH connection by its address, and another cluster's node may have the same one.
            variables[CONTROL_PATH] = f"%(directory)s/{hashlib.sha256(host.id.encode()).hexdigest()[:12]}-%%r"
        if host.group != BASTION:
            variables |= {"ip": host.address, "access_ip": host.address, **_api_variables(spec, cluster)}
            variables |= {**_name_variables(spec, cluster), "data_volume_ids": dict(host.data_volume_ids)}
        yield host, {name: value for name, value in variables.items() if value}


def _groups(host: Host) -> list[str]:
    if host.group == BASTION:
        return ["bastion"]
    if host.group == CONTROL_PLANE:
        return ["kube_control_plane", "etcd", "k8s_cluster"]
    return ["kube_node", "k8s_cluster", group_name(host.group)]


def _through(spec: ClusterSpec, key_file: str, gateway: Host) -> str:
    """SSH arguments to connect through `gateway`. ProxyJump is not used, because it ignores -i for the first hop."""
    key = ["-i", key_file.replace("%", "%%")] if key_file else []
    command = shlex.join(["ssh", *key, *_hop(spec, gateway, bool(key_file))])
    return shlex.join([*_own_options(spec, bool(key_file)), "-o", f"ProxyCommand={command}"])


def _through_with_hosts_key(spec: ClusterSpec, gateway: Host) -> Template:
    """The same as a template, because the key's path depends on where the inventory is."""
    key = f"({KEY_FILE} | expanduser | replace('%', '%%') | quote)"
    command = f"'ProxyCommand=ssh -i ' ~ {key} ~ ' {' '.join(_hop(spec, gateway, True))}'"
    return Template(" ".join([*_own_options(spec, True), "-o", f"{{{{ ({command}) | quote }}}}"]))


def _hop(spec: ClusterSpec, gateway: Host, has_key: bool) -> list[str]:
    target = f"{spec.ssh_user}@{gateway.public_address}" if spec.ssh_user else gateway.public_address
    return [*_own_options(spec, has_key), "-W", "%h:%p", target]


def _own_options(spec: ClusterSpec, has_key: bool) -> list[str]:
    return molecule_ssh_options(has_key) if spec.settings.of(MoleculeRun) else []


def molecule_ssh_options(has_key: bool) -> list[str]:
    """With a key file, an agent's keys are not tried, because a server hangs up after a few wrong ones."""
    return [*SSH_OPTIONS, "-o", "BatchMode=yes", "-o", f"IdentitiesOnly={'yes' if has_key else 'no'}"]


def _group_variables(group: NodeGroup) -> Variables:
    variables = {"node_labels": dict(sorted(group.node_labels.items())), "node_taints": list(group.node_taints)}
    return {name: value for name, value in variables.items() if value}


def _api_variables(spec: ClusterSpec, cluster: CreatedCluster) -> Variables:
    internal = cluster.api_internal_address
    balanced = internal and all(host.address != internal for host in cluster.hosts)
    return {
        "kube_apiserver_port": spec.api_port,
        "loadbalancer_apiserver": {"address": internal, "port": spec.api_port} if balanced else None,
        "supplementary_addresses_in_ssl_keys": sorted({cluster.api_address, internal} - {""}),
    }


def _name_variables(spec: ClusterSpec, cluster: CreatedCluster) -> Variables:
    """Kubespray passes cluster_name to Cinder CSI and the cloud controller, which mark their resources with it."""
    if not (cluster.named_in_inventory and _PLAIN_NAME.fullmatch(spec.name)):
        return {}
    # By default Kubespray uses cluster_name as the DNS domain, but many Helm charts assume cluster.local.
    return {"cluster_name": spec.name, "dns_domain": "cluster.local"}


def _cloud_variables(cluster: CreatedCluster) -> Variables:
    """The settings of the OpenStack cloud controller and Cinder CSI. None of them switches either on.

    A cluster of version 1.0 gets none, because they would replace the settings that it runs with.
    """
    details = cluster.details
    place = details.get("place", {})
    if not (cluster.named_in_inventory and "project" in place):
        return {}
    login = {
        "auth_url": f"{without_userinfo(place['endpoint'])}/v3",
        "region": place["region"],
        "tenant_id": place["project"],
    }
    variables = {
        "external_cloud_provider": "openstack",
        **{f"external_openstack_{name}": value for name, value in login.items()},
        "external_openstack_lbaas_network_id": details.get("network_id"),
        "external_openstack_lbaas_subnet_id": details.get("subnet_id"),
        "external_openstack_lbaas_floating_network_id": details.get("external_network_id"),
        **{f"cinder_{name}": value for name, value in login.items()},
    }
    return {name: value for name, value in variables.items() if value}
