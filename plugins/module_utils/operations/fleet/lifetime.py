"""Works out a cluster's age and expiry, ignoring leftovers of an earlier cluster with the same name."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from ...core import marks
from ...core.model import Outcome, Resource
from ...core.ownership.cluster_age import age_of
from ...core.ownership.cluster_resources import ClusterResources
from ...core.ownership.evidence import Evidence
from ...core.planning.decide import decide
from ...core.planning.retention import Retention
from ...core.request import Request
from ...core.text import clean, moment

_DATE_LENGTH = len("2030-01-31")


@dataclass(frozen=True)
class Lifetime:
    born: datetime | None
    expires: datetime | None
    # An expiry mark that cannot be parsed. It could be the latest one, so the cluster never expires.
    unreadable: str
    # Some resource is not marked to stay.
    has_unretained: bool
    # Some resource is not marked to stay and is not data, such as a persistent volume.
    has_more_than_data: bool
    # The only expiry marks are on resources that are older than the cluster.
    only_leftovers_expired: bool

    def expired(self, now: datetime) -> bool:
        return self.expires is not None and self.expires <= now and not self.unreadable


class Lifetimes:
    """Shared by all clusters of a listing, so that retain_ids is looked up in the resource graph only once."""

    def __init__(self, evidence: Evidence, request: Request) -> None:
        self._evidence, self._request = evidence, request
        self._keeping_data, self._deleting_data = (
            Retention(evidence, replace(request, delete_volumes=delete)) for delete in (False, True)
        )

    def of(self, cluster_resources: ClusterResources) -> Lifetime:
        living, with_data = (
            _unretained(cluster_resources, self._keeping_data),
            _unretained(cluster_resources, self._deleting_data),
        )
        going = with_data if self._request.delete_volumes else living
        # Data and resources with retain-until may be an earlier cluster's. They set the age only if nothing else can.
        fresh = _without_reused([resource for resource in living if not marks.values(resource, marks.RETAIN_UNTIL)])
        age = age_of(fresh or living or with_data, self._evidence)
        if fresh and not any(map(self._evidence.graph.is_node, fresh)):
            # Retained nodes still count if they show that the cluster is newer than its other resources.
            nodes = filter(self._evidence.graph.is_node, (self._evidence.graph[ref] for ref in cluster_resources.owned))
            with_nodes = age_of([*fresh, *nodes], self._evidence)
            age = with_nodes if age.born and with_nodes.born and with_nodes.born > age.born else age
        deletable = {resource.ref for resource in going}
        marked = _expiries(resource for resource in age.own if resource.ref in deletable)
        # Any deletable resource can extend the expiry. A leftover's mark cannot expire the cluster.
        every = _expiries(going)
        marked |= {text: end for text, end in every.items() if marked or end is None or end > self._request.now}
        return Lifetime(
            born=age.born,
            expires=max(filter(None, marked.values()), default=None),
            unreadable=next((f"{marks.EXPIRES}={text}" for text, end in marked.items() if end is None), ""),
            has_unretained=bool(with_data),
            has_more_than_data=bool(living),
            only_leftovers_expired=bool(every) and not marked,
        )


def _unretained(cluster_resources: ClusterResources, retention: Retention) -> list[Resource]:
    graph = retention.evidence.graph
    decisions = decide(graph, cluster_resources, retention, retention.request, {})
    resources = (graph[ref] for ref in cluster_resources.owned if decisions[ref].outcome is not Outcome.RETAINED)
    return [resource for resource in resources if not resource.incidental]


def _without_reused(resources: list[Resource]) -> list[Resource]:
    """Drops addresses that are older than every other resource: an earlier cluster released them for reuse."""
    born = {resource.ref: made for resource in resources if (made := moment(resource.created_at))}
    first = min((born[each.ref] for each in resources if each.ref in born and not each.releasable), default=None)
    return [each for each in resources if not (first and each.releasable and born.get(each.ref, first) < first)]


def _expiries(resources: Iterable[Resource]) -> dict[str, datetime | None]:
    return {text: _end(text) for resource in resources for text in marks.values(resource, marks.EXPIRES)}


def _end(text: str) -> datetime | None:
    """A date without a time means the end of that day, as in retain-until."""
    return moment(f"{text}T23:59:59" if len(clean(text)) == _DATE_LENGTH else text)
