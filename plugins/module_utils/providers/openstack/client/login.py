"""Logs in to Keystone, and renews the token when it expires."""

from __future__ import annotations

import re
import threading
from typing import Any

from ....core.errors import AccessFault, CloudError, Fault, Retryable, misconfigured
from ....core.text import some, without_userinfo
from ....core.timing import Deadline, retrying
from .login_faults import Attempt, explain
from .time_limits import fixed_timeout, limit_requests

_PROJECT_SETTINGS = ("project_id", "project_name", "tenant_id", "tenant_name")
_SCOPE_SETTINGS = (*_PROJECT_SETTINGS, "project_domain_id", "project_domain_name", "domain_id", "domain_name")


class KeystoneLogin:
    """Holds one token for all threads. A rejected secret is never sent again, so that the account is not locked."""

    def __init__(self, region: Any, deadline: Deadline, api_timeout: int = 0) -> None:
        self.region, self._deadline = region, deadline
        self._settings = region.config.get("auth", {})
        self.auth_url = without_userinfo(str(self._settings.get("auth_url") or ""))
        if not self.auth_url.startswith(("http://", "https://")):
            raise misconfigured(
                f"Cloud '{region.name}' has no auth_url that starts with https:// or http://.",
                "Correct auth.auth_url in clouds.yaml.",
            )
        if re.search(r"//.*[/?#].*@", str(self._settings["auth_url"])):
            # A URL parser would read the start of the password as the host, and send the login there.
            cause = f"The auth_url of cloud '{region.name}' holds a password with /, ? or # in it."
            raise misconfigured(cause, "Put the password in auth.password.")
        fixed = fixed_timeout(api_timeout, region)
        self.session = region.get_session()
        limit_requests(self.session, deadline, fixed)
        # keystoneauth's AccessInfo: the token, its project, roles and catalog.
        self.access: Any = None
        # Keystone answers a wrong password and an unknown project alike. Trying the password alone first
        # tells them apart without sending a bad one twice, and costs a good login one more request.
        self.in_two_steps = False
        self._unscoped: Any = None
        self._lock = threading.Lock()
        self._rejection: AccessFault | None = None

    def log_in(self) -> None:
        try:
            retrying(self._authenticate, self._deadline)
        except Retryable as error:
            raise AccessFault(
                Fault.UNREACHABLE,
                f"Keystone at {self.auth_url} cannot be reached: {error}.",
                "Check auth_url, the network and any proxy.",
            ) from None

    def renew(self, spent_token: str) -> None:
        with self._lock:
            if self.access.auth_token == spent_token:
                try:
                    self._authenticate()
                except AccessFault as fault:
                    raise CloudError(f"the token ran out and a new login failed: {fault.cause}") from None
                except Retryable as error:
                    raise error.about("the token ran out, and Keystone gave no new one") from None

    def rescope(self, project_id: str) -> None:
        """Logs in again for another project in which the same user has a role."""
        self.session.auth = self._auth_plugin(without=_PROJECT_SETTINGS, project_id=project_id)
        self.log_in()

    def _authenticate(self) -> None:
        if self._rejection:
            raise self._rejection
        try:
            if self.access is not None:
                self.session.auth.invalidate()
            elif self.in_two_steps and self._unscoped is None and self._has_password_and_project():
                self._unscoped = self._auth_plugin(without=_SCOPE_SETTINGS).get_access(self.session)
            self.access = self.session.auth.get_access(self.session)
        except Retryable:
            raise
        except Exception as error:
            failure = self._explain(error)
            if isinstance(failure, AccessFault):
                self._rejection = failure
            raise failure from None

    def _has_password_and_project(self) -> bool:
        # A one-time passcode works only once, so it cannot be used for both steps.
        reusable = "password" in self._settings and "passcode" not in self._settings
        return reusable and bool(self._project)

    @property
    def _project(self) -> str:
        return str(next(filter(None, map(self._settings.get, _PROJECT_SETTINGS)), ""))

    def _auth_plugin(self, without: tuple[str, ...], **added: str) -> Any:
        """A new keystoneauth plugin with the same credentials, for another scope."""
        from keystoneauth1 import loading

        settings = {key: value for key, value in self._settings.items() if key not in without}
        return loading.get_plugin_loader(self.region.config["auth_type"]).load_from_options(**settings, **added)

    def _explain(self, error: Exception) -> Exception:
        if self._unscoped and self.access is None and getattr(error, "http_status", None) in (401, 404):
            reachable = self._reachable_projects()
            return AccessFault(
                Fault.UNKNOWN_PROJECT,
                f"The password is right, but project '{self._project}' is unknown to Keystone at {self.auth_url}, "
                "is disabled, or gives this user no role.",
                "Correct the project and its domain in clouds.yaml."
                + (f" This user can reach: {some(reachable, 10)}." if reachable else ""),
            )
        return explain(error, Attempt(self.region.name, self.auth_url, self._settings, self.in_two_steps))

    def _reachable_projects(self) -> list[str]:
        url = f"{self.auth_url.rstrip('/').removesuffix('/v3')}/v3/auth/projects"
        try:
            reply = self.session.get(url, headers={"X-Auth-Token": self._unscoped.auth_token}, authenticated=False)
            return sorted(project["name"] for project in reply.json()["projects"])
        except Exception:
            return []  # the list is only a hint in the error message
