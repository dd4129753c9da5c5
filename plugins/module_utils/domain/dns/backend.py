"""The interface of a DNS service. Its methods do not retry, and raise the errors of core/errors.py."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from ...core.discovery.provider import Context
from ...core.executor import Pending
from ...core.limits import within_limit
from ...core.timing import retrying
from .batches import Unit
from .model import RecordSet, Zone

# Asks the service whether an accepted write has taken effect.
Done = Callable[[], bool]


class DnsBackend(ABC):
    provider: str
    # True when the service applies many edits as one change, and rejects it if a record to delete has changed.
    atomic: bool
    # True when the service refuses to delete a zone before its child zones.
    nests_zones = False

    @abstractmethod
    def zones(self) -> list[Zone]: ...

    @abstractmethod
    def zone(self, zone: Zone) -> Zone | None:
        """Reads it again from the service. Returns None when it has been deleted."""

    @abstractmethod
    def records(self, zone: Zone) -> list[RecordSet]:
        """Returns all of a zone's record sets, or none if the zone has been deleted."""

    @abstractmethod
    def record(self, record: RecordSet) -> RecordSet | None:
        """Reads it again from the service. Returns None when it has been deleted."""

    @abstractmethod
    def split(self, units: Sequence[Unit]) -> list[Unit]:
        """Splits the edits into groups that each fit one call of `send`."""

    @abstractmethod
    def send(self, zone: Zone, edits: Unit) -> Done:
        """Sends one group of edits. Raises Stale when a record has changed since it was read."""

    @abstractmethod
    def delete_zone(self, zone: Zone) -> None: ...

    def records_of(self, zones: Sequence[Zone], context: Context) -> list[RecordSet]:
        def read(zone: Zone) -> list[RecordSet]:
            # Retry each zone on its own, because restarting all of them would hit the same rate limit again.
            return retrying(lambda: self.records(zone), context.deadline)

        with ThreadPoolExecutor(context.request.concurrency) as pool:
            listings = pool.map(read, [zone for zone in zones if zone.editable and not zone.deleting])
            return list(within_limit(chain.from_iterable(listings), "The DNS service"))


class Writes:
    """The writes that the DNS service has accepted but may not have applied yet. The executor waits for them."""

    def __init__(self) -> None:
        self.open: list[Done] = []

    def pending(self) -> Pending | None:
        return Pending(self._watch, "writes") if self.open else None

    def _watch(self, waited: Mapping[str, float]) -> dict[str, Exception | None]:
        while self.open and self.open[-1]():
            self.open.pop()
        return {} if self.open else dict.fromkeys(waited)
