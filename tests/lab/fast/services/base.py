"""What the services share: a collection at a path, with its listing, its records and their sub-paths."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlencode

from tests.lab.fast.recordings import PROJECT_ID, url
from tests.lab.fast.store import Store, key_of


class Refuse(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class NotModelled(Exception):
    """A request that the fast tier cannot answer truthfully. It fails the test."""


class Answer(NamedTuple):
    status: int
    body: Any = None
    headers: Mapping[str, str] = {}


@dataclass
class BlindSpots:
    """The resources, fields and extensions that a test hides from the product."""

    unlisted: set[str] = field(default_factory=set)
    # By kind or by id.
    dropped: dict[str, set[str]] = field(default_factory=dict)
    extensions: set[str] = field(default_factory=set)


@dataclass
class Call:
    method: str = "GET"
    path: str = ""
    query: dict[str, list[str]] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)  # names in lower case
    body: Any = None
    microversion: tuple[int, ...] = (99,)
    blind: BlindSpots = field(default_factory=BlindSpots)
    parent: str = ""

    def one(self, name: str) -> str:
        return self.query.get(name, [""])[-1]


class Collection:
    """A method named `put_tags` answers PUT <path>/<id>/tags, and is given any further parts of the path."""

    kind: str
    service: str
    path: str  # a pattern; a group in it is the parent's id
    plural: str
    singular: str  # empty where a record comes bare
    parent_kind = ""
    project_field = "project_id"
    extension = ""
    has_detail = False
    # Whether a query such as ?name=x filters the listing, and whether an admin sees all projects by default.
    filters = shows_admin_all = False
    created, updated, deleted = 201, 200, 204
    # The microversion from which each field is shown.
    since: ClassVar[dict[str, tuple[int, int]]] = {}

    def __init__(self, store: Store, others: Mapping[str, Collection]) -> None:
        self.store, self.others = store, others

    def derived(self, record: dict) -> dict:
        """The fields that follow from other records."""
        return {}

    def shown(self, record: dict, call: Call) -> dict:
        left_out = {*call.blind.dropped.get(self.kind, ()), *call.blind.dropped.get(key_of(record), ())}
        left_out |= {name for name, version in self.since.items() if call.microversion < version}
        whole = {**self.derived(record), **record}
        return {
            name: _without(name, whole[name], left_out) for name in whole if name[0] != "_" and name not in left_out
        }

    def wrapped(self, record: dict, call: Call) -> dict:
        return {self.singular: self.shown(record, call)} if self.singular else self.shown(record, call)

    def unwrapped(self, call: Call) -> dict:
        return call.body[self.singular] if self.singular else call.body

    def is_visible(self, record: dict) -> bool:
        return "admin" in self.store.roles or record.get(self.project_field, PROJECT_ID) == PROJECT_ID

    def need(self, key: str | None) -> dict:
        record = self.store.get(self.kind, key)
        if record is None or not self.is_visible(record):
            raise Refuse(404, f"{self.kind} {key} could not be found.")
        return record

    def listed(self, call: Call) -> list[dict]:
        records = self.store.all(self.kind, **({"_parent": call.parent} if call.parent else {}))
        records = [record for record in records if self.is_visible(record)]
        if not self.shows_admin_all:
            project = call.one("tenant_id") or call.one("project_id") if call.one("all_tenants") else PROJECT_ID
            records = [record for record in records if project in ("", record.get(self.project_field, project))]
        for name, wanted in call.query.items() if self.filters else ():
            wanted = [text.lower() for text in wanted]
            records = [record for record in records if name not in record or str(record[name]).lower() in wanted]
        asked_for = call.query.get("id", ()) if self.filters else ()
        return [r for r in records if key_of(r) not in call.blind.unlisted or key_of(r) in asked_for]

    def page(self, call: Call) -> tuple[list[dict], str]:
        """The records, and the link to the next page."""
        records = self.listed(call)
        if marker := call.one("marker"):
            keys = [key_of(record) for record in records]
            if marker not in keys:
                raise Refuse(404 if self.service == "neutron" else 400, f"marker [{marker}] not found")
            records = records[keys.index(marker) + 1 :]
        records = records[int(call.one("offset") or 0) :]
        limit = int(call.one("limit")) if call.one("limit").isdigit() else len(records)
        if len(records) <= limit:
            return records, ""
        query = urlencode({**call.query, "marker": key_of(records[limit - 1])}, doseq=True)
        return records[:limit], f"{url(self.service)}{call.path}?{query}"

    def with_next(self, link: str) -> dict:
        return {f"{self.plural}_links": [{"rel": "next", "href": link}]}

    def index(self, call: Call, detail: bool) -> Answer:
        records, link = self.page(call)
        shown = [self.shown(record, call) for record in records]
        fields = call.query.get("fields") if detail or not self.has_detail else ("id", "uuid", "name", "links")
        if fields:
            shown = [{name: record[name] for name in fields if name in record} for record in shown]
        return Answer(200, {self.plural: shown, **(self.with_next(link) if link else {})})

    def create(self, fields: dict, call: Call) -> dict:
        return self.store.new(self.kind, **fields)

    def update(self, record: dict, fields: dict) -> None:
        self.store.change(record, **fields)

    def delete(self, record: dict, call: Call) -> None:
        self.store.remove(self.kind, record)

    def check(self, record: dict, call: Call) -> None:
        """Refuses a write while the record's state does not allow one."""

    def answer(self, call: Call, parts: list[str]) -> Answer:
        if self.parent_kind:
            self.others[self.parent_kind].need(call.parent)
        if call.method == "GET" and (not parts or (self.has_detail and parts == ["detail"])):
            return self.index(call, bool(parts))
        if not parts:
            return self.answer_for_all(call)
        record = self.need(parts[0])
        if call.method not in ("GET", "HEAD"):
            self.check(record, call)
        if len(parts) > 1:
            handler = getattr(self, f"{call.method.lower()}_{parts[1].replace('-', '_')}", None)
            if handler is None:
                raise NotModelled
            return handler(record, call, *parts[2:])
        return self.answer_for_one(record, call)

    def answer_for_all(self, call: Call) -> Answer:
        if call.method != "POST":
            raise NotModelled
        return Answer(self.created, self.wrapped(self.create(self.unwrapped(call), call), call))

    def answer_for_one(self, record: dict, call: Call) -> Answer:
        if call.method == "DELETE":
            self.delete(record, call)
            return Answer(self.deleted)
        if call.method == "PUT":
            self.update(record, self.unwrapped(call))
        elif call.method != "GET":
            raise NotModelled
        return Answer(self.updated if call.method == "PUT" else 200, self.wrapped(record, call))


