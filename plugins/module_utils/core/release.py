"""Which of a cluster's addresses are released (disassociated and kept) instead of deleted: rule 5. Pure."""

from __future__ import annotations

from collections.abc import Collection

from . import marks
from .cluster import Cluster, escape, has_namesake
from .cluster_age import age_of
from .marks import Mark
from .model import Ref, Resource
from .retention import Retention
from .text import moment


def release_reasons(owned: Collection[Ref], retention: Retention) -> dict[Ref, str]:
    inventory, mode = retention.evidence.inventory, retention.request.floating_ip_mode
    addresses = [inventory[ref] for ref in owned if inventory[ref].releasable]
    if mode == "disassociate":
        return {address.ref: "floating_ip_mode is disassociate" for address in addresses}
    wanted = [(a, release) for a in addresses if (release := retention.evidence.releases.get(a.ref)) and release.reason]
    if mode == "delete" or not wanted:
        return {}
    # Retained resources and data outlive a cluster, so they may be an earlier cluster's.
    current = [inventory[ref] for ref in owned if not inventory[ref].holds_data and not retention.wish(inventory[ref])]
    if any(marks.values(resource, marks.EXPIRES) for resource in age_of(current, retention.evidence).own):
        return {}
    others = [born for each in current if not each.releasable and (born := moment(each.created_at))]
    first = min(others, default=None)

    def is_oldest(address: Resource) -> bool:
        born = moment(address.created_at)
        return born is None or first is None or born < first

    return {address.ref: release.reason for address, release in wanted if not release.if_oldest or is_oldest(address)}


def released_mark(cluster: Cluster, clusters: Collection[Cluster]) -> Mark:
    """It holds the cluster's name, or its full key when another cluster has that name too."""
    value = cluster.key if has_namesake(cluster, clusters) else escape(cluster.name)
    return Mark(marks.RELEASED, marks.shortened(value))
