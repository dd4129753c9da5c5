"""Parses the options of create into a ClusterSpec. It refuses all bad input that it can detect without a cloud."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable, Mapping
from typing import Any

from ..core.durations import duration
from ..core.errors import Refusal
from ..core.files import read_text
from ..core.request import Request
from ..core.settings import Options, Settings
from ..core.text import clean, items, printable
from ..domain.create.backend import CreateBackend
from ..domain.create.spec import ACCESS_LISTS, BASTION, CONTROL_PLANE, DEFAULT_GROUP, ClusterSpec, NodeGroup
from ..domain.documents.reader import parse_document
from ..operations.create.registry import choose_backend
from ..providers.connections import ProviderSettings
from . import create_values
from .create_options import GROUP_OPTIONS, MACHINE_OPTIONS, NODE_OPTIONS, checked, with_template
from .molecule_defaults import with_molecule_defaults

MOST_NODES = 5000
_ZONE_OPTIONS = frozenset({"availability_zone", "availability_zones"})
_USER_NAME = re.compile(r"\w[\w.@-]{0,63}", re.ASCII)
_PUBLIC_KEY = re.compile(r"(ssh|ecdsa|sk)-[\w@.-]+[ \t]+AAAA[A-Za-z0-9+/]+=*([ \t].*)?")
_AS_GIVEN = (
    *("external_network", "fixed_network", "fixed_subnet", "api_floating_ip", "keypair", "ssh_user"),
    *("master_lb_enabled", "floating_ip_enabled", "allocate_floating_ips", "api_port", "allow_removal", "protect"),
)


def read_spec(request: Request, variables: Options) -> tuple[ClusterSpec, CreateBackend]:
    """Parses the module's options and the cluster template into the wanted cluster and the backend that creates it."""
    given = with_template(variables)
    backend = choose_backend(given.get("cluster_backend"), request.settings.of(ProviderSettings))
    given = with_molecule_defaults(given, backend, request)
    if any(clean(variables.get(name)) for name in _ZONE_OPTIONS):
        # A variable replaces the template's zone or zones, whichever form each of them has.
        given = {
            name: value for name, value in given.items() if name not in _ZONE_OPTIONS or clean(variables.get(name))
        }
    entries = _group_entries(given)
    _refuse_unsupported(backend, given, entries)
    machine = _parsed({name: given[name] for name in (*MACHINE_OPTIONS, *NODE_OPTIONS) if name in given}, "{}")
    # Labels and taints, like node_count, are not meant for the control plane.
    shared = {name: value for name, value in machine.items() if name not in ("node_labels", "node_taints")}
    masters = _parsed(_prefixed(given, "master_"), "master_{}")
    # The bastion gets no user data, because the nodes' user data would join it to Kubernetes.
    bastion = {name: value for name, value in machine.items() if name in (*MACHINE_OPTIONS, *_ZONE_OPTIONS)}
    bastion |= {"count": 1, "user_data": "", **_parsed(_prefixed(given, "bastion_"), "bastion_{}")}
    allowed = _cidrs(given, "allowed_cidrs")
    access: dict[str, Any] = {name: _cidrs(given, name) if name in given else allowed for name in ACCESS_LISTS}
    spec = ClusterSpec(
        name=request.name,
        key=request.wanted.key,
        control_plane=_group(CONTROL_PLANE, shared, masters, "master_count"),
        node_groups=_node_groups(given, entries, machine),
        bastion=_group(BASTION, bastion, {}, "bastion_enabled") if given.get("bastion_enabled") else None,
        nodes_to_remove=_words(given.get("nodes_to_remove")),
        subnet_cidr=_cidr(given["subnet_cidr"], "subnet_cidr") if "subnet_cidr" in given else "",
        dns_nameservers=tuple(_address(text) for text in _words(given.get("dns_nameservers"))),
        allowed_cidrs=allowed,
        **access,
        allowed_address_pairs=_cidrs(given, "allowed_address_pairs"),
        resource_tags=create_values.resource_tags(given.get("resource_tags", {})),
        floating_ip_pool=_words(given.get("floating_ip_pool")),
        ssh_public_key=_public_key(given.get("ssh_public_key", "")),
        retain=_retained(given, backend),
        expires_in=duration(given["expires_in"], "expires_in") if "expires_in" in given else None,
        inventory_path=str(given.get("inventory_path") or "").strip(),
        ssh_private_key_path=clean(given.get("ssh_private_key_path")),
        given=frozenset(given),
        settings=Settings(given),
        variables=frozenset(name for name, value in variables.items() if clean(value)),
        **{name: given[name] for name in _AS_GIVEN if name in given},
    )
    _refuse_contradictions(spec)
    return spec, backend


