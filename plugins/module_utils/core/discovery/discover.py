"""Lists all kinds in parallel, and works out which cluster owns each resource (docs/safety.md, rule 8)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

from ..cluster import Cluster
from ..errors import Forbidden, NeedsRole, Refusal, describe
from ..limits import within_limit
from ..model import ListingFailure, Ref, Resource
from ..ownership.cluster_resources import ClusterResources
from ..ownership.evidence import Evidence
from ..ownership.findings import Finding, Maker
from ..ownership.owners import Ownership
from ..ownership.selection import choose, select
from ..request import Request
from ..resource_graph import ResourceGraph
from ..timing import retrying
from .capabilities import AddsLinks, ListsForCluster, RarelyUsed, ReadsById, ReadsContents
from .kind import Kind
from .provider import Context, Provider


@dataclass(frozen=True)
class Discovery:
    graph: ResourceGraph
    ownership: Ownership
    # None when no single cluster was asked for.
    cluster: Cluster | None
    cluster_resources: ClusterResources
    listing_failures: tuple[ListingFailure, ...] = ()
    providers: frozenset[str] = frozenset()
    # The kinds that were not skipped, by provider name and kind name.
    kinds: Mapping[tuple[str, str], Kind] = field(default_factory=dict)
    # Listings that got a 403, for kinds that the cluster does not seem to use. They give a warning, not a failure.
    excused: tuple[ListingFailure, ...] = ()
    # Those of `excused` that the project's members could list, so the cluster may well have such resources.
    needs_role: tuple[ListingFailure, ...] = ()

    @property
    def makers(self) -> set[str]:
        """The maker of the cluster that was asked for, or else those of all clusters."""
        return {cluster.maker for cluster in ([self.cluster] if self.cluster else self.ownership.clusters.values())}

    @property
    def other_namesakes(self) -> list[Cluster]:
        """The other clusters that have the same marks as the one that was asked for."""
        namesakes = self.ownership.namesakes.get(self.cluster.marked_key, {}) if self.cluster else {}
        return [cluster for cluster in namesakes if cluster != self.cluster]

    def unlisted(self, skipped: Iterable[str]) -> frozenset[str]:
        """The kinds that were skipped, or whose listing failed."""
        return frozenset({*skipped, *(failure.kind for failure in (*self.listing_failures, *self.excused))})

    def owned(self, kind: str) -> list[Resource]:
        return [resource for resource in self.graph.of_kind(kind) if resource.ref in self.cluster_resources.owned]


# Chooses the cluster and resources that a run acts on. The default, `focus_on_name`, uses the name in the request.
Focus = Callable[[Evidence], tuple["Cluster | None", Ownership, ClusterResources]]


def focus_on_name(
    request: Request, pinned: Cluster | None, evidence: Evidence
) -> tuple[Cluster | None, Ownership, ClusterResources]:
    if not request.name:
        return None, Ownership(evidence), ClusterResources()
    return select(evidence, request, pinned or choose(evidence, request))


# The functions that list resources, by provider name and kind name.
Listings = Mapping[tuple[str, str], Callable[[], Iterable[Resource]]]


@dataclass
class _Listed:
    """What one call of `discover` has read so far."""

    resources: list[Resource] = field(default_factory=list)
    failures: dict[tuple[str, str], BaseException] = field(default_factory=dict)
    asked_for: set[Ref] = field(default_factory=set)


class Discoverer:
    def __init__(
        self,
        providers: Sequence[Provider],
        makers: Sequence[Maker],
        context: Context,
        confine: Callable[[Discovery], Discovery] = lambda discovery: discovery,
    ) -> None:
        """`confine` takes some resources out of the cluster's, once everything has been read."""
        self.providers, self.makers, self.context, self.confine = providers, makers, context, confine
        self.kinds = {
            (provider.name, kind.name): kind
            for provider in providers
            for kind in provider.kinds
            if kind.name not in context.request.skip_kinds
        }
        # Skipped kinds are included, because a link can still name one of their resources.
        self._roles = {kind.name: kind.role for provider in providers for kind in provider.kinds}
        # Kinds that an earlier round listed, or reported as failed. A later 403 for one of them is always a failure.
        self._expected: set[tuple[str, str]] = set()

    def kind_of(self, resource: Resource) -> Kind:
        return self.kinds[resource.provider, resource.kind]

    def discover(
        self,
        focus: Focus | None = None,
        remembered: Callable[[ResourceGraph], Iterable[Finding]] = lambda graph: (),
        missed: Callable[[ResourceGraph], Iterable[Resource]] = lambda graph: (),
    ) -> Discovery:
        """Lists everything, and works out ownership.

        `remembered` returns findings from earlier rounds. `missed` returns resources that an earlier round found and
        that should still exist, but are not in the new listings. They are read by id.
        """
        focus = focus or partial(focus_on_name, self.context.request, None)
        listed = _Listed()
        classify = partial(self._classify, listed, focus, remembered)

        def after(listings: Listings, discovery: Discovery) -> Discovery:
            before = len(listed.resources), len(listed.failures)
            self._gather({key: each for key, each in listings.items() if key not in listed.failures}, listed)
            return discovery if (len(listed.resources), len(listed.failures)) == before else classify()

        self._gather({key: kind.list for key, kind in self.kinds.items()}, listed)
        discovery = classify()
        for number in (1, 2):
            while fetches := self._fetches(discovery, listed, missed(discovery.graph)):
                discovery = after(fetches, discovery)
            followers = {
                key: kind
                for key, kind in self.kinds.items()
                if isinstance(kind, ListsForCluster) and kind.follows_in == number
            }
            discovery = after({key: partial(kind.follow, discovery) for key, kind in followers.items()}, discovery)
        readers = {key: kind for key, kind in self.kinds.items() if isinstance(kind, ReadsContents)}
        discovery = after({key: partial(kind.contents, discovery) for key, kind in readers.items()}, discovery)
        self._expected |= {key for key in self.kinds if key not in listed.failures}
        self._expected |= {(failure.provider, failure.kind) for failure in discovery.listing_failures}
        discovery = self.confine(discovery)
        for provider in self.providers:
            discovery.graph.add_links(list(provider.relate(discovery)))
        return discovery

    def including(self, discovery: Discovery, more: Sequence[Resource]) -> Discovery:
        """A discovery of all clusters, with the owners worked out again after more resources were read."""
        evidence = self._evidence([*discovery.graph, *more], discovery.unlisted(()), lambda graph: ())
        return replace(discovery, graph=evidence.graph, ownership=Ownership(evidence))

    def _evidence(
        self, resources: list[Resource], failed: Iterable[str], remembered: Callable[[ResourceGraph], Iterable[Finding]]
    ) -> Evidence:
        graph = ResourceGraph(within_limit(resources, "The cloud"), roles=self._roles)
        for kind in self.kinds.values():
            if isinstance(kind, AddsLinks):
                graph.add_links(list(kind.links(graph)))
        seen_kinds = {name for _, name in self.kinds}.difference(failed)
        return Evidence(graph, self.makers, self.context.request, remembered(graph), seen_kinds)

    def _classify(
        self, listed: _Listed, focus: Focus, remembered: Callable[[ResourceGraph], Iterable[Finding]]
    ) -> Discovery:
        evidence = self._evidence(listed.resources, (name for _, name in listed.failures), remembered)
        cluster, ownership, cluster_resources = focus(evidence)
        providers = frozenset(provider.name for provider in self.providers)
        discovery = Discovery(evidence.graph, ownership, cluster, cluster_resources, (), providers, self.kinds)
        listing_failures: list[ListingFailure] = []
        excused: list[ListingFailure] = []
        for key, error in listed.failures.items():
            kind = self.kinds[key]
            unused = isinstance(kind, RarelyUsed) and key not in self._expected and not kind.expected(discovery)
            (excused if unused and isinstance(error, Forbidden) else listing_failures).append(
                ListingFailure(*key, describe(error))
            )
        needs_role = tuple(each for each in excused if isinstance(listed.failures[each[:2]], NeedsRole))
        return replace(
            discovery, listing_failures=tuple(listing_failures), excused=tuple(excused), needs_role=needs_role
        )

    def _fetches(self, discovery: Discovery, listed: _Listed, missed: Iterable[Resource]) -> Listings:
        """Returns reads by id for resources that should exist but were not listed.

        A listing can leave a resource out and still answer 200, as Nova's does when a cell is down.
        """
        graph, cluster_resources, missing = discovery.graph, discovery.cluster_resources, defaultdict(list)
        readers = {key: kind for key, kind in self.kinds.items() if isinstance(kind, ReadsById)}
        linking = {kind.name for kind in readers.values() if kind.links_owners}
        wanted = {resource.ref for resource in missed}
        for named, naming in graph.absent():
            ours = (
                naming in cluster_resources.owned
                or naming in cluster_resources.shared
                or naming in cluster_resources.released
            )
            if ours or (named.kind in linking and not graph[naming].outsider):
                wanted.add(named)
        for ref in sorted(wanted - listed.asked_for):
            missing[ref.kind].append(ref.id)
        listed.asked_for |= wanted
        return {key: partial(kind.fetch, missing[kind.name]) for key, kind in readers.items() if missing[kind.name]}

    def gone(self, resources: Iterable[Resource]) -> tuple[set[Ref], tuple[ListingFailure, ...]]:
        """Reads the resources again, with each kind's `reread`.

        Returns those that are gone, and a failure for each kind that could not be read.
        """
        by_kind: dict[tuple[str, str], list[Resource]] = defaultdict(list)
        for resource in resources:
            by_kind[resource.provider, resource.kind].append(resource)
        read = _Listed()
        self._gather({key: partial(self.kinds[key].reread, wanted) for key, wanted in by_kind.items()}, read)
        asked = {resource.ref for key, wanted in by_kind.items() if key not in read.failures for resource in wanted}
        listing_failures = tuple(ListingFailure(*key, describe(error)) for key, error in read.failures.items())
        return asked - {resource.ref for resource in read.resources}, listing_failures

    def _gather(self, listings: Listings, listed: _Listed) -> None:
        deadline = self.context.deadline

        def read(kind: str, listing: Callable[[], Iterable[Resource]]) -> list[Resource]:
            return retrying(lambda: list(within_limit(listing(), f"The listing of {kind}")), deadline)

        with deadline.listing(), ThreadPoolExecutor(self.context.request.concurrency) as pool:
            futures = {key: pool.submit(read, key[1], listing) for key, listing in listings.items()}
        for key, future in futures.items():
            error = future.exception()
            if isinstance(error, Refusal):
                raise error
            if error:
                listed.failures[key] = error
            else:
                listed.resources += [found for found in future.result() if (found.provider, found.kind) in self.kinds]
