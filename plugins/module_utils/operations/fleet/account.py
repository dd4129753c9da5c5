"""The whole account of one project: every resource once, the totals and quotas, and what each teardown gives back.

Only cluster_info takes it. The reaper and the inventory plugin neither read it nor pay for its requests.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ...core.discovery.discover import Discoverer, Discovery
from ...core.durations import timestamp
from ...core.model import ListingFailure, Resource
from ...core.text import moment, some
from ...core.wording import kind_words
from ...domain.account import QUOTA, Meter, Quota, Use, in_use
from ...providers.openstack.account.on_demand import KINDS as ON_DEMAND_KINDS
from .cluster_summary import ClusterSummary, summaries
from .commands import LeftoverCommands
from .forecast import Forecast, Forecaster, carrier_of
from .statuses import AccountStatus, Classified, Classifier

AccountRow = dict[str, Any]
_ORDER = {status.value: position for position, status in enumerate(AccountStatus)}


@dataclass(frozen=True)
class Account:
    # It includes a cluster of which only a container, a secret or a credential is left.
    summaries: Sequence[ClusterSummary]
    resources: Sequence[AccountRow]
    quotas: Sequence[AccountRow]
    # By cluster key: the fields that the account adds to the cluster's entry.
    clusters: Mapping[str, AccountRow]
    # The account's own reads that failed. The list of clusters is complete without them.
    failures: Sequence[ListingFailure]


def take_account(discoverer: Discoverer, listed: Discovery, meters: Sequence[Meter], project_id: str) -> Account:
    """`project_id` is for the purge commands. It is empty unless the run lists several projects."""
    request = discoverer.context.request
    readings = {meter.provider: meter.read(listed.graph) for meter in meters}
    failures = [failure for reading in readings.values() for failure in reading.failures]
    parts = [each for reading in readings.values() for each in reading.resources]
    on_demand = [each for reading in readings.values() for each in reading.on_demand]
    discovery = discoverer.including(listed, [*parts, *on_demand]) if parts or on_demand else listed
    found = summaries(discovery, request, (kind for _, kind in discoverer.kinds), {part.ref for part in parts})
    providers = [provider.name for provider in discoverer.providers]
    commands = LeftoverCommands(request, providers, project_id, (summary.cluster for summary in found))
    unlisted = discovery.unlisted(request.skip_kinds) | {failure.kind for failure in failures}
    uses = {meter.provider: meter.uses(discovery.graph, unlisted) for meter in meters}
    by_provider = {meter.provider: meter for meter in meters}

    def use_of(resource: Resource) -> Use:
        return uses[resource.provider](resource) if resource.provider in uses else in_use()

    def amounts(resource: Resource) -> Mapping[str, int]:
        counts = resource.provider in by_provider and not resource.outsider
        return by_provider[resource.provider].amounts(resource) if counts else {}

    forecaster = Forecaster(discovery, request)
    forecasts = [forecaster.of(summary) for summary in found]
    classifier = Classifier(discovery, forecasts, forecaster.retention, use_of, commands)
    now, rows = request.now, []
    held: dict[tuple[str, AccountStatus], Counter[str]] = defaultdict(Counter)
    for resource in (each for each in listed.graph if not each.outsider):
        classified = classifier.classify(carrier_of(resource, discovery.graph))
        held[resource.provider, classified.status].update(amounts(resource))
        # A management cluster's other objects are not the project's resources.
        if not resource.incidental and (resource.provider in by_provider or classified.cluster):
            rows.append(_row(resource, classified, now))
    rows += [_row(each, classified, now) for each in on_demand if (classified := classifier.classify(each)).cluster]
    rows.sort(
        key=lambda row: (_ORDER[row["status"]], row["cluster"], row["kind"], -(row["age_seconds"] or 0), row["name"])
    )
    names = list(dict.fromkeys(name for meter in meters for name in meter.totals))
    return Account(
        found,
        rows,
        [row for meter in meters for row in _totals(meter, readings[meter.provider].quotas, held, unlisted)],
        {
            each.summary.cluster.key: _gives_back(
                each, names, map(amounts, each.deleted or ()), listed.listing_failures
            )
            for each in forecasts
        },
        failures,
    )


# Each account, with the fields that name its project.
Accounts = Sequence[tuple[Mapping[str, str], Account]]


def account_document(accounts: Accounts) -> dict[str, Any]:
    resources = [{**row, **place} for place, account in accounts for row in account.resources]
    statuses = Counter(row["status"] for row in resources)
    return {
        "summary": {status: statuses[status] for status in _ORDER},
        "resources": sorted(resources, key=lambda row: _ORDER[row["status"]]),
        "quotas": [{**row, **place} for place, account in accounts for row in account.quotas],
        "not_checked": [{**each._asdict(), **place} for place, account in accounts for each in account.failures],
    }


def account_warnings(accounts: Accounts) -> Iterator[str]:
    """One for each read that failed, however many projects it failed in."""
    failed: dict[str, dict[str, str]] = defaultdict(dict)
    for place, account in accounts:
        for failure in account.failures:
            failed[failure.kind][place["project"]] = failure.reason
    for kind, reasons in failed.items():
        where = f"in project {some(reasons, 3)} ({next(iter(reasons.values()))})"
        if kind.endswith(QUOTA):
            yield (
                f"The {kind} could not be read {where}. Its limits are shown as unknown, and its totals are counted "
                "from the listing. To see the limits, use a login that may read them."
            )
        elif kind in ON_DEMAND_KINDS:
            yield (
                f"Leftovers of kind {kind} are not shown, because that listing failed {where}. To silence this "
                f"warning, add {kind} to skip_kinds."
            )
        else:
            yield (
                f"The {kind_words(kind)} listing failed {where}. A resource whose use it would show is not called "
                "idle. Run again when that listing works."
            )


def _row(resource: Resource, classified: Classified, now: datetime) -> AccountRow:
    made = moment(resource.created_at)
    return {
        "provider": resource.provider,
        **resource.ref._asdict(),
        "name": resource.name or resource.id,
        **classified._asdict(),
        "status": classified.status.value,
        "created_at": made and timestamp(made),
        "age_seconds": made and max(0, int((now - made).total_seconds())),
        "gigabytes": getattr(resource.details, "gigabytes", None),
    }


def _totals(
    meter: Meter,
    quotas: Mapping[str, Quota],
    held: Mapping[tuple[str, AccountStatus], Counter[str]],
    unlisted: frozenset[str],
) -> Iterator[AccountRow]:
    for name, kinds in meter.totals.items():
        quota, complete = quotas.get(name, Quota()), unlisted.isdisjoint(kinds)
        shares = {status.value: held[meter.provider, status][name] for status in AccountStatus}
        counted = sum(shares.values()) if complete else None
        yield {
            "provider": meter.provider,
            "name": name,
            "used": counted if quota.used is None else quota.used,
            "limit": quota.limit,
            **(shares if complete else dict.fromkeys(shares)),
        }


def _gives_back(
    forecast: Forecast, names: Sequence[str], amounts: Iterable[Mapping[str, int]], failures: Sequence[ListingFailure]
) -> AccountRow:
    total: Counter[str] = Counter()
    for amount in amounts:
        total.update(amount)
    is_known = forecast.deleted is not None and not failures
    return {
        "may_run_unseen": forecast.summary.may_run_unseen,
        "gives_back": {name: total[name] for name in names} if is_known else None,
        "gives_back_note": f"the listing of {failures[0].kind} failed" if failures else forecast.note,
    }
