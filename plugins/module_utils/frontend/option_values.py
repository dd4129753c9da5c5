"""Handles option values that are blank, or that YAML has read as a number or a boolean instead of text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..core.errors import Refusal
from ..core.request import parse_scope
from ..core.text import clean

# Each of these lists picks what to act on. An empty one picks nothing, while one that is left out picks everything.
_SELECTORS = frozenset({"address", "id", "server", "name", "kind", "cluster_keys", "records"})
# The duration parser has a better message for a bare number: it lists the units.
_DURATIONS = frozenset({"older_than", "plan_lifetime", "expires_in"})


def without_blanks(values: Mapping[str, Any], spec: Mapping[str, Any]) -> dict[str, Any]:
    """Drops blank options, since AWX sends "" for an unanswered question. Keeps those whose absence deletes more."""
    kept = {}
    for name, value in values.items():
        if name.startswith("_ansible_") or clean(value):
            kept[name] = value
        elif name in _SELECTORS and spec.get(name, {}).get("type") == "list":
            kept[name] = []
        elif name in ("approved_plan", "owner_tags", "teardown_scope"):
            kept[name] = ""
    return kept


def check_scope_and_marks(values: Mapping[str, Any]) -> None:
    """Refuses a bad teardown_scope, and marks in a dictionary. Ansible's own messages would not say what to write."""
    parse_scope(values.get("teardown_scope"))
    for name, example in (("owner_tags", "[cluster=prod]"), ("owner_tag_keys", "[cluster]")):
        given = values.get(name)
        if any(isinstance(entry, Mapping) for entry in (given if isinstance(given, list) else [given])):
            raise Refusal(f"{name} takes a list of text values, not a dictionary.", f"Write it as {name}: {example}.")


def require_text(values: Mapping[str, Any], spec: Mapping[str, Any]) -> None:
    """Refuses a number or boolean in a text option. YAML reads 1.10 as 1.1 and no as false, which cannot be undone."""
    for name, value in _retyped(values, spec):
        read_as = str(value).lower() if isinstance(value, bool) else f"the number {value}"
        raise Refusal(
            f"{name} was read as {read_as}, not as text, so it may not be what you typed.",
            f'Put it in quotes, as in {name}: "1.10", or give it on the command line as {name}=1.10.',
        )


def _retyped(values: Mapping[str, Any], spec: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    for name, option in spec.items():
        given = values.get(name)
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, Mapping):
                yield from _retyped(value, option.get("options", {}))
            elif isinstance(value, (int, float)) and _takes_text(name, option) and not _is_zone(name, value):
                yield name, value


def _is_zone(name: str, value: float) -> bool:
    """Zones are often named 1, 2 and 3. A misread one, such as 01, is refused when the cloud has no zone 1."""
    return name.endswith(("availability_zone", "availability_zones")) and type(value) is int


def _takes_text(name: str, option: Mapping[str, Any]) -> bool:
    if option.get("no_log") or "choices" in option or name in _DURATIONS:
        return False
    return name == "openstack_cloud" or option.get("elements", option.get("type", "str")) == "str"
