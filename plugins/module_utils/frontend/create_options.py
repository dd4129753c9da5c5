"""The argument spec of the options that describe a cluster, and the cluster template that gives their defaults."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..core.errors import Refusal
from ..core.text import clean, printable
from ..domain.documents.reader import parse_document, read_document
from ..operations.create.registry import BACKENDS
from .option_values import require_text

Options = dict[str, dict[str, Any]]

_TEXT = {"type": "str"}
_NUMBER = {"type": "int"}
_SWITCH = {"type": "bool"}
_STRINGS = {"type": "list", "elements": "str"}
_OPEN_TEXT = {"type": "str", "no_log": False}
_SECRET_TEXT = {"type": "str", "no_log": True}

MACHINE_OPTIONS: Options = {
    "flavor": _TEXT,
    "image": _TEXT,
    "root_volume_size": _NUMBER,
    "root_volume_type": _TEXT,
    "availability_zone": _TEXT,
    "user_data": _SECRET_TEXT,
}
GROUP_OPTIONS: Options = {"name": _TEXT, "count": _NUMBER, **MACHINE_OPTIONS}


def cluster_options() -> Options:
    """No option has a default in the argument spec, because that default would override the cluster template."""
    options = {
        "cluster_backend": {"type": "str", "choices": [backend.name for backend in BACKENDS]},
        **MACHINE_OPTIONS,
        "master_count": _NUMBER,
        **{f"master_{name}": MACHINE_OPTIONS[name] for name in ("flavor", "image", "root_volume_size", "user_data")},
        "node_count": _NUMBER,
        "node_groups": {"type": "raw"},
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
        require_text(template, known)
        _require_text_in_groups(template.get("node_groups"))
    _require_text_in_groups(options.get("node_groups"))
    own = checked({name: options.get(name) for name in known}, known, "The variables")
    others = {name: value for name, value in options.items() if name not in known}
    return {**others, **checked(template, known, "cluster_template"), **own}


def _require_text_in_groups(groups: object) -> None:
    """Refuses a number where text is expected, because Ansible's YAML parser may have turned 24.10 into 24.1."""
    for group in groups.values() if isinstance(groups, Mapping) else groups if isinstance(groups, list) else ():
        if isinstance(group, Mapping):
            require_text(group, GROUP_OPTIONS)


def checked(values: object, known: Options, where: str) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise Refusal(f"{where} is not a mapping of options to values.", "Write one `name: value` on each line.")
    for name in values.keys() - known.keys():
        near = difflib.get_close_matches(str(name), known, 1)
        fix = f"Did you mean {near[0]}?" if near else f"It takes {', '.join(known)}."
        raise Refusal(f"{where} has no option '{printable(str(name)[:60])}'.", fix)
    given = {name: _tidied(value, known[name]) for name, value in values.items() if clean(value)}
    for name, value in given.items():
        if known[name]["type"] == "str" and isinstance(value, (Mapping, list, bool)):
            cause = f"{where}: {name} must be text, not a list, a mapping or a boolean."
            raise Refusal(cause, "Quote it, or use a | block.")
        if known[name]["type"] == "int" and (isinstance(value, bool) or "inf" in str(value).lower()):
            raise Refusal(
                f"{where}: {name} must be a number, not a boolean or infinity.", "Give a number, or leave it out."
            )
    result = ArgumentSpecValidator({name: known[name] for name in given}).validate(given)
    if result.error_messages:
        raise Refusal(f"{where}: {printable(result.error_messages[0][:300])}.", "Correct the value.")
    return dict(result.validated_parameters)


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
