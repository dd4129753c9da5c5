"""pyvmomi's HTTP layer, with our time limits and with the status of a reply that it would drop."""

from __future__ import annotations

import threading
from http.client import HTTPException, HTTPResponse
from typing import Any

from ....core.request_timer import RequestTimer
from .sdk import SoapStubAdapter


class NotSoap(HTTPException):
    """A reply with a status that SOAP does not use, usually from vCenter's reverse proxy."""

    def __init__(self, status: int, retry_after: str | None) -> None:
        super().__init__(status)
        self.status, self.retry_after = status, retry_after


class _Response(HTTPResponse):
    def begin(self) -> None:
        super().begin()
        if self.status not in (200, 500):
            raise NotSoap(self.status, self.getheader("Retry-After"))


class Adapter(SoapStubAdapter):
    """pyvmomi has one timeout for connecting and reading, and sets it only when it opens a connection."""

    _current = threading.local()

    def time_with(self, timer: RequestTimer) -> None:
        """Sets the limits of this thread's next request."""
        self._current.timer = timer
        self.schemeArgs["timeout"] = timer.connect

    def GetConnection(self) -> Any:
        connection, timer = super().GetConnection(), self._current.timer
        if not connection.sock:
            connection.timeout = timer.connect
            try:
                connection.connect()
            except OSError:
                connection.close()
                raise
        connection.timeout, connection.response_class = timer.read, _Response
        connection.sock.settimeout(timer.read)
        return connection
