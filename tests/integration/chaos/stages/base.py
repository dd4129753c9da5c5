"""What the campaign needs of a lab."""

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
    # A teardown of it needs at least this many writes.
    writes: int


class Intrusion(NamedTuple):
    """What somebody did in mid-run, and what follows from it."""

    # The cluster's, and now to stay; `excused` may stay in a complete run.
    held: Collection[str] = ()
    excused: Collection[str] = ()
    foreign: Collection[str] = ()
    going: Collection[str] = ()
    undo: Callable[[], object] = lambda: None


class Stage(ABC):
    """Its neighbours and retained resources are built once. The cluster is built again for each run.

    It may also have `retain_mark`, `stranger`, `late_arrival` and `neighbours_create`, each giving an Intrusion.
    """

    name: str
    # What the worker imports ahead of the runs.
    libraries: tuple[str, ...]
    # About how many requests one listing of everything takes.
    listing: int
    # The teardown_timeout of a run whose fault does not pass.
    short_timeout = 5
    # The addresses that a run may release although no delete was refused.
    wanted_addresses: frozenset[str] = frozenset()

    @abstractmethod
    def build(self, draw: Random) -> Built: ...

    @abstractmethod
    def look(self) -> Seen: ...

    @abstractmethod
    def connect(self) -> tuple[Proxy, dict[str, Any]]:
        """A new proxy, and the options of a teardown through it."""

    @abstractmethod
    def use_small_pages(self, proxy: Proxy) -> Callable[[Exchange], bool]:
        """Returns the test for a request that asks for a later page."""

    @abstractmethod
    def is_cue(self, exchange: Exchange) -> bool:
        """A write that must end before the turn of what an intrusion touches: the product can still notice."""

    def is_write(self, exchange: Exchange) -> bool:
        return exchange.writes

    def released(self, seen: Seen) -> set[str]:
        """Addresses that were given up in the way that a refused delete allows."""
        return set()
