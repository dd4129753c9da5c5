"""The files that create keeps on the controller: the inventory and the private SSH key."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.discovery.provider import Provider
from ...core.errors import Refusal
from ...core.files import path_of, refuse_content
from ...core.text import printable, without_userinfo
from ...domain.create import inventory_file, kubespray, ssh_key
from ...domain.create.backend import CreateBackend, CreatedCluster
from ...domain.create.inventory_file import WrittenInventory
from ...domain.create.spec import BASTION, DEFAULT_GROUP, ClusterSpec, NodeGroup
from ...domain.run_files import RunFiles


class LocalFiles:
    """The constructor refuses a path that cannot be used, before any login."""

    def __init__(self, spec: ClusterSpec, backend: CreateBackend, check_mode: bool) -> None:
        self.spec, self.backend, self.check_mode = spec, backend, check_mode
        self.path = inventory_file.inventory_path(spec.inventory_path, spec.key)
        files = spec.settings.of(RunFiles).with_file("inventory_path", self.path)
        files.check_outputs("inventory_path", "kubeconfig_path")
        self.earlier = inventory_file.read(self.path) if self.path else None
        self.place: dict[str, str] = {}
        self.warnings: list[str] = []
        _check_key_path(spec)

    def prepare(self, provider: Provider) -> ClusterSpec:
        """Returns the spec to build. Raises Refusal if the inventory is another cluster's."""
        self.place = {part: without_userinfo(text) for part, text in provider.resolved_place().items()}
        if self.earlier:
            if not self.earlier.is_for(self.spec.name, inventory_file.identity(self.spec.key, self.place)):
                raise Refusal(
                    printable(f"inventory_path: {self.path} is the inventory of {self.earlier.owner}."),
                    "Give each cluster a file of its own. If that cluster is gone, delete the file.",
                )
            self.spec = _with_earlier_login(self.spec, self.earlier)
        key = ssh_key.own_key_path(self.spec) if self.spec.ssh_private_key_path else None
        # A backend without keypairs takes the public key from the spec.
        if key and "keypair" in self.backend.unsupported:
            if not key.exists() and self.earlier and self.earlier.key_path:
                raise Refusal(
                    printable(f"The nodes in {self.path} were made with a key that is not in {key}."),
                    "Put the key there, or set ssh_public_key. If those nodes are gone, delete the inventory.",
                )
            if key.exists() or not self.check_mode:
                return replace(self.spec, ssh_public_key=ssh_key.public_half(key))
        return self.spec

    def describe(self, cluster: CreatedCluster) -> CreatedCluster:
        details = {**cluster.details, "place": self.place}
        # The inventory names the key even on a machine that lacks it, so that the file stays the same there.
        if self.spec.ssh_private_key_path:
            details["ssh_private_key_file"] = os.path.abspath(path_of(self.spec.ssh_private_key_path))
        key_file = details.get("ssh_private_key_file", "")
        if os.path.isfile(key_file) and ssh_key.could_be_committed(Path(key_file)):
            self.warnings.append(
                printable(f"Git does not ignore the private key {key_file}. Add it to .gitignore. ")
                + "If it is committed already, replace the nodes' key."
            )
        return replace(cluster, details=details)

    def hosts(self, cluster: CreatedCluster) -> list[dict[str, Any]]:
        return kubespray.hosts_of(self._spec_of(cluster), cluster)

    def write(self, cluster: CreatedCluster) -> bool:
        """Writes the inventory, and returns whether it changed."""
        if self.path is None or self._is_current_in_old_form(cluster):
            return False
        key = cluster.details.get("ssh_private_key_file", "")
        reference = key and inventory_file.key_reference(Path(key), self.spec.ssh_private_key_path, self.path)
        return inventory_file.write(self.path, kubespray.inventory_of(self._spec_of(cluster), cluster, reference))

    def _is_current_in_old_form(self, cluster: CreatedCluster) -> bool:
        """A cluster of version 1.0 converges with no change, so its file keeps its full paths until a host changes."""
        hosts = {
            host["name"]: {name: value for name, value in host["vars"].items() if name != kubespray.CONTROL_PATH}
            for host in self.hosts(cluster)
        }
        return bool(self.earlier and not self.earlier.identity and self.earlier.hosts == hosts)

    def _spec_of(self, cluster: CreatedCluster) -> ClusterSpec:
        """The spec with the cluster's own port and groups, and with the labels and taints that this run left out."""
        spec = replace(self.spec, api_port=cluster.api_port or self.spec.api_port)
        earlier = self.earlier.groups if self.earlier else {}
        groups = {group.name: group for group in spec.groups}
        if "node_groups" not in spec.given:
            listed = (name.removeprefix("node_group_") for name in earlier if name.startswith("node_group_"))
            groups |= {name: NodeGroup(name, 0) for each in listed if (name := each.replace("_", "-")) not in groups}
        for name, group in groups.items():
            kept = earlier.get(kubespray.group_name(name), {})
            left_out = {"node_labels", "node_taints"}.intersection(kept) - group.given
            groups[name] = replace(group, **{field: kept[field] for field in left_out})
        control_plane, _ = groups.pop(spec.control_plane.name), groups.pop(BASTION, None)
        in_order = sorted(groups.values(), key=lambda group: (group.name != DEFAULT_GROUP, group.name))
        return replace(spec, control_plane=control_plane, node_groups=tuple(in_order))


def _check_key_path(spec: ClusterSpec) -> None:
    if not spec.ssh_private_key_path:
        return
    refuse_content(spec.ssh_private_key_path, ssh_key.OPTION)
    path = path_of(spec.ssh_private_key_path)
    if inventory_file.JINJA.search(spec.ssh_private_key_path) or spec.ssh_private_key_path.endswith(".pub"):
        raise Refusal(
            printable(f"{ssh_key.OPTION}: {path} cannot be the path of a private key."),
            "Give a path with no braces and no .pub. For a public key, set ssh_public_key.",
        )
    if path.is_file():
        return
    if not ssh_key.own_key_path(spec):
        raise Refusal(
            printable(f"{ssh_key.OPTION}: {path} does not exist."),
            "With keypair or ssh_public_key, it names the private half of that key. Correct it or leave it out.",
        )
    spec.settings.of(RunFiles).with_file(ssh_key.OPTION, path).check_outputs(ssh_key.OPTION)


def _with_earlier_login(spec: ClusterSpec, earlier: WrittenInventory) -> ClusterSpec:
    """The cloud does not know the login user or where the key is, so the inventory keeps them."""
    user, key = earlier.login("ansible_user"), earlier.key_path
    if not earlier.identity:
        return replace(spec, ssh_user=spec.ssh_user or user)
    is_default = key and path_of(key).resolve() == ssh_key.beside(earlier.path).resolve()
    has_new_key = spec.ssh_private_key_path or (is_default and (spec.keypair or spec.ssh_public_key))
    return replace(
        spec, ssh_user=spec.ssh_user or user, ssh_private_key_path=spec.ssh_private_key_path if has_new_key else key
    )
