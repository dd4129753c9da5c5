"""Which clusters the reaper takes, and why it leaves the others. Pure."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import timedelta
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..core import marks
from ..core.errors import Refusal
from ..core.request import Request
from ..core.text import clean, printable, some
from ..durations import duration, in_words, timestamp
from .census import Sighting


class Ruling(NamedTuple):
    due: bool
    reason: str


@dataclass(frozen=True)
class Criteria:
    patterns: tuple[str, ...] = ()
    older_than: timedelta | None = None
    delete_volumes: bool = False

    @classmethod
    def parse(cls, request: Request) -> Criteria:
        patterns, age = _patterns(request.options.get("name_pattern")), clean(request.options.get("older_than"))
        if patterns and not age:
            raise Refusal("name_pattern is set without older_than.", "Say how old a match must be, such as 7d.")
        if age and not patterns:
            raise Refusal("older_than is set without name_pattern.", "Give one, such as ci-*; * takes every name.")
        return cls(patterns, duration(age, "older_than") if age else None, request.delete_volumes)

    def rule(self, sighting: Sighting) -> Ruling:
        lifetime, age = sighting.lifetime, sighting.age
        if reason := reprieve(sighting) or self._nothing_to_take(sighting):
            return Ruling(False, reason)
        if not sighting.cluster.settled:
            return Ruling(False, "its marks do not tell its name; delete it with cluster_name and cluster_namespace")
        if age is None:
            return Ruling(False, "its age is unknown")
        if lifetime.expires:
            return Ruling(True, f"expired at {timestamp(lifetime.expires)}")
        pattern = next((pattern for pattern in self.patterns if _matches(sighting, pattern)), None)
        if pattern is None or self.older_than is None:
            return Ruling(False, "it has no expiry" + (", and its name does not match" if self.patterns else ""))
        due = age > self.older_than.total_seconds()
        return Ruling(due, f"it matches {pattern}, {'and is' if due else 'but is only'} {in_words(age)} old")

    def _nothing_to_take(self, sighting: Sighting) -> str:
        if not sighting.lifetime.has_unretained:
            return "all that is left of it is retained or shared"
        if not (sighting.lifetime.has_more_than_data or self.delete_volumes):
            return "only its data is left, and delete_volumes is false"
        return ""


def reprieve(sighting: Sighting) -> str:
    """What someone has marked to keep the reaper off it, or an empty string."""
    lifetime = sighting.lifetime
    if sighting.protected_by:
        return f"{marks.PROTECTED} is set on {some(sighting.protected_by, 2)}"
    if lifetime.unreadable:
        return f"it is marked {lifetime.unreadable}, a time that cannot be read"
    if lifetime.expires and not sighting.expired:
        return f"it does not expire until {timestamp(lifetime.expires)}"
    return ""


def _matches(sighting: Sighting, pattern: str) -> bool:
    cluster = sighting.cluster
    return fnmatchcase(f"{cluster.namespace}/{cluster.name}" if "/" in pattern else cluster.name, pattern)


def _patterns(value: object) -> tuple[str, ...]:
    """Not text.items, which would take the brackets off `ci-[0-9]`."""
    parts = value if isinstance(value, (list, tuple)) else [value]
    pieces = (clean(piece).strip("'\"") for part in parts for piece in re.split(r"[,\s]+", clean(part)))
    patterns = tuple(piece for piece in pieces if piece not in ("", "-"))
    for pattern in patterns:
        if re.search(r"[$|()+\\]|^\^|\.\*$", pattern) or pattern.count("[") != pattern.count("]"):
            raise Refusal(
                f"name_pattern '{printable(pattern[:100])}' is not a shell pattern.",
                "Use *, ? and [], as in ci-*. It is not a regular expression.",
            )
    return patterns
