"""Parses the options of create into a ClusterSpec. It refuses all bad input that it can detect without a cloud."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Mapping
from typing import Any

from ..core.durations import duration
from ..core.errors import Refusal
from ..core.files import read_text
from ..core.request import Request
from ..core.settings import Options, Settings
from ..core.text import clean, items, printable
from ..domain.create.backend import CreateBackend
from ..domain.create.spec import BASTION, CONTROL_PLANE, DEFAULT_GROUP, ClusterSpec, NodeGroup
from ..domain.documents.reader import parse_document
from ..operations.create.registry import choose_backend
from ..providers.connections import ProviderSettings
from .create_options import GROUP_OPTIONS, MACHINE_OPTIONS, checked, with_template

MOST_NODES = 5000
_GROUP_NAME = re.compile(r"[a-z]([a-z0-9-]{0,22}[a-z0-9])?")
_USER_NAME = re.compile(r"\w[\w.@-]{0,63}", re.ASCII)
_PUBLIC_KEY = re.compile(r"(ssh|ecdsa|sk)-[\w@.-]+[ \t]+AAAA[A-Za-z0-9+/]+=*([ \t].*)?")
_AS_GIVEN = (
    *("external_network", "fixed_network", "fixed_subnet", "api_floating_ip", "keypair", "ssh_user"),
    *("master_lb_enabled", "floating_ip_enabled", "allocate_floating_ips", "api_port", "allow_removal"),
)


def read_spec(request: Request, variables: Options) -> tuple[ClusterSpec, CreateBackend]:
    """Parses the module's options and the cluster template into the wanted cluster and the backend that creates it."""
    given = with_template(variables)
    backend = choose_backend(given.get("cluster_backend"), request.settings.of(ProviderSettings))
    if unsupported := sorted(name for name in backend.unsupported if given.get(name)):
        raise Refusal(
            f"The {backend.name} backend cannot honour {', '.join(unsupported)}.",
            "Remove that from the variables and from cluster_template.",
        )
    machine = {name: given[name] for name in MACHINE_OPTIONS if name in given}
    masters = {**machine, **_prefixed(given, "master_")}
    # The bastion gets no user data, because the nodes' user data would join it to Kubernetes.
    bastion = {**machine, "count": 1, "user_data": "", **_prefixed(given, "bastion_")}
    spec = ClusterSpec(
        name=request.name,
        key=request.wanted.key,
        control_plane=_group(CONTROL_PLANE, masters, "master_count"),
        node_groups=_node_groups(given, machine),
        bastion=_group(BASTION, bastion, "bastion_enabled") if given.get("bastion_enabled") else None,
        nodes_to_remove=_words(given.get("nodes_to_remove")),
        subnet_cidr=_cidr(given["subnet_cidr"], "subnet_cidr") if "subnet_cidr" in given else "",
        dns_nameservers=tuple(_address(text) for text in _words(given.get("dns_nameservers"))),
        allowed_cidrs=tuple(sorted({_cidr(text, "allowed_cidrs") for text in _words(given.get("allowed_cidrs"))})),
        floating_ip_pool=_words(given.get("floating_ip_pool")),
        ssh_public_key=_public_key(given.get("ssh_public_key", "")),
        retain=_retained(given, backend),
        expires_in=duration(given["expires_in"], "expires_in") if "expires_in" in given else None,
        inventory_path=str(given.get("inventory_path") or "").strip(),
        given=frozenset(given),
        settings=Settings(given),
        variables=frozenset(name for name, value in variables.items() if clean(value)),
        **{name: given[name] for name in _AS_GIVEN if name in given},
    )
    _refuse_contradictions(spec)
    return spec, backend


def _words(value: object) -> tuple[str, ...]:
    return tuple(word for item in items(value) for word in item.split())


