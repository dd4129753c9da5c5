"""The argument spec of the options that describe a cluster, and the cluster template that gives their defaults."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..core.errors import Refusal
from ..core.text import clean, printable
from ..domain.create.spec import ACCESS_LISTS
from ..domain.documents.reader import parse_document, read_document
from ..operations.create.registry import BACKENDS
from .option_values import require_text
from .wrong_values import refuse_wrong_types

Options = dict[str, dict[str, Any]]

_TEXT = {"type": "str"}
_NUMBER = {"type": "int"}
_SWITCH = {"type": "bool"}
_STRINGS = {"type": "list", "elements": "str"}
_NESTED = {"type": "raw"}
_SIZE = {"type": "raw"}
_WITH_UNIT = re.compile(r"(-?\d{1,9})(?:\.0)? ?(?:([GT])i?B?)?", re.ASCII | re.IGNORECASE)
_OPEN_TEXT = {"type": "str", "no_log": False}
_SECRET_TEXT = {"type": "str", "no_log": True}

MACHINE_OPTIONS: Options = {
    "flavor": _TEXT,
    "image": _TEXT,
    "root_volume_size": _SIZE,
    "root_volume_type": _TEXT,
    "availability_zone": _TEXT,
    "user_data": _SECRET_TEXT,
}
# Each also has a master_ form. The bastion inherits only the zones.
NODE_OPTIONS: Options = {
    "availability_zones": _STRINGS,
    "data_volumes": _NESTED,
    "security_groups": _STRINGS,
    "node_labels": _NESTED,
    "node_taints": _NESTED,
}
GROUP_OPTIONS: Options = {"name": _TEXT, "count": _NUMBER, **MACHINE_OPTIONS, **NODE_OPTIONS}
VOLUME_OPTIONS: Options = {"name": _TEXT, "size": _SIZE, "type": _TEXT}
DICTIONARIES = ("resource_tags", "node_labels", "master_node_labels")


def cluster_options() -> Options:
    """No option has a default in the argument spec, because that default would override the cluster template."""
    options = {
        "cluster_backend": {"type": "str", "choices": [backend.name for backend in BACKENDS]},
        **MACHINE_OPTIONS,
        "master_count": _NUMBER,
        **{f"master_{name}": MACHINE_OPTIONS[name] for name in ("flavor", "image", "root_volume_size", "user_data")},
        **{prefix + name: option for name, option in NODE_OPTIONS.items() for prefix in ("", "master_")},
        "node_count": _NUMBER,
        **dict.fromkeys(("node_groups", "resource_tags"), _NESTED),
        **dict.fromkeys((*ACCESS_LISTS, "allowed_address_pairs", "bastion_security_groups"), _STRINGS),
        "protect": _SWITCH,
        "nodes_to_remove": _STRINGS,
        "allow_removal": _SWITCH,
        "bastion_enabled": _SWITCH,
        **dict.fromkeys(("bastion_flavor", "bastion_image"), _TEXT),
        **dict.fromkeys(("external_network", "fixed_network", "fixed_subnet", "subnet_cidr"), _TEXT),
        **dict.fromkeys(("dns_nameservers", "allowed_cidrs", "floating_ip_pool", "retain"), _STRINGS),
        **dict.fromkeys(("master_lb_enabled", "floating_ip_enabled", "allocate_floating_ips"), _SWITCH),
        "api_port": _NUMBER,
        **dict.fromkeys(("api_floating_ip", "ssh_user", "expires_in"), _TEXT),
        **dict.fromkeys(("keypair", "ssh_public_key"), _OPEN_TEXT),
        **{name: option for backend in BACKENDS for name, option in backend.options.items()},
    }
    return {name: dict(option) for name, option in options.items()}


def with_template(options: Mapping[str, Any]) -> dict[str, Any]:
    """Merges the variables over the cluster template. An option that neither of them sets is absent from the result."""
    known = cluster_options()
    template = options.get("cluster_template") or {}
    if isinstance(template, str):
        read = parse_document if clean(template).startswith("{") else read_document
        template = read(template, "cluster_template")
    elif isinstance(template, Mapping):
        _refuse_retyped(template, known, "cluster_template")
    _refuse_retyped(options, known)
    own = checked({name: options.get(name) for name in known}, known, "The variables")
    others = {name: value for name, value in options.items() if name not in known}
    return {**others, **checked(template, known, "cluster_template"), **own}


def _refuse_retyped(values: Mapping[str, Any], known: Options, where: str = "") -> None:
    """Refuses a number where text is expected, because Ansible's YAML parser may have turned 24.10 into 24.1."""
    refuse_wrong_types(values, known, where)
    require_text(values, known)
    for name in known.keys() & values.keys():
        value = values[name]
        if name in DICTIONARIES and isinstance(value, Mapping):
            _require_text_values(name, value)
        elif name == "node_groups" or name.endswith("data_volumes"):
            for entry in value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ():
                if isinstance(entry, Mapping):
                    _refuse_retyped(
                        entry, GROUP_OPTIONS if name == "node_groups" else VOLUME_OPTIONS, f"An entry of {name}"
                    )