def _refuse_unsupported(backend: CreateBackend, given: Mapping[str, Any], entries: Mapping[str, Any]) -> None:
    # An empty access list is a request too: it admits no one.
    asked = [name for name in backend.unsupported if given.get(name) or (name in ACCESS_LISTS and name in given)]
    for name in backend.unsupported & NODE_OPTIONS.keys():
        asked += [prefix + name for prefix in ("master_", "bastion_") if given.get(prefix + name)]
        asked += [f"{name} of node group {group}" for group, entry in entries.items() if entry.get(name)]
    if asked:
        raise Refusal(
            f"The {backend.name} backend cannot honour {', '.join(sorted(set(asked)))}.",
            "Remove that from the variables and from cluster_template.",
        )


def _parsed(values: Mapping[str, Any], option: str) -> dict[str, Any]:
    """Parses the NODE_OPTIONS among a group's values. `option` turns a field into its name for the user."""
    if all(values.get(name) for name in _ZONE_OPTIONS):
        raise Refusal(
            f"Both availability_zone and {option.format('availability_zones')} are set.",
            "Give availability_zone for one zone, or availability_zones to spread the nodes over several.",
        )
    parsers: dict[str, Callable[[Any, str], Any]] = {
        "availability_zones": lambda value, _: items(value),
        "security_groups": lambda value, _: items(value),
        "data_volumes": create_values.data_volumes,
        "node_labels": create_values.node_labels,
        "node_taints": create_values.node_taints,
    }
    return {name: parsers[name](v, option.format(name)) if name in parsers else v for name, v in values.items()}


def _words(value: object) -> tuple[str, ...]:
    return tuple(word for item in items(value) for word in item.split())


def _prefixed(given: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    return {name: given[prefix + name] for name in GROUP_OPTIONS if prefix + name in given}


def _group(name: str, inherited: Mapping[str, Any], own: Mapping[str, Any], count_option: str) -> NodeGroup:
    # A group's own zone or zones replace both inherited forms.
    replaced = _ZONE_OPTIONS if any(own.get(field) for field in _ZONE_OPTIONS) else frozenset()
    values = {**{field: value for field, value in inherited.items() if field not in replaced}, **own}
    group = NodeGroup(
        **{"count": 1, **values, "name": name},
        sized_by=count_option if "count" in values else "",
        given=frozenset(values),
        own=frozenset(own),
    )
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
        raise Refusal(
            "node_groups takes a list of groups, each with a name.",
            "Write it as [{name: gpu, count: 2, flavor: large}].",
        )
    return value


def _group_entries(given: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = {}
    for number, raw in enumerate(group_entries(given.get("node_groups", [])), 1):
        entry = checked(raw, GROUP_OPTIONS, f"Entry {number} of node_groups")
        name = entry.get("name", "")
        if not create_values.SHORT_NAME.fullmatch(name) or name in (CONTROL_PLANE, BASTION, *entries):
            raise Refusal(
                f"Entry {number} of node_groups cannot be named '{printable(name[:60])}'.",
                f"Use up to 24 lower-case letters, digits and hyphens, once each, and not {CONTROL_PLANE} or "
                f"{BASTION}.",
            )
        entries[name] = _parsed(entry, f"{{}} of node group {name}")
    return entries


def _node_groups(
    given: Mapping[str, Any], entries: dict[str, dict[str, Any]], machine: Mapping[str, Any]
) -> tuple[NodeGroup, ...]:
    workers = entries.get(DEFAULT_GROUP, {})
    if "node_count" in given and workers.setdefault("count", given["node_count"]) != given["node_count"]:
        raise Refusal(f"node_count and the count of {DEFAULT_GROUP} in node_groups differ.", "Give only one of them.")
    groups = {DEFAULT_GROUP: workers, **entries}
    return tuple(
        _group(name, machine, entry, "node_count" if entry is workers and "node_count" in given else "node_groups")
        for name, entry in groups.items()
    )


def _cidrs(given: Mapping[str, Any], option: str) -> tuple[str, ...]:
    return tuple(sorted({_cidr(text, option) for text in _words(given.get(option))}))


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
    if spec.protect and spec.expires_in is not None:
        raise Refusal(
            "protect is true and expires_in is set, but the reaper never deletes a protected cluster.",
            "Drop protect for a cluster that should expire, or expires_in for one that should last.",
        )
    if everything := [cidr for cidr in spec.allowed_address_pairs if cidr.endswith("/0")]:
        raise Refusal(
            f"allowed_address_pairs has {everything[0]}. Neutron counts a pair as a member of the node's security "
            "groups, so this would open every port of the nodes to every address.",
            "Give only the pod and service networks, such as 10.233.64.0/18.",
        )
    if spec.keypair and spec.ssh_public_key:
        raise Refusal("Both keypair and ssh_public_key are set.", "Give one of them.")
    if spec.api_floating_ip and not spec.floating_ip_enabled:
        raise Refusal("api_floating_ip is set, but floating_ip_enabled is false.", "Drop one of them.")
