"""What the record logic needs from a DNS service. Each method asks once, or raises an error of core/errors.py."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from ...core.discovery.provider import Context
from ...core.executor import Pending
from ...core.limits import within_limit
from ...core.timing import FIRST_CONTACT_SECONDS, retrying
from .batches import Unit
from .model import RecordSet, Zone

# Asks the service whether an accepted write has taken effect.
Done = Callable[[], bool]


class DnsBackend(ABC):
    provider: str
    # Many edits make one change, which quotes what it deletes and fails if that has changed.
    atomic: bool
    # A zone cannot be deleted before the zones below it.
    nests_zones = False

    @abstractmethod
    def zones(self) -> list[Zone]: ...

    @abstractmethod
    def zone(self, zone: Zone) -> Zone | None:
        """As it is now; None when it is gone."""

    @abstractmethod
    def records(self, zone: Zone) -> list[RecordSet]:
        """Every page. A zone that is gone has none."""

    @abstractmethod
    def record(self, record: RecordSet) -> RecordSet | None:
        """As it is now; None when it is gone."""

    @abstractmethod
    def split(self, units: Sequence[Unit]) -> list[Unit]:
        """The edits, in the portions that `send` takes."""

    @abstractmethod
    def send(self, zone: Zone, edits: Unit) -> Done:
        """Raises Stale when the zone no longer matches what the edits quote."""

    @abstractmethod
    def delete_zone(self, zone: Zone) -> None: ...

    def records_of(self, zones: Sequence[Zone], context: Context) -> list[RecordSet]:
        def read(zone: Zone) -> list[RecordSet]:
            # Zone by zone: starting over with all of them would run into the same rate limit again.
            deadline = context.deadline
            return retrying(
                lambda: self.records(zone), deadline.within(min(FIRST_CONTACT_SECONDS, deadline.seconds / 5))
            )

        with ThreadPoolExecutor(context.request.concurrency) as pool:
            listings = pool.map(read, [zone for zone in zones if zone.editable and not zone.deleting])
            return list(within_limit(chain.from_iterable(listings), "The DNS service"))


class Writes:
    """Accepted writes, which the executor waits for."""

    def __init__(self) -> None:
        self.open: list[Done] = []

    def pending(self) -> Pending | None:
        return Pending(self._watch, "writes") if self.open else None

    def _watch(self, waited: Mapping[str, float]) -> dict[str, Exception | None]:
        while self.open and self.open[-1]():
            self.open.pop()
        return {} if self.open else dict.fromkeys(waited)
