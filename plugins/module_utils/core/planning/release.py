"""Chooses the addresses to release (disassociate and keep) instead of deleting. See docs/safety.md, rule 5."""

from __future__ import annotations

from collections.abc import Collection

from .. import marks
from ..cluster import Cluster, escape, has_namesake
from ..marks import Mark
from ..model import Ref, Resource, Role
from ..ownership.cluster_age import age_of
from ..text import moment
from .retention import Retention


def release_reasons(owned: Collection[Ref], retention: Retention) -> dict[Ref, str]:
    graph, mode = retention.evidence.graph, retention.request.floating_ip_mode
    addresses = [graph[ref] for ref in owned if graph[ref].releasable]
    if mode == "disassociate":
        return {address.ref: "floating_ip_mode is disassociate" for address in addresses}
    wanted = [(a, release) for a in addresses if (release := retention.evidence.releases.get(a.ref)) and release.reason]
    if mode == "delete" or not wanted:
        return {}
    # Do not date the cluster by retained resources or data. An earlier cluster of this name may have left them.
    current = [graph[ref] for ref in owned if not graph[ref].holds_data and not retention.keep_reason(graph[ref])]
    own = age_of(current, retention.evidence).own
    if any(marks.values(resource, marks.EXPIRES) for resource in own):
        return {}
    # Count the API's load balancer: it is made just before its address, and stays when the nodes are replaced.
    claims = retention.evidence.claims
    own += [each for each in current if graph.role(each.ref) is Role.LOAD_BALANCER and each.ref in claims]
    others = [born for each in own if not each.releasable and (born := moment(each.created_at))]
    first = min(others, default=None)

    def is_oldest(address: Resource) -> bool:
        born = moment(address.created_at)
        return born is None or first is None or born < first

    return {address.ref: release.reason for address, release in wanted if not release.if_oldest or is_oldest(address)}


def released_marks(cluster: Cluster, clusters: Collection[Cluster], asked_for: str) -> tuple[Mark, ...]:
    """Builds the cluster-released mark, with which the same command finds the address again.

    The mark holds the name or id that the user gave, or the full key if two clusters have that name. If it lacks the
    full key, a second mark has that, so that a purge can tell this cluster from an earlier or later namesake.
    """
    if cluster.id and asked_for == cluster.id:
        value = escape(cluster.id)
    else:
        value = cluster.key if has_namesake(cluster, clusters) else escape(cluster.name)
    exact = () if value == cluster.key else (Mark(marks.RELEASED_BY, marks.shortened(cluster.key)),)
    return (*exact, Mark(marks.RELEASED, marks.shortened(value)))
