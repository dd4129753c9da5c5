"""Sends requests through Google's client library, and raises the errors of core/errors.py."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ....core.discovery.provider import Context
from ....core.errors import (
    AccessFault,
    CloudError,
    Fault,
    Forbidden,
    MissingLibrary,
    RateLimited,
    Retryable,
    Stale,
    misconfigured,
)
from ....core.http_status import error_for_status, is_transient, transient_error
from ....core.limits import within_limit
from ....core.request_timer import RequestTimer
from ....core.text import printable
from ....core.timing import retry_after
from .credentials import GoogleLogin

_SCOPES = ["https://www.googleapis.com/auth/ndev.clouddns.readwrite", "https://www.googleapis.com/auth/cloud-platform"]
_LOGIN_SERVICE = "Google's login service"
_RATE_LIMITS = {"rateLimitExceeded", "userRateLimitExceeded", "RATE_LIMIT_EXCEEDED"}
_OUT_OF_DATE = {"conditionNotMet", "preconditionFailed", "alreadyExists", "containerNotEmpty"}


class Denied(Forbidden):
    def __init__(self, message: str, reasons: set[str]) -> None:
        super().__init__(message)
        self.reasons = reasons


class LoginRefused(CloudError):
    """The key or the token no longer works."""


class UntrustedGoogleEndpoint(CloudError):
    """The server's certificate failed verification."""


