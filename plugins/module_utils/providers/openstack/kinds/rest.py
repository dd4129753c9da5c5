"""The base class of the OpenStack kinds: a REST collection, with helpers that write tags and metadata."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from ....core import marks
from ....core.discovery.capabilities import ReadsById, SharesReads
from ....core.discovery.discover import Discovery
from ....core.discovery.kind import Kind
from ....core.errors import Forbidden, Gone
from ....core.marks import Mark
from ....core.model import Link, Ref, Resource
from ....core.planning.plan import Plan
from ....core.unknown import Unknown, known
from ....domain.openstack.kinds import PROVIDER
from ..client.session import OpenStackClient, Record, segment

# Up to this many resources, one listing is cheaper than reading a few of them one by one.
CHEAP_LISTING = 32
T = TypeVar("T")


class RestKind(Kind, ReadsById, SharesReads):
    service: str
    path: str
    # The JSON keys that wrap a listing and one record, such as "ports" and "port". `member` is empty if records are not
    # wrapped.
    collection: str
    member: str
    listing_suffix = ""
    project_field = "project_id"
    # To read more than this many resources again, `reread` uses one listing.
    most_single_reads = 2
    # The fields that can hold marks. When a record lacks one of them, its value is Unknown, not empty.
    mark_fields: tuple[str, ...] = ()

    def __init__(self, client: OpenStackClient) -> None:
        self.client = client
        # Ids that turned out to belong to another project, such as a public image's. They are not read again.
        self._foreign: set[str] = set()
        self._gone: set[str] = set()

    @abstractmethod
    def resource(self, record: Record) -> Resource | None:
        """Converts a record. Returns None to leave it out, as for a deleted server."""

    def filters(self) -> Mapping[str, Any]:
        """The listing's query. A service may ignore it, so `build` checks each record's project again."""
        return {"project_id": self.client.project_id}

    def relate(self, discovery: Discovery) -> Iterable[Link]:
        """This kind's part of Provider.relate."""
        return ()

    def vet(self, discovery: Discovery, plan: Plan) -> None:
        """This kind's part of Provider.vet."""

    def headers(self) -> Mapping[str, str]:
        return {}

    def records(self, **filters: Any) -> Iterable[Record]:
        path = self.path + self.listing_suffix
        return self.client.pages(self.service, path, self.collection, filters or self.filters(), headers=self.headers())

    def resources(self, records: Iterable[Record]) -> Iterator[Resource]:
        return filter(None, map(self.resource, records))

    def list(self) -> Iterable[Resource]:
        return self.resources(self.records())

    def path_of(self, resource: Resource) -> str:
        return f"{self.path}/{segment(resource.id)}"

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        return self.each(self._fetch, [id for id in ids if id not in self._foreign])

    def _fetch(self, id: str) -> Iterator[Resource]:
        # The login can read its own project's resources, so a 403 means that this one is another project's.
        with suppress(Forbidden):
            found = [*self._by_id(id)]
            if not any(resource.outsider for resource in found):
                yield from found
                return
        self._foreign.add(id)

    def _by_id(self, id: str) -> Iterator[Resource]:
        """Yields the resource, or nothing if it has gone."""
        self._gone.discard(id)
        record = self.read(Resource(PROVIDER, Ref(self.name, id)))
        if record is None:
            self._gone.add(id)
        return self.resources(filter(None, [record]))

    def found_gone(self, id: str) -> bool:
        return id in self._gone

    def read(self, resource: Resource) -> Record | None:
        try:
            document = self.client.get(self.service, self.path_of(resource), headers=self.headers())
        except Gone:
            return None
        return document[self.member] if self.member else document

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        if len(resources) > self.most_single_reads:
            return self.resources(self.records())
        return self.resources(filter(None, map(self.read, resources)))

    def gathers_reads(self, listed: int) -> bool:
        return listed <= CHEAP_LISTING

    def delete(self, resource: Resource) -> None:
        self.client.request(self.service, "DELETE", self.path_of(resource), headers=self.headers())

    def build(self, record: Record, **fields: Any) -> Resource:
        """Builds a Resource from the fields that most services share. `fields` overrides or adds to them."""
        project = record.get(self.project_field) or record.get("tenant_id")
        unsent = [name for name in self.mark_fields if name not in record and self.offers(name)]
        return Resource(
            **{
                "provider": PROVIDER,
                "ref": self.ref(record),
                "name": record.get("name") or "",
                "description": record.get("description") or "",
                "tags": tuple(filter(None, record.get("tags") or ())),
                "metadata": record.get("metadata") or {},
                **{name: self.unsent(name) for name in unsent},
                "facts": record,
                "created_at": record.get("created_at") or "",
                "state": record.get("status") or "",
                "outsider": project is not None and project != self.client.project_id,
                **fields,
            }
        )

    def offers(self, field: str) -> bool:
        """Whether the service has this field. Return False only on proof, because no mark is then looked for in it."""
        return True

    def unsent(self, what: str) -> Unknown:
        return Unknown(f"{self.service} did not send its {what}")

    def ref(self, record: Record) -> Ref:
        return Ref(self.name, record["id"])

    def each(self, action: Callable[[T], Iterable[Resource]], things: Sequence[T]) -> Iterator[Resource]:
        """Runs `action` for each of `things`, up to eight at a time, and yields the results in order."""
        with ThreadPoolExecutor(min(8, self.client.context.request.concurrency)) as pool:
            for found in pool.map(lambda thing: tuple(action(thing)), things):
                yield from found

    def write_tags(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str]) -> None:
        """One request for each tag, so that a tag which someone adds meanwhile is not overwritten."""
        wanted = [as_tag(mark) for mark in add]
        for tag in wanted:
            if tag not in known(resource.tags):
                self.add_tag(resource, tag)
        self.drop_tags(resource, [tag for tag in outdated(known(resource.tags), add, remove) if tag not in wanted])

    def add_tag(self, resource: Resource, tag: str) -> None:
        self.client.request(self.service, "PUT", f"{self.path_of(resource)}/tags/{segment(tag)}")

    def drop_tags(self, resource: Resource, tags: Iterable[str]) -> None:
        for tag in tags:
            if tag in known(resource.tags):
                with suppress(Gone):
                    self.client.request(self.service, "DELETE", f"{self.path_of(resource)}/tags/{segment(tag)}")

    def write_metadata(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str]) -> None:
        path, wanted = f"{self.path_of(resource)}/metadata", {mark.key: metadata_value(mark) for mark in add}
        if not wanted.items() <= known(resource.metadata).items():
            self.client.request(self.service, "POST", path, {"metadata": wanted}, headers=self.headers())
        # These services ignore the case of a key. Deleting `Retain` would also delete the `retain` that was just
        # written, so only the keys in `remove` are deleted.
        for key in outdated(known(resource.metadata), (), remove):
            with suppress(Gone):
                self.client.request(self.service, "DELETE", f"{path}/{segment(key)}", headers=self.headers())


def as_tag(mark: Mark, limit: int = marks.LONG_VALUE) -> str:
    """A mark as a tag. Slashes become colons, because a tag is addressed as one segment of a URL."""
    return str(Mark(mark.key, marks.shortened(mark.value, limit).replace("/", ":")))


def metadata_value(mark: Mark) -> str:
    return marks.shortened(mark.value) or "true"


def outdated(tags: Iterable[str], add: Sequence[Mark], remove: Sequence[str]) -> list[str]:
    keys = {*remove, *(mark.key for mark in add)}
    return [tag for tag in tags if marks.parse(tag).key in keys]
