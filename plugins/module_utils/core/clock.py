"""The time by the cloud's clock. A controller whose own clock is wrong must not age a cluster or end a retention."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime

# A Date header has whole seconds and arrives late, so a smaller difference is noise.
SMALLEST_OFFSET = timedelta(seconds=5)


class Clock:
    """This machine's clock, until a provider has told the cloud's."""

    def __init__(self) -> None:
        self._offsets: dict[str, timedelta] = {}

    def now(self) -> datetime:
        """Where providers disagree, the earliest time counts, since it deletes least."""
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
