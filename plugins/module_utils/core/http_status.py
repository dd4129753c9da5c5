"""Turns an HTTP status into the error class that decides what happens next (docs/safety.md, rule 11)."""

from __future__ import annotations

from .errors import CloudError, Conflict, Forbidden, Gone, Outdated, RateLimited, Retryable, Slow
from .timing import retry_after


def is_transient(status: int) -> bool:
    """Whether the same request may succeed later: after a timeout, a rate limit or a server error."""
    return status in (408, 429) or status >= 500


def transient_error(status: int, message: str, retry_after_header: str | None = None) -> Retryable:
    pause = retry_after(retry_after_header)
    if status == 429 or pause:
        return RateLimited(message, pause)
    return Slow(message) if status in (408, 504) else Retryable(message)


def error_for_status(status: int, message: str, retry_after_header: str | None = None) -> CloudError:
    """The usual meaning of a status. A client handles its service's exceptions first, such as a 404 from a proxy."""
    if is_transient(status):
        return transient_error(status, message, retry_after_header)
    if status == 409:
        return Conflict(message, retry_after(retry_after_header))
    classes: dict[int, type[CloudError]] = {403: Forbidden, 404: Gone, 412: Outdated}
    return classes.get(status, CloudError)(message)
