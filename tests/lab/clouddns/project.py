"""One fake Google project: the API's methods, and the helpers that tests use to set it up and inspect it."""

from __future__ import annotations

import base64
import bisect
import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .errors import ApiError, invalid, not_found
from .zones import Json, Zone

QUOTA = {
    "rrsetAdditionsPerChange": 1000,
    "rrsetDeletionsPerChange": 1000,
    "rrsetsPerManagedZone": 10_000,
    "totalRrdataSizePerChange": 100_000,
}
READER = frozenset(
    f"dns.{name}"
    for name in ("projects.get", "managedZones.list", "managedZones.get", "resourceRecordSets.list", "changes.get")
)
ADMIN = READER | {
    *(f"dns.resourceRecordSets.{verb}" for verb in ("create", "update", "delete")),
    *("dns.changes.create", "dns.managedZones.create", "dns.managedZones.delete"),
}


@dataclass
class Call:
    method: str
    path: dict[str, str]
    query: dict[str, str]
    body: Any
    status: int = 0


class DropConnection(Exception):
    """Raised by a hook: the client gets no reply."""


class Project:
    def __init__(self, name: str) -> None:
        self.name = name
        self.lock = threading.RLock()
        self.zones: dict[str, Zone] = {}
        self.quota = dict(QUOTA)
        self.permissions = set(ADMIN)
        self.api_enabled = True
        self.page_size = 1000
        self.polls_until_done = 1
        self.calls: list[Call] = []
        self.before: list[Callable[[Call], None]] = []
        self.after: list[Callable[[Call], None]] = []
        self._polls: dict[tuple[str, str], int] = {}

    def add_zone(self, name: str, dns_name: str, **fields: Any) -> Zone:
        self.zones[name] = Zone({"name": name, "dnsName": dns_name, **fields})
        return self.zones[name]

    def once(self, method: str, action: Callable[[], object] | Exception, *, after: bool = False) -> None:
        """Runs or raises `action` at the next call of `method`."""
        hooks = self.after if after else self.before

        def hook(call: Call) -> None:
            if call.method == method:
                hooks.remove(hook)
                if isinstance(action, Exception):
                    raise action
                action()

        hooks.append(hook)

    def calls_of(self, method: str) -> list[Call]:
        return [call for call in self.calls if call.method == method]

    def handle(self, call: Call) -> Json | None:
        with self.lock:
            self.calls.append(call)
            if not self.api_enabled:
                message = f"Cloud DNS API has not been used in project {self.name} before or it is disabled."
                raise ApiError(403, "accessNotConfigured", message)
            handler = getattr(self, "_" + call.method.replace(".", "_"), None)
            if handler is None:
                raise ApiError(501, "notImplemented", f"The stand-in lacks {call.method}.")
            if not self.permissions >= _needs(call):
                raise ApiError(403, "forbidden", "Forbidden")
            for hook in list(self.before):
                hook(call)
            reply = handler(call)
            for hook in list(self.after):
                hook(call)
            return reply

    def _zone(self, call: Call) -> Zone:
        wanted = call.path["managedZone"]
        for zone in self.zones.values():
            if wanted in (zone.body["name"], zone.body["id"]):
                return zone
        raise not_found("parameters.managedZone", wanted)

    def _page(self, call: Call, keys: Sequence[tuple[str, ...]]) -> tuple[Sequence[Any], Json]:
        start = 0
        if token := call.query.get("pageToken"):
            try:
                start = bisect.bisect_right(keys, tuple(json.loads(base64.urlsafe_b64decode(token))))
            except ValueError:
                raise invalid("parameters.pageToken", token) from None
        end = start + min(self.page_size, int(call.query.get("maxResults", self.page_size)))
        if end >= len(keys):
            return keys[start:], {}
        return keys[start:end], {"nextPageToken": base64.urlsafe_b64encode(json.dumps(keys[end - 1]).encode()).decode()}

    def _projects_get(self, call: Call) -> Json:
        return {"kind": "dns#project", "id": self.name, "number": "1", "quota": {"kind": "dns#quota", **self.quota}}

    def _managedZones_list(self, call: Call) -> Json:
        names = [(name,) for name, zone in self.zones.items() if call.query.get("dnsName", zone.apex) == zone.apex]
        keys, more = self._page(call, sorted(names))
        return {"managedZones": [self.zones[name].body for (name,) in keys], **more}

    def _managedZones_get(self, call: Call) -> Json:
        return self._zone(call).body

    def _managedZones_create(self, call: Call) -> Json:
        zone = Zone(call.body)
        if self.zones.setdefault(zone.body["name"], zone) is not zone:
            raise ApiError(409, "alreadyExists", "The resource 'entity.managedZone' already exists")
        return zone.body

    def _managedZones_delete(self, call: Call) -> None:
        zone = self._zone(call)
        if not zone.empty:
            message = f"The resource named '{zone.body['name']}' cannot be deleted because it is not empty"
            raise ApiError(400, "containerNotEmpty", message)
        del self.zones[zone.body["name"]]

    def _managedZones_testIamPermissions(self, call: Call) -> Json:
        granted = [name for name in call.body.get("permissions", []) if name in self.permissions]
        return {"permissions": granted} if granted else {}

    def _resourceRecordSets_list(self, call: Call) -> Json:
        zone, query = self._zone(call), call.query
        keys = zone.order()
        if "name" in query:
            keys = [key for key in keys if key == (query["name"], query.get("type", key[1]))]
        elif "type" in query:
            raise ApiError(400, "required", "The 'parameters.name' parameter is required but was missing.")
        page, more = self._page(call, keys)
        return {"rrsets": [zone.rrsets[key] for key in page], **more}

    def _changes_create(self, call: Call) -> Json:
        change = self._zone(call).apply(call.body, self.quota)
        if not self.polls_until_done:
            change["status"] = "done"
        return dict(change)

    def _changes_get(self, call: Call) -> Json:
        zone, wanted = self._zone(call), call.path["changeId"]
        if not (wanted.isdigit() and 0 < int(wanted) <= len(zone.changes)):
            raise not_found("parameters.changeId", wanted)
        change, key = zone.changes[int(wanted) - 1], (zone.body["id"], wanted)
        self._polls[key] = self._polls.get(key, 0) + 1
        if self._polls[key] >= self.polls_until_done:
            change["status"] = "done"
        return dict(change)


def _needs(call: Call) -> set[str]:
    if call.method == "managedZones.testIamPermissions":
        return set()
    needs = {f"dns.{call.method}"}
    if call.method == "changes.create":
        added, deleted = (
            {(rrset.get("name"), rrset.get("type")) for rrset in call.body.get(part, [])}
            for part in ("additions", "deletions")
        )
        verbs = {"create": added - deleted, "delete": deleted - added, "update": added & deleted}
        needs |= {f"dns.resourceRecordSets.{verb}" for verb, keys in verbs.items() if keys}
    return needs
