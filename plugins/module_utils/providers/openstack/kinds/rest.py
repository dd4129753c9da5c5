"""What the OpenStack kinds share: a collection at a path, and the ways that services hold marks."""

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

# A longer listing costs more than reading singly the few resources whose turn has come.
CHEAP_LISTING = 32
T = TypeVar("T")


class RestKind(Kind, ReadsById, SharesReads):
    service: str
    path: str
    # The keys around a listing and around one record; `member` is empty where a record comes bare.
    collection: str
    member: str
    listing_suffix = ""
    project_field = "project_id"
    # More than this many are read again with one listing.
    most_single_reads = 2
    # The places for marks that the service always sends. One that a record lacks is unknown, not empty.
    mark_fields: tuple[str, ...] = ()

    def __init__(self, client: OpenStackClient) -> None:
        self.client = client
        # Ids that another project owns, such as a public image's: one read is enough for the whole run.
        self._foreign: set[str] = set()

    @abstractmethod
    def resource(self, record: Record) -> Resource | None:
        """None for a record that is no resource of this kind."""

    def filters(self) -> Mapping[str, Any]:
        """They only narrow the listing: `build` checks the project again."""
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
        # The login may list its own project's, so a 403 means another project's.
        with suppress(Forbidden):
            found = [*self.resources(filter(None, [self.read(Resource(PROVIDER, Ref(self.name, id)))]))]
            if not any(resource.outsider for resource in found):
                yield from found
                return
        self._foreign.add(id)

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
        """The fields that most services spell alike. The whole record is in `facts`."""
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
        """False only when the service has shown that it has no such field, so that no mark can be in it."""
        return True

    def unsent(self, what: str) -> Unknown:
        return Unknown(f"{self.service} did not send its {what}")

    def ref(self, record: Record) -> Ref:
        return Ref(self.name, record["id"])

    def each(self, action: Callable[[T], Iterable[Resource]], things: Sequence[T]) -> Iterator[Resource]:
        """One request for each thing, a few at a time."""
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
        # These services match keys in any letter case, so another spelling of a written key is that key.
        for key in outdated(known(resource.metadata), (), remove):
            with suppress(Gone):
                self.client.request(self.service, "DELETE", f"{path}/{segment(key)}", headers=self.headers())


def as_tag(mark: Mark, limit: int = marks.LONG_VALUE) -> str:
    """A slash cannot be part of a tag's own path."""
    return str(Mark(mark.key, marks.shortened(mark.value, limit).replace("/", ":")))


def metadata_value(mark: Mark) -> str:
    return marks.shortened(mark.value) or "true"


def outdated(tags: Iterable[str], add: Sequence[Mark], remove: Sequence[str]) -> list[str]:
    keys = {*remove, *(mark.key for mark in add)}
    return [tag for tag in tags if marks.parse(tag).key in keys]