def _require_text_values(option: str, dictionary: Mapping[str, Any]) -> None:
    for key, value in dictionary.items():
        if isinstance(value, (bool, float)):
            shown = printable(str(key)[:60])
            raise Refusal(
                f"{option}: the value of {shown} was read as {str(value).lower()}, not as text. "
                "YAML turns 1.10 into 1.1 and no into false, so it may not be what you typed.",
                f'Put the value in quotes, as in {shown}: "{str(value).lower()}".',
            )


def checked(values: object, known: Options, where: str) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise Refusal(f"{where} takes a dictionary of options and values.", "Write one `name: value` on each line.")
    for name in values.keys() - known.keys():
        near = difflib.get_close_matches(str(name), known, 1)
        fix = f"Did you mean {near[0]}?" if near else f"It takes {', '.join(known)}."
        raise Refusal(f"{where} has no option '{printable(str(name)[:60])}'.", fix)
    given = {name: _tidied(value, known[name]) for name, value in values.items() if clean(value)}
    given |= {name: _gibibytes(value, f"{where}: {name}") for name, value in given.items() if name.endswith("size")}
    refuse_wrong_types(given, known, where)
    result = ArgumentSpecValidator({name: known[name] for name in given}).validate(given)
    if result.error_messages:
        raise Refusal(f"{where}: {printable(result.error_messages[0][:300])}.", "Correct the value.")
    return dict(result.validated_parameters)


def _gibibytes(value: object, option: str) -> int:
    """G and GB mean GiB, as they do in OpenStack's and vSphere's own tools."""
    match = _WITH_UNIT.fullmatch(clean(value))
    if not match:
        cause = f"{option} takes a whole number of GiB, but it is '{printable(clean(value)[:60])}'."
        raise Refusal(cause, "Write it like 100, 100G or 2T.")
    return int(match[1]) * (1024 if match[2] in ("T", "t") else 1)


def _tidied(value: Any, option: Mapping[str, Any]) -> Any:
    if not isinstance(value, str) or option.get("no_log") or option["type"] == "raw":
        return value
    return clean(value).lower() if "choices" in option else clean(value)


def user_data_in(value: object, name: str = "") -> Iterator[str]:
    """Finds user data inside a template or a list of groups, where no_log does not reach.

    It often holds a join token.
    """
    if isinstance(value, Mapping):
        for inner_name, inner in value.items():
            yield from user_data_in(inner, str(inner_name))
    elif isinstance(value, list):
        for inner in value:
            yield from user_data_in(inner)
    elif isinstance(value, str) and clean(value) and (name.endswith("user_data") or "user_data" in value):
        yield value
