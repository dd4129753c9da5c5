"""Tracks each resource's outcome across the rounds of a run, and builds the report's entries."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ..discovery.discover import Discovery
from ..entry import Blocker, CauseType, Entry
from ..marks import RETAIN
from ..model import Outcome, Ref, Resource
from ..planning.decide import BlockReason, Decision
from ..planning.plan import Action, Plan, Step, StepKey
from ..remedy import Remedy
from ..resource_graph import ResourceGraph
from ..text import some
from .relations import Relations
from .steps import ExecutionState

_STAYING = (Outcome.RETAINED, Outcome.RELEASED, Outcome.UNPROVEN)


class ReportBuilder:
    def __init__(self, preview: bool = False) -> None:
        self._preview = preview
        self.state = ExecutionState()
        # Deletes that failed for good, which later rounds do not send again.
        self.failures: dict[Ref, BlockReason] = {}
        self._entries: dict[Ref, Entry] = {}
        # Resources whose delete or release is planned, but has not ended yet.
        self._open: set[Ref] = set()
        self._detached: dict[Ref, str] = {}
        self._resources: dict[Ref, Resource] = {}
        self._marked: set[Ref] = set()
        self._may_go: set[Ref] = set()
        self._notes: dict[Ref, dict[str, None]] = defaultdict(dict)
        # The latest plan's steps, and those of them that failed or ran out of time.
        self._steps: Mapping[StepKey, Step] = {}
        self._stopped: list[Step] = []
        # The resources that were to be deleted, and those of them whose delete has ended.
        self._to_delete: set[Ref] = set()
        self._deleted: set[Ref] = set()

    def record(self, discovery: Discovery, plan: Plan, problems: Mapping[Ref, CauseType]) -> None:
        """Updates the entries from a new listing and plan, which override what earlier rounds found.

        `problems` has the resources that a failed listing or the approved plan holds back.
        """
        graph, relations = discovery.graph, Relations(discovery, plan)
        self._steps, self._stopped = plan.steps, []
        self._may_go |= {ref for ref, each in discovery.cluster_resources.user_provided.items() if each.may_go}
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
                self._enter(relations, ref, decision, None if ref in self.failures else problems.get(ref))
        for step in plan.steps.values():
            self._open.update(self._ended_by(step))
            if any(mark.key == RETAIN for mark in step.marks):
                self._marked.add(step.resource.ref)
            if step.note:
                self._notes[step.resource.ref][step.note] = None
            if step.detach_from:
                self._detached[step.resource.ref] = some(map(graph.label, step.detach_from), 2)
        self._to_delete = {ref for ref, entry in self._entries.items() if entry.outcome is Outcome.DELETED}
        self._deleted = self._to_delete - self._open

    def deletes(self) -> tuple[int, int]:
        """How many resources have been deleted, and how many the report will count if all goes well."""
        return len(self._deleted), len(self._to_delete)

    def staying_but_unlisted(self, graph: ResourceGraph) -> list[Resource]:
        """Returns the resources that should stay but are missing from `graph`, for the caller to read by id.

        One may be missing only because the resource through which it was found has been deleted.
        """
        refs = (ref for ref, entry in self._entries.items() if entry.outcome in _STAYING and ref not in graph)
        return [self._resources[ref] for ref in refs if not self._resources[ref].beyond_reach]

    def note_gone(self, refs: Iterable[Ref]) -> None:
        for ref in refs:
            entry = self._entries[ref]
            if ref in self._may_go:
                del self._entries[ref]
            elif entry.outcome is Outcome.UNPROVEN:
                self._close(ref, Outcome.DELETED, f"it went during the run; when last seen, {entry.reason}")
            else:
                self._close(ref, Outcome.FAILED, f"it was to stay, but it has gone ({entry.reason})", lost=True)

    def _enter(self, relations: Relations, ref: Ref, decision: Decision, problem: CauseType | None) -> None:
        resource, earlier = relations.graph[ref], self._entries.get(ref)
        self._open.discard(ref)
        self._resources[ref] = resource
        by_our_mark = Outcome.RETAINED if ref in self._marked else Outcome.RELEASED
        if earlier and earlier.outcome is decision.outcome is by_our_mark:
            return  # keep the original reason: the new one only quotes the mark that this run wrote
        self._entries[ref] = Entry(
            resource.provider,
            *ref,
            resource.name or resource.id,
            decision.outcome,
            earlier.evidence if earlier else decision.evidence,
            decision.reason,
            tuple(map(relations.holder, decision.held_by)),
            holds_data=relations.holds_data(ref),
            part_of=relations.parent(ref) or (earlier.part_of if earlier else None),
            remedy=decision.remedy,
            blocked_by=relations.blockers(ref),
            problem=problem if decision.outcome is Outcome.BLOCKED else None,
        )
        if decision.outcome is Outcome.RELEASED:
            self._note_release(ref)

    def _ended_by(self, step: Step) -> list[Ref]:
        if step.action not in (Action.DELETE, Action.RELEASE):
            return []
        return [resource.ref for resource in (step.resource, *step.takes) if resource.ref in self._entries]

    def _close(self, ref: Ref, outcome: Outcome, reason: str, **fields: Any) -> None:
        fields = {"held_by": (), "lost": False, "blocked_by": (), "problem": None, "remedy": None, **fields}
        self._entries[ref] = self._entries[ref]._replace(outcome=outcome, reason=reason, **fields)
        self._open.discard(ref)
        if outcome is not Outcome.DELETED:
            self._to_delete.discard(ref)

    def _blocker(self, step: Step) -> tuple[Blocker, ...]:
        entry = self._entries.get(step.resource.ref)
        return (Blocker(entry.holder),) if entry else ()

    def _note_release(self, ref: Ref) -> None:
        if ref in self.state.forbidden:
            self._close(ref, Outcome.RELEASED, f"{self.state.forbidden[ref]}; disassociated instead")

    def finished(self, step: Step) -> None:
        for ref in self._ended_by(step):
            self._open.discard(ref)
            self._note_release(ref)
            if ref in self._to_delete:
                self._deleted.add(ref)

    def stopped(self, step: Step, outcome: Outcome, reason: str, remedy: Remedy | None = None) -> None:
        self._stopped.append(step)
        for ref in self._ended_by(step):
            self._close(ref, Outcome.BLOCKED, f"goes with {step.resource.label}", blocked_by=self._blocker(step))
        if step.resource.ref in self._entries:
            self._close(step.resource.ref, outcome, reason, remedy=remedy)

    def annotate(self, remarks: Mapping[Ref, str]) -> None:
        for ref in remarks.keys() & self._entries.keys():
            entry = self._entries[ref]
            self._entries[ref] = entry._replace(reason="; ".join(filter(None, (entry.reason, remarks[ref]))))

    def give_up(self, reason: str) -> list[Ref]:
        """Reports every resource whose step has not ended as blocked, and returns those resources."""
        unfinished, waiting = list(self._open), self._waiting_for_stopped_steps()
        for ref in unfinished:
            blocked_by = tuple(dict.fromkeys(waiting.get(ref, ())))
            problem = None if blocked_by else CauseType.STOPPED
            self._close(ref, Outcome.BLOCKED, reason, blocked_by=blocked_by, problem=problem)
        return unfinished

    def _waiting_for_stopped_steps(self) -> dict[Ref, list[Blocker]]:
        followers = defaultdict(list)
        for step in self._steps.values():
            for key in step.after:
                followers[key].append(step)
        waiting: dict[Ref, list[Blocker]] = defaultdict(list)
        for stopped in self._stopped:
            seen, stack = {stopped.key}, [stopped]
            while stack:
                for step in followers[stack.pop().key]:
                    if step.key not in seen:
                        seen.add(step.key)
                        stack.append(step)
                        for ref in self._ended_by(step):
                            waiting[ref] += self._blocker(stopped)
        return waiting

    def entries(self) -> tuple[Entry, ...]:
        entries = (self._as_reported(ref, entry) for ref, entry in list(self._entries.items()))
        return tuple(sorted(entries, key=lambda e: (not e.lost, e.provider, e.kind, e.name, e.id)))

    def entries_so_far(self) -> tuple[Entry, ...]:
        """The entries of an unfinished run.

        A step that has not ended counts as blocked, though it may have been sent.
        """
        reason = "the run was interrupted before this was seen to be done"
        return tuple(
            entry._replace(outcome=Outcome.BLOCKED, reason=reason, problem=CauseType.STOPPED)
            if entry.ref in self._open
            else entry
            for entry in self.entries()
        )

    def _as_reported(self, ref: Ref, entry: Entry) -> Entry:
        if ref in self._notes and entry.outcome not in (Outcome.BLOCKED, Outcome.FAILED):
            entry = entry._replace(
                reason="; ".join(filter(None, (entry.reason, *self._notes[ref]))), notes=tuple(self._notes[ref])
            )
        parted = self._detached.get(ref, "")
        if parted and entry.outcome is Outcome.RETAINED:
            entry = entry._replace(reason=f"{entry.reason}; {'will be ' * self._preview}detached from {parted}")
        return entry._replace(detached_from=parted) if entry.outcome in _STAYING else entry
