"""Swift containers. A container's name is its id. One that holds objects counts as data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote

from ....core.discovery.capabilities import Markable, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.errors import Blocked, Gone, Retryable
from ....core.marks import Mark
from ....core.model import Link, Resource
from ....core.unknown import known
from ....domain.openstack import kinds
from ..client.session import OpenStackClient, Record, segment
from .on_demand import OnDemandKind
from .rest import metadata_value, outdated

_METADATA = "x-container-meta-"
# HTTP libraries resolve "." and ".." in a path, so a request for such a name would reach the parent.
_UNADDRESSABLE = (".", "..")


class Containers(OnDemandKind, Markable, RarelyUsed):
    name = kinds.CONTAINER
    service, path = "swift", ""

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        # Reading metadata takes one request for each container, so a container without any is read only once in a run.
        self._unmarked: set[str] = set()

    def expected(self, discovery: Discovery) -> bool:
        return "openshift" in discovery.makers

    def relate(self, discovery: Discovery) -> Iterable[Link]:
        others = (each for each in discovery.graph.of_kind(self.name) if each.ref not in discovery.cluster_resources)
        self._unmarked.update(container.id for container in others if not container.seen_metadata)
        return ()

    def _names(self, path: str) -> Iterator[Sequence[str]]:
        """Yields pages of names: the account's containers when `path` is empty, or else a container's objects."""
        marker = ""
        while True:
            try:
                reply = self.client.request("swift", "GET", path, params={"format": "json", "marker": marker})
                names = [entry["name"] for entry in reply.json()] if reply.content else []
            except Gone:
                return  # Swift creates an account only at its first write
            except (ValueError, TypeError, KeyError):
                raise Retryable(f"swift GET {path} answered with something other than a listing") from None
            if not names or names[-1] == marker:
                return
            yield names
            marker = names[-1]

    def records(self, **filters: Any) -> Iterator[Record]:
        names = (name for page in self._names("") for name in page if name not in _UNADDRESSABLE)
        return ({"id": name} for name in names if name not in self._unmarked)

    def resources(self, records: Iterable[Record]) -> Iterator[Resource]:
        return self.each(lambda record: filter(None, [self.resource(record)]), [*records])

    def resource(self, record: Record) -> Resource | None:
        """Reads the container itself. The account's listing has no metadata, and its object counts may be old."""
        try:
            reply = self.client.request("swift", "HEAD", f"/{segment(record['id'])}", headers={"X-Newest": "true"})
        except Gone:
            return None
        headers = {key.lower(): value for key, value in reply.headers.items()}
        metadata = {key.removeprefix(_METADATA): value for key, value in headers.items() if key.startswith(_METADATA)}
        empty = headers.get("x-container-object-count") == "0"
        return self.build(record, name=record["id"], metadata=metadata, holds_data=not empty, markable=True)

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return self.resources({"id": resource.id} for resource in resources)

    def delete(self, resource: Resource) -> None:
        # A container that was empty in the plan is not emptied. If an object has arrived since, Swift refuses the
        # delete.
        for names in self._names(self.path_of(resource)) if resource.holds_data else ():
            if any(part in _UNADDRESSABLE for name in names for part in name.split("/")):
                raise Blocked("an object in it has '.' or '..' in its path, so it cannot be addressed safely")
            tuple(self.each(partial(self._delete_object, resource), names))
        super().delete(resource)

    def _delete_object(self, container: Resource, name: str) -> Iterable[Resource]:
        if self.client.context.deadline.passed:
            raise Retryable("it still holds objects")
        with suppress(Gone):
            self.client.request("swift", "DELETE", f"{self.path_of(container)}/{quote(name)}")
        return ()

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        changes = dict.fromkeys(outdated(known(resource.metadata), add, remove), "")  # an empty value removes the key
        changes.update({mark.key: metadata_value(mark) for mark in add})
        if not changes.items() <= known(resource.metadata).items():
            headers = {_METADATA + key: value for key, value in changes.items()}
            self.client.request("swift", "POST", self.path_of(resource), headers=headers)
