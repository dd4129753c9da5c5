"""The run's deadline, and retries that respect it."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from datetime import datetime, timezone
from email.utils import parsedate_to_datetime
from typing import TypeVar

from .errors import Retryable

T = TypeVar("T")

FIRST_CONTACT_SECONDS = 20.0
LONGEST_REQUEST_SECONDS = 60.0
LONGEST_PAUSE_SECONDS = 15.0


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def passed(self) -> bool:
        return self.remaining == 0

    def within(self, seconds: float) -> Deadline:
        return Deadline(min(seconds, self.remaining))

    def first_contact(self) -> Deadline:
        return self.within(FIRST_CONTACT_SECONDS)

    def request_timeout(self) -> float:
        """The timeout for one request. It is short enough to leave time for a retry if the request hangs."""
        share = max(self.seconds / 3, min(self.seconds, 10.0))
        return max(0.5, min(LONGEST_REQUEST_SECONDS, share, self.remaining))


def backoff(attempt: int, error: Retryable) -> float:
    """Seconds before the next try; `attempt` counts from 1."""
    ceiling = min(LONGEST_PAUSE_SECONDS, 0.2 * 2 ** min(attempt - 1, 10))
    return error.retry_after + random.uniform(ceiling / 2, ceiling)


def retrying(action: Callable[[], T], deadline: Deadline) -> T:
    """Retries a login or a listing until the deadline.

    It sleeps, so executor jobs raise Retryable instead of using it.
    """
    attempt = 0
    while True:
        try:
            return action()
        except Retryable as error:
            attempt += 1
            pause = backoff(attempt, error)
            if pause >= deadline.remaining:
                raise
            time.sleep(pause)


def retry_after(header: str | None) -> float:
    """Returns the seconds to wait for a Retry-After header, which holds either seconds or a date."""
    text = (header or "").strip()
    if text.isascii() and text.isdigit():
        return float(text[:9])
    try:
        return max(0.0, (parsedate_to_datetime(text) - datetime.now(timezone.utc)).total_seconds())
    except (TypeError, ValueError):
        return 0.0