class CloudDnsClient:
    def __init__(self, login: GoogleLogin, context: Context) -> None:
        try:
            import requests
            from google.auth.transport.requests import AuthorizedSession, Request
            from google.cloud import dns
        except ImportError:
            raise MissingLibrary("google-cloud-dns", "reach Google Cloud DNS", sys.executable) from None
        self.login, self.context = login, context
        credentials = _credentials(login)
        self._token_session = requests.Session()
        self._session = AuthorizedSession(
            credentials, max_refresh_attempts=1, auth_request=Request(self._token_session)
        )
        self._session.mount(login.endpoint, requests.adapters.HTTPAdapter(pool_maxsize=context.request.concurrency))
        self._session.hooks["response"].append(self._note_time)
        for session, name in ((self._session, login.endpoint), (self._token_session, _LOGIN_SERVICE)):
            session.send = partial(self._send, session.send, name)  # type: ignore[method-assign]
        library = dns.Client(login.project, credentials, self._session, client_options={"api_endpoint": login.endpoint})
        # Use the library's private connection: its public classes drop a zone's labels, and raise KeyError on a record
        # with a routing policy.
        self._api_request = library._connection.api_request

    def get(self, path: str, **query: Any) -> Any:
        return self.context.deadline.read(partial(self._request, "GET", path, query_params=query))

    def pages(self, path: str, key: str, **query: Any) -> Iterator[dict[str, Any]]:
        return within_limit(self._pages(path, key, query), f"Cloud DNS's listing of {key}")

    def _pages(self, path: str, key: str, query: dict[str, Any]) -> Iterator[dict[str, Any]]:
        seen = set()
        while True:
            page = self.get(path, **query)
            yield from page.get(key, ())
            if not (token := page.get("nextPageToken")):
                return
            if token in seen:
                raise CloudError(f"Cloud DNS gave the same page of {key} twice")
            self.context.deadline.require_time_for(key)
            seen.add(token)
            query["pageToken"] = token

    def write(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        self.context.guard.allow(f"{method} {path}")
        return self._request(method, path, data=body)

    def granted(self, zone: str, permissions: list[str]) -> set[str]:
        """Returns which of the permissions the login has on a zone. The request is a POST, but it changes nothing."""
        reply = self._request("POST", f"/managedZones/{zone}:testIamPermissions", data={"permissions": permissions})
        return set(reply.get("permissions", ()))

    def close(self) -> None:
        self._session.close()
        self._token_session.close()

    def _send(self, send: Callable[..., Any], name: str, request: Any, **options: Any) -> Any:
        """Sends each request, including those that Google's library makes to log in."""
        timer = RequestTimer(self.context.deadline)
        # Pass `verify` with each request, because REQUESTS_CA_BUNDLE overrides `session.verify`.
        verify = options.get("verify", True) if self.login.verify is True else self.login.verify
        try:
            reply = send(request, **{**options, "timeout": (timer.connect, timer.read), "verify": verify})
        except OSError as error:
            raise timer.explain(error, name) or error from None
        if name == _LOGIN_SERVICE and is_transient(status := reply.status_code):
            # The library's own error would have neither the status nor Retry-After.
            raise transient_error(status, f"{name} answered {status}", reply.headers.get("Retry-After"))
        return reply

    def _request(self, method: str, path: str, **request: Any) -> Any:
        import requests
        from google.api_core.exceptions import GoogleAPICallError
        from google.auth import exceptions

        try:
            reply = self._api_request(method, f"/projects/{self.login.project}{path}", timeout=None, **request)
        except GoogleAPICallError as error:
            raise _translated(f"{method} {path or 'project'}", error.response) from None
        except (exceptions.RefreshError, exceptions.OAuthError) as error:
            raise self._login_error(error) from None
        except (exceptions.TransportError, requests.RequestException, ValueError) as error:
            cause = error.__cause__ if isinstance(error, exceptions.TransportError) and error.__cause__ else error
            where = _LOGIN_SERVICE if cause is not error else self.login.endpoint
            if isinstance(cause, requests.exceptions.SSLError) and "CERTIFICATE_VERIFY_FAILED" in str(cause):
                raise UntrustedGoogleEndpoint(f"the certificate of {where} is not trusted") from None
            raise Retryable(f"no usable reply from {where} ({type(cause).__name__})") from None
        if method != "DELETE" and not isinstance(reply, dict):
            raise Retryable(f"no usable reply from {self.login.endpoint}")
        return reply

    def _note_time(self, response: Any, **_: Any) -> None:
        self.context.request.clock.set_from_header("clouddns", response.headers.get("Date"))

    def _login_error(self, error: Any) -> CloudError:
        if self.login.token:
            return LoginRefused("Google does not accept the access token")
        if error.retryable:
            return Retryable(f"{_LOGIN_SERVICE} is not answering")
        reply = _oauth_reply(error)
        said = printable(str(reply.get("error_description") or reply.get("error") or "no reason given")[:200])
        who = f"the key of {self.login.key['client_email']}" if self.login.key else "the default credentials"
        return LoginRefused(f"Google does not accept {who}: {said.rstrip('.')}")


def _oauth_reply(error: Exception) -> dict[str, Any]:
    """The login service's error body. After a federated login it is still text."""
    body = error.args[1] if len(error.args) > 1 else None
    try:
        body = json.loads(body) if isinstance(body, str) else body
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _credentials(login: GoogleLogin) -> Any:
    import google.auth
    from google.oauth2 import credentials, service_account

    if login.token:
        return credentials.Credentials(login.token)
    try:
        if login.key:
            return service_account.Credentials.from_service_account_info(login.key, scopes=_SCOPES)
        return google.auth.default(scopes=_SCOPES)[0]
    except google.auth.exceptions.DefaultCredentialsError:
        fix = "Run gcloud auth application-default login, or set dns_service_account_file."
        raise misconfigured("Google's default credentials were not found.", fix) from None
    except Exception:  # Each crypto library raises its own errors, and their text may quote the key.
        cause = "The service account's private_key is damaged."
        raise AccessFault(Fault.WRONG_SECRET, cause, "Download a new JSON key.") from None


def _translated(request: str, response: Any) -> Exception:
    try:
        error = response.json()["error"]
        reasons = {part.get("reason", "") for key in ("errors", "details") for part in error.get(key, ())}
        said = printable(str(error.get("message", ""))[:300])
    except (ValueError, LookupError, TypeError, AttributeError):
        reasons, said = set(), ""
    status = response.status_code
    message = f"Cloud DNS answered {status} to {request}" + (f": {said}" if said else "")
    if reasons & _RATE_LIMITS:
        return RateLimited(message, retry_after(response.headers.get("Retry-After")))
    if is_transient(status):
        return transient_error(status, message, response.headers.get("Retry-After"))
    if status == 412 or reasons & _OUT_OF_DATE:
        return Stale(message)
    if status == 403:
        return Denied(message, reasons)
    if status == 401:
        return LoginRefused(message)
    if status == 409:
        return Retryable(message)
    if status == 404 and not said:
        # A 404 without Google's error body comes from a wrong endpoint, and does not mean that the resource is gone.
        return CloudError(message)
    return error_for_status(status, message)
