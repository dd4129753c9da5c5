"""Decides whether the reaper should delete a cluster, and gives the reason. Sends no request."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from ...core import marks
from ...core.durations import in_words, timestamp
from ...core.request import Request
from ...core.text import some
from .cluster_summary import ClusterSummary
from .patterns import Patterns
from .settings import ReaperSettings


class ReapDecision(NamedTuple):
    due: bool
    reason: str


@dataclass(frozen=True)
class Criteria:
    patterns: Patterns
    older_than: timedelta | None = None
    delete_volumes: bool = False

    @classmethod
    def of(cls, request: Request) -> Criteria:
        settings = request.settings.of(ReaperSettings)
        return cls(settings.patterns, settings.older_than, request.delete_volumes)

    def decide(self, cluster_summary: ClusterSummary) -> ReapDecision:
        lifetime, age = cluster_summary.lifetime, cluster_summary.age
        if reason := reason_to_spare(cluster_summary) or self._nothing_to_take(cluster_summary):
            return ReapDecision(False, reason)
        if spared_by := self.patterns.sparing(cluster_summary.cluster):
            return ReapDecision(False, f"name_pattern spares it: {spared_by}")
        if not cluster_summary.cluster.settled:
            return ReapDecision(
                False, "its marks do not tell its name; delete it with cluster_name and cluster_namespace"
            )
        if age is None:
            return ReapDecision(False, "its age is unknown")
        if lifetime.expires:
            return ReapDecision(True, f"expired at {timestamp(lifetime.expires)}")
        pattern = self.patterns.picking(cluster_summary.cluster)
        if not pattern or self.older_than is None:
            no_expiry = (
                "its expiry is only on what is older than the cluster"
                if lifetime.only_leftovers_expired
                else "it has no expiry"
            )
            return ReapDecision(False, no_expiry + (", and its name does not match" if self.patterns.any_of else ""))
        if cluster_summary.may_run_unseen:
            return ReapDecision(False, cluster_summary.may_run_unseen)
        due = age > self.older_than.total_seconds()
        return ReapDecision(due, f"it matches {pattern}, {'and is' if due else 'but is only'} {in_words(age)} old")

    def _nothing_to_take(self, cluster_summary: ClusterSummary) -> str:
        if not cluster_summary.lifetime.has_unretained:
            return "all that is left of it is retained or shared"
        if not (cluster_summary.lifetime.has_more_than_data or self.delete_volumes):
            return "only its data is left, and delete_volumes is false"
        return ""


def reason_to_spare(cluster_summary: ClusterSummary) -> str:
    """Describes the protection or expiry mark that keeps the reaper from deleting the cluster. Empty if none does."""
    lifetime = cluster_summary.lifetime
    if cluster_summary.protected_by:
        return f"{marks.PROTECTED} is set on {some(cluster_summary.protected_by, 2)}"
    if lifetime.unreadable:
        return f"it is marked {lifetime.unreadable}, a time that cannot be read"
    if lifetime.expires and not cluster_summary.expired:
        return f"it does not expire until {timestamp(lifetime.expires)}"
    return ""
