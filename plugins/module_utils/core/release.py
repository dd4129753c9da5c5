"""Which of a cluster's addresses are released (disassociated and kept) instead of deleted: rule 5. Pure."""

from __future__ import annotations

from collections.abc import Collection

from . import marks
from .cluster import Cluster, escape, has_namesake
from .inventory import Inventory
from .marks import Mark
from .model import CLUSTER_RECORDS, Ref, Resource, Tie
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
    if _is_disposable(current, inventory):
        return {}
    others = [born for each in current if not each.releasable and (born := moment(each.created_at))]
    first = min(others, default=None)

    def is_oldest(address: Resource) -> bool:
        born = moment(address.created_at)
        return born is None or first is None or born < first

    return {address.ref: release.reason for address, release in wanted if not release.if_oldest or is_oldest(address)}


def _is_disposable(resources: list[Resource], inventory: Inventory) -> bool:
    """While a cluster has nodes, only an expiry on them or on what they use counts: another may be on a leftover."""
    expiring = {resource.ref for resource in resources if marks.values(resource, marks.EXPIRES)}
    stack = [resource.ref for resource in resources if resource.kind == "server"]
    if not expiring or not stack:
        return bool(expiring)
    used = set(stack)
    while stack:
        for link in inventory.links_from(stack.pop()):
            if link.tie in (Tie.USES, Tie.KEEPS) and link.target not in used:
                used.add(link.target)
                stack.append(link.target)
    return any(ref in used or ref.kind in CLUSTER_RECORDS for ref in expiring)


def released_mark(cluster: Cluster, clusters: Collection[Cluster]) -> Mark:
    """It holds the cluster's name, or its full key when another cluster has that name too."""
    value = cluster.key if has_namesake(cluster, clusters) else escape(cluster.name)
    return Mark(marks.RELEASED, marks.shortened(value))
