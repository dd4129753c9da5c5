"""The report: what happened to each resource, and why. Its JSON form is a stored format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from .causes import Cause, find_causes
from .cluster import Cluster
from .entry import Entry
from .model import ListingFailure, Outcome
from .request import TEARDOWN, WHOLE_CLUSTER
from .text import printable

FORMAT = 1
# Starts each warning that explains `needs_role`.
NEEDS_ROLE_WARNING = "Not checked: "


class NextStep(NamedTuple):
    """Something that the user may want to do next. Unlike a cause, it does not make the run incomplete."""

    message: str
    # A shell command that does it, if there is one.
    command: str = ""


@dataclass(frozen=True)
class Report:
    cluster: Cluster
    check_mode: bool
    changed: bool
    providers: tuple[str, ...]
    entries: tuple[Entry, ...] = ()
    not_checked: tuple[ListingFailure, ...] = ()
    skipped_kinds: tuple[str, ...] = ()
    # The kinds that the project's members can list, but this login cannot. A warning says how to get the role.
    needs_role: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # The endpoint, region and project of each provider, by provider name.
    places: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # The run had not ended when this report was made.
    interrupted: bool = False
    # The cluster's maker as people write it, such as "Cluster API".
    installer: str = ""
    # The audit record. operations/audit.py starts it, and frontend/reports/audit.py adds what Ansible knows.
    run: Mapping[str, Any] = field(default_factory=dict)
    operation: str = TEARDOWN
    scope: str = WHOLE_CLUSTER
    next_steps: tuple[NextStep, ...] = ()

    @cached_property
    def causes(self) -> list[Cause]:
        return find_causes(self.entries, self.not_checked)

    @property
    def complete(self) -> bool:
        return not self.interrupted and not self.not_checked and not self.having(Outcome.BLOCKED, Outcome.FAILED)

    def having(self, *outcomes: Outcome) -> list[Entry]:
        return [entry for entry in self.entries if entry.outcome in outcomes]

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(entry.outcome for entry in self.entries)
        return {outcome.value: counts[outcome] for outcome in Outcome}

    def as_dict(self) -> dict[str, Any]:
        cluster = self.cluster
        details = {"namespace": cluster.namespace, "id": cluster.id, "key": cluster.suffix and cluster.key}
        return {
            "format": FORMAT,
            "cluster": {"name": cluster.name, "maker": cluster.maker, **{k: v for k, v in details.items() if v}},
            "operation": self.operation,
            "teardown_scope": self.scope,
            "installer": self.installer,
            "run": dict(self.run),
            "check_mode": self.check_mode,
            "complete": self.complete,
            "interrupted": self.interrupted,
            "changed": self.changed,
            "providers": list(self.providers),
            "places": {name: dict(place) for name, place in self.places.items()},
            "summary": self.summary,
            "causes": [cause.as_dict() for cause in self.causes],
            "resources": [entry.as_dict() for entry in self.entries],
            "not_checked": [failure._asdict() for failure in self.not_checked],
            "skipped_kinds": list(self.skipped_kinds),
            **({"needs_role": list(self.needs_role)} if self.needs_role else {}),
            "warnings": list(self.warnings),
            "next_steps": [step._asdict() for step in self.next_steps],
        }

    def as_diff(self) -> dict[str, str]:
        before, after = [], []
        for entry in self.entries:
            line = printable(f"{entry.kind} {entry.name} ({entry.id})")
            before.append(
                printable(f"{line}, attached to {entry.detached_from}" if entry.detached_from else line) + "\n"
            )
            if entry.outcome is Outcome.RELEASED and self.changed:
                after.append(f"{line}, released\n")
            elif entry.detached_from:
                after.append(f"{line}, detached\n")
            elif entry.outcome is not Outcome.DELETED and not entry.lost:
                after.append(f"{line}\n")
        return {"before": "".join(before), "after": "".join(after)}
