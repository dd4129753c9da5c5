"""Reads resources again just before a write, to catch changes made after planning (docs/safety.md, rule 10)."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Container, Iterable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field

from .. import marks
from ..cluster import Cluster
from ..discovery.kind import Kind
from ..errors import Stale
from ..model import Ref, Resource
from ..unknown import Unknown

# Steps that start within this time of each other may share one read of their related resources.
SHARED_READ_SECONDS = 1.0
# How long a read waits, so that other steps which became ready at the same moment can join it.
GATHERING_SECONDS = 0.02


def difference(planned: Resource, fresh: Resource, cluster_keys: Iterable[str] = ()) -> str:
    """Describes a change that could affect the plan, or returns an empty string.

    An owner mark for one of `cluster_keys` is not a change, because this run writes those marks.
    """
    if hidden := [reason for reason in fresh.unknowns if reason not in planned.unknowns]:
        return f"cannot be seen whole any more: {hidden[0]}"
    if (planned.name, _description(planned)) != (fresh.name, _description(fresh)):
        return "was renamed or described anew"
    before, now = set(marks.marks_of(planned)), set(marks.marks_of(fresh))
    stamps = {spelling for key in cluster_keys for spelling in marks.spellings(key)}
    added = {m for m in now - before if not (m.key == marks.OWNER and Cluster.from_key(m.value).key in stamps)}
    if added or any(mark.key != marks.OWNER or now <= before for mark in before - now):
        return "has other marks now"
    if not set(fresh.links) <= set(planned.links) or not _cascade(fresh) <= _cascade(planned):
        return "is attached to something new"
    locked = fresh.lock not in ("", planned.lock)
    if locked or (fresh.obstacle and not planned.obstacle) or fresh.holds_data > planned.holds_data:
        return "is in another state now"
    return ""


def _description(resource: Resource) -> list[str]:
    """Its words without owner marks, which are compared as marks."""
    return [word for word in resource.seen_description.split() if not word.startswith(f"{marks.OWNER}=")]


def _cascade(resource: Resource) -> set[Ref]:
    return set() if isinstance(resource.cascade, Unknown) else set(resource.cascade)


@dataclass
class _Read:
    """One read of several resources of one kind. More resources may join it until it begins."""

    kind: Kind
    resources: list[Resource] = field(default_factory=list)
    began: float = math.inf
    found: Future[dict[Ref, Resource]] = field(default_factory=Future)

    def serves(self, not_before: float) -> bool:
        if self.began < not_before:
            return False
        young = time.monotonic() - self.began < SHARED_READ_SECONDS
        return not self.found.done() or (young and not self.found.exception())


class Freshness:
    def __init__(
        self, kind_of: Callable[[Resource], Kind], cluster_keys: Iterable[str], gathering_kinds: Container[Kind]
    ) -> None:
        self._kind_of, self._gathering_kinds = kind_of, gathering_kinds
        self._cluster_keys = frozenset(cluster_keys)
        self._lock = threading.Lock()
        self._latest: dict[Ref, _Read] = {}
        self._gathering: dict[Kind, _Read] = {}
        # Resources as they are after this run's own writes, so that those writes do not count as changes.
        self._rewritten: dict[Ref, Resource] = {}

    def current(self, resource: Resource) -> Resource | None:
        """Returns the resource from a read that begins after this call, or None if it is gone."""
        return self.confirm([resource], not_before=time.monotonic())[0]

    def rewritten(self, resource: Resource) -> None:
        self._rewritten[resource.ref] = resource

    def confirm(self, resources: Sequence[Resource], not_before: float) -> list[Resource | None]:
        """Reads the resources again, and raises Stale if one has changed.

        A read by another step is reused, unless it began before the monotonic time `not_before`.
        """
        alone: dict[Kind, _Read] = {}
        with self._lock:
            for resource in resources:
                if resource.ref not in self._latest or not self._latest[resource.ref].serves(not_before):
                    kind = self._kind_of(resource)
                    read = alone.get(kind) or self._gathered(kind) or alone.setdefault(kind, _Read(kind))
                    read.resources.append(resource)
                    self._latest[resource.ref] = read
            reads = [self._latest[resource.ref] for resource in resources]
        for read in alone.values():
            self._carry_out(read)
        wait({read.found for read in reads})
        return [self._compared(resource, read) for resource, read in zip(resources, reads, strict=True)]

    def _gathered(self, kind: Kind) -> _Read | None:
        if kind in self._gathering_kinds and kind not in self._gathering:
            read = _Read(kind)
            with suppress(RuntimeError):  # if no thread can be started, the step does its own read
                threading.Timer(GATHERING_SECONDS, self._carry_out, [read]).start()
                self._gathering[kind] = read
        return self._gathering.get(kind)

    def _carry_out(self, read: _Read) -> None:
        with self._lock:
            if self._gathering.get(read.kind) is read:
                del self._gathering[read.kind]
            read.began = time.monotonic()
        try:
            read.found.set_result({fresh.ref: fresh for fresh in read.kind.reread(read.resources)})
        except Exception as error:
            read.found.set_exception(error)

    def _compared(self, planned: Resource, read: _Read) -> Resource | None:
        fresh = read.found.result().get(planned.ref)
        if fresh is None:
            return None
        versions = (planned, self._rewritten.get(planned.ref, planned))
        changes = [difference(version, fresh, self._cluster_keys) for version in versions]
        if all(changes):
            raise Stale(f"{planned.label} {changes[0]}")
        return fresh
