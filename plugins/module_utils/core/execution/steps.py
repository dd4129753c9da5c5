"""Carries out a plan's steps as jobs of the executor."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from .. import marks
from ..discovery.capabilities import (
    ChecksBeforeDelete,
    DeletesInBatches,
    DeletesLater,
    Detachable,
    Markable,
    Releasable,
    Repairable,
    SharesReads,
    Shielding,
    Sparing,
    capable,
)
from ..discovery.discover import Discovery
from ..discovery.kind import Kind
from ..errors import Conflict, Forbidden, Gone, Stale
from ..executor import Job, Pending
from ..marks import Mark
from ..model import KEEPING_LINKS, LinkType, Ref, Resource
from ..planning.plan import Action, Plan, Step, StepKey
from ..planning.release import released_marks
from ..remedy import Busy, Stuck
from ..request import Request
from .conflicts import Conflicts
from .freshness import Freshness


@dataclass
class ExecutionState:
    """What the steps of one run have learned, across its rounds."""

    changed: bool = False
    # Addresses whose delete got a 403, with the reason for the report. That delete is not sent again.
    forbidden: dict[Ref, str] = field(default_factory=dict)
    sent_at: dict[Ref, float] = field(default_factory=dict)
    # The last state, such as PENDING_DELETE, of each resource whose delete was accepted.
    last_state: dict[Ref, str] = field(default_factory=dict)
    conflicts: Conflicts = field(default_factory=Conflicts)


class StepRunner:
    def __init__(
        self,
        plan: Plan,
        discovery: Discovery,
        kind_of: Callable[[Resource], Kind],
        request: Request,
        state: ExecutionState,
    ) -> None:
        self.plan, self.discovery, self.kind_of, self.request, self.state = plan, discovery, kind_of, request, state
        kinds = {kind_of(resource) for step in plan.steps.values() for resource in (step.resource, *step.takes)}
        gathering = {
            kind
            for kind in kinds
            if isinstance(kind, SharesReads) and kind.gathers_reads(len(discovery.graph.of_kind(kind.name)))
        }
        self.freshness = Freshness(
            kind_of, {proof.cluster for proof in discovery.cluster_resources.owned.values()}, gathering
        )
        self.sent: set[Ref] = set()
        self.ended_at: dict[StepKey, float] = {}
        self.watches: dict[Kind, Callable[[Mapping[Ref, float]], dict[Ref, Exception | None]]] = {}
        # The steps of each job. A job has one step, or a batch of deletes.
        self.steps_of: dict[Hashable, list[Step]] = defaultdict(list)

    def jobs(self, failed: Mapping[Hashable, Exception]) -> list[Job]:
        """Builds the executor's jobs. A job that failed in an earlier round fails again, without sending a request."""
        job_of: dict[StepKey, Hashable] = {}
        for key, step in self.plan.steps.items():
            kind = self.kind_of(step.resource)
            batch = (
                kind.batch(step.resource)
                if step.action is Action.DELETE and isinstance(kind, DeletesInBatches)
                else None
            )
            job_of[key] = key if batch is None else (kind, batch)
            self.steps_of[job_of[key]].append(step)
            if isinstance(kind, DeletesLater):
                self.watches.setdefault(kind, partial(self._watch, kind))
        return [
            Job(
                key,
                partial(self._start, steps, key != steps[0].key, failed.get(key)),
                lane=steps[0].resource.provider,
                after=frozenset(job_of[earlier] for step in steps for earlier in step.after) - {key},
                # A batch waits for a controller only if every step in it does. Otherwise the controller could be
                # waiting for one of those steps, and neither would finish.
                soon_after=frozenset(map(job_of.get, set.intersection(*(step.soon_after for step in steps)))) - {key},
                priority=self.kind_of(steps[0].resource).priority,
            )
            for key, steps in self.steps_of.items()
        ]

    def _start(self, steps: list[Step], batched: bool, refusal: Exception | None) -> Pending | None:
        if refusal:
            raise refusal
        return self._run_batch(steps) if batched else self._run(steps[0])

    def _run_batch(self, steps: list[Step]) -> Pending | None:
        self._recheck_related(steps)
        pending = capable(self.kind_of(steps[0].resource), DeletesInBatches).delete_batch(
            [step.resource for step in steps]
        )
        self.state.changed = True
        self.sent.update(step.resource.ref for step in steps)
        return pending

    def _run(self, step: Step) -> Pending | None:
        kind = self.kind_of(step.resource)
        if step.action is not Action.MARK:
            self._recheck_related([step])
        fresh = self.freshness.current(step.resource)
        pending = None
        try:
            if fresh and step.action is Action.DELETE:
                pending = self._delete(kind, fresh, step)
            elif fresh and step.action is Action.REPAIR:
                pending = self._repair(kind, fresh, step)
            elif fresh:
                self._amend(kind, fresh, step)
        except Gone:
            pass
        except Conflict as error:
            # A passing state has its own limit, after which the resource shows an obstacle.
            if not (isinstance(error, Busy) or (fresh and fresh.busy)):
                self.state.conflicts.check(step, error)
            raise
        if step.action in (Action.DELETE, Action.RELEASE):
            self.sent.update(resource.ref for resource in (step.resource, *step.takes))
        return pending

    def _repair(self, kind: Kind, fresh: Resource, step: Step) -> Pending | None:
        # A repair can set off the delete's cascade, as forcing a soft-deleted server does.
        self._spare(kind, fresh, step)
        pending = capable(kind, Repairable).repair(fresh)
        self.state.changed = True
        return pending

    @staticmethod
    def _spare(kind: Kind, fresh: Resource, step: Step) -> None:
        if step.spare:
            capable(kind, Sparing).spare(fresh, step.spare)

    def _amend(self, kind: Kind, fresh: Resource, step: Step) -> None:
        if step.action is Action.MARK:
            if fresh.frozen and not step.resource.frozen:
                raise Stale(f"{fresh.label} is {fresh.state} now")
            self.freshness.rewritten(replace(fresh, tags=(*fresh.seen_tags, *map(str, step.marks))))
            capable(kind, Markable).mark(fresh, step.marks)
        elif step.action is Action.SPARE:
            capable(kind, Sparing).spare(fresh, step.spare)
        elif step.controller:
            self.freshness.rewritten(capable(self.kind_of(step.controller), Shielding).shield(step.controller, fresh))
        elif step.action is Action.DETACH:
            capable(kind, Detachable).detach(fresh, step)
        else:
            clusters = self.discovery.ownership.clusters
            cluster = clusters.get(self.discovery.cluster_resources.owned[fresh.ref].cluster)
            add = released_marks(cluster, clusters.values(), self.request.name) if cluster else [Mark(marks.RELEASED)]
            capable(kind, Releasable).release(fresh, add)
        self.state.changed = True

    def _delete(self, kind: Kind, fresh: Resource, step: Step) -> Pending | None:
        if fresh.busy and not fresh.leaving:
            raise Busy(fresh.busy)
        # A delete that stopped half way, such as a soft delete, leaves a resource that is leaving but needs a repair.
        if (fresh.repair or not fresh.leaving) and fresh.ref not in self.state.forbidden:
            if isinstance(kind, ChecksBeforeDelete):
                kind.confirm(fresh, self.discovery)
            self._spare(kind, fresh, step)
            try:
                kind.delete(fresh)
                self.state.changed = True
                if isinstance(kind, DeletesLater):
                    kind.accepted(fresh)
            except Forbidden:
                if not (fresh.releasable and self.request.floating_ip_mode == "auto"):
                    raise
                self.state.forbidden[fresh.ref] = capable(kind, Releasable).forbidden_reason
        if fresh.ref in self.state.forbidden:
            self._amend(kind, fresh, replace(step, action=Action.RELEASE))
            return None
        if not (isinstance(kind, DeletesLater) and kind.asynchronous):
            return None
        waited = time.monotonic() - self.state.sent_at.setdefault(fresh.ref, time.monotonic())
        return Pending(self.watches[kind], fresh.ref, max(0.0, kind.grace(fresh) - waited))

    def _recheck_related(self, steps: list[Step]) -> None:
        """Reads the related resources again, to catch a keep mark that was added while an earlier step ran."""
        earlier = (self.ended_at.get(key, 0.0) for step in steps for key in (*step.after, *step.soon_after))
        self.freshness.confirm(self._related(steps), not_before=max(earlier, default=0.0))

    def _related(self, steps: list[Step]) -> list[Resource]:
        """Returns the owned resources on which a new keep mark would change these steps.

        Those are the resources that the steps would also delete, and every resource that needs one of the deleted.
        """
        graph, owned = self.discovery.graph, self.discovery.cluster_resources.owned
        own = {step.resource.ref for step in steps}
        stack = [*own, *(resource.ref for step in steps for resource in step.takes)]
        for ref in own:
            link_types = (
                (LinkType.TAKES_UNLESS_SPARED,)
                if graph[ref].leaving
                else (LinkType.TAKES_UNLESS_SPARED, LinkType.GOVERNS)
            )
            stack += [
                link.target for link in graph.links_from(ref) if link.link_type in link_types and link.target in owned
            ]
        seen = set(stack)
        while stack:
            for link in graph.links_to(stack.pop()):
                keeps = link.link_type in KEEPING_LINKS or link.link_type is LinkType.WANTS
                if keeps and link.source not in seen and link.source not in self.sent:
                    seen.add(link.source)
                    stack.append(link.source)
        # The search above passes through foreign resources, but they are not read again.
        # Neither are incidental ones: their service keeps changing them, and people do not mark them.
        return [graph[ref] for ref in seen - own if ref in owned and not graph[ref].incidental]

    def _watch(self, kind: DeletesLater, waited: Mapping[Ref, float]) -> dict[Ref, Exception | None]:
        remaining = {fresh.ref: fresh for fresh in kind.poll(waited, [self.discovery.graph[ref] for ref in waited])}
        settled: dict[Ref, Exception | None] = {}
        for ref, seconds in waited.items():
            if ref not in remaining:
                settled[ref] = None
                continue
            fresh = remaining[ref]
            self.state.last_state[ref] = fresh.state
            if fresh.obstacle and fresh.remedy:
                settled[ref] = Stuck(fresh.obstacle, fresh.remedy)
            elif error := kind.stalled(fresh, seconds):
                settled[ref] = error
        return settled
