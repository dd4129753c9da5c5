"""Reading Kubernetes objects, any field of which may be absent or null."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

Object = dict[str, Any]


def dig(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def each(value: Any, path: str, field: str) -> list[Any]:
    """Returns `field` from every item of the list at `path`, skipping items that lack it."""
    return [found for item in dig(value, path) or () if (found := dig(item, field))]


def selects(selector: Mapping[str, Any] | None, labels: Mapping[str, str]) -> bool:
    """Whether a label selector matches the labels. An empty selector matches everything."""
    wanted = dig(selector, "matchLabels") or {}
    expressions = dig(selector, "matchExpressions") or ()
    return all(labels.get(key) == value for key, value in wanted.items()) and all(
        _holds(expression, labels) for expression in expressions
    )


def _holds(expression: Mapping[str, Any], labels: Mapping[str, str]) -> bool:
    value, values = labels.get(expression.get("key", "")), expression.get("values") or ()
    decisions = {"In": value in values, "NotIn": value not in values, "DoesNotExist": value is None}
    return decisions.get(expression.get("operator", ""), value is not None)
