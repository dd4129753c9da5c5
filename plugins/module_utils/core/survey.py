"""Discovery: lists every kind at once, and works out whose each resource is (rule 8)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from .belongings import Belongings
from .cluster import Cluster
from .errors import Refusal, describe
from .evidence import Evidence
from .findings import Finding, Maker
from .inventory import Inventory
from .memory import collector_paused
from .model import Gap, Resource
from .ownership import Ownership
from .provider import Context, Kind, Provider
from .request import Request
from .selection import choose, select
from .timing import FIRST_CONTACT_SECONDS, retrying

MOST_RESOURCES = 500_000


@dataclass(frozen=True)
class Survey:
    inventory: Inventory
    ownership: Ownership
    # None when no single cluster was asked for.
    cluster: Cluster | None
    belongings: Belongings
    gaps: tuple[Gap, ...] = ()
    providers: frozenset[str] = frozenset()
    # Those that were examined, by provider and name.
    kinds: Mapping[tuple[str, str], Kind] = field(default_factory=dict)

    def unlisted(self, skipped: Iterable[str]) -> frozenset[str]:
        """The kinds that were skipped, or whose listing failed."""
        return frozenset({*skipped, *(gap.kind for gap in self.gaps)})

    def owned(self, kind: str) -> list[Resource]:
        return [resource for resource in self.inventory.of_kind(kind) if resource.ref in self.belongings.owned]


# Picks what a run is about. The default is the cluster that the request names.
Focus = Callable[[Evidence], tuple["Cluster | None", Ownership, Belongings]]


def focus_on_name(
    request: Request, pinned: Cluster | None, evidence: Evidence
) -> tuple[Cluster | None, Ownership, Belongings]:
    if not request.name:
        return None, Ownership(evidence), Belongings()
    cluster = pinned or choose(evidence, request)
    ownership, belongings = select(evidence, request, cluster)
    return ownership.clusters[cluster.key], ownership, belongings


class Surveyor:
    def __init__(self, providers: Sequence[Provider], makers: Sequence[Maker], context: Context) -> None:
        self.providers, self.makers, self.context = providers, makers, context
        self.kinds = {
            (provider.name, kind.name): kind
            for provider in providers
            for kind in provider.kinds
            if kind.name not in context.request.skip_kinds
        }

    def kind_of(self, resource: Resource) -> Kind:
        return self.kinds[resource.provider, resource.kind]

    def look(
        self, focus: Focus | None = None, remembered: Callable[[Inventory], Iterable[Finding]] = lambda inventory: ()
    ) -> Survey:
        focus = focus or partial(focus_on_name, self.context.request, None)
        resources: list[Resource] = []
        gaps: dict[tuple[str, str], Gap] = {}

        names = frozenset(provider.name for provider in self.providers)

        @collector_paused()
        def judge() -> Survey:
            inventory = self._index(resources)
            listed = {name for _, name in self.kinds} - {name for _, name in gaps}
            cluster, ownership, belongings = focus(
                Evidence(inventory, self.makers, self.context.request, remembered(inventory), listed)
            )
            return Survey(inventory, ownership, cluster, belongings, tuple(gaps.values()), names, self.kinds)

        self._gather({key: kind.list for key, kind in self.kinds.items()}, resources, gaps)
        survey = judge()
        for number in (1, 2):
            before = len(resources), len(gaps)
            followers = {
                key: partial(kind.follow, survey)
                for key, kind in self.kinds.items()
                if kind.follows_in == number and key not in gaps
            }
            self._gather(followers, resources, gaps)
            if (len(resources), len(gaps)) != before:
                survey = judge()
        for provider in self.providers:
            survey.inventory.add_links(list(provider.relate(survey)))
        return survey

    def _index(self, resources: list[Resource]) -> Inventory:
        if len(resources) > MOST_RESOURCES:
            raise Refusal(
                f"The providers hold {len(resources):,} resources; one run can judge {MOST_RESOURCES:,}.",
                "Narrow the run with cluster_providers, dns_zone or skip_kinds.",
            )
        inventory = Inventory(resources)
        for kind in self.kinds.values():
            inventory.add_links(list(kind.links(inventory)))
        return inventory

    def _gather(
        self,
        listings: Mapping[tuple[str, str], Callable[[], Iterable[Resource]]],
        resources: list[Resource],
        gaps: dict[tuple[str, str], Gap],
    ) -> None:
        deadline = self.context.deadline

        def read(listing: Callable[[], Iterable[Resource]]) -> list[Resource]:
            # A service that stays down must leave time for the work that does not need it.
            return retrying(lambda: list(listing()), deadline.within(min(FIRST_CONTACT_SECONDS, deadline.seconds / 5)))

        with ThreadPoolExecutor(self.context.request.concurrency) as pool:
            futures = {key: pool.submit(read, listing) for key, listing in listings.items()}
        for key, future in futures.items():
            error = future.exception()
            if isinstance(error, Refusal):
                raise error
            if error:
                gaps[key] = Gap(*key, describe(error))
            else:
                resources += [found for found in future.result() if (found.provider, found.kind) in self.kinds]
