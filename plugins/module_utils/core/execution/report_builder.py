"""Tracks each resource's outcome across the rounds of a run, and builds the report's entries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ..discovery.discover import Discovery
from ..marks import RETAIN
from ..model import Outcome, Ref, Resource
from ..planning.decide import BlockReason, Decision
from ..planning.plan import Action, Plan, Step
from ..remedy import Remedy
from ..report import LOST, Entry, Holder
from ..resource_graph import ResourceGraph
from ..text import some
from .steps import ExecutionState

_STAYING = (Outcome.RETAINED, Outcome.RELEASED, Outcome.UNPROVEN)


class ReportBuilder:
    def __init__(self) -> None:
        self.state = ExecutionState()
        # Deletes that failed for good, which later rounds do not send again.
        self.failures: dict[Ref, BlockReason] = {}
        self._entries: dict[Ref, Entry] = {}
        # Resources whose delete or release is planned, but has not ended yet.
        self._open: set[Ref] = set()
        self._detached: dict[Ref, str] = {}
        self._resources: dict[Ref, Resource] = {}
        self._marked: set[Ref] = set()
        self._notes: dict[Ref, str] = {}

    def record(self, discovery: Discovery, plan: Plan) -> None:
        """Updates the entries from a new listing and plan, which override what earlier rounds found."""
        graph = discovery.graph
        # A failed listing can hide other kinds too, such as a load balancer's members. So while a provider has one, a
        # missing resource does not count as deleted.
        partly_listed = {failure.provider for failure in discovery.listing_failures}
        for ref, entry in list(self._entries.items()):
            if ref in plan.decisions or entry.outcome in _STAYING or entry.lost:
                continue
            if ref in graph:
                self._close(ref, Outcome.UNPROVEN, "it changed during the run, and is no longer provably the cluster's")
            elif entry.provider not in partly_listed:
                self._close(ref, Outcome.DELETED, entry.reason if entry.outcome is Outcome.DELETED else "")
        for ref, decision in plan.decisions.items():
            if not graph[ref].incidental or (decision.outcome is Outcome.RETAINED and not decision.held_by):
                self._enter(graph, ref, decision)
        for step in plan.steps.values():
            self._open.update(self._ended_by(step))
            if any(mark.key == RETAIN for mark in step.marks):
                self._marked.add(step.resource.ref)
            if step.note:
                self._notes[step.resource.ref] = step.note
            if step.detach_from:
                parted = some(map(graph.label, step.detach_from), 2)
                self._detached[step.resource.ref] = f"; detached from {parted}"

    def staying_but_unlisted(self, graph: ResourceGraph) -> list[Resource]:
        """Returns the resources that should stay but are missing from `graph`, for the caller to read by id.

        One may be missing only because the resource through which it was found has been deleted.
        """
        refs = (ref for ref, entry in self._entries.items() if entry.outcome in _STAYING and ref not in graph)
        return [self._resources[ref] for ref in refs if not self._resources[ref].beyond_reach]

    def note_gone(self, refs: Iterable[Ref]) -> None:
        for ref in refs:
            entry = self._entries[ref]
            if entry.outcome is Outcome.UNPROVEN:
                self._close(ref, Outcome.DELETED, f"it went during the run; when last seen, {entry.reason}")
            else:
                self._close(ref, Outcome.FAILED, f"{LOST} ({entry.reason})", lost=True)

    def _enter(self, graph: ResourceGraph, ref: Ref, decision: Decision) -> None:
        resource, earlier = graph[ref], self._entries.get(ref)
        self._open.discard(ref)
        self._resources[ref] = resource
        by_our_mark = Outcome.RETAINED if ref in self._marked else Outcome.RELEASED
        if earlier and earlier.outcome is decision.outcome is by_our_mark:
            return  # keep the original reason: the new one only quotes the mark that this run wrote
        holders = tuple(Holder(*other, graph[other].name if other in graph else "") for other in decision.held_by)
        evidence = earlier.evidence if earlier else decision.evidence
        name = resource.name or resource.id
        entry = Entry(resource.provider, *ref, name, decision.outcome, evidence, decision.reason, holders)
        self._entries[ref] = entry._replace(waits=decision.waits, remedy=decision.remedy)
        if decision.outcome is Outcome.RELEASED:
            self._note_release(ref)

    def _ended_by(self, step: Step) -> list[Ref]:
        if step.action not in (Action.DELETE, Action.RELEASE):
            return []
        return [resource.ref for resource in (step.resource, *step.takes) if resource.ref in self._entries]

    def _close(self, ref: Ref, outcome: Outcome, reason: str, lost: bool = False, remedy: Remedy | None = None) -> None:
        entry = self._entries[ref]._replace(outcome=outcome, reason=reason, held_by=(), waits=False)
        self._entries[ref] = entry._replace(lost=lost, remedy=remedy)
        self._open.discard(ref)

    def _note_release(self, ref: Ref) -> None:
        if ref in self.state.forbidden:
            self._close(ref, Outcome.RELEASED, f"{self.state.forbidden[ref]}; disassociated instead")

    def finished(self, step: Step) -> None:
        for ref in self._ended_by(step):
            self._open.discard(ref)
            self._note_release(ref)

    def stopped(self, step: Step, outcome: Outcome, reason: str, remedy: Remedy | None = None) -> None:
        for ref in self._ended_by(step):
            self._close(ref, Outcome.BLOCKED, f"goes with {step.resource.label}")
        if step.resource.ref in self._entries:
            self._close(step.resource.ref, outcome, reason, remedy=remedy)

    def annotate(self, remarks: Mapping[Ref, str]) -> None:
        for ref in remarks.keys() & self._entries.keys():
            entry = self._entries[ref]
            self._entries[ref] = entry._replace(reason="; ".join(filter(None, (entry.reason, remarks[ref]))))

    def give_up(self, reason: str) -> list[Ref]:
        """Reports every resource whose step has not ended as blocked, and returns those resources."""
        unfinished = list(self._open)
        for ref in unfinished:
            self._close(ref, Outcome.BLOCKED, reason)
        return unfinished

    def entries(self) -> tuple[Entry, ...]:
        entries = (self._as_reported(ref, entry) for ref, entry in list(self._entries.items()))
        return tuple(sorted(entries, key=lambda e: (not e.lost, e.provider, e.kind, e.name, e.id)))

    def entries_so_far(self) -> tuple[Entry, ...]:
        """The entries of an unfinished run.

        A step that has not ended counts as blocked, though it may have been sent.
        """
        reason = "the run was interrupted before this was seen to be done"
        return tuple(
            entry._replace(outcome=Outcome.BLOCKED, reason=reason) if Ref(entry.kind, entry.id) in self._open else entry
            for entry in self.entries()
        )

    def _as_reported(self, ref: Ref, entry: Entry) -> Entry:
        if ref in self._notes and entry.outcome not in (Outcome.BLOCKED, Outcome.FAILED):
            entry = entry._replace(reason="; ".join(filter(None, (entry.reason, self._notes[ref]))))
        if entry.outcome is Outcome.RETAINED:
            return entry._replace(reason=entry.reason + self._detached.get(ref, ""))
        return entry
