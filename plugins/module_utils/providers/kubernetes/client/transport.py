"""Sends HTTPS requests to one API server through the official client, and raises the errors of core/errors.py."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlencode

from ....core.discovery.provider import Context
from ....core.errors import AccessFault, CloudError, MissingLibrary, Outdated, Retryable
from ....core.http_status import error_for_status
from ....core.request_timer import RequestTimer
from ....core.text import printable
from ....core.timing import retry_after
from ....domain.capi.fields import Object, dig
from .api_server import ApiServer
from .login import api_client


class Unauthorized(CloudError):
    """The API server answered 401, even after a new login."""


class UntrustedApiServer(CloudError):
    """The server's certificate failed verification."""


def require_library() -> None:
    try:
        import kubernetes  # noqa: F401
    except ImportError:
        raise MissingLibrary("kubernetes", "reach a Kubernetes cluster", sys.executable) from None


class Transport:
    """Uses only the official client's configuration and connection pool, since its methods change between releases."""

    def __init__(self, settings: ApiServer, context: Context) -> None:
        self.settings, self.context = settings, context
        self._client: Any = None

    def log_in(self) -> None:
        self._client = api_client(self.settings, self.context.deadline, self.context.request.concurrency)

    def close(self) -> None:
        if self._client:
            self._client.rest_client.pool_manager.clear()

    def send(
        self,
        method: str,
        path: str,
        body: Object | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        accept: str = "application/json",
    ) -> Object:
        what = printable(f"{method} {path}")
        # An access review is a POST that stores nothing.
        if method != "GET" and not path.endswith("/selfsubjectaccessreviews"):
            self.context.guard.allow(what)
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        url = self.settings.url + path + (f"?{urlencode(query)}" if query else "")
        headers = {"Accept": accept, "Content-Type": content, "User-Agent": "clusterops.teardown"}
        send = partial(self._send, what, method, url, headers, body)
        return self.context.deadline.read(send) if method == "GET" else send()

    def _send(self, what: str, method: str, url: str, headers: dict[str, str], body: Object | None) -> Object:
        reply = self._exchange(method, url, headers, body)
        if reply.status == 401:
            try:
                self.log_in()
            except AccessFault as fault:
                # Not a Refusal, because the run may have changed something by now.
                raise Unauthorized(f"{what} answered 401. {fault.cause} {fault.fix}".rstrip(". ")) from None
            reply = self._exchange(method, url, headers, body)
        self.context.request.clock.set_from_header(f"{self.settings.role} cluster", reply.headers.get("Date"))
        return _document(reply, what)

    def _with_login(self, headers: Mapping[str, str]) -> Any:
        """Adds the credentials. The result is not a dict, because each impersonated group is a header of its own."""
        from urllib3.response import HTTPHeaderDict

        settings = self._client.configuration.auth_settings().values()
        login = {auth["key"]: auth["value"] for auth in settings if auth["value"]}
        return HTTPHeaderDict([*headers.items(), *login.items(), *self.settings.impersonation])

    def _exchange(self, method: str, url: str, headers: dict[str, str], body: Object | None) -> Any:
        from urllib3 import Timeout
        from urllib3.exceptions import HTTPError

        client = self._client
        signed = self._with_login(headers)
        timer = RequestTimer(self.context.deadline)
        try:
            return client.rest_client.pool_manager.request(
                method,
                url,
                body=None if body is None else json.dumps(body).encode(),
                headers=signed,
                timeout=Timeout(connect=timer.connect, read=timer.read),
                retries=False,
                redirect=False,
            )
        except (HTTPError, OSError) as error:
            text = str(error)
            if "CERTIFICATE_VERIFY_FAILED" in text or "doesn't match" in text:
                raise UntrustedApiServer(f"the certificate of {self.settings.url} is not trusted") from None
            lost = Retryable(f"{self.settings.url} did not answer ({type(error).__name__})")
            raise timer.explain(error, self.settings.url) or lost from None


def _document(reply: Any, what: str) -> Object:
    try:
        document = json.loads(reply.data)
    except ValueError:
        document = None
    if reply.status < 300:
        if not isinstance(document, dict):
            raise Retryable(f"{what} was answered with something that is not JSON")
        return document
    message = printable(f"{what} answered {reply.status} {str(dig(document, 'message') or '')[:300]}".strip())
    if reply.status == 404 and "text/html" in reply.headers.get("Content-Type", ""):
        # The API server answers in JSON, so this 404 comes from a proxy and does not mean that the object is gone.
        raise Retryable(message, retry_after(reply.headers.get("Retry-After")))
    if reply.status == 409 and dig(document, "reason") == "Conflict":
        raise Outdated(message)
    if reply.status == 401:
        raise Unauthorized(message)
    raise error_for_status(reply.status, message, reply.headers.get("Retry-After"))
