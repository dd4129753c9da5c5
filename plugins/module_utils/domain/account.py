"""What a provider tells the project's account: whether each resource is in use, and how much quota it takes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.model import ListingFailure, Resource
from ..core.resource_graph import ResourceGraph

# As in OpenStack's APIs.
UNLIMITED = -1
# The kind of the ListingFailure for a quota that could not be read.
QUOTA = "quota"


class Use(NamedTuple):
    # True only when the cloud shows that nothing uses the resource. A resource whose use is unknown is not idle.
    idle: bool = False
    reason: str = ""


def idle(reason: str) -> Use:
    return Use(True, reason)


def in_use(reason: str = "") -> Use:
    return Use(False, reason)


def may_be_in_use(cause: str) -> Use:
    return Use(False, f"it may be in use, because {cause}")


class Quota(NamedTuple):
    # Each is None when the service did not tell it.
    used: int | None = None
    limit: int | None = None


@dataclass
class MeterReading:
    """What the account reads beyond the listing of clusters."""

    resources: list[Resource] = field(default_factory=list)
    quotas: dict[str, Quota] = field(default_factory=dict)
    failures: list[ListingFailure] = field(default_factory=list)
    # Resources such as Swift containers, which are in the account only if they are a cluster's.
    on_demand: list[Resource] = field(default_factory=list)


class Meter(ABC):
    """One provider's part of the account, for one project."""

    provider: str
    # The name of each total, with the kinds that count towards it. The totals of a missing service are left out.
    totals: Mapping[str, Sequence[str]]

    def read(self, graph: ResourceGraph) -> MeterReading:
        """The number of its requests must not depend on the number of clusters. It never raises for a failed one."""
        return MeterReading()

    @abstractmethod
    def uses(self, graph: ResourceGraph, unlisted: frozenset[str]) -> Callable[[Resource], Use]:
        """`graph` includes the resources from `read`. `unlisted` has the kinds that were skipped or failed."""

    @abstractmethod
    def amounts(self, resource: Resource) -> Mapping[str, int]:
        """What the resource adds to each total."""