def _prefixed(given: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    return {name: given[prefix + name] for name in GROUP_OPTIONS if prefix + name in given}


def _group(name: str, values: Mapping[str, Any], count_option: str) -> NodeGroup:
    sized_by = count_option if "count" in values else ""
    group = NodeGroup(**{"count": 1, **values, "name": name}, sized_by=sized_by, given=frozenset(values))
    if name == CONTROL_PLANE and group.count < 1:
        raise Refusal(f"master_count is {group.count}.", "Give 1 or more; delete_cluster.yml removes a whole cluster.")
    if not 0 <= group.count <= MOST_NODES:
        raise Refusal(f"The count of {name} is {group.count}.", f"Give a number from 0 to {MOST_NODES}.")
    if group.root_volume_size < 0:
        raise Refusal(f"root_volume_size of {name} is negative.", "Give a size in GiB, or 0 for no volume.")
    return group


def group_entries(value: object) -> list[Any]:
    """Accepts node_groups as a list, as a mapping from name to group, or as YAML or JSON text of either."""
    if isinstance(value, str):
        value = parse_document(value, "node_groups")
    if isinstance(value, Mapping) and all(isinstance(entry, Mapping) for entry in value.values()):
        return [{**entry, "name": name} for name, entry in value.items()]
    if not isinstance(value, list):
        raise Refusal("node_groups is not a list.", "Write it as [{name: gpu, count: 2, flavor: large}].")
    return value


def _node_groups(given: Mapping[str, Any], machine: Mapping[str, Any]) -> tuple[NodeGroup, ...]:
    entries: dict[str, dict[str, Any]] = {}
    for number, raw in enumerate(group_entries(given.get("node_groups", [])), 1):
        entry = checked(raw, GROUP_OPTIONS, f"Entry {number} of node_groups")
        name = entry.get("name", "")
        if not _GROUP_NAME.fullmatch(name) or name in (CONTROL_PLANE, BASTION, *entries):
            raise Refusal(
                f"Entry {number} of node_groups cannot be named '{printable(name[:60])}'.",
                f"Use up to 24 lower-case letters, digits and hyphens, once each, and not {CONTROL_PLANE} or "
                f"{BASTION}.",
            )
        entries[name] = entry
    workers = entries.pop(DEFAULT_GROUP, {})
    if "node_count" in given and workers.setdefault("count", given["node_count"]) != given["node_count"]:
        raise Refusal(f"node_count and the count of {DEFAULT_GROUP} in node_groups differ.", "Give only one of them.")
    groups = {DEFAULT_GROUP: workers, **entries}
    return tuple(
        _group(
            name, {**machine, **entry}, "node_count" if entry is workers and "node_count" in given else "node_groups"
        )
        for name, entry in groups.items()
    )


def _cidr(text: str, option: str) -> str:
    """Refuses a CIDR with host bits: dropping them from the typo 203.0.113.7/2 would open a quarter of the internet."""
    try:
        return str(ipaddress.ip_network(text))
    except ValueError:
        raise Refusal(
            f"{option}: '{printable(text[:60])}' is not a network's address and prefix.",
            "Write it like 198.51.100.0/24, with no host bits set.",
        ) from None


def _address(text: str) -> str:
    try:
        return str(ipaddress.ip_address(text))
    except ValueError:
        raise Refusal(f"dns_nameservers: '{printable(text[:60])}' is not an IP address.", "Give addresses.") from None


def _public_key(value: str) -> str:
    is_path = value and "PRIVATE KEY" not in value and "AAAA" not in value
    key = clean(read_text(value, "ssh_public_key")) if is_path else value
    if value and not _PUBLIC_KEY.fullmatch(key):
        problem = "is a private key" if "PRIVATE KEY" in key else "is not one OpenSSH public key"
        raise Refusal(f"ssh_public_key {problem}.", "Give the one line of a .pub file, or that file's path.")
    return " ".join(key.split()[:2])


def _retained(given: Mapping[str, Any], backend: CreateBackend) -> frozenset[str]:
    wanted = frozenset(word.lower().replace("-", "_") for word in _words(given.get("retain")))
    if unknown := sorted(wanted - backend.retainable):
        choices = ", ".join(sorted(backend.retainable)) or "nothing"
        raise Refusal(f"retain names {printable(', '.join(unknown))}.", f"On {backend.name} it takes {choices}.")
    return wanted


def _refuse_contradictions(spec: ClusterSpec) -> None:
    if not 1 <= spec.api_port <= 65535:
        raise Refusal(f"api_port is {spec.api_port}.", "Give a number from 1 to 65535.")
    if spec.ssh_user and not _USER_NAME.fullmatch(spec.ssh_user):
        raise Refusal(f"ssh_user '{printable(spec.ssh_user[:70])}' is not a user name.", "Give one, such as ubuntu.")
    if spec.keypair and spec.ssh_public_key:
        raise Refusal("Both keypair and ssh_public_key are set.", "Give one of them.")
    if spec.api_floating_ip and not spec.floating_ip_enabled:
        raise Refusal("api_floating_ip is set, but floating_ip_enabled is false.", "Drop one of them.")
