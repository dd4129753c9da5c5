"""Which clusters the reaper takes, and why it leaves the others. Pure."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from ...core import marks
from ...core.durations import duration, in_words, timestamp
from ...core.errors import Refusal
from ...core.request import Request
from ...core.text import clean, some
from .census import ClusterSummary
from .patterns import Patterns


class Ruling(NamedTuple):
    due: bool
    reason: str


@dataclass(frozen=True)
class Criteria:
    patterns: Patterns
    older_than: timedelta | None = None
    delete_volumes: bool = False

    @classmethod
    def parse(cls, request: Request) -> Criteria:
        patterns, age = Patterns.parse(request.options.get("name_pattern")), clean(request.options.get("older_than"))
        if patterns.any_of and not age:
            raise Refusal("name_pattern is set without older_than.", "Say how old a match must be, such as 7d.")
        if age and not patterns.any_of:
            cause = "older_than is set without name_pattern, or with one that only spares names."
            raise Refusal(cause, "Give one, such as ci-* or *,!prod; * takes every name.")
        return cls(patterns, duration(age, "older_than") if age else None, request.delete_volumes)

    def rule(self, cluster_summary: ClusterSummary) -> Ruling:
        lifetime, age = cluster_summary.lifetime, cluster_summary.age
        if reason := reprieve(cluster_summary) or self._nothing_to_take(cluster_summary):
            return Ruling(False, reason)
        if spared_by := self.patterns.sparing(cluster_summary.cluster):
            return Ruling(False, f"name_pattern spares it: {spared_by}")
        if not cluster_summary.cluster.settled:
            return Ruling(False, "its marks do not tell its name; delete it with cluster_name and cluster_namespace")
        if age is None:
            return Ruling(False, "its age is unknown")
        if lifetime.expires:
            return Ruling(True, f"expired at {timestamp(lifetime.expires)}")
        pattern = self.patterns.picking(cluster_summary.cluster)
        if not pattern or self.older_than is None:
            no_expiry = (
                "its expiry is only on what is older than the cluster"
                if lifetime.only_leftovers_expired
                else "it has no expiry"
            )
            return Ruling(False, no_expiry + (", and its name does not match" if self.patterns.any_of else ""))
        if cluster_summary.may_run_unseen:
            return Ruling(False, cluster_summary.may_run_unseen)
        due = age > self.older_than.total_seconds()
        return Ruling(due, f"it matches {pattern}, {'and is' if due else 'but is only'} {in_words(age)} old")

    def _nothing_to_take(self, cluster_summary: ClusterSummary) -> str:
        if not cluster_summary.lifetime.has_unretained:
            return "all that is left of it is retained or shared"
        if not (cluster_summary.lifetime.has_more_than_data or self.delete_volumes):
            return "only its data is left, and delete_volumes is false"
        return ""


def reprieve(cluster_summary: ClusterSummary) -> str:
    """What someone has marked to keep the reaper off it, or an empty string."""
    lifetime = cluster_summary.lifetime
    if cluster_summary.protected_by:
        return f"{marks.PROTECTED} is set on {some(cluster_summary.protected_by, 2)}"
    if lifetime.unreadable:
        return f"it is marked {lifetime.unreadable}, a time that cannot be read"
    if lifetime.expires and not cluster_summary.expired:
        return f"it does not expire until {timestamp(lifetime.expires)}"
    return ""
