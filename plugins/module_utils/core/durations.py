"""Lengths of time as people type and read them."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from .errors import Refusal
from .text import clean, printable

_UNITS = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1}
_SPELLINGS = {"wk": 604800, "hr": 3600, "hrs": 3600, "min": 60, "mins": 60, "sec": 1, "secs": 1} | {
    spelling: seconds for unit, seconds in _UNITS.items() for spelling in (unit[0], unit, f"{unit}s")
}
_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*([A-Za-z]+)\s*")
_LONGEST = timedelta(days=36500)


def duration(value: object, option: str) -> timedelta:
    """Parses a length of time such as `36h`. Refuses `36`, which has no unit, and `6M`, which may mean months."""
    text = clean(value)
    parts = _PART.findall(text[:100])
    if parts and not _PART.sub("", text) and all(unit != "M" and unit.lower() in _SPELLINGS for _, unit in parts):
        seconds = sum(float(number) * _SPELLINGS[unit.lower()] for number, unit in parts)
        if 1 <= seconds <= _LONGEST.total_seconds():
            return timedelta(seconds=seconds)
    raise Refusal(
        f"{option} '{printable(text[:60])}' is not a length of time.",
        "Give a number above zero with its unit, such as 90m, 36h, 7d or 2w.",
    )


def in_words(seconds: float) -> str:
    unit = next((unit for unit in ("day", "hour", "minute") if seconds >= 2 * _UNITS[unit]), "second")
    count = int(seconds // _UNITS[unit])
    return f"{count} {unit}{'' if count == 1 else 's'}"


def timestamp(when: datetime) -> str:
    """Formats a UTC time as `2030-06-15T12:00:00Z`."""
    return when.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
