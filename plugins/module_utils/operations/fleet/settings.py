"""The options of cluster_info and cluster_reap."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta

from ...core.durations import duration
from ...core.errors import Refusal
from ...core.settings import Options
from ...core.text import clean, items
from .patterns import Patterns

DEFAULT_MAX_CLUSTERS = 10


@dataclass(frozen=True)
class FleetSettings:
    all_projects: bool

    @classmethod
    def parse(cls, options: Options) -> FleetSettings:
        return cls(bool(options.get("all_projects")))


@dataclass(frozen=True)
class ReaperSettings:
    # Unless this is true, the run only previews.
    reap: bool
    patterns: Patterns
    older_than: timedelta | None
    # None means every cluster. An empty tuple means no cluster.
    cluster_keys: tuple[str, ...] | None
    max_clusters: int
    has_vcenter_folder: bool

    @classmethod
    def parse(cls, options: Options) -> ReaperSettings:
        patterns, age = Patterns.parse(options.get("name_pattern")), clean(options.get("older_than"))
        if patterns.any_of and not age:
            raise Refusal("name_pattern is set without older_than.", "Say how old a match must be, such as 7d.")
        if age and not patterns.any_of:
            cause = "older_than is set without name_pattern, or with one that only spares names."
            raise Refusal(cause, "Give one, such as ci-* or *,!prod; * takes every name.")
        keys = options.get("cluster_keys")
        return cls(
            reap=options.get("reap") is True,
            patterns=patterns,
            older_than=duration(age, "older_than") if age else None,
            cluster_keys=None if keys is None else items(keys),
            max_clusters=options.get("max_clusters", DEFAULT_MAX_CLUSTERS),
            has_vcenter_folder=bool(options.get("vcenter_folder")),
        )
