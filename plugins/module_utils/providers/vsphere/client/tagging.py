"""A client for vCenter's tagging service. It uses `/api` where that exists, and else the deprecated `/rest`."""

from __future__ import annotations

import base64
import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote

from ....core.discovery.provider import Context
from ....core.errors import CloudError, Forbidden, Gone, Retryable, TeardownError
from ....core.http_status import error_for_status
from ....core.timing import Deadline
from ....domain.vsphere.names import PROVIDER
from .endpoint import LOGOUT_SECONDS, Answer, VCenterEndpoint

SESSION_PATHS = ("/api/session", "/rest/com/vmware/cis/session")
BATCH = 500


class Tagged(NamedTuple):
    type: str
    id: str


class Tag(NamedTuple):
    id: str
    name: str
    category: str


def _named(records: Sequence[dict[str, Any]], name: str, exactly: bool = False) -> dict[str, Any] | None:
    alike = (each for each in records if not exactly and each["name"].casefold() == name.casefold())
    return next((each for each in records if each["name"] == name), None) or next(alike, None)


class Tagging:
    def __init__(self, endpoint: VCenterEndpoint, context: Context) -> None:
        self._endpoint, self._context = endpoint, context
        self._token = self._session_path = ""
        self._login_lock, self._records_lock = threading.Lock(), threading.Lock()
        self._defining = threading.Lock()
        # The service returns one tag or category for each request, so records are cached. They are read again before a
        # delete.
        self._records: dict[str, dict[str, Any]] = {}

    def log_in(self) -> None:
        secret = base64.b64encode(f"{self._endpoint.username}:{self._endpoint.password}".encode()).decode()
        # Before vCenter 7.0 U2, /api is absent or rejects this login, so /rest is tried next.
        for path in SESSION_PATHS:
            answer = self._endpoint.request(
                "POST", path, self._context.deadline, headers={"Authorization": f"Basic {secret}"}
            )
            if answer.status < 300:
                self._context.request.clock.set_from_header(PROVIDER, answer.date)
                self._session_path = path
                self._token = self._value(answer)
                return
        raise Forbidden(f"vCenter's tagging service refused the login ({answer.status})")

    def log_out(self) -> None:
        if self._token:
            with suppress(TeardownError):
                self._endpoint.request("DELETE", self._session_path, Deadline(LOGOUT_SECONDS), headers=self._headers())
            self._token = ""

    def records(self, kind: str, ids: Iterable[str] | None = None, fresh: bool = False) -> list[dict[str, Any]]:
        """Returns all records of a kind ("tag" or "category"), or only those in `ids` that exist."""
        wanted = list(dict.fromkeys(self._call("GET", kind) or () if ids is None else ids))
        with self._records_lock:
            unread = [each for each in wanted if fresh or each not in self._records]
            with ThreadPoolExecutor(min(8, self._context.request.concurrency)) as pool:
                list(pool.map(lambda each: self._read(kind, each), unread))
            return [self._records[each] for each in wanted if each in self._records]

    def tags(self, ids: Iterable[str] | None = None, fresh: bool = False) -> dict[str, Tag]:
        tags = self.records("tag", ids, fresh)
        names = {each["id"]: each["name"] for each in self.records("category", [t["category_id"] for t in tags], fresh)}
        return {tag["id"]: Tag(tag["id"], tag["name"], names.get(tag["category_id"], "")) for tag in tags}

    def attached_to(self, tag_ids: Sequence[str]) -> dict[str, list[Tagged]]:
        """Returns the objects that each tag is attached to. vCenter may still list an object that has been deleted."""
        entries = self._in_batches("list-attached-objects-on-tags", "tag_ids", tag_ids)
        return {e["tag_id"]: [Tagged(o["type"], o["id"]) for o in e.get("object_ids") or ()] for e in entries}

    def on_everything(self, object_type: str) -> dict[str, list[Tag]]:
        """Returns the tags on every object of one type, by the object's id."""
        tags = self.tags()
        found = defaultdict(list)
        for tag_id, objects in self.attached_to(list(tags)).items():
            for tagged in objects:
                if tagged.type == object_type:
                    found[tagged.id].append(tags[tag_id])
        return found

    def on(self, object_type: str, ids: Iterable[str]) -> dict[str, list[Tag]]:
        objects = [{"type": object_type, "id": each} for each in ids]
        entries = self._in_batches("list-attached-tags-on-objects", "object_ids", objects)
        attached = {entry["object_id"]["id"]: entry.get("tag_ids") or () for entry in entries}
        tags = self.tags((tag for tag_ids in attached.values() for tag in tag_ids), fresh=True)
        return {each: [tags[tag] for tag in tag_ids if tag in tags] for each, tag_ids in attached.items()}

    def create(self, kind: str, **spec: Any) -> str:
        created_id: str = self._call("POST", kind, body=spec if self._current else {"create_spec": spec})
        return created_id

    def define(self, category: str, name: str, description: str, about_category: str, cardinality: str) -> Tag:
        """Returns a tag, and first creates it or its category if needed.

        It reuses a name that differs only in case, but not for a mark: Elm and elm are two clusters.
        """
        with self._defining:
            group = _named(self.records("category"), category)
            if group is None:
                spec = {"name": category, "description": about_category, "cardinality": cardinality}
                group = {**spec, "id": self.create("category", **spec, associable_types=[])}
            tag = _named(
                [each for each in self.records("tag") if each["category_id"] == group["id"]], name, "=" in name
            )
            if tag is None:
                tag = {
                    "name": name,
                    "id": self.create("tag", name=name, description=description, category_id=group["id"]),
                }
            return Tag(tag["id"], tag["name"], group["name"])

    def attach(self, tag_id: str, tagged: Tagged) -> None:
        self._call("POST", "tag-association", tag_id, "attach", {"object_id": tagged._asdict()})

    def delete(self, kind: str, item: str) -> None:
        self._call("DELETE", kind, item)

    def detach(self, tag_id: str, tagged: Tagged) -> None:
        self._call("POST", "tag-association", tag_id, "detach", {"object_id": tagged._asdict()})

    @property
    def _current(self) -> bool:
        return self._session_path == SESSION_PATHS[0]

    def _headers(self) -> dict[str, str]:
        return {"vmware-api-session-id": self._token, "Content-Type": "application/json"}

    def _read(self, kind: str, item: str) -> None:
        try:
            self._records[item] = self._call("GET", kind, item)
        except Gone:
            self._records.pop(item, None)

    def _in_batches(self, action: str, key: str, values: Sequence[Any]) -> list[dict[str, Any]]:
        batches = (values[start : start + BATCH] for start in range(0, len(values), BATCH))
        return [e for batch in batches for e in self._call("POST", "tag-association", "", action, {key: batch}) or ()]

    def _call(self, verb: str, kind: str, item: str = "", action: str = "", body: object = None) -> Any:
        root, id_prefix, tilde = ("/api", "", "") if self._current else ("/rest/com/vmware", "id:", "~")
        path = f"{root}/cis/tagging/{kind}" + (f"/{id_prefix}{quote(item, safe=':')}" if item else "")
        path += f"?{tilde}action={action}" if action else ""
        is_read = verb == "GET" or action.startswith("list-")
        if not is_read:
            self._context.guard.allow(f"{verb} {path}")
        payload = None if body is None else json.dumps(body).encode()
        deadline, token = self._context.deadline, self._token

        def send() -> Answer:
            return self._endpoint.request(verb, path, deadline, payload, self._headers())

        answer = deadline.read(send) if is_read else send()
        if answer.status == 401:
            with self._login_lock:
                if self._token == token:
                    self.log_in()
            answer = send()
        if answer.status < 300:
            return self._value(answer)
        if answer.status == 400 and b"already_exists" in answer.body.lower():
            raise Retryable(f"another run made that {kind} at the same moment")
        if answer.status == 404 and answer.body.lstrip().startswith(b"<"):
            raise Retryable(f"something in front of vCenter answered {verb} {path} with an HTML page")
        message = f"vCenter answered {answer.status} to {verb} {path}"
        if answer.status == 404 and not item:
            # A 404 means gone only when the request names one record.
            raise CloudError(message)
        raise Forbidden(message) if answer.status == 401 else error_for_status(answer.status, message)

    def _value(self, answer: Answer) -> Any:
        try:
            document = json.loads(answer.body) if answer.body else None
            return document if self._current or document is None else document.get("value")
        except (ValueError, AttributeError):
            raise Retryable("the answer of vCenter's tagging service cannot be read") from None
