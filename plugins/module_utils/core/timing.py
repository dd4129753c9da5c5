"""The run's deadline, and retries that respect it."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from email.utils import parsedate_to_datetime
from typing import TypeVar

from .errors import CloudError, RateLimited, Retryable, Slow, Unreachable

T = TypeVar("T")

FIRST_REQUEST_SECONDS = 60.0
LONGEST_PAUSE_SECONDS = 15.0
# How long a read is repeated after a connection was first refused, or could not be made.
UNREACHABLE_SECONDS = 10.0
# How long a read is repeated while a service answers with errors, and shows no sign of being only slow.
OUTAGE_SECONDS = 90.0
# The same, once the run has waited that long in vain. Each round of listing would otherwise wait again.
LATER_OUTAGE_SECONDS = 10.0


class Deadline:
    def __init__(
        self, seconds: float, variable: str = "teardown_timeout", abandoned: Callable[[], bool] = lambda: False
    ) -> None:
        """`variable` is the option that sets `seconds`. It is empty for a module that has none."""
        self.seconds, self.variable, self.abandoned = seconds, variable, abandoned
        self._end = time.monotonic() + seconds
        self._request_seconds = min(FIRST_REQUEST_SECONDS, max(seconds / 2, min(seconds, 10.0)))
        self._listing = False
        self.outage_seconds = OUTAGE_SECONDS

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def passed(self) -> bool:
        return self.remaining == 0

    @property
    def name(self) -> str:
        return self.variable or "the time limit"

    @property
    def advice(self) -> str:
        """What to do about a wait that did not fit, as the last clause of a message."""
        seconds = f"{self.seconds:g} s"
        return f"to wait longer, raise {self.variable} (now {seconds})" if self.variable else f"the limit is {seconds}"

    def within(self, seconds: float) -> Deadline:
        return Deadline(min(seconds, self.remaining), self.variable, self.abandoned)

    def request_timeout(self) -> float:
        """Seconds to wait for one answer. At first it leaves time to send the request again, in case it was lost."""
        return max(0.5, min(self._request_seconds, self.remaining))

    def note_timeout(self, waited: float) -> None:
        """Gives later requests twice as long, since the service may be slow and not stuck."""
        self._request_seconds = max(self._request_seconds, 2 * waited)

    def sleep(self, seconds: float) -> bool:
        """Returns False, without waiting further, if the pause would pass the deadline or the run is stopped."""
        if seconds >= self.remaining:
            return False
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if self.abandoned():
                return False
            time.sleep(min(left, 0.25))
        return True

    def require_time_for(self, listing: str) -> None:
        """Call this before each later page."""
        if self.passed:
            raise CloudError(f"the listing of {listing} had not ended when {self.name} was reached")

    @contextmanager
    def listing(self) -> Iterator[None]:
        """Inside this block, `read` waits for a rate limit."""
        before, self._listing = self._listing, True
        try:
            yield
        finally:
            self._listing = before

    def read(self, send: Callable[[], T]) -> T:
        """Sends one read. During a listing it waits for a rate limit, and repeats only this request.

        A listing that started again might never get past the limit. The read before a write must not wait here,
        because what was read before the pause would be out of date.
        """
        return retrying(send, self, RateLimited) if self._listing else send()


def backoff(attempt: int, error: Retryable) -> float:
    """Seconds before the next try; `attempt` counts from 1."""
    ceiling = min(LONGEST_PAUSE_SECONDS, 0.2 * 2 ** min(attempt - 1, 10))
    return error.retry_after + random.uniform(ceiling / 2, ceiling)


def retrying(action: Callable[[], T], deadline: Deadline, errors: type[Retryable] = Retryable) -> T:
    """Repeats a login or a listing. A slow service gets until the deadline, and one that is down gets less.

    It sleeps, so executor jobs raise Retryable instead of using it.
    """
    attempt, down_since = 0, None
    while True:
        try:
            return action()
        except errors as error:
            if error.given_up:
                raise
            attempt += 1
            pause, now = backoff(attempt, error), time.monotonic()
            down_since = None if isinstance(error, Slow) else down_since or now
            too_long = down_since and now + pause - down_since > _outage_limit(error, deadline)
            if too_long or not deadline.sleep(pause):
                error.given_up = True
                if too_long and not isinstance(error, Unreachable):
                    deadline.outage_seconds = LATER_OUTAGE_SECONDS
                if isinstance(error, Slow) and not deadline.abandoned():
                    asked = f", and asked for a pause of {error.retry_after:.0f} s" if error.retry_after else ""
                    error.args = (f"{str(error).rstrip('.')}{asked}; {deadline.advice}",)
                raise


def _outage_limit(error: Retryable, deadline: Deadline) -> float:
    # A service that stays down must leave time for the work that does not need it.
    return min(UNREACHABLE_SECONDS if isinstance(error, Unreachable) else deadline.outage_seconds, deadline.seconds / 5)


def retry_after(header: str | None) -> float:
    """Returns the seconds to wait for a Retry-After header, which holds either seconds or a date."""
    text = (header or "").strip()
    if text.isascii() and text.isdigit():
        return float(text[:9])
    try:
        return max(0.0, (parsedate_to_datetime(text) - datetime.now(timezone.utc)).total_seconds())
    except (TypeError, ValueError):
        return 0.0
