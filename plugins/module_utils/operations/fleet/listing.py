"""Lists the clusters of one project, or of several. Each project's resources are listed once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from ...core.discovery.clearance import Clearance, clearance
from ...core.discovery.discover import Discoverer
from ...core.discovery.provider import Context, Provider
from ...core.durations import timestamp
from ...core.errors import Refusal
from ...core.text import some
from ...domain.account import Meter
from ...makers.registry import MAKERS
from ...providers.connections import ProviderSettings, build_providers, choose_providers, connected
from ...providers.openstack.account.meter import OpenStackMeter
from ...providers.openstack.provider import OpenStack
from ...providers.vsphere.meter import VSphereMeter
from .account import Account, account_document, account_warnings, take_account
from .cluster_summary import STATES, ClusterSummary, summaries, unattributed
from .projects import chosen_projects
from .settings import FleetSettings

FORMAT = 1
PROJECTS_AT_ONCE = 4


@dataclass(frozen=True)
class ProjectListing:
    """The clusters of one project. `project` and `project_id` are empty if the run does not use OpenStack."""

    project: str
    project_id: str
    summaries: Sequence[ClusterSummary]
    unattributed: Sequence[Mapping[str, str]]
    clearance: Clearance
    account: Account | None = None
    warnings: Sequence[str] = ()

    @property
    def place(self) -> dict[str, str]:
        return {"project": self.project, "project_id": self.project_id}

    def entry_of(self, summary: ClusterSummary) -> dict[str, Any]:
        gives_back = self.account.clusters[summary.cluster.key] if self.account else {}
        return {**summary.as_dict(), **self.place, **gives_back}


@dataclass(frozen=True)
class Fleet:
    context: Context
    places: Mapping[str, Mapping[str, str]]
    listings: Sequence[ProjectListing]
    warnings: Sequence[str]

    def as_dict(self) -> dict[str, Any]:
        clusters = [listing.entry_of(summary) for listing in self.listings for summary in listing.summaries]
        accounts = [(listing.place, listing.account) for listing in self.listings if listing.account]
        listing_failures = [
            {**failure._asdict(), "project": listing.project}
            for listing in self.listings
            for failure in listing.clearance.unseen
        ]
        states = Counter(cluster["state"] for cluster in clusters)
        unreadable = [
            f"Cluster {cluster_summary.cluster.key} is marked {mark}, which is not an ISO time, so it never "
            "expires. Correct the mark, for example to 2030-01-31T18:00:00Z."
            for listing in self.listings
            for cluster_summary in listing.summaries
            if (mark := cluster_summary.lifetime.unreadable)
        ]
        return {
            "format": FORMAT,
            "listed_at": timestamp(self.context.request.now),
            "complete": not listing_failures,
            "providers": list(self.places),
            "places": {name: dict(place) for name, place in self.places.items()},
            "summary": {state: states[state] for state in STATES},
            "clusters": clusters,
            "unattributed": [
                {**each, "project": listing.project} for listing in self.listings for each in listing.unattributed
            ],
            **({"account": account_document(accounts)} if accounts else {}),
            "not_checked": listing_failures,
            "skipped_kinds": list(self.context.request.skip_kinds),
            "warnings": [*self.warnings, *self._project_warnings(), *unreadable, *account_warnings(accounts)],
        }

    def _project_warnings(self) -> Iterator[str]:
        """Says each warning once, and names its projects unless it holds for them all."""
        projects = defaultdict(list)
        for listing in self.listings:
            for warning in dict.fromkeys(listing.warnings):
                projects[warning].append(listing.project)
        for warning, names in projects.items():
            yield warning if len(names) == len(self.listings) else f"In project {some(names, 3)}: {warning}"


def find_clusters(context: Context, with_account: bool = False) -> Fleet:
    """Always runs in check mode, so it cannot change anything."""
    settings = context.request.settings.of(FleetSettings)
    context = Context.start(replace(context.request, check_mode=True), context.guard.abandoned)
    wanted = context.request.settings.of(ProviderSettings)
    if settings.projects:
        wanted = replace(wanted, configured=wanted.configured | {OpenStack.name})
    choice = choose_providers(wanted)
    if settings.option and [spec.name for spec in choice.specs] != [OpenStack.name]:
        # Every project's listing would include the other providers' resources, and report them as remnants.
        raise Refusal(f"{settings.option} works only on OpenStack.", "Set cluster_providers=openstack.")

    def listing_of(providers: Sequence[Provider]) -> ProjectListing:
        return list_project(providers, context, _meters(providers) if with_account else None)

    warnings = choice.warnings
    with connected(build_providers(choice.specs, context)) as providers:
        places = {provider.name: provider.resolved_place() for provider in providers}
        if settings.option and isinstance(providers[0], OpenStack):
            projects, more = chosen_projects(providers[0], settings)
            ids = ",".join(project.client.project_id for project in projects) if settings.projects else "all"
            places, warnings = {OpenStack.name: {**places[OpenStack.name], "project": ids}}, [*warnings, *more]
            with ThreadPoolExecutor(PROJECTS_AT_ONCE) as pool:
                listings = list(pool.map(listing_of, ([project] for project in projects)))
        else:
            listings = [listing_of(providers)]
    return Fleet(context, places, listings, warnings)


def _meters(providers: Sequence[Provider]) -> list[Meter]:
    return [
        OpenStackMeter(provider.client) if isinstance(provider, OpenStack) else VSphereMeter()
        for provider in providers
        if provider.name in (OpenStackMeter.provider, VSphereMeter.provider)
    ]


def list_project(
    providers: Sequence[Provider], context: Context, meters: Sequence[Meter] | None = None
) -> ProjectListing:
    """It takes the project's account too, unless `meters` is None."""
    discoverer = Discoverer(providers, MAKERS, context)
    discovery = discoverer.discover()
    client = next((provider.client for provider in providers if isinstance(provider, OpenStack)), None)
    project_id = client.project_id if client and context.request.settings.of(FleetSettings).option else ""
    account = None if meters is None else take_account(discoverer, discovery, meters, project_id)
    return ProjectListing(
        client.project_name if client else "",
        client.project_id if client else "",
        account.summaries if account else summaries(discovery, context.request, (kind for _, kind in discoverer.kinds)),
        [*unattributed(discovery)],
        clearance(discovery),
        account,
        [caveat.text for caveat in discovery.ownership.evidence.caveats if caveat.in_listing],
    )
