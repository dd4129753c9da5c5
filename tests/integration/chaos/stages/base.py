"""The interface that the fault campaign needs from each lab."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from random import Random
from typing import Any, NamedTuple

from tests.lab.proxy import Exchange, Proxy

# Each resource's state by its id, read with the lab's own client.
Seen = dict[str, Any]


class Built(NamedTuple):
    going: set[str]
    # A teardown of this cluster needs at least this many writes.
    writes: int


class Damage(NamedTuple):
    """What is wrong with a cluster before its teardown starts."""

    # More resources that must go.
    going: Collection[str] = ()
    # What only an admin can do. Until it is done, no run may say that it is complete.
    repair: Callable[[], object] = lambda: None


class Intrusion(NamedTuple):
    """A change that someone else makes during a teardown, and the result that the teardown should then have."""

    # `held` are the cluster's resources that must now stay. `excused` are those that may stay in a complete run.
    held: Collection[str] = ()
    excused: Collection[str] = ()
    foreign: Collection[str] = ()
    going: Collection[str] = ()
    undo: Callable[[], object] = lambda: None


class Stage(ABC):
    """One lab's cluster and its surroundings.

    Neighbours and retained resources are built once, and the cluster is built again for each run. A stage may also
    define `retain_mark`, `stranger`, `late_arrival` and `neighbours_create`, which each return an Intrusion.
    """

    name: str
    # The libraries that the worker process imports once, before the runs.
    libraries: tuple[str, ...]
    # About how many requests one listing of everything takes.
    listing: int
    # The teardown_timeout for a run whose fault never clears.
    short_timeout = 5
    # The addresses that a run may release although no delete was refused.
    wanted_addresses: frozenset[str] = frozenset()

    @abstractmethod
    def build(self, draw: Random) -> Built: ...

    @abstractmethod
    def damage(self) -> dict[str, Callable[[], Damage]]:
        """The ways to break the cluster that was built last, by name."""

    @abstractmethod
    def look(self) -> Seen: ...

    @abstractmethod
    def connect(self) -> tuple[Proxy, dict[str, Any]]:
        """Returns a new proxy, and the options that send a teardown through it."""

    @abstractmethod
    def use_small_pages(self, proxy: Proxy) -> Callable[[Exchange], bool]:
        """Makes listings use small pages. Returns a function that recognises a request for a later page."""

    @abstractmethod
    def is_cue(self, exchange: Exchange) -> bool:
        """Whether an intrusion made during this write comes early enough for the teardown to notice it."""

    def is_write(self, exchange: Exchange) -> bool:
        return exchange.writes

    def released(self, seen: Seen) -> set[str]:
        """The addresses that were released instead of deleted, which is allowed after a refused delete."""
        return set()
