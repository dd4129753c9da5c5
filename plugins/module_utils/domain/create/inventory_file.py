"""Reads and writes the inventory file. It is the same on every machine, so that a team can commit it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import Refusal
from ...core.file_output import write_text
from ...core.files import path_of, read_text
from ...core.text import printable
from .nodes import Node
from .spec import CONTROL_PLANE

HEADER = "# Written by clusterops.teardown.create_cluster, which rewrites it on each run."
# The variable that says which cluster the file is for.
IDENTITY = "clusterops_cluster"
KEY_FILE = "ansible_ssh_private_key_file"
JINJA = re.compile(r"{[{%#]")
_HERE = "{{ inventory_dir }}/"
_UNSAFE = "!unsafe"
_NODE_NAME = re.compile(r"-(\d+)$")


class Template(str):
    """Text that Ansible is meant to evaluate. Any other text with Jinja's braces is written as !unsafe."""


def inventory_path(given: str, cluster_key: str) -> Path | None:
    """Where the inventory is. If inventory_path is a directory, the file is <cluster>-inventory.yml in it."""
    if not given:
        return None
    path = path_of(given).absolute()
    if given.endswith("/") or path.is_dir():
        return path / f"{re.sub(r'[^A-Za-z0-9_.-]', '_', cluster_key)[:200]}-inventory.yml"
    return path


def identity(cluster_key: str, place: Mapping[str, str]) -> dict[str, str]:
    """Leaves out the endpoint, because colleagues may reach one cloud at different addresses."""
    return {"key": cluster_key, **{part: text for part, text in sorted(place.items()) if text and part != "endpoint"}}


def key_reference(key: Path, typed: str, inventory: Path) -> str:
    """How the inventory names the key. It is relative, unless the user gave a full path outside the repository."""
    folder, real_key = inventory.parent.resolve(), key.parent.resolve() / key.name
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    if typed.startswith("~") or (os.path.isabs(typed) and not real_key.is_relative_to(top)):
        return typed
    return Template(_HERE + os.path.relpath(real_key, folder))


@dataclass(frozen=True)
class WrittenInventory:
    """A file that an earlier run wrote."""

    path: Path
    # Each host's variables, and each group's.
    hosts: Mapping[str, Mapping[str, Any]]
    groups: Mapping[str, Mapping[str, Any]]
    # Empty in a file of version 1.0.
    identity: Mapping[str, str]

    def is_for(self, name: str, wanted: Mapping[str, str]) -> bool:
        if self.identity:
            # A delete on vSphere may name no datacenter.
            parts = self.identity.keys() - ({"datacenter"} - wanted.keys())
            return all(self.identity[part] == wanted.get(part) for part in parts)
        numbered = filter(None, map(_NODE_NAME.search, self.hosts))
        return any(Node(CONTROL_PLANE, int(found[1])).name_in(name) == found.string for found in numbered)

    @property
    def owner(self) -> str:
        where = ", ".join(f"{part} {text}" for part, text in self.identity.items() if part != "key")
        return f"cluster {self.identity.get('key')} ({where})" if self.identity else "another cluster"

    def login(self, variable: str) -> str:
        return next((str(each[variable]) for each in self.hosts.values() if variable in each), "")

    @property
    def key_path(self) -> str:
        """In a form that ssh_private_key_path takes. Empty if the file names no key."""
        text = self.login(KEY_FILE)
        if text.startswith(_HERE):
            return os.path.relpath(self.path.parent.resolve() / text.removeprefix(_HERE))
        return text


def is_ours(path: Path) -> bool:
    """A formatter may have put `---` above the header."""
    with path.open("rb") as file:
        return HEADER.encode() in file.read(len(HEADER) + 16)


def read(path: Path) -> WrittenInventory | None:
    """None if there is no file yet. Raises Refusal if create must not write here."""
    import yaml

    if path.suffix not in (".yml", ".yaml") or JINJA.search(str(path)):
        raise Refusal(
            f"Ansible would not read {path} as a YAML inventory.", "End inventory_path in .yml, with no braces."
        )
    if not (path.is_file() and path.stat().st_size):
        return None
    text = read_text(path, "inventory_path")
    if not is_ours(path):
        raise Refusal(
            f"inventory_path: {path} exists and was not written by this playbook.",
            f"Choose another path. If create did write it, make this its first line again: {HEADER}",
        )

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor(_UNSAFE, lambda _, node: node.value)
    try:
        everything = Loader(text).get_single_data()["all"]
        hosts = {str(name): dict(each or {}) for name, each in everything["hosts"].items()}
        groups = {name: dict((each or {}).get("vars", {})) for name, each in everything["children"].items()}
        return WrittenInventory(path, hosts, groups, dict(everything.get("vars", {}).get(IDENTITY, {})))
    except (yaml.YAMLError, TypeError, KeyError, AttributeError, ValueError):
        raise Refusal(
            printable(f"inventory_path: {path} is damaged, for example by a merge conflict."),
            "Restore it, or delete it and give the labels, taints and ssh_user again.",
        ) from None


def write(path: Path, document: Mapping[str, Any], header: str = HEADER) -> bool:
    """Returns whether the file changed."""
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, False)  # as yamllint wants lists

    def as_text(dumper: Dumper, text: str) -> yaml.ScalarNode:
        is_unsafe = JINJA.search(text) and not isinstance(text, Template)
        return dumper.represent_scalar(_UNSAFE if is_unsafe else "tag:yaml.org,2002:str", "".join(text))

    Dumper.add_representer(str, as_text)
    Dumper.add_multi_representer(str, as_text)
    text = f"{header}\n---\n{yaml.dump(dict(document), Dumper=Dumper, sort_keys=False, width=1000)}"
    if path.is_file() and read_text(path, "inventory_path").splitlines() == text.splitlines():
        return False
    write_text(path, text)
    return True
