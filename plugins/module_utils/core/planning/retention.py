"""Finds out whether a resource must be retained, and why (docs/safety.md, rules 3 and 5)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date

from .. import marks
from ..marks import Mark
from ..model import Resource
from ..ownership.evidence import Evidence
from ..ownership.selection import refs_named
from ..request import Request
from ..text import moment


def retaining_mark(resource: Resource, today: date, retain_tags: Sequence[Mark] = ()) -> str:
    """Returns why the resource's own marks retain it, such as `marked keep`, or an empty string."""
    for mark, text in marks.quoted_marks(resource):
        if mark.retains:
            return f"marked {text}"
        if mark.key == marks.RETAIN_UNTIL:
            until = moment(mark.value)
            if until is None:
                return f"marked {text}, a date that cannot be read"
            # A time with a zone can have one date locally and another in UTC. Use the later date.
            if until.date() >= today or mark.value[:10] >= today.isoformat():
                return f"marked {text}"
    listed = _matching(resource, retain_tags)
    return f"marked {listed}, which is in retain_tags" if listed else ""


def _matching(resource: Resource, retain_tags: Sequence[Mark]) -> str:
    for wanted in retain_tags:
        for mark, text in marks.quoted_marks(resource):
            if mark.slashed_key == wanted.slashed_key and wanted.value.lower() in ("", mark.value.lower()):
                return text
        value = rf" *[:=] *{re.escape(wanted.value)}" if wanted.value else ""
        word = rf"(?<![\w/-]){re.escape(wanted.key)}{value}(?![\w/-])"
        if found := re.search(word, resource.seen_description, re.IGNORECASE):
            return found[0]
    return ""


def readings(entry: str) -> list[Mark]:
    """Each mark that an entry of retain_tags may mean: `a b` and `a;b` are two, and `{a: true}` is `a`."""
    tight = re.sub(r" *= *|: +", "=", re.sub(r"[{}'\"]", "", entry))
    pieces = (re.sub(r"(?i)=(true|yes)$", "", piece) for piece in re.split(r"[\s;]+", tight))
    return [mark for mark in dict.fromkeys(map(marks.parse, (entry, tight, *pieces))) if mark.key]


def unmatched_tags(entries: Iterable[str], resources: Sequence[Resource]) -> list[str]:
    meant = {entry: readings(entry) for entry in entries}
    return [entry for entry, tags in meant.items() if not any(_matching(resource, tags) for resource in resources)]


class Retention:
    def __init__(self, evidence: Evidence, request: Request) -> None:
        self.evidence = evidence
        self.request = request
        self._today = request.now.date()
        self._tags = [mark for entry in request.retain_tags for mark in readings(entry)]
        self.named = set(refs_named(request.retain_ids, evidence.graph))

    def mark_on(self, resource: Resource) -> str:
        return retaining_mark(resource, self._today, self._tags)

    def keep_reason(self, resource: Resource) -> str:
        """Why a keep mark or retain_ids keeps the resource, or an empty string. `reason` adds the rule about data."""
        if resource.ref in self.named:
            return "named in retain_ids"
        keep = self.evidence.keeps.get(resource.ref)
        return self.mark_on(resource) or (keep.reason if keep else "")

    def reason(self, resource: Resource) -> str:
        is_data = resource.holds_data and resource.ref not in self.evidence.node_disks
        data_rule = "it holds data, and delete_volumes is false" if is_data and not self.request.delete_volumes else ""
        return self.keep_reason(resource) or resource.beyond_reach or data_rule
