"""Slow replies, on the real clock or on one that the test moves."""

from __future__ import annotations

import threading
import time

from urllib3.connection import HTTPConnection

from tests.lab.proxy import Reply, Rule

DELAY_HEADER = "X-Takes-Seconds"


class RealTime:
    monotonic = staticmethod(time.monotonic)

    def delay(self, rule: Rule, seconds: float, status: int | None = None) -> Rule:
        """The rule's requests are answered after `seconds`: by the service, or else with `status`."""
        return rule.do(lambda _, forward: self._late(Reply(status, {}, b"") if status else forward(), seconds))

    def _late(self, reply: Reply, seconds: float) -> Reply:
        time.sleep(seconds)
        return reply


class FakeTime(RealTime):
    """The product's clock for deadlines and retries. A pause or a slow reply moves it, and takes no real time.

    A slow reply says in a header how long it took. If that is more than the timeout that the product gave the
    connection, the read fails as the socket's would.
    """

    def __init__(self, monkeypatch) -> None:
        # Ansible's collection loader is not yet in place when pytest imports this file.
        from ansible_collections.clusterops.teardown.plugins.module_utils.core import request_timer, timing

        self._skipped, self._lock, receive = 0.0, threading.Lock(), HTTPConnection.getresponse

        def getresponse(connection):
            limit, reply = connection.timeout, receive(connection)
            seconds = float(reply.headers.get(DELAY_HEADER, 0))
            self.sleep(min(seconds, limit))
            if seconds > limit:
                raise TimeoutError("timed out")
            return reply

        monkeypatch.setattr(HTTPConnection, "getresponse", getresponse)
        for module in (timing, request_timer):
            monkeypatch.setattr(module, "time", self)

    def monotonic(self) -> float:
        return time.monotonic() + self._skipped

    def sleep(self, seconds: float) -> None:
        with self._lock:
            self._skipped += seconds

    def _late(self, reply: Reply, seconds: float) -> Reply:
        reply.headers[DELAY_HEADER] = str(seconds)
        return reply
