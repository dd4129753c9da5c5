"""owner_tags and owner_tag_keys: marks that the user declares to mean "this cluster's" (docs/terraform.md)."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from . import marks
from .cluster import Cluster
from .errors import Refusal
from .model import Resource
from .text import clean, items, printable

TAGGED_MAKER = "tagged"

_EXAMPLE = "Give each mark as key=value, such as owner_tags=cluster=prod, with commas between marks."
# A pattern, a template that was not evaluated, or two marks with only a space between them.
_MALFORMED = re.compile(r"[*?{}]|[\s;][^\s=]+=|^[^=]*==")


class OwnerTag(NamedTuple):
    """A tag `key=value`, or a metadata entry. Unlike our own marks, it matches only in the same letter case."""

    key: str
    value: str

    def __str__(self) -> str:
        return f"{self.key}={self.value}"


def tagged_cluster(name: str) -> Cluster:
    return Cluster(name, maker=TAGGED_MAKER, origin=TAGGED_MAKER)


def from_tags(tags: Iterable[str]) -> set[OwnerTag]:
    return {OwnerTag(*tag.split("=", 1)) for tag in tags if "=" in tag}


def written_on(resource: Resource) -> set[OwnerTag]:
    return from_tags(resource.seen_tags) | {OwnerTag(key, str(value)) for key, value in resource.seen_metadata.items()}


def parse_tags(value: object) -> tuple[OwnerTag, ...]:
    tags = sorted({_tag(entry) for entry in _entries(value, "owner_tags", _EXAMPLE)})
    for one, other in pairwise(tags):
        if one.key == other.key:
            raise Refusal(
                printable(f"owner_tags has both {one} and {other}, which look like the marks of two clusters."),
                "Give one value for each key. If both marks are this cluster's, run once for each.",
            )
    return tuple(tags)


def parse_keys(value: object) -> tuple[str, ...]:
    fix = "Give the key whose value is a cluster's name, such as owner_tag_keys=cluster."
    keys = _entries(value, "owner_tag_keys", fix)
    for key in keys:
        if "=" in key or _MALFORMED.search(key) or not key.isprintable():
            raise Refusal(printable(f"owner_tag_keys has '{key}', which is not one key."), fix)
        _refuse_our_own("owner_tag_keys", key)
    return tuple(sorted(keys))


def _entries(value: object, option: str, fix: str) -> tuple[str, ...]:
    if value is not None and not items(value):
        raise Refusal(f"{option} is empty.", f"{fix} If you have no such mark, leave the variable out.")
    # An entry that came from an empty variable was meant to narrow the run.
    if isinstance(value, list) and not all(map(items, value)):
        raise Refusal(f"{option} has an empty entry.", fix)
    return items(value)


def _tag(entry: str) -> OwnerTag:
    key, equals, value = map(clean, entry.partition("="))
    if _MALFORMED.search(entry) or not entry.isprintable():
        raise Refusal(printable(f"owner_tags has '{entry}', which is not one exact mark."), _EXAMPLE)
    if not (key and equals and value):
        lacks = "value" if key and equals else "key" if equals else "equals sign"
        raise Refusal(printable(f"owner_tags has '{entry}', which has no {lacks}."), _EXAMPLE)
    _refuse_our_own("owner_tags", f"{key}={value}")
    return OwnerTag(key, value)


def _refuse_our_own(option: str, text: str) -> None:
    mark = marks.parse(text)
    if mark.key in marks.OUR_KEYS or mark.is_keep_mark:
        is_owner = mark.key == marks.OWNER
        raise Refusal(
            printable(f"{option} has '{text}', but that mark already has a meaning for this collection."),
            f"Leave {option} out: every run reads that mark." if is_owner else "Give a mark of your installer's.",
        )
