"""Restores the values of tags and labels as they were typed. YAML reads `cost_center: 0471` as the number 313."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import yaml

from ..module_utils.frontend.create_options import DICTIONARIES

# The options of create that hold such a dictionary, or may have one inside.
OPTIONS = (*DICTIONARIES, "node_groups", "cluster_template")


def as_typed(value: Any, name: object, variables: Mapping[str, Any]) -> Any:
    if isinstance(value, list):
        return [as_typed(entry, None, variables) for entry in value]
    if not isinstance(value, Mapping):
        return value
    if name in DICTIONARIES:
        return {key: _typed(key, v, variables) if isinstance(v, (int, float)) else v for key, v in value.items()}
    return {key: as_typed(inner, key, variables) for key, inner in value.items()}


def _typed(key: object, value: float, variables: Mapping[str, Any]) -> str | float:
    """The text after the key in its file. The value stays as it is if it has no such source, as with JSON in -e."""
    # Before 2.19, a key that passed through a template has no position. Use the variable that it came from.
    dictionaries = (each for each in variables.values() if isinstance(each, dict))
    keys = chain([key], (name for each in dictionaries for name in each if name == key and each[name] == value))
    path, line, column = next((found for found in map(_position, keys) if found[0]), (None, None, None))
    with suppress(OSError, yaml.YAMLError):
        events = yaml.parse(Path(path).read_bytes()) if path and Path(path).is_file() else ()
        for event, after in pairwise(each for each in events if isinstance(each, yaml.ScalarEvent)):
            at = event.start_mark
            if at and (at.line + 1, at.column + 1) == (line, column) and yaml.safe_load(after.value) == value:
                return after.value
    return value


def _position(key: object) -> tuple[str | None, int | None, int | None]:
    """Where Ansible read the key. It has no public interface for that."""
    try:
        from ansible._internal._datatag._tags import Origin
    except ImportError:  # before 2.19
        return getattr(key, "ansible_pos", (None, None, None))
    origin = Origin.get_tag(key)
    return (origin.path, origin.line_num, origin.col_num) if origin else (None, None, None)
