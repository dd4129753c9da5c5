"""Tells the time by the cloud's clock.

If the machine that runs Ansible has the wrong time, that must not expire a cluster or end a retention early.
"""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime

# A Date header has whole seconds and arrives late, so a smaller difference is noise.
SMALLEST_OFFSET = timedelta(seconds=5)


class Clock:
    """Uses this machine's clock until a provider reports the cloud's time."""

    def __init__(self) -> None:
        self._offsets: dict[str, timedelta] = {}

    def now(self) -> datetime:
        """If providers disagree, returns the earliest time, because fewer resources have expired by then."""
        return datetime.now(timezone.utc) + min([*self._offsets.values()], default=timedelta())

    def set(self, provider: str, told: datetime) -> None:
        offset = told - datetime.now(timezone.utc)
        self._offsets[provider] = offset if abs(offset) > SMALLEST_OFFSET else timedelta()

    def set_from_header(self, provider: str, date: str | None) -> None:
        """`date` is the Date header of a reply."""
        try:
            self.set(provider, parsedate_to_datetime(date or ""))
        except (TypeError, ValueError):
            return
