"""A loopback proxy that records requests and makes chosen ones go wrong, in front of any plain HTTP servers.

with Proxy({"dns": "http://127.0.0.1:8053"}) as proxy:
    proxy.on("dns", "POST", "/changes", nth=1).answer(429, headers={"Retry-After": "2"})
    use(proxy.url("dns"))
"""

from __future__ import annotations

import contextlib
import http.client
import json
import re
import socket
import socketserver
import struct
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import urlsplit

HOP_HEADERS = {"connection", "keep-alive", "transfer-encoding", "content-length", "host", "accept-encoding"}


@dataclass
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes

    def edit_json(self, change: Callable[[Any], Any]) -> None:
        """`change` returns the new document, or edits it in place and returns None."""
        document = json.loads(self.body)
        changed = change(document)
        self.body = json.dumps(document if changed is None else changed).encode()


@dataclass
class Exchange:
    service: str
    method: str
    path: str  # with the query
    headers: dict[str, str]  # names in lower case
    body: bytes
    time: float = field(default_factory=time.time)
    status: int | None = None  # what the client got; None while in flight, or if it got no reply
    forwarded: bool = False

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def writes(self) -> bool:
        return self.method not in ("GET", "HEAD") and not self.path.startswith("/v3/auth/tokens")


Forward = Callable[[], "Reply | None"]  # None stands for a connection that is reset


