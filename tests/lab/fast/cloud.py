"""The fast tier as a test sees it."""

from __future__ import annotations

import json
import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import requests

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made
from tests.lab.fast import recordings
from tests.lab.fast.api import Api
from tests.lab.fast.services.base import BlindSpots, Call, NotModelled
from tests.lab.fast.services.keystone import PASSWORD, TOKEN
from tests.lab.openstack import snapshot
from tests.lab.openstack.lab import REGION
from tests.lab.openstack.project import Request
from tests.lab.openstack.proxy import CloudProxy
from tests.lab.openstack.rest import MICROVERSIONS, Rest
from tests.lab.openstack.services.keystone import REGULATED
from tests.lab.proxy import Exchange, Reply, Rule


class Observer(Rest):
    """The test's own client. Fault rules and hidden fields do not apply to it, and its requests are not logged."""

    def __init__(self, api: Api) -> None:
        self._api = api

    def request(
        self, service: str, method: str, path: str, body: Any = None, headers: dict | None = None
    ) -> requests.Response:
        is_json = not isinstance(body, bytes)
        sent = {"X-Auth-Token": TOKEN, "Content-Type": "application/json" if is_json else "application/octet-stream"}
        sent |= {**MICROVERSIONS.get(service, {}), **(headers or {})}
        content = json.dumps(body).encode() if is_json else body
        exchange = Exchange(service, method, path, {name.lower(): value for name, value in sent.items()}, content)
        reply = self._api.reply(exchange, BlindSpots())
        response = requests.Response()
        response.status_code, response._content, response.url = reply.status, reply.body, service + path
        response.request, response.encoding = SimpleNamespace(method=method), "utf-8"
        response.headers.update(reply.headers)
        return response


class FastProject:
    """The part of the lab's Project interface that builders and tests use."""

    id, name = recordings.PROJECT_ID, recordings.PROJECT_NAME
    user_id, user_name, password = recordings.USER_ID, recordings.USER_NAME, PASSWORD
    cloud_name = "lab"

    def __init__(self, fast: FastCloud, folder: Path) -> None:
        self.fast, self.rest = fast, Observer(fast.api)
        self.lab = SimpleNamespace(url=recordings.url)
        given = {"public_network_id": recordings.PUBLIC_NETWORK_ID, "image_id": recordings.IMAGE_ID}
        self.cloud = SimpleNamespace(folder=folder, **given)
        login = {"username": self.user_name, "password": self.password, "project_name": self.name}
        domains = {"user_domain_name": "Default", "project_domain_name": "Default"}
        self.cloud_entry = {"region_name": REGION, "identity_api_version": 3, "auth": {**login, **domains}}

    def grant(self, role: str) -> None:
        self.fast.store.roles.append(role)

    def forbid_floating_ip_delete(self) -> None:
        self.grant(REGULATED)

    def soft_delete_servers(self) -> None:
        self.fast.store.soft_delete = True

    def snapshot(self, *kinds: str) -> snapshot.Snapshot:
        return snapshot.take(self.rest, self.id, self.user_id, kinds or snapshot.LISTINGS)

    def requests(self, since: float = 0) -> list[Request]:
        """The requests that reached a service."""
        answered = [e for e in self.fast.exchanges if e.time >= since and e.forwarded and e.status]
        return [Request(e.time, e.service, e.method, e.path, e.status, 0, "client") for e in answered]

    def writes(self, since: float = 0) -> list[Request]:
        return [request for request in self.requests(since) if request.writes]


class FastCloud(CloudProxy):
    """A CloudProxy with the stand-in behind it. The package's docstring shows how to use it."""

    def __init__(self, folder: Path) -> None:
        self.api, self._blind = Api(), BlindSpots()
        self.store = self.api.store
        self.project = FastProject(self, folder)
        self.rest, self.snapshot, self.build = self.project.rest, self.project.snapshot, Build(self.project)
        super().__init__(self.project)
        self.project.env, self.project.clouds_yaml = self.env, self.clouds_yaml
        self.project.cloud_entry, self.project.lab.url = self.cloud_entry, self.url

    def _forward(self, exchange: Exchange) -> Reply:
        exchange.forwarded = True
        try:
            reply = self.api.reply(exchange, self._blind)
        except NotModelled as error:
            self._errors.append(error)
            return Reply(400, {}, str(error).encode())  # a lost connection would be retried until the deadline
        reply.body = re.sub(rb"http://(\w+)\.invalid", lambda found: self.url(found[1].decode()).encode(), reply.body)
        return reply

    def load(self, state: str) -> Made:
        """Adds a recorded state of states.py, and gives its ids by label."""
        with self.api.lock:
            return Made(self.store.load(state))

    def ids(self) -> set[str]:
        """The ids of all resources in any project, except those that an empty project has too.

        Quicker than snapshot().
        """
        given = (recordings.PUBLIC_NETWORK_ID, recordings.IMAGE_ID, recordings.DEFAULT_GROUP_ID)
        unlisted = ("security_group_rule", "nodegroup", "magnum_template")
        with self.api.lock:
            held = {key for kind, records in self.store.records.items() if kind not in unlisted for key in records}
        return held.difference(given)

    def record(self, key: str) -> dict:
        """A copy of the record, as its service shows it."""
        with self.api.lock:
            kind, record = self.store.find(key)
            return json.loads(json.dumps(self.api.collections[kind].shown(record, Call())))

    def edit(self, key: str, **fields: Any) -> None:
        """Sets any field, also one that no API would let a member set, such as `status` or `project_id`."""
        with self.api.lock:
            self.store.change(self.store.find(key)[1], **fields)

    def insert(self, kind: str, **fields: Any) -> str:
        """A copy of the kind's record in recorded/models.jsonl, with these fields. Nothing is checked or linked."""
        with self.api.lock:
            record = self.store.new(kind, **fields)
        return record.get("uuid") or record["id"]

    def remove(self, key: str) -> None:
        """Removes the record with no checks and no cascade. Use `rest.delete` to get both."""
        with self.api.lock:
            self.store.remove(*self.store.find(key))

    def hide(self, *keys: str) -> None:
        """Leaves these resources out of listings. A request by id still finds them."""
        self._blind.unlisted.update(keys)

    def drop_field(self, kind_or_id: str, *fields: str) -> None:
        """Leaves these fields out of replies. "a.b" is the field b of each item in the list a."""
        self._blind.dropped.setdefault(kind_or_id, set()).update(fields)

    def drop_extension(self, *aliases: str) -> None:
        """Removes Neutron extensions. Their paths answer 404, and without standard-attr-tag nothing has tags."""
        self._blind.extensions.update(aliases)

    def see_everything(self) -> None:
        """Undoes hide, drop_field and drop_extension."""
        self._blind = BlindSpots()

    def limit_microversion(self, service: str, newest: str) -> None:
        self.api.newest_microversion[service] = newest

    def use_legacy_nova(self) -> Rule:
        """The catalog names Nova's /v2, which ignores microversions and so shows no tags, locks or cascade flags."""

        def to_v2(login: dict) -> dict:
            return json.loads(json.dumps(login).replace(f"{self.url('nova')}/v2.1", f"{self.url('nova')}/v2"))

        return self.on("keystone", "POST", "/auth/tokens").edit_json(to_v2)
