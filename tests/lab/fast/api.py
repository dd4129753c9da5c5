"""Takes an HTTP request to its collection, and adds what every service does: tokens, microversions, error bodies."""

from __future__ import annotations

import json
import re
import threading
from email.utils import format_datetime
from urllib.parse import parse_qs, unquote

from tests.lab.fast.recordings import documents
from tests.lab.fast.services import COLLECTIONS, keystone
from tests.lab.fast.services.base import Answer, BlindSpots, Call, Collection, NotModelled, Refuse
from tests.lab.fast.services.plain import plain_collections
from tests.lab.fast.store import Store
from tests.lab.proxy import Exchange, Reply

# For each service, the headers that may carry a microversion, and the text before the number.
_VERSION_HEADERS = {
    "nova": {"OpenStack-API-Version": "compute ", "X-OpenStack-Nova-API-Version": ""},
    "cinder": {"OpenStack-API-Version": "volume "},
    "manila": {"X-OpenStack-Manila-API-Version": ""},
    "magnum": {"OpenStack-API-Version": "container-infrastructure-management "},
}
_QUOTAS = re.compile(r"/(quotas|os-quota-sets)/")


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def _error_body(service: str, refusal: Refuse) -> dict:
    status, message = refusal.status, str(refusal)
    return {
        "neutron": {"NeutronError": {"message": message, "detail": ""}},
        "octavia": {"faultcode": "Client", "faultstring": message},
        "magnum": {"errors": [{"status": status, "detail": message}]},
    }.get(service, {"error": {"code": status, "message": message}})


class Api:
    def __init__(self) -> None:
        self.store = Store()
        self.store.load("empty")
        self.lock = threading.RLock()
        self.collections: dict[str, Collection] = {}
        self.collections.update({kind.kind: kind(self.store, self.collections) for kind in COLLECTIONS})
        for plain in plain_collections(self.collections):
            self.collections[plain.kind] = plain(self.store, self.collections)
        # The newest microversion of each service that a test has limited.
        self.newest_microversion: dict[str, str] = {}

    def reply(self, exchange: Exchange, blind: BlindSpots) -> Reply:
        service, (path, _, query) = exchange.service.partition("@")[0], exchange.path.partition("?")
        is_json = exchange.body and "json" in exchange.headers.get("content-type", "")
        body = exchange.json if is_json else exchange.body
        call = Call(exchange.method, path, parse_qs(query), exchange.headers, body, blind=blind)
        headers = {"Date": format_datetime(self.store.now(), usegmt=True), "X-Openstack-Request-Id": "req-fast"}
        with self.lock:
            try:
                self._agree_on_version(service, call, headers)
                answer = self._answer(service, call)
            except Refuse as refusal:
                answer = Answer(refusal.status, _error_body(service, refusal))
            except NotModelled:
                raise NotModelled(f"The fast tier does not model {service} {call.method} {exchange.path}") from None
            content = b"" if answer.body is None else json.dumps(answer.body).encode()
        return Reply(answer.status, {**headers, "Content-Type": "application/json", **answer.headers}, content)

    def _agree_on_version(self, service: str, call: Call, headers: dict[str, str]) -> None:
        if service == "nova" and not call.path.startswith("/v2.1"):
            call.microversion = (2, 0)  # the legacy endpoint ignores the request's microversion, and names none
        elif service in _VERSION_HEADERS:
            offered = documents()[f"{service} /"][1]["versions"][-1]
            oldest, newest = offered["min_version"], offered.get("version") or offered["max_version"]
            newest = self.newest_microversion.get(service, newest)
            given = (call.headers.get(name.lower()) for name in _VERSION_HEADERS[service])
            version = next(filter(None, given), oldest).split()[-1].replace("latest", newest)
            call.microversion = _numbers(version)
            headers.update({name: prefix + version for name, prefix in _VERSION_HEADERS[service].items()})
            if service == "magnum":
                for limit, number in (("Minimum", oldest), ("Maximum", newest)):
                    headers[f"OpenStack-API-{limit}-Version"] = f"container-infrastructure-management {number}"
            if not _numbers(oldest) <= call.microversion <= _numbers(newest):
                raise Refuse(406, f"Version {version} is not supported. Minimum is {oldest} and maximum is {newest}.")

    def _answer(self, service: str, call: Call) -> Answer:
        if (service, call.method, call.path) == ("keystone", "POST", "/v3/auth/tokens"):
            return keystone.log_in(self.store, call)
        if call.path.strip("/").count("/") and call.headers.get("x-auth-token") != keystone.TOKEN:
            raise Refuse(401, "The request you have made requires authentication.")
        if call.method == "GET" and (document := self._document(service, call)):
            return document
        for collection in self.collections.values():
            if collection.service == service and (found := re.fullmatch(collection.path + "(/.*)?", call.path)):
                if collection.extension in call.blind.extensions:
                    raise Refuse(404, "The resource could not be found.")
                *parent, rest = found.groups("")
                call.parent = unquote("".join(parent))
                return collection.answer(call, [unquote(part) for part in rest.split("/") if part])
        raise NotModelled

    def _document(self, service: str, call: Call) -> Answer | None:
        if _QUOTAS.search(call.path):
            return Answer(200, {"quota_set" if "sets" in call.path else "quota": {}})  # no limit on anything
        if (service, call.path) == ("neutron", "/v2.0/rbac-policies"):
            return Answer(200, {"rbac_policies": []})  # there is no second project to share with
        if service == "neutron" and call.path.startswith("/v2.0/extensions"):
            recorded = documents()["neutron /v2.0/extensions"][1]["extensions"]
            offered = {entry["alias"]: entry for entry in recorded if entry["alias"] not in call.blind.extensions}
            alias = call.path.removeprefix("/v2.0/extensions").strip("/")
            if alias and alias not in offered:
                raise Refuse(404, f"Extension with alias {alias} does not exist")
            return Answer(200, {"extension": offered[alias]} if alias else {"extensions": [*offered.values()]})
        if (recorded := documents().get(f"{service} {call.path}")) is None:
            return None
        text = json.dumps(recorded[1])
        if newest := self.newest_microversion.get(service):
            text = re.sub(r'("(?:max_)?version": )"[\d.]+"', rf'\1"{newest}"', text)
        return Answer(recorded[0], json.loads(text))
