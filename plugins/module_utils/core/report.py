"""The report: what happened to each resource, and why. Its JSON form is a stored format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .cluster import Cluster
from .model import ListingFailure, Outcome
from .remedy import Remedy
from .text import printable

FORMAT = 1
# Part of the stored format: the reason of a lost resource starts with this text. See Entry.lost.
LOST = "it was to stay, but it has gone"


class Holder(NamedTuple):
    kind: str
    id: str
    name: str


class Entry(NamedTuple):
    provider: str
    kind: str
    id: str
    name: str
    outcome: Outcome
    evidence: str
    reason: str = ""
    held_by: tuple[Holder, ...] = ()
    # The fields below are not stored.
    # True when the resource was retained or released, but was gone at the end of the run.
    lost: bool = False
    # True when the resource only waits for another blocked resource of the cluster, and so is not the cause.
    waits: bool = False
    # What a person must do before a blocked resource can be deleted, if that is known. `reason` quotes it.
    remedy: Remedy | None = None

    def as_dict(self) -> dict[str, Any]:
        return {
            "provider": self.provider,
            "kind": self.kind,
            "id": self.id,
            "name": self.name,
            "outcome": self.outcome.value,
            "evidence": self.evidence,
            "reason": self.reason,
            "held_by": [holder._asdict() for holder in self.held_by],
        }


@dataclass(frozen=True)
class Report:
    cluster: Cluster
    check_mode: bool
    changed: bool
    providers: tuple[str, ...]
    entries: tuple[Entry, ...] = ()
    not_checked: tuple[ListingFailure, ...] = ()
    skipped_kinds: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # The endpoint, region and project of each provider, by provider name.
    places: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # The run had not ended when this report was made.
    interrupted: bool = False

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
            "check_mode": self.check_mode,
            "complete": self.complete,
            "interrupted": self.interrupted,
            "changed": self.changed,
            "providers": list(self.providers),
            "places": {name: dict(place) for name, place in self.places.items()},
            "summary": self.summary,
            "resources": [entry.as_dict() for entry in self.entries],
            "not_checked": [failure._asdict() for failure in self.not_checked],
            "skipped_kinds": list(self.skipped_kinds),
            "warnings": list(self.warnings),
        }

    def as_diff(self) -> dict[str, str]:
        before, after = [], []
        for entry in self.entries:
            line = printable(f"{entry.kind} {entry.name} ({entry.id})")
            before.append(f"{line}\n")
            if entry.outcome is Outcome.RELEASED and self.changed:
                after.append(f"{line}, released\n")
            elif entry.outcome is not Outcome.DELETED and not entry.lost:
                after.append(f"{line}\n")
        return {"before": "".join(before), "after": "".join(after)}
