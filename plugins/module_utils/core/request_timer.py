"""Time limits for one HTTP request, and the difference between a service that is slow and one that is not there."""

from __future__ import annotations

import errno
import socket
import time
from collections.abc import Iterator
from typing import NamedTuple

from .errors import Retryable, Slow, Unreachable
from .timing import Deadline

CONNECT_SECONDS = 10.0


class FixedTimeout(NamedTuple):
    """The user's own limit for one answer."""

    seconds: float
    # Where it was set, such as "api_timeout in clouds.yaml".
    variable: str


class RequestTimer:
    """Make one just before a request is sent, and give `connect` and `read` to the HTTP library."""

    def __init__(self, deadline: Deadline, fixed: FixedTimeout | None = None) -> None:
        self._deadline, self._began = deadline, time.monotonic()
        self._fixed = fixed if fixed and fixed.seconds < deadline.remaining else None
        self.read = max(0.5, min(fixed.seconds, deadline.remaining)) if fixed else deadline.request_timeout()
        self.connect = min(CONNECT_SECONDS, self.read)

    def explain(self, error: BaseException, subject: str = "") -> Retryable | None:
        """The error to raise if the request timed out or never connected. None for any other failure."""
        causes, prefix = list(_causes(error)), f"{subject}: " if subject else ""
        # By name, because these classes belong to requests, urllib3 and PySocks.
        names = {type(cause).__name__ for cause in causes}
        if any(isinstance(cause, socket.gaierror) for cause in causes) and "ProxyError" not in names:
            return Unreachable(f"{prefix}its name does not resolve")
        timed_out = any(isinstance(cause, TimeoutError) for cause in causes)
        # urllib3 reports a TLS handshake that hangs as a read timeout, but ends it after `connect` seconds.
        if timed_out and "ConnectTimeoutError" not in names and time.monotonic() - self._began >= self.read:
            text = f"{prefix}it did not answer within {self.read:.0f} s"
            if self._fixed:
                return Retryable(f"{text}; to wait longer, raise {self._fixed.variable}")
            self._deadline.note_timeout(self.read)
            return Slow(text)
        numbers = {cause.errno for cause in causes if isinstance(cause, OSError)}
        never_made = timed_out or "NewConnectionError" in names or numbers & {errno.EHOSTUNREACH, errno.ENETUNREACH}
        if not (never_made or errno.ECONNREFUSED in numbers or "ProxyError" in names):
            return None
        if names & {"ProxyError", "ProxyConnectionError", "SOCKS5Error"}:
            return Unreachable(f"{prefix}the proxy did not connect to it")
        if errno.ECONNREFUSED in numbers:
            return Unreachable(f"{prefix}the connection was refused")
        within = f" within {self.connect:.0f} s" if timed_out else ""
        return Unreachable(f"{prefix}no connection was made{within}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    # Stop at one of our errors: it is from an earlier request, and this one was sent while it was being handled.
    while error and not isinstance(error, Retryable):
        yield error
        error = error.__cause__ or error.__context__
