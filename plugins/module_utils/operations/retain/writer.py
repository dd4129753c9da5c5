"""Sets or clears marks on resources of one kind, then reads them again to confirm the change."""

from __future__ import annotations

from collections.abc import Mapping

from ...core.discovery.capabilities import Markable, capable
from ...core.discovery.kind import Kind
from ...core.errors import Blocked, Gone
from ...core.executor import Pending
from ...core.model import Ref, Resource
from .mark_change import MarkChange, keep_marks

# How long to wait for a change to become visible, unless the resource is in a PENDING state.
SHOWS_WITHIN_SECONDS = 3.0


class MarkWriter:
    def __init__(self, kind: Kind, mark_change: MarkChange) -> None:
        self.kind, self.mark_change = kind, mark_change
        # Each resource as it was last read.
        self.latest: dict[Ref, Resource] = {}

    def write(self, resource: Resource) -> Pending | None:
        """Reads first: Octavia replaces the whole tag list, so a stale list would undo someone else's change."""
        fresh = self._read([resource]).get(resource.ref)
        if fresh is None or fresh.leaving:
            if self.mark_change.add:
                raise Gone("it was deleted meanwhile")
            return None
        if self.mark_change.is_met_by(fresh):
            return None
        capable(self.kind, Markable).mark(fresh, self.mark_change.add, self.mark_change.remove)
        return Pending(self._watch, resource.ref)

    def _watch(self, waited: Mapping[Ref, float]) -> dict[Ref, Exception | None]:
        now = self._read([self.latest[ref] for ref in waited])
        settled: dict[Ref, Exception | None] = {}
        for ref, seconds in waited.items():
            if ref not in now:
                settled[ref] = Gone("it was deleted meanwhile") if self.mark_change.add else None
            elif self.mark_change.is_met_by(now[ref]):
                settled[ref] = None
            elif seconds > SHOWS_WITHIN_SECONDS and not now[ref].state.startswith("PENDING"):
                shown = ", ".join(map(str, keep_marks(now[ref]))) or "no mark"
                settled[ref] = Blocked(f"it still shows {shown}; look at its description, and edit that by hand")
        return settled

    def _read(self, resources: list[Resource]) -> dict[Ref, Resource]:
        found = {fresh.ref: fresh for fresh in self.kind.reread(resources)}
        self.latest.update(found)
        return found
