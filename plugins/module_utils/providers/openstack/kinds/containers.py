"""Swift containers. A container's name is its id. One that holds objects or old versions counts as data."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import unquote

from ....core.discovery.capabilities import Markable, RarelyUsed, ReadsContents, Repairable
from ....core.discovery.discover import Discovery
from ....core.errors import Blocked, Forbidden, Gone, Retryable
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource
from ....core.remedy import Repair
from ....core.resource_graph import ResourceGraph
from ....core.unknown import Unknown, known
from ....domain.openstack import kinds
from ....domain.openstack.containers import ContainerDetails, SideContainer, segment_container_names
from ..client.session import OpenStackClient, Record, segment
from . import swift_objects
from .on_demand import OnDemandKind
from .rest import metadata_value, outdated

_METADATA = "x-container-meta-"
# An old version in an archive container: the length of the object's name in hex, the name, and a time.
_ARCHIVED = re.compile(r"[0-9a-f]{3}.+/\d+\.\d+\w*", re.DOTALL)


class Containers(OnDemandKind, Markable, RarelyUsed, ReadsContents, Repairable):
    name = kinds.CONTAINER
    service, path = "swift", ""
    # A container that this login may not read is named in a warning. It stops a run only if the cluster uses it.
    marks_tell_owner = False

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        # Reading metadata takes one request for each container, so a container without any is read only once in a run.
        self._unmarked: set[str] = set()

    def expected(self, discovery: Discovery) -> bool:
        return "openshift" in discovery.makers

    def relate(self, discovery: Discovery) -> Iterable[Link]:
        others = (each for each in discovery.graph.of_kind(self.name) if each.ref not in discovery.cluster_resources)
        self._unmarked.update(each.id for each in others if each.metadata == {} and not each.links)
        return ()

    def records(self, **filters: Any) -> Iterator[Record]:
        names = (entry["name"] for page in swift_objects.pages(self.client) for entry in page)
        return (
            {"id": name} for name in names if name not in swift_objects.UNADDRESSABLE and name not in self._unmarked
        )

    def resources(self, records: Iterable[Record]) -> Iterator[Resource]:
        return self.each(lambda record: filter(None, [self.resource(record)]), [*records])

    def resource(self, record: Record) -> Resource | None:
        """Reads the container itself. The account's listing has no metadata, and its object counts may be old."""
        try:
            reply = self.client.request("swift", "HEAD", f"/{segment(record['id'])}", headers={"X-Newest": "true"})
        except Gone:
            return None
        except Forbidden:
            unknown, details = Unknown("this login is not allowed to read it"), ContainerDetails(unreadable=True)
            return self.build(record, name=record["id"], metadata=unknown, details=details, holds_data=True)
        headers = {key.lower(): value for key, value in reply.headers.items()}
        metadata = {key.removeprefix(_METADATA): value for key, value in headers.items() if key.startswith(_METADATA)}
        # Swift keeps old versions out of sight, or else in an archive container that the user chose.
        archive = unquote(headers.get("x-versions-location") or headers.get("x-history-location") or "")
        details = ContainerDetails(has_versions="x-versions-enabled" in headers, archive=archive)
        holds_data = headers.get("x-container-object-count") != "0"
        if details.has_versions and not holds_data:
            holds_data = any(swift_objects.pages(self.client, record["id"], versions=True))
        return self.build(
            record,
            name=record["id"],
            metadata=metadata,
            details=details,
            holds_data=holds_data,
            links=(Link(self.ref(record), LinkType.USES, Ref(self.name, archive)),) if archive else (),
            # Otherwise each object's delete would bring back an older version, or archive another.
            repair=Repair("versioning turned off first") if archive and holds_data else None,
            markable=True,
        )

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return self.resources({"id": resource.id} for resource in resources)

    def contents(self, discovery: Discovery) -> Iterator[Resource]:
        """Finds the other containers in which the cluster's containers keep old versions and segments."""
        graph, owned = discovery.graph, discovery.owned(self.name)
        # Reading manifests takes a request for each, and without delete_volumes no segment can be lost or leaked.
        reads = self.client.context.request.delete_volumes and len(graph.of_kind(self.name)) > 1
        segments = {container.id: self._segments(container, graph) if reads else {} for container in owned}
        for container in owned:
            details, sides = ContainerDetails.of(container), []
            if archive := graph.get(Ref(self.name, details.archive)):
                sides.append(SideContainer(archive.id, "old versions", self._holds_only(archive, _is_archived)))
            for name in sorted(segments[container.id]):
                used = {prefix for places in segments.values() for prefix in places.get(name, ())}
                is_named_for_it = name in segment_container_names(container.id)
                is_ours = is_named_for_it or self._holds_only(graph[Ref(self.name, name)], partial(_has_prefix, used))
                sides.append(SideContainer(name, "segments", is_ours))
            links = [Link(container.ref, LinkType.USES, Ref(self.name, side.name)) for side in sides]
            links += [Link(Ref(self.name, side.name), LinkType.WANTS, container.ref) for side in sides if side.only]
            if sides:
                details = replace(details, side_containers=tuple(sides))
                yield replace(container, details=details, links=(*container.links, *links))
        holders = {name for places in segments.values() for name in places}
        holders |= {each.id for each in owned if reads and each.id.endswith(segment_container_names(""))}
        yield from self._other_users(holders, discovery) if holders else ()

    def _other_users(self, holders: set[str], discovery: Discovery) -> Iterator[Resource]:
        """Other containers whose large objects have segments in `holders`, as after a copy of a manifest."""
        for other in discovery.graph.of_kind(self.name):
            if other.ref not in discovery.cluster_resources.owned and other.id not in holders:
                try:
                    used = holders.intersection(self._segments(other, discovery.graph))
                except Forbidden:
                    used = holders  # it may use any of them
                    other = replace(other, details=replace(ContainerDetails.of(other), unreadable=True))
                if links := [Link(other.ref, LinkType.USES, Ref(self.name, name)) for name in sorted(used)]:
                    yield replace(other, links=(*other.links, *links))

    def _holds_only(self, container: Resource, fits: Callable[[str], bool]) -> bool:
        """False for an empty or unreadable container, because nothing in it shows whose it is."""
        names = (entry["name"] for page in self._objects(container) for entry in page)
        try:
            first = next(names, None)
            return first is not None and fits(first) and all(map(fits, names))
        except Forbidden:
            return False

    def _segments(self, container: Resource, graph: ResourceGraph) -> dict[str, set[str]]:
        """The names or prefixes of the segments of its large objects, by the other container that holds them."""
        # Ceph's listing does not show which objects are large. The usual container for segments is a sign of some.
        read_all = any(Ref(self.name, name) in graph for name in segment_container_names(container.id))
        found = defaultdict(set)
        for page in self._objects(container):
            entries = [entry for entry in page if read_all or swift_objects.may_be_large(entry)]
            for places in self._for_each(partial(swift_objects.segments_of, self.client, container.id), entries):
                for name, prefix in places:
                    if name != container.id and Ref(self.name, name) in graph:
                        found[name].add(prefix)
        return found

    def _objects(self, container: Resource) -> Iterable[list[Record]]:
        versions = ContainerDetails.of(container).has_versions
        return swift_objects.pages(self.client, container.id, versions) if container.holds_data else ()

    def _for_each(self, action: Callable[[Record], Any], entries: Sequence[Record]) -> list[Any]:
        def in_time(entry: Record) -> Any:
            if self.client.context.deadline.passed:
                raise Retryable("it still holds objects")
            return action(entry)

        with ThreadPoolExecutor(min(8, self.client.context.request.concurrency)) as pool:
            return [*pool.map(in_time, entries)]

    def repair(self, resource: Resource) -> None:
        if resource.repair:
            self.client.request("swift", "POST", self.path_of(resource), headers={"X-Remove-Versions-Location": "x"})

    def delete(self, resource: Resource) -> None:
        # A container that was empty in the plan is not emptied. If an object has arrived since, Swift refuses the
        # delete. A large object's delete leaves its segments, because they may be in a container that must stay.
        for page in self._objects(resource):
            if not all(map(swift_objects.is_addressable, page)):
                raise Blocked("an object in it has '.' or '..' in its path, so it cannot be addressed safely")
            self._for_each(partial(swift_objects.request, self.client, "DELETE", resource.id), page)
        super().delete(resource)

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        changes = dict.fromkeys(outdated(known(resource.metadata), add, remove), "")  # an empty value removes the key
        changes.update({mark.key: metadata_value(mark) for mark in add})
        if not changes.items() <= known(resource.metadata).items():
            headers = {_METADATA + key: value for key, value in changes.items()}
            self.client.request("swift", "POST", self.path_of(resource), headers=headers)


def _is_archived(name: str) -> bool:
    return bool(_ARCHIVED.fullmatch(name))


def _has_prefix(prefixes: set[str], name: str) -> bool:
    return any(name[:length] in prefixes for length in range(1, len(name) + 1))