class WithMetadata(Collection):
    """The metadata API of Nova, Cinder and Manila."""

    metadata_deleted = 200

    def get_metadata(self, record: dict, call: Call) -> Answer:
        return Answer(200, {"metadata": record["metadata"]})

    def post_metadata(self, record: dict, call: Call) -> Answer:
        record["metadata"].update(call.body["metadata"])
        return self.get_metadata(record, call)

    def put_metadata(self, record: dict, call: Call) -> Answer:
        record["metadata"] = {}
        return self.post_metadata(record, call)

    def delete_metadata(self, record: dict, call: Call, key: str) -> Answer:
        if "/" in key or record["metadata"].pop(key, None) is None:
            raise Refuse(404, "Metadata item was not found")
        return Answer(self.metadata_deleted)


class WithTags(Collection):
    """The tag API of Neutron, Nova and Glance."""

    tag_added, longest_tag = 201, 255

    def put_tags(self, record: dict, call: Call, *tag: str) -> Answer:
        tags = [*record["tags"], *tag] if tag else call.body["tags"]
        if any("/" in one for one in tag):
            raise Refuse(404, "The resource could not be found.")
        if any(len(one) > self.longest_tag for one in tag or tags):
            raise Refuse(400, f"A tag exceeds the maximum length of {self.longest_tag}")
        self.store.change(record, tags=list(dict.fromkeys(tags)))
        return Answer(self.tag_added) if tag else Answer(200, {"tags": record["tags"]})

    def delete_tags(self, record: dict, call: Call, tag: str) -> Answer:
        if "/" in tag or tag not in record["tags"]:
            raise Refuse(404, f"Tag {tag} could not be found.")
        self.store.change(record, tags=[other for other in record["tags"] if other != tag])
        return Answer(204)


def _without(name: str, value: Any, left_out: set[str]) -> Any:
    """ "a.b" in `left_out` names the field b of each item in the list a."""
    inner = {path.partition(".")[2] for path in left_out if path.startswith(f"{name}.")}
    return [{key: item[key] for key in item if key not in inner} for item in value] if inner else value


def ids(records: list[dict]) -> list[dict]:
    return [{"id": record["id"]} for record in records]
