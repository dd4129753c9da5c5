"""Why a resource is marked to stay (rules 3 and 5)."""

from __future__ import annotations

from datetime import date

from . import marks
from .evidence import Evidence
from .marks import Mark
from .model import Ref, Resource
from .request import Request
from .selection import named_by
from .text import moment


def retaining_mark(resource: Resource, today: date, retain_tags: tuple[Mark, ...] = ()) -> str:
    """The reason that its own marks give, or an empty string."""
    for mark in marks.marks_of(resource):
        if mark.key == marks.RETAIN and mark.switched_on:
            return f"marked {mark}"
        if mark.key == marks.RETAIN_UNTIL:
            until = moment(mark.value)
            if until is None:
                return f"marked {mark}, a date that cannot be read"
            # A time with a zone may fall on two dates: the later one counts.
            if until.date() >= today or mark.value[:10] >= today.isoformat():
                return f"marked {mark}"
        for wanted in retain_tags:
            if mark.slashed_key == wanted.slashed_key and wanted.value.lower() in ("", mark.value.lower()):
                return f"marked {mark}, which is in retain_tags"
    return ""


class Retention:
    def __init__(self, evidence: Evidence, request: Request) -> None:
        self._evidence = evidence
        self._request = request
        self._tags = tuple(map(marks.parse, request.retain_tags))
        self.named: set[Ref] = {
            ref for refs in named_by(request.retain_ids, evidence.inventory).values() for ref in refs
        }

    def mark_on(self, resource: Resource) -> str:
        return retaining_mark(resource, self._request.now.date(), self._tags)

    def wish(self, resource: Resource) -> str:
        """Why someone wants it kept, or an empty string."""
        if resource.ref in self.named:
            return "named in retain_ids"
        keep = self._evidence.keeps.get(resource.ref)
        return self.mark_on(resource) or (keep.reason if keep else "")

    def reason(self, resource: Resource) -> str:
        is_data = resource.holds_data and resource.ref not in self._evidence.node_disks
        data_rule = "it holds data, and delete_volumes is false" if is_data and not self._request.delete_volumes else ""
        return self.wish(resource) or resource.beyond_reach or data_rule
