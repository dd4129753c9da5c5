"""A plain HTTP client for the lab's services. It shares nothing with the product, not even the SDK."""

from __future__ import annotations

import time
from functools import partial
from typing import Any

import requests

from tests.lab.openstack.lab import Lab, LabError

MICROVERSIONS = {
    "nova": {"OpenStack-API-Version": "compute 2.79"},
    "cinder": {"OpenStack-API-Version": "volume 3.60"},
    "magnum": {"OpenStack-API-Version": "container-infra 1.10"},
    "manila": {"X-OpenStack-Manila-API-Version": "2.73"},
}


class Refused(LabError):
    def __init__(self, reply: requests.Response) -> None:
        super().__init__(f"{reply.request.method} {reply.url}: {reply.status_code} {reply.text[:600]}")
        self.status = reply.status_code


class Rest:
    """One user's session in one project. Paths start at the service's root, as in ("nova", "/v2.1/servers")."""

    def __init__(self, lab: Lab, user: str, project: str) -> None:
        self.lab = lab
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.mount(
            "http://", requests.adapters.HTTPAdapter(pool_connections=16, pool_maxsize=32, max_retries=0)
        )
        # The services drop idle connections, and a request sent just then would be lost.
        self.session.headers.update({"Accept": "application/json", "X-Lab-Caller": "observer", "Connection": "close"})
        domain = {"domain": {"id": "default"}}
        identity = {"methods": ["password"], "password": {"user": {"name": user, "password": lab.password, **domain}}}
        login = {"auth": {"identity": identity, "scope": {"project": {"name": project, **domain}}}}
        reply = self.request("keystone", "POST", "/v3/auth/tokens?nocatalog", login)
        if not reply.ok:
            raise Refused(reply)
        self.session.headers["X-Auth-Token"] = reply.headers["X-Subject-Token"]

    def request(
        self, service: str, method: str, path: str, body: Any = None, headers: dict | None = None
    ) -> requests.Response:
        """The reply, whatever its status."""
        headers = {**MICROVERSIONS.get(service, {}), **(headers or {})}
        content = {"json": body}
        if isinstance(body, bytes):
            content, headers = {"data": body}, {"Content-Type": "application/octet-stream", **headers}
        send = partial(self.session.request, method, self.lab.url(service) + path, headers=headers, timeout=300)
        reply = send(**content)
        deadline = time.monotonic() + 60
        # Magnum cannot show a cluster in the moment when it has no node groups, as it is created or removed.
        while (
            method == "GET"
            and reply.status_code == 400
            and "master_count" in reply.text
            and time.monotonic() < deadline
        ):
            time.sleep(0.3)
            reply = send(**content)
        return reply

    def call(self, service: str, method: str, path: str, body: Any = None, headers: dict | None = None) -> Any:
        """The reply's JSON, if it has any. An error status raises Refused."""
        reply = self.request(service, method, path, body, headers)
        if not reply.ok:
            raise Refused(reply)
        return reply.json() if reply.content and "json" in reply.headers.get("Content-Type", "") else None

    def get(self, service: str, path: str) -> Any:
        return self.call(service, "GET", path)

    def post(self, service: str, path: str, body: Any = None) -> Any:
        return self.call(service, "POST", path, body)

    def put(self, service: str, path: str, body: Any = None) -> Any:
        return self.call(service, "PUT", path, body)

    def delete(self, service: str, path: str) -> Any:
        return self.call(service, "DELETE", path)

    def list(self, service: str, path: str, key: str) -> list[dict]:
        """List a collection. At the sizes that tests build, only Glance splits a listing into pages by default."""
        page = self.get(service, path)
        return page[key] + (self.list(service, page["next"], key) if service == "glance" and "next" in page else [])

    def ensure(self, service: str, path: str, kind: str, **fields: Any) -> str:
        """The id of the resource of this name, made if it is missing."""
        for found in self.list(service, path, kind + "s"):
            if found["name"] == fields["name"]:
                return found["id"]
        return self.post(service, path, {kind: fields})[kind]["id"]
