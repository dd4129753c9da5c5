"""Logs in to Keystone, and says what went wrong when that fails."""

from __future__ import annotations

import threading
from typing import Any
from urllib.parse import urlsplit

from ...core.errors import AccessFault, CloudError, Fault, Retryable
from ...core.timing import Deadline, retrying


def without_userinfo(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


class Login:
    """One token for all threads. A secret that Keystone has rejected is never sent again."""

    def __init__(self, region: Any) -> None:
        self.region = region
        self.auth_url = without_userinfo(str(region.config.get("auth", {}).get("auth_url") or ""))
        if not self.auth_url.startswith(("http://", "https://")):
            raise AccessFault(
                Fault.MISCONFIGURED,
                f"Cloud '{region.name}' has no auth_url that starts with https:// or http://.",
                "Correct auth.auth_url in clouds.yaml.",
            )
        self.session = region.get_session()
        # keystoneauth's AccessInfo: the token, its project, roles and catalog.
        self.access: Any = None
        self._lock = threading.Lock()
        self._rejection: AccessFault | None = None

    def first(self, deadline: Deadline) -> None:
        try:
            retrying(lambda: self._authenticate(max(0.5, min(10.0, deadline.remaining))), deadline)
        except Retryable as error:
            raise AccessFault(
                Fault.UNREACHABLE,
                f"Keystone at {self.auth_url} cannot be reached: {error}.",
                "Check auth_url, the network and any proxy.",
            ) from None

    def renew(self, spent_token: str, timeout: float) -> None:
        with self._lock:
            if self.access.auth_token == spent_token:
                try:
                    self._authenticate(timeout)
                except AccessFault as fault:
                    raise CloudError(f"the token ran out and a new login failed: {fault.cause}") from None

    def rescope(self, project_id: str, deadline: Deadline) -> None:
        """Moves to another project in which the same user has a role."""
        auth = self.session.auth
        for plugin in filter(None, (auth, getattr(auth, "_plugin", None))):
            for field, value in (("project_id", project_id), ("project_name", None)):
                setattr(plugin, field if hasattr(plugin, field) else f"_{field}", value)
        self.first(deadline)

    def _authenticate(self, timeout: float) -> None:
        if self._rejection:
            raise self._rejection
        self.session.timeout = timeout
        try:
            if self.access is not None:
                self.session.auth.invalidate()
            self.access = self.session.auth.get_access(self.session)
        except Exception as error:
            failure = self._explain(error)
            if isinstance(failure, AccessFault):
                self._rejection = failure
            raise failure from None

    def _explain(self, error: Exception) -> Exception:
        from keystoneauth1 import exceptions

        status = getattr(error, "http_status", None) or 0
        if isinstance(error, exceptions.SSLError) or "SSL exception" in str(error):
            return AccessFault(
                Fault.UNTRUSTED_CERTIFICATE,
                f"The certificate of {self.auth_url} is not trusted.",
                "Set openstack_ca_cert, or cacert in clouds.yaml, to the CA that signed it.",
            )
        if isinstance(error, exceptions.ConnectTimeout):
            return Retryable("it did not answer in time")
        if isinstance(error, (exceptions.ConnectionError, exceptions.DiscoveryFailure)):
            return Retryable("no connection, or no Keystone there")
        if status == 429 or status >= 500 or isinstance(error, (exceptions.InvalidResponse, KeyError, ValueError)):
            return Retryable(f"it answered {status or 'with something other than a token'}")
        if status in (401, 403, 404):
            return AccessFault(
                Fault.WRONG_SECRET,
                f"Keystone at {self.auth_url} rejected the login of cloud '{self.region.name}' ({status}): "
                "the password or secret is wrong, or so is the user, domain or project.",
                "Correct them in clouds.yaml.",
            )
        return AccessFault(
            Fault.MISCONFIGURED,
            f"The login to {self.auth_url} failed with {type(error).__name__}.",
            f"Check the auth settings of cloud '{self.region.name}': the user and the project each need a domain.",
        )
