"""Folds a report's resources into the few rows that the text and the HTML page show."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .wording import counted, kind_words, tally

Document = Mapping[str, Any]
Key = tuple[str, str]

# If more resources than this have the same kind, parts and reason, they share a row.
MOST_ALIKE = 3
_IN_BRACKETS = re.compile(r" \(([^()]+)\)")


class Row(NamedTuple):
    kind: str
    resources: Sequence[Document]
    # What goes or stays with each of them, such as `1 port, 1 volume`.
    parts: str
    reason: str
    holds_data: bool

    @property
    def title(self) -> str:
        return kind_words(self.kind) if len(self.resources) == 1 else counted(len(self.resources), self.kind)

    @property
    def remark(self) -> str:
        parts = self.parts and f"{'with' if len(self.resources) == 1 else 'each with'} {self.parts}"
        return "; ".join(filter(None, (parts, self.reason)))


def key_of(resource: Document) -> Key:
    return resource["kind"], resource["id"]


def having(resources: Sequence[Document], *outcomes: str) -> list[Document]:
    return [resource for resource in resources if resource["outcome"] in outcomes]


def wholes(resources: Sequence[Document]) -> list[tuple[Document, list[Document]]]:
    """Each resource that is not folded, with its parts. Data comes first, then whatever has the most parts.

    A part with a reason of its own, such as a keep mark or an extra step, is not folded.
    """
    by_key = {key_of(resource): resource for resource in resources}

    def parent(resource: Document) -> Document | None:
        found = by_key.get(key_of(resource["part_of"])) if resource.get("part_of") else None
        follows = found and (resource["held_by"] or resource["reason"] in ("", found["reason"]))
        return found if follows else None

    parts: dict[Key, list[Document]] = defaultdict(list)
    for resource in resources:
        chain = [resource]
        while (above := parent(chain[-1])) and above not in chain:
            chain.append(above)
        whole = resource if above else chain[-1]  # `above` is still set only in a cycle
        parts[key_of(whole)] += [] if whole is resource else [resource]
    found = [(by_key[key], its_parts) for key, its_parts in parts.items()]
    most_parts: dict[str, int] = defaultdict(int)
    for whole, its_parts in found:
        most_parts[whole["kind"]] += len(its_parts)

    def order(pair: tuple[Document, list[Document]]) -> tuple[Any, ...]:
        whole = pair[0]
        return not whole.get("holds_data"), -most_parts[whole["kind"]], whole["kind"], natural(whole["name"])

    return sorted(found, key=order)


def rows(resources: Sequence[Document], all_resources: Sequence[Document]) -> list[Row]:
    """Reasons lose the ids of `all_resources`, since their names are enough to find them in the same report."""
    ids = {resource["id"] for resource in all_resources}
    alike: dict[tuple[str, str, str, bool], list[Document]] = defaultdict(list)
    for whole, parts in wholes(resources):
        reason = _IN_BRACKETS.sub(lambda match: "" if match[1] in ids else match[0], whole["reason"])
        its_parts = tally(sorted(part["kind"] for part in parts))
        alike[whole["kind"], its_parts, reason, bool(whole.get("holds_data"))].append(whole)
    return [
        Row(kind, group, its_parts, reason, holds_data)
        for (kind, its_parts, reason, holds_data), found in alike.items()
        for group in ([found] if len(found) > MOST_ALIKE else [[each] for each in found])
    ]


def natural(name: str) -> str:
    """Sorts worker-2 before worker-10."""
    return re.sub(r"[0-9]+", lambda match: match[0].zfill(12), name)
