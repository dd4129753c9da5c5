"""Refuses a value of the wrong type, and says what the option takes.

Ansible would turn a list into the text "['a', 'b']", and its other messages name Python's types.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ansible.module_utils.parsing.convert_bool import BOOLEANS

from ..core.errors import Refusal
from ..core.text import clean, printable

_BY_TYPE = {
    "str": "one text value",
    "path": "one path",
    "int": "a whole number, such as 3",
    "bool": "true or false",
    "list": "a list of text values, such as [a, b]",
    "dict": "a dictionary, such as {key: value}",
}
# By the end of the option's name, so that master_flavor and ssh_allowed_cidrs are covered.
_BY_NAME = {
    "availability_zone": "the name of one zone",
    "availability_zones": "a list of zone names, such as [zone-a, zone-b]",
    "flavor": "the name or id of one flavor",
    "image": "the name or id of one image",
    "user_data": "cloud-init's text",
    "_network": "the name or id of one network",
    "fixed_subnet": "the name or id of one subnet",
    "subnet_cidr": "one address range, such as 10.6.0.0/24",
    "allowed_cidrs": "a list of address ranges, such as [198.51.100.0/24]",
    "allowed_address_pairs": "a list of address ranges, such as [10.233.64.0/18]",
    "security_groups": "a list of names or ids, such as [monitoring]",
    "dns_nameservers": "a list of IP addresses, such as [192.0.2.53]",
    "nodes_to_remove": "a list of names, ids or addresses, such as [prod-worker-1]",
    "api_floating_ip": "one address or id",
    "api_port": "a port number, such as 6443",
    "expires_in": "a length of time, such as 8h",
    "ssh_public_key": "one public key, or its file's path",
}
_FIXES = {
    "availability_zone": "To spread nodes over several zones, use availability_zones.",
    "user_data": "Write it as a | block, or read it with lookup('ansible.builtin.file', ...).",
    "api_floating_ip": "To offer several addresses, use floating_ip_pool.",
}


def refuse_wrong_types(values: Mapping[str, Any], spec: Mapping[str, Any], where: str = "") -> None:
    for name, option in spec.items():
        option_type = option.get("type", "str")
        if clean(values.get(name)) and option_type in _BY_TYPE and (actual := _wrong(values[name], option)):
            choices = option.get("choices") and f"one of {', '.join(map(str, option['choices']))}"
            takes = choices or _for(name, _BY_NAME) or _BY_TYPE[option_type]
            cause = f"{name} takes {takes}, but it is {actual}."
            is_retyped = isinstance(values[name], bool) and option_type == "str"
            fix = "YAML reads yes, no, on and off that way. Put it in quotes." if is_retyped else _for(name, _FIXES)
            raise Refusal(f"{where}: {cause}" if where else cause, fix or "Correct the value.")


def _for(name: str, texts: Mapping[str, str]) -> str:
    return next((text for ending, text in texts.items() if name.endswith(ending)), "")


def _wrong(value: object, option: Mapping[str, Any]) -> str:
    """What the value is, if the option cannot take it. Text that could be a secret is not quoted."""
    option_type, text = option.get("type", "str"), clean(value).lower()
    if isinstance(value, Mapping):
        return "" if option_type == "dict" else "a dictionary"
    if isinstance(value, list):
        nested = option.get("elements") == "str" and any(isinstance(entry, Mapping) for entry in value)
        return "a list" if option_type != "list" else "a list of dictionaries" * nested
    if isinstance(value, bool):
        return "" if option_type == "bool" else text
    if option_type == "dict":
        return "" if "=" in text or text.startswith("{") else "text"
    fits = {"int": bool(re.fullmatch(r"[+-]?\d{1,18}(\.0)?", text, re.ASCII)), "bool": text in BOOLEANS}
    is_choice = option_type == "list" or text in (str(choice).lower() for choice in option.get("choices", [text]))
    return "" if fits.get(option_type, True) and is_choice else f"'{printable(clean(value)[:60])}'"
