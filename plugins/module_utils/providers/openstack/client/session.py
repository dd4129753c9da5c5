"""Requests to one project of one OpenStack region. Each is sent once; the engine retries.

openstacksdk supplies the settings, the login and the session. Its resource layer is not used: it drops
filters that it does not know, hides revisions, and turns a field that was not sent into an empty one.
"""

from __future__ import annotations

import copy
import threading
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from ....core.discovery.provider import Context
from ....core.errors import AccessFault, CloudError, Fault, Forbidden, Gone, Retryable
from ....core.limits import within_limit
from . import project_token
from .cloud_region import load_region
from .endpoints import ServiceCatalog
from .login import KeystoneLogin
from .projects import find_project
from .replies import UntrustedServiceCertificate, error_for, status_of
from .settings import OpenStackSettings

Record = dict[str, Any]
# Microversion 2.47 (Pike) shows a server's tags, its lock and its flavor's size.
NOVA_VERSION = "2.47"


def segment(text: str) -> str:
    """Quotes text for use as one segment of a URL's path."""
    return quote(text, safe="")


def nova_version(version: str) -> dict[str, str]:
    return {"OpenStack-API-Version": f"compute {version}", "X-OpenStack-Nova-API-Version": version}


class OpenStackClient:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.settings = context.request.settings.of(OpenStackSettings)
        self.login = KeystoneLogin(load_region(self.settings), context.deadline, self.settings.api_timeout)
        self.project_id = self.project_name = ""
        # True when an admin acts on another project than the token's.
        self.visiting = False
        # True when Keystone no longer has that project. Its name is then its id.
        self.project_deleted = False
        # Limits parallel reads. Writes do not wait here, because a write must follow its fresh read without delay.
        self._read_slots = threading.Semaphore(context.request.concurrency)

    def connect(self) -> None:
        self.login.log_in()
        self._adopt_token_scope()
        self._enlarge_connection_pools()
        wanted = self.settings.project
        if wanted and wanted not in (self.project_id, self.project_name):
            project = self.find_project(wanted)
            if self.is_admin:
                self._turn_to(project)
            else:
                self.login.rescope(project["id"])
                self._adopt_token_scope()
            if self.project_id != project["id"]:
                raise AccessFault(
                    Fault.UNKNOWN_PROJECT,
                    f"This login is bound to project '{self.project_name}'.",
                    "Leave openstack_project out, or use a login for that project.",
                )

    def _enlarge_connection_pools(self) -> None:
        """By default, requests keeps 10 connections to a host, which is fewer than we have threads."""
        from keystoneauth1.session import TCPKeepAliveAdapter

        for scheme in ("https://", "http://"):
            adapter = TCPKeepAliveAdapter(pool_connections=16, pool_maxsize=self.context.request.concurrency * 2)
            self.login.session.mount(scheme, adapter)

    def _adopt_token_scope(self) -> None:
        access = self.login.access
        if not access.project_id:
            raise AccessFault(
                Fault.UNKNOWN_PROJECT, "The login names no project.", "Set auth.project_name in clouds.yaml."
            )
        self.project_id, self.project_name = access.project_id, access.project_name
        self.endpoints = ServiceCatalog(self.login.region, access, self.login.auth_url, self.login.session)

    def find_project(self, wanted: str, option: str = "openstack_project") -> Record:
        """Raises AccessFault unless the name or id fits one project. `option` is for that message."""
        return find_project(self, wanted, option)

    def projects(self) -> list[Record]:
        return list(self.pages("keystone", "/projects" if self.is_admin else "/auth/projects", "projects"))

    def visit(self, project: Record) -> OpenStackClient:
        """A client with the same admin login that acts on another project."""
        other = copy.copy(self)
        other._turn_to(project)
        other._read_slots = threading.Semaphore(self.context.request.concurrency)
        return other

    def _turn_to(self, project: Record) -> None:
        self.project_id, self.project_name = project["id"], project["name"]
        self.visiting = project["id"] != self.login.access.project_id
        self.project_deleted = bool(project.get("deleted"))
        self._project_token = project_token.ProjectToken(self.login, project)

    def _route(self, service: str) -> tuple[str, str]:
        """The service's URL, and the token to send there."""
        url = self.endpoints[service].url
        if self.visiting and service in project_token.SERVICES:
            return self._project_token.route(service, url, self.endpoints["keystone"].url)
        return url, self.login.access.auth_token

    @property
    def user_id(self) -> str:
        return str(self.login.access.user_id)

    @property
    def is_admin(self) -> bool:
        # Policies compare role names without regard to case.
        return "admin" in map(str.lower, self.login.access.role_names)

    def has(self, service: str) -> bool:
        return service in self.endpoints

    def request(
        self,
        service: str,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        """Returns a successful reply, or raises CloudError.

        `path` is the part after the API version, as in "/servers".
        """
        if method not in ("GET", "HEAD"):
            return self._request(service, method, path, body, params, headers)

        def read() -> Any:
            with self._read_slots:
                return self._request(service, method, path, body, params, headers)

        return self.context.deadline.read(read)

    def _request(
        self, service: str, method: str, path: str, body: Any, params: Any, headers: Mapping[str, str] | None
    ) -> Any:
        what = f"{service} {method} {path}"
        if method not in ("GET", "HEAD"):
            self.context.guard.allow(what)
        own_token = self.login.access.auth_token
        endpoint, token = self._route(service)
        sent = {
            "Accept": "application/json",
            **(nova_version(NOVA_VERSION) if service == "nova" else {}),
            **(headers or {}),
        }
        reply = self._send(what, method, endpoint + path, body, params, {**sent, "X-Auth-Token": token})
        self.context.request.clock.set_from_header("openstack", reply.headers.get("Date"))
        if reply.status_code == 401:
            self.login.renew(own_token)
            endpoint, token = self._route(service)
            reply = self._send(what, method, endpoint + path, body, params, {**sent, "X-Auth-Token": token})
        if reply.status_code >= 300:
            error = error_for(reply, service, method, path)
            if isinstance(error, Forbidden) and self.visiting and (service, path) == ("swift", ""):
                raise self._project_token.refusal(service)
            raise error
        if reply.status_code == 200 and reply.content and "text/html" in reply.headers.get("Content-Type", ""):
            raise Retryable(f"{what} answered with an HTML page")
        return reply

    def _send(self, what: str, method: str, url: str, body: Any, params: Any, headers: dict[str, str]) -> Any:
        from keystoneauth1 import exceptions

        try:
            return self.login.session.request(
                url,
                method,
                json=body,
                params=params,
                headers=headers,
                authenticated=False,
                raise_exc=False,
                log=False,
                redirect=method == "GET",
            )
        except Retryable as error:
            raise error.about(what) from None
        except exceptions.SSLError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                problem = f"{what}: the certificate of {urlsplit(url).hostname} is not trusted"
                raise UntrustedServiceCertificate(problem) from None
            raise Retryable(f"{what}: the connection was lost") from None
        except exceptions.ConnectionError:
            raise Retryable(f"{what}: the connection was lost") from None

    def json(self, service: str, method: str, path: str, body: Any = None, **more: Any) -> Record:
        try:
            document = self.request(service, method, path, body, **more).json()
        except ValueError:
            document = None
        if not isinstance(document, dict):
            raise Retryable(f"{service} {method} {path} answered with something other than JSON")
        return document

    def get(self, service: str, path: str, **more: Any) -> Record:
        return self.json(service, "GET", path, **more)

    def pages(
        self, service: str, path: str, key: str, params: Mapping[str, Any] | None = None, **more: Any
    ) -> Iterator[Record]:
        """Every record of a listing, from all pages."""
        return within_limit(self._pages(service, path, key, params, more), f"{service} GET {path}")

    def _pages(
        self, service: str, path: str, key: str, params: Mapping[str, Any] | None, more: Mapping[str, Any]
    ) -> Iterator[Record]:
        """Follows the `next` links. Only a link's query is used, so that the token is never sent to another host."""
        query = dict(params or {})
        seen: set[str] = set()
        while True:
            try:
                page = self.get(service, path, params=query, **more)
            except CloudError as error:
                if seen and (isinstance(error, Gone) or status_of(error) == 400):
                    raise Retryable(f"{error} (a later page; its marker may have been deleted)") from None
                raise
            if not isinstance(page.get(key), list):
                raise Retryable(f"{service} GET {path} answered without its {key}")
            yield from page[key]
            link = _next_link(page, key)
            following = parse_qs(urlsplit(link or "").query)
            # With no page limit, Octavia sends everything, and then a link with limit=None, which it would refuse.
            if not link or not page[key] or following.get("limit") == ["None"]:
                return
            if link in seen:
                raise CloudError(f"{service} GET {path} keeps returning the same page")
            seen.add(link)
            self.context.deadline.require_time_for(key)
            query = {**following, **(params or {})}


def _next_link(page: Record, key: str) -> str | None:
    links = page.get(f"{key}_links") or page.get("links") or []
    if isinstance(links, dict):
        return links.get("next")
    return page.get("next") or next((link["href"] for link in links if link.get("rel") == "next"), None)
