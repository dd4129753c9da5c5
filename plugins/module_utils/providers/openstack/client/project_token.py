"""How an admin reaches another project's Swift account and Barbican secrets.

These two services ignore the admin role: they go by the project of the token. Swift also admits a reseller admin.
"""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import Any

from ....core.errors import NeedsRole, Retryable
from .login import KeystoneLogin

SERVICES = ("swift", "barbican")
RESELLER = "ResellerAdmin"


class ProjectToken:
    def __init__(self, login: KeystoneLogin, project: dict[str, Any]) -> None:
        self._login, self._project = login, project
        self._lock = threading.Lock()
        # The token for the project, by the login's token that it was made from. Empty if the user has no role there.
        self._made_from: dict[str, str] = {}

    def route(self, service: str, url: str, keystone_url: str) -> tuple[str, str]:
        """The URL and the token for a request about the project. `url` is the service's in the login's own project."""
        access = self._login.access
        # Ceph's usual URL has no account in it. The token then decides, so the login's own must not be sent.
        has_account = service == "swift" and url.endswith(access.project_id)
        if has_account:
            url = url.removesuffix(access.project_id) + self._project["id"]
            if RESELLER.lower() in map(str.lower, access.role_names):
                return url, access.auth_token
        if token := self._token(keystone_url):
            return url, token
        if has_account:
            return url, access.auth_token  # the cloud may have another name for the reseller role
        raise self.refusal(service, has_account=False)

    def _token(self, keystone_url: str) -> str:
        from keystoneauth1 import exceptions
        from keystoneauth1.identity import v3

        own = self._login.access.auth_token
        with self._lock:
            if own not in self._made_from:
                token = ""
                # Keystone gives no token for a deleted or disabled project, or in exchange for a credential's token.
                if self._project.get("enabled", True):
                    plugin = v3.Token(keystone_url, own, project_id=self._project["id"], include_catalog=False)
                    refusals = exceptions.BadRequest, exceptions.Unauthorized, exceptions.Forbidden, exceptions.NotFound
                    try:
                        with suppress(*refusals):
                            token = plugin.get_access(self._login.session).auth_token or ""
                    except exceptions.ClientException:
                        raise Retryable("Keystone gave no token for the project") from None
                self._made_from[own] = token
            return self._made_from[own]

    @property
    def _by_credential(self) -> bool:
        return "applicationcredential" in str(self._login.region.config.get("auth_type")).replace("_", "")

    def refusal(self, service: str, has_account: bool = True) -> NeedsRole:
        """Says what the admin needs. The text has no full stop at its end, like any CloudError's."""
        access, project = self._login.access, self._project["id"]
        grant = f"openstack role add --user {access.user_id} --project"
        ways = []
        if not self._project.get("deleted"):
            enable = "" if self._project.get("enabled", True) else f"openstack project set --enable {project} && "
            ways.append(f"get a role there with `{enable}{grant} {project} member`")
        if service == "swift" and has_account:
            ways.append(f"get Swift's reseller role with `{grant} {access.project_id} {RESELLER}`")
        cause = f"{service.title()} does not show project {project} to an admin who has no role in it"
        if ways:
            by_password = " with a password" if self._by_credential else ""
            return NeedsRole(f"{cause}. To reach it, {', or '.join(ways)}, and run again{by_password}")
        if service == "swift":
            return NeedsRole(f"{cause}, and the project is deleted; use the object store's own admin tool")
        return NeedsRole(f"{cause}, and the project is deleted; `openstack secret delete <href>` still works")
