"""The fault proxy, for a server that speaks HTTPS."""

from __future__ import annotations

import http.client
import socket
import ssl
from contextlib import closing
from pathlib import Path

from tests.lab.proxy import HOP_HEADERS, Exchange, Proxy, Reply, _Listener


class _TlsListener(_Listener):
    proxy: TlsProxy

    def get_request(self) -> tuple[socket.socket, object]:
        connection, address = super().get_request()
        return self.proxy.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address

    def handle_error(self, request: object, client_address: object) -> None:
        """A killed client leaves TLS without a goodbye."""


class TlsProxy(Proxy):
    def __init__(self, service: str, upstream: str, upstream_ca: Path | str | None, tls: ssl.SSLContext) -> None:
        """With no `upstream_ca`, the server behind it speaks plain HTTP."""
        super().__init__({})
        self.tls, self._trust = tls, upstream_ca and ssl.create_default_context(cafile=upstream_ca)
        self._listener = self._listeners[service] = _TlsListener(self, service, upstream)
        self.port = self._listener.server_address[1]

    def _forward(self, exchange: Exchange) -> Reply | None:
        if not self._trust:
            return super()._forward(exchange)
        headers = {name.title(): value for name, value in exchange.headers.items() if name not in HOP_HEADERS}
        exchange.forwarded = True
        with closing(http.client.HTTPSConnection(self._listener.upstream, context=self._trust)) as connection:
            try:
                connection.request(exchange.method, exchange.path, exchange.body or None, headers)
                answer = connection.getresponse()
                kept = {name: value for name, value in answer.getheaders() if name.lower() not in HOP_HEADERS}
                return Reply(answer.status, kept, answer.read())
            except (OSError, http.client.HTTPException):
                return None
