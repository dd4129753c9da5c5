"""The warnings of a teardown's report."""

from __future__ import annotations

from collections.abc import Sequence

from ..discovery.discover import Discovery
from ..entry import Entry
from ..model import Outcome
from ..ownership.selection import named_by, near_names
from ..planning.plan import Plan
from ..planning.retention import unmatched_tags
from ..report import NEEDS_ROLE_WARNING
from ..request import Request
from ..text import some
from ..wording import counted


def opening_warnings(discovery: Discovery, request: Request, plan: Plan) -> list[str]:
    """Warnings about the first listing and plan, such as an entry of retain_tags that matches nothing."""
    warnings = [
        caveat.text
        for caveat in discovery.ownership.evidence.caveats
        if caveat.ref is None
        or (caveat.ref in plan.decisions and plan.decisions[caveat.ref].outcome is Outcome.DELETED)
    ]
    for reason in dict.fromkeys(failure.reason for failure in discovery.needs_role):
        kinds = some(failure.kind for failure in discovery.needs_role if failure.reason == reason)
        warnings.append(f"{NEEDS_ROLE_WARNING}{kinds}. Any that the cluster has are still there. {reason}.")
    if refused := [failure for failure in discovery.excused if failure not in discovery.needs_role]:
        warnings.append(
            f"This login is not allowed to list {some((failure.kind for failure in refused), 10)} "
            f"({refused[0].reason}). Nothing shows that the cluster has any."
        )
    if others := discovery.other_namesakes:
        warnings.append(f"Another cluster has the same marks, and is left alone: {some(c.key for c in others)}.")
        if discovery.cluster and not request.key:
            warnings.append(
                f"To run again without the management cluster, set cluster_key={discovery.cluster.key}: once this "
                "cluster has gone, the name alone means the other one."
            )
    unmatched = [entry for entry, refs in named_by(request.claim_ids, discovery.graph).items() if not refs]
    if unmatched:
        warnings.append(f"claim_ids names {some(unmatched)}, which matches no resource; it may be gone already.")
    marked = [discovery.graph[ref] for ref in plan.decisions] if request.retain_tags else []
    if marked and (unused := unmatched_tags(request.retain_tags, marked)):
        warnings.append(
            f"retain_tags names {some(unused)}, which none of the cluster's resources has. Check its spelling."
        )
    if discovery.cluster and not discovery.cluster_resources.certain and not discovery.listing_failures:
        others = [cluster for cluster in discovery.ownership.clusters.values() if cluster.key != discovery.cluster.key]
        near = near_names(request.name, others)
        hint = f" Near names: {some(near, 10)}." if near else ""
        name = request.name if request.owner_tags else request.wanted.key
        warnings.append(f"No cluster named {name} was found.{hint}")
    return list(dict.fromkeys(warnings))


def closing_warnings(entries: Sequence[Entry], request: Request, delete_was_forbidden: bool) -> list[str]:
    """Warnings about what the run left: unproven resources, and released addresses that the user could delete."""
    warnings = []
    if unproven := sum(entry.outcome is Outcome.UNPROVEN for entry in entries):
        warnings.append(
            f"The run leaves {counted(unproven, 'unproven resource')} alone. "
            "If one is this cluster's, put its id in claim_ids and run again."
        )
    released = any(entry.outcome is Outcome.RELEASED for entry in entries)
    if released and request.floating_ip_mode == "auto" and not delete_was_forbidden:
        warnings.append(
            "A released address stays allocated to the project. To give it back, run purge_cluster.yml once the "
            "cluster is gone."
        )
    return warnings