class Rule:
    """Which requests, and then, by one of the methods below, what happens to them."""

    def __init__(self, proxy: Proxy, fits: Callable[[Exchange], bool], first: int, times: int | None) -> None:
        self._proxy, self._fits, self._first, self._times = proxy, fits, first, times
        self._seen = 0
        self.hits = 0  # assert on this: a rule that never fired proves nothing
        self.action: Callable[[Exchange, Forward], Reply | None] | None = None

    def takes(self, exchange: Exchange) -> bool:
        if not self.action or not self._fits(exchange):
            return False
        self._seen += 1
        if self._seen < self._first or self.hits == self._times:
            return False
        self.hits += 1
        return True

    def do(self, action: Callable[[Exchange, Forward], Reply | None]) -> Rule:
        self.action = action
        return self

    def remove(self) -> None:
        self.action = None

    def answer(self, status: int, body: Any = None, headers: Mapping[str, str] | None = None) -> Rule:
        """Reply without forwarding. A body that is not text is sent as JSON."""
        if body is None:
            body = "" if status in (202, 204) else {"error": {"code": status, "message": "Refused by the test proxy"}}
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        headers = {"Content-Type": "text/plain" if isinstance(body, str) else "application/json", **(headers or {})}
        return self.do(lambda _exchange, _forward: Reply(status, dict(headers), content))

    def html(self, status: int = 502) -> Rule:
        """What a load balancer or a captive portal answers."""
        page = f"<html><head><title>{status}</title></head><body><h1>Something went wrong</h1></body></html>"
        return self.answer(status, page, {"Content-Type": "text/html"})

    def reset(self) -> Rule:
        return self.do(lambda _exchange, _forward: None)

    def hang(self) -> Rule:
        """Neither forward nor reply, until the proxy closes."""

        def action(_exchange: Exchange, _forward: Forward) -> None:
            self._proxy.closed.wait()

        return self.do(action)

    def lose_reply(self) -> Rule:
        """The server does the work, and the client sees a reset."""

        def action(_exchange: Exchange, forward: Forward) -> None:
            forward()

        return self.do(action)

    def before(self, callback: Callable[[Exchange], object]) -> Rule:
        """Run the callback, which may block or change the request, then forward."""

        def action(exchange: Exchange, forward: Forward) -> Reply | None:
            callback(exchange)
            return forward()

        return self.do(action)

    def after(self, callback: Callable[[Exchange], object]) -> Rule:
        """Forward, run the callback, and only then let the client have the reply."""

        def action(exchange: Exchange, forward: Forward) -> Reply | None:
            reply = forward()
            callback(exchange)
            return reply

        return self.do(action)

    def edit_json(self, change: Callable[[Any], Any]) -> Rule:
        """Forward, and pass a successful reply's document through `change`."""

        def action(_exchange: Exchange, forward: Forward) -> Reply | None:
            reply = forward()
            if reply and reply.status < 300 and reply.body:
                reply.edit_json(change)
            return reply

        return self.do(action)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _serve(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        exchange = Exchange(self.server.service, self.command, self.path, headers, self._read_body())
        reply = self.server.proxy.handle(exchange)
        if reply is None:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            return
        exchange.status = reply.status
        self.send_response_only(reply.status)
        for name, value in {**reply.headers, "Content-Length": str(len(reply.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the client gave up, or was killed
            super().handle()


class _Listener(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, proxy: Proxy, service: str, upstream: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.proxy, self.service = proxy, service
        self.upstream = urlsplit(upstream).netloc
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):  # raised when the proxy shuts the socket
            while True:
                self.process_request(*self.get_request())

    def shutdown_request(self, request: Any) -> None:
        self.close_request(request)  # a half-close first would turn a reset into an orderly end


class Proxy:
    """Listens on one port for each upstream, so paths stay as they are. Links in replies lead back to the proxy."""

    def __init__(self, upstreams: Mapping[str, str]) -> None:
        self.exchanges: list[Exchange] = []
        self.closed = threading.Event()
        self.most_in_flight = 0
        self._in_flight = 0
        self._rules: list[Rule] = []
        self._errors: list[BaseException] = []
        self._lock = threading.Lock()
        self._listeners: dict[str, _Listener] = {}
        for service, upstream in upstreams.items():
            self.add(service, upstream)

    def add(self, service: str, upstream: str) -> None:
        self._listeners[service] = _Listener(self, service, upstream)

    def url(self, service: str) -> str:
        return f"http://{self._listeners[service].address}"

    def on(
        self,
        service: str | None = None,
        method: str | None = None,
        path: str = "",
        *,
        nth: int | None = None,
        times: int | None = None,
        where: Callable[[Exchange], bool] | None = None,
    ) -> Rule:
        """A rule for every request that fits; `path` is a pattern searched for in the path and query.

        `times=2` takes the first two, `nth=3` the third alone, and both together the third and fourth.
        Where several rules take a request, the oldest acts first.
        """
        if service and service not in self._listeners:
            raise ValueError(f"No service {service!r} here; choose from {', '.join(self._listeners)}")

        def fits(exchange: Exchange) -> bool:
            named = service in (None, exchange.service) and method in (None, exchange.method)
            return named and bool(re.search(path, exchange.path)) and (not where or where(exchange))

        self._rules.append(Rule(self, fits, nth or 1, 1 if nth and times is None else times))
        return self._rules[-1]

    def requests(self, service: str | None = None, method: str | None = None, path: str = "") -> list[Exchange]:
        named = [e for e in self.exchanges if service in (None, e.service) and method in (None, e.method)]
        return [exchange for exchange in named if re.search(path, exchange.path)]

    def writes(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.writes]

    def handle(self, exchange: Exchange) -> Reply | None:
        rules = iter(list(self._rules))

        def onward() -> Reply | None:
            with self._lock:
                action = next((rule.action for rule in rules if rule.takes(exchange)), None)
            return action(exchange, onward) if action else self._forward(exchange)

        with self._lock:
            self.exchanges.append(exchange)
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            return onward()
        except Exception as error:  # a test's callback failed; close() raises it in the test
            self._errors.append(error)
            return None
        finally:
            with self._lock:
                self._in_flight -= 1

    def _forward(self, exchange: Exchange) -> Reply | None:
        own = self._listeners[exchange.service]
        headers = {name: value for name, value in exchange.headers.items() if name not in HOP_HEADERS}
        exchange.forwarded = True
        with contextlib.closing(http.client.HTTPConnection(own.upstream, timeout=600)) as connection:
            try:
                connection.request(exchange.method, exchange.path, exchange.body or None, headers)
                answer = connection.getresponse()
                body = answer.read()
            except (OSError, http.client.HTTPException):
                return None
        addresses = {listener.upstream: listener.address for listener in [*reversed(self._listeners.values()), own]}

        def relink(text: str) -> str:
            return re.sub(r"127\.0\.0\.1:\d+", lambda found: addresses.get(found[0], found[0]), text)

        kept = {name: relink(value) for name, value in answer.getheaders() if name.lower() not in HOP_HEADERS}
        return Reply(answer.status, kept, relink(body.decode("latin-1")).encode("latin-1"))

    def close(self) -> None:
        self.closed.set()
        for listener in self._listeners.values():
            with contextlib.suppress(OSError):
                listener.socket.shutdown(socket.SHUT_RDWR)
            listener.socket.close()
        if self._errors:
            raise self._errors[0]

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
