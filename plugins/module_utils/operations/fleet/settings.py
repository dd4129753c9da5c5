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
    # The names or ids in openstack_projects.
    projects: tuple[str, ...] = ()

    @classmethod
    def parse(cls, options: Options) -> FleetSettings:
        given = options.get("openstack_projects")
        projects = items(given)
        if given is not None and not projects:
            raise Refusal("openstack_projects is empty.", "Name a project, or leave it out to list the login's own.")
        for other in ("all_projects", "openstack_project") if projects else ():
            if options.get(other):
                raise Refusal(f"openstack_projects and {other} are both set.", "Unset one of them.")
        return cls(bool(options.get("all_projects")), projects)

    @property
    def option(self) -> str:
        """The option that asks for several projects, or an empty string."""
        return "openstack_projects" if self.projects else "all_projects" if self.all_projects else ""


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
