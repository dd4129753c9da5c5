"""Makes sure that what is deleted is still what was judged (rule 10)."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future

from . import marks
from .cluster import Cluster
from .errors import Stale
from .model import Ref, Resource
from .provider import Kind

# Steps that start together share one read of the resources around them.
SHARED_READ_SECONDS = 1.0


def difference(judged: Resource, fresh: Resource, cluster_keys: Iterable[str] = ()) -> str:
    """What has changed that could change a verdict, or an empty string. Our own stamp does not count."""
    if (judged.name, judged.description) != (fresh.name, fresh.description):
        return "was renamed or described anew"
    before, now = set(marks.marks_of(judged)), set(marks.marks_of(fresh))
    stamps = {spelling for key in cluster_keys for spelling in marks.spellings(key)}
    added = {m for m in now - before if not (m.key == marks.OWNER and Cluster.from_key(m.value).key in stamps)}
    if added or any(mark.key != marks.OWNER or now <= before for mark in before - now):
        return "has other marks now"
    if not set(fresh.links) <= set(judged.links):
        return "is attached to something new"
    if (fresh.obstacle and not judged.obstacle) or fresh.holds_data > judged.holds_data:
        return "is in another state now"
    return ""


class Freshness:
    def __init__(self, kind_of: Callable[[Resource], Kind], cluster_keys: Iterable[str]) -> None:
        self._kind_of = kind_of
        self._cluster_keys = frozenset(cluster_keys)
        self._lock = threading.Lock()
        self._reads: dict[Ref, tuple[float, Future[dict[Ref, Resource]]]] = {}
        # Resources as our own writes have left them.
        self._rewritten: dict[Ref, Resource] = {}

    def current(self, resource: Resource, peers: Sequence[Resource] = ()) -> Resource | None:
        """None when it is gone. Only `peers`, which start together, share this read, and only while it is under way."""
        with self._lock:
            _, earlier = self._reads.get(resource.ref, (0.0, None))
            if peers and earlier and not earlier.done():
                future, unread = earlier, []
            else:
                future, unread = Future(), [resource] if earlier or not peers else list(peers)
            self._reads.update({each.ref: (time.monotonic(), future) for each in unread})
        if unread:
            self._read(unread, future)
        return self._compared(resource, future)

    def rewritten(self, resource: Resource) -> None:
        self._rewritten[resource.ref] = resource

    def confirm(self, resources: Iterable[Resource], not_before: float) -> None:
        """A read that began before `not_before` is too old to share."""
        by_kind: dict[Kind, list[Resource]] = defaultdict(list)
        for resource in resources:
            by_kind[self._kind_of(resource)].append(resource)
        reads: list[tuple[Resource, Future[dict[Ref, Resource]]]] = []
        for group in by_kind.values():
            future: Future[dict[Ref, Resource]] = Future()
            with self._lock:
                unread = [resource for resource in group if not self._recently_read(resource.ref, not_before)]
                self._reads.update({resource.ref: (time.monotonic(), future) for resource in unread})
                reads += [(resource, self._reads[resource.ref][1]) for resource in group]
            if unread:
                self._read(unread, future)
        for resource, read in reads:
            self._compared(resource, read)

    def _recently_read(self, ref: Ref, not_before: float) -> bool:
        if ref not in self._reads or self._reads[ref][0] < not_before:
            return False
        began, future = self._reads[ref]
        return not future.done() or (time.monotonic() - began < SHARED_READ_SECONDS and not future.exception())

    def _read(self, resources: list[Resource], future: Future[dict[Ref, Resource]]) -> None:
        try:
            future.set_result({fresh.ref: fresh for fresh in self._kind_of(resources[0]).reread(resources)})
        except Exception as error:
            future.set_exception(error)

    def _compared(self, judged: Resource, read: Future[dict[Ref, Resource]]) -> Resource | None:
        fresh = read.result().get(judged.ref)
        if fresh is None:
            return None
        versions = (judged, self._rewritten.get(judged.ref, judged))
        changes = [difference(version, fresh, self._cluster_keys) for version in versions]
        if all(changes):
            raise Stale(f"{judged.label} {changes[0]}")
        return fresh
