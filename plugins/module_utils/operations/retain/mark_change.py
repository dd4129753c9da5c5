"""Which marks cluster_retain is to set or clear."""

from __future__ import annotations

from typing import NamedTuple

from ...core import marks
from ...core.errors import Refusal
from ...core.marks import Mark
from ...core.model import Resource
from ...core.request import Request
from ...core.text import clean, moment, printable
from .settings import RetainSettings

KEYS = (marks.RETAIN, marks.RETAIN_UNTIL, marks.PROTECTED)


class MarkChange(NamedTuple):
    add: tuple[Mark, ...] = ()
    remove: tuple[str, ...] = ()

    @classmethod
    def parse(cls, request: Request) -> MarkChange:
        settings = request.settings.of(RetainSettings)
        key, until = _key(settings), settings.retain_until
        if until and key not in (None, marks.RETAIN_UNTIL):
            raise Refusal(f"retain_until is set, but {key} takes no date.", "Leave out mark or retain_until.")
        if settings.clears:
            key = marks.RETAIN_UNTIL if until else key
            return cls(remove=(key,) if key else (marks.RETAIN, marks.RETAIN_UNTIL))
        if until or key == marks.RETAIN_UNTIL:
            return cls(add=(Mark(marks.RETAIN_UNTIL, _day(until, request)),))
        return cls(add=(Mark(key or marks.RETAIN),))

    @property
    def keys(self) -> set[str]:
        return {*self.remove, *(mark.key for mark in self.add)}

    def is_met_by(self, resource: Resource) -> bool:
        present = keep_marks(resource)
        return all(_has_mark(present, mark) for mark in self.add) and not any(m.key in self.remove for m in present)

    def applied_to(self, resource: Resource) -> list[Mark]:
        if self.is_met_by(resource):
            return keep_marks(resource)
        return sorted([*(mark for mark in keep_marks(resource) if mark.key not in self.keys), *self.add])


def _key(settings: RetainSettings) -> str | None:
    """Only our own marks can be set. Another word for retain, such as `keep`, can be cleared."""
    if settings.mark is None:
        return None
    mark = marks.parse(clean(settings.mark))
    if (mark.key in KEYS and not mark.value) or (settings.clears and mark.key not in KEYS and mark.retains):
        return mark.key
    raise Refusal(
        f"mark '{printable(clean(settings.mark))}' is unknown.",
        f"Use {', '.join(KEYS)}. With state=absent, you can also give another keep mark, such as keep.",
    )


def keep_marks(resource: Resource) -> list[Mark]:
    """The resource's keep marks. `retain=true` is read as `retain`, because a metadata key needs a value."""
    found = (mark for mark in marks.marks_of(resource) if mark.is_keep_mark)
    return sorted({Mark(mark.key) if mark.value == "true" else mark for mark in found})


def _has_mark(present: list[Mark], wanted: Mark) -> bool:
    same_key = [mark for mark in present if mark.key == wanted.key]
    # An existing retain=audit satisfies a request for retain, so its value is not overwritten.
    return same_key == [wanted] if wanted.value else any(mark.switched_on for mark in same_key)


def _day(text: str, request: Request) -> str:
    until = moment(text)
    if until is None:
        raise Refusal(f"retain_until '{text}' is not a date.", "Write the last day to stay as YYYY-MM-DD.")
    # A time with a zone can have one date locally and another in UTC. Use the later one.
    day = max(until.date().isoformat(), text[:10])
    if day < request.now.date().isoformat():
        raise Refusal(f"retain_until {day} has passed, so it would keep nothing.", "Give today or a later day (UTC).")
    return day
