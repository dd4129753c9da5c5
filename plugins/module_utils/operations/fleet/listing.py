"""Lists the clusters of one project, or of every project. Each project's resources are listed once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from ...core.discovery.clearance import Clearance, clearance
from ...core.discovery.discover import Discoverer
from ...core.discovery.provider import Context, Provider
from ...core.durations import timestamp
from ...core.errors import Refusal
from ...core.timing import retrying
from ...domain.openstack.kinds import KEYPAIR
from ...makers.registry import MAKERS
from ...providers.connections import ProviderSettings, build_providers, choose_providers, connected
from ...providers.openstack.provider import OpenStack
from .cluster_summary import STATES, ClusterSummary, summaries, unattributed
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


@dataclass(frozen=True)
class Fleet:
    context: Context
    places: Mapping[str, Mapping[str, str]]
    listings: Sequence[ProjectListing]
    warnings: Sequence[str]

    def as_dict(self) -> dict[str, Any]:
        clusters = [
            {**cluster_summary.as_dict(), "project": listing.project, "project_id": listing.project_id}
            for listing in self.listings
            for cluster_summary in listing.summaries
        ]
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
            "not_checked": listing_failures,
            "skipped_kinds": list(self.context.request.skip_kinds),
            "warnings": [*self.warnings, *unreadable],
        }


def find_clusters(context: Context) -> Fleet:
    """Always runs in check mode, so it cannot change anything."""
    all_projects = context.request.settings.of(FleetSettings).all_projects
    context = Context.start(replace(context.request, check_mode=True), context.guard.abandoned)
    choice = choose_providers(context.request.settings.of(ProviderSettings))
    if all_projects and [spec.name for spec in choice.specs] != [OpenStack.name]:
        # Every project's listing would include the other providers' resources, and report them as remnants.
        raise Refusal("all_projects works only on OpenStack.", "Set cluster_providers=openstack.")
    with connected(build_providers(choice.specs, context)) as providers:
        places = {provider.name: provider.resolved_place() for provider in providers}
        if all_projects and isinstance(providers[0], OpenStack):
            places = {OpenStack.name: {**places[OpenStack.name], "project": "all"}}
            listings = _every_project(providers[0], context)
        else:
            listings = [list_project(providers, context)]
    return Fleet(context, places, listings, choice.warnings)


def _every_project(home: OpenStack, context: Context) -> list[ProjectListing]:
    if not home.client.is_admin:
        raise Refusal("all_projects needs the admin role.", "Use an admin's login, or name one in openstack_project.")
    projects = retrying(home.client.projects, context.deadline)

    def visit(project: dict[str, Any]) -> ProjectListing:
        provider = OpenStack(context, home.client.visit(project))
        if provider.client.visiting:
            # Keypairs belong to a user, so the admin's would be listed in every project.
            provider.kinds = [kind for kind in provider.kinds if kind.name != KEYPAIR]
        return list_project([provider], context)

    with ThreadPoolExecutor(PROJECTS_AT_ONCE) as pool:
        return list(pool.map(visit, sorted(projects, key=lambda project: project["name"])))


def list_project(providers: Sequence[Provider], context: Context) -> ProjectListing:
    discoverer = Discoverer(providers, MAKERS, context)
    discovery = discoverer.discover()
    client = next((provider.client for provider in providers if isinstance(provider, OpenStack)), None)
    return ProjectListing(
        client.project_name if client else "",
        client.project_id if client else "",
        summaries(discovery, context.request, (kind for _, kind in discoverer.kinds)),
        [*unattributed(discovery)],
        clearance(discovery),
    )
