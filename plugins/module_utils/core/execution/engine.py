"""The one engine behind every deleting module: discover, decide, plan, execute, verify, report."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

from ..discovery.clearance import clearance
from ..discovery.discover import Focus, Survey, Surveyor, focus_on_name
from ..discovery.provider import Context, Provider
from ..errors import Blocked, Conflict, Refusal, Stale, describe
from ..executor import Results, execute
from ..model import FINAL_LISTING, Gap, Outcome, Ref
from ..ownership.findings import Maker
from ..ownership.selection import refuse_unmatched
from ..planning.decide import Hold
from ..planning.plan import Action, Plan, Step
from ..report import Entry, Report
from ..text import printable, some
from .planning import Approval, Scope, approval_holds, judge, opening_warnings
from .prior_findings import Recall
from .report_builder import Ledger
from .steps import StepRunner

# Rounds that ran to their end and still left work: something is making resources as fast as we delete.
MOST_SWEEPS = 5
# Rounds cut short because the cloud had changed under the plan.
MOST_REPLANS = 25
FIRST_PATIENCE_SECONDS = 2.0
LONGEST_PATIENCE_SECONDS = 60.0


class Teardown:
    """Takes connected providers. Raises Refusal only before the first change; later trouble is reported."""

    def __init__(
        self,
        providers: Sequence[Provider],
        makers: Sequence[Maker],
        context: Context,
        *,
        scope: Scope | None = None,
        focus: Focus | None = None,
        approve: Callable[[Survey], Approval | None] = lambda survey: None,
        progress: Callable[[str], None] = lambda line: None,
        checkpoint: Callable[[Callable[[], Report]], None] = lambda report_so_far: None,
    ) -> None:
        """`checkpoint` is called before the first change and after each step, with a way to get the report so far."""
        self.checkpoint = checkpoint
        self.providers, self.context, self.request = providers, context, context.request
        self.scope, self.focus, self.approve = scope, focus, approve
        self.progress = lambda line: progress(printable(line))
        self.surveyor = Surveyor(providers, makers, context)
        self.ledger, self.recall = Ledger(), Recall()
        self.approval: Approval | None = None
        self.warnings: list[str] = []
        self.gaps: tuple[Gap, ...] = ()
        self.interrupted = False

    def run(self) -> Report:
        survey = self.surveyor.look(self.focus)
        unlisted = survey.unlisted(self.request.skip_kinds)
        refuse_unmatched(self.request, survey.inventory, survey.belongings, unlisted)
        self.approval = self.approve(survey)
        plan = self._plan(survey)
        self.warnings = opening_warnings(survey, self.request, plan)
        if self.request.check_mode:
            return self._report(survey, changed=bool(plan.steps))
        self.focus = self.focus or partial(focus_on_name, self.request, survey.cluster)
        self._sweep(survey, plan)
        self.ledger.give_up("a listing failed before it was seen to be gone")
        deleted = any(entry.outcome is Outcome.DELETED for entry in self.ledger.entries())
        return self._report(survey, changed=self.ledger.memory.changed or deleted)

    def _plan(self, survey: Survey) -> Plan:
        self.recall.refuse_new_cluster(survey)
        cleared = clearance(survey)
        survey, holds = replace(survey, gaps=cleared.unseen), dict(cleared.holds)
        if self.approval is not None:
            holds |= approval_holds(survey, self.request, self.approval)
        plan = judge(survey, self.request, holds | self.ledger.failures, self.scope)
        for provider in self.providers:
            provider.vet(survey, plan)
        self.ledger.record(survey, plan)
        gone, unread = self.surveyor.gone(self.ledger.staying_but_unlisted(survey.inventory))
        self.ledger.note_gone(gone)
        self.recall.note(survey, plan)
        self.gaps = tuple({gap[:2]: gap for gap in (*unread, *cleared.unseen)}.values())
        return plan

    def _sweep(self, survey: Survey, plan: Plan) -> None:
        """Done means listed again and gone, so the last thing that a run does is to look."""
        sweeps = replans = 0
        patience = FIRST_PATIENCE_SECONDS
        refused: dict[Hashable, Exception] = {}
        while plan.steps:
            if sweeps > MOST_SWEEPS or replans > MOST_REPLANS:
                self._stop(f"still there after {sweeps + replans} rounds: something keeps making or changing it")
                return
            sooner = {key: step for key, step in plan.steps.items() if not self._ends_access(step)}
            results = self._execute(survey, replace(plan, steps=sooner or plan.steps), patience, refused)
            if not sooner and results.done:
                return
            if self.context.deadline.passed or self.context.guard.abandoned():
                self.interrupted = not self.context.deadline.passed
                cause = "it was interrupted" if self.interrupted else "teardown_timeout was reached"
                self._stop(f"the run ended before its turn: {cause}")
                return
            if isinstance(results.interruption, Stale):
                replans += 1
            elif results.interruption:
                patience = min(LONGEST_PATIENCE_SECONDS, patience * 2)
            elif results.done or results.failed.keys() - refused.keys():
                sweeps += 1
            else:
                self.ledger.give_up("must wait for a step that could not be done")
                return
            refused.update(results.failed)
            self.progress(f"Listing again: {results.interruption or 'to confirm what is gone'}")
            try:
                survey = self.surveyor.look(self.focus, self.recall.findings, self.ledger.staying_but_unlisted)
                plan = self._plan(survey)
            except Refusal as refusal:
                self._stop(refusal.cause)
                return

    def _ends_access(self, step: Step) -> bool:
        return self.surveyor.kind_of(step.resource).ends_access(step.resource)

    def _stop(self, reason: str) -> None:
        self.ledger.give_up(reason)
        if not any(entry.reason == reason for entry in self.ledger.entries()):
            self.gaps += (Gap("all", FINAL_LISTING, reason),)

    def _execute(self, survey: Survey, plan: Plan, patience: float, failed: dict[Hashable, Exception]) -> Results:
        runner = StepRunner(plan, survey, self.surveyor.kind_of, self.request, self.ledger.memory)
        jobs = runner.jobs(failed)
        report_so_far = partial(self._report_so_far, survey)
        ended = 0

        def on_end(key: Hashable, error: Exception | None) -> None:
            nonlocal ended
            steps = runner.steps_of[key]
            for step in steps:
                runner.ended_at[step.key] = time.monotonic()
                self._account(step, error)
            ended += len(steps)
            self.progress(f"[{ended}/{len(plan.steps)}] {self._news(steps, error)}")
            self.checkpoint(report_so_far)

        self.checkpoint(report_so_far)
        self.progress(f"Steps to take: {len(plan.steps)}")
        results = execute(
            jobs,
            self.request.concurrency,
            self.context.deadline,
            patience=patience,
            on_end=on_end,
            abandoned=self.context.guard.abandoned,
        )
        for key, error in results.unfinished.items():
            for step in runner.steps_of[key] if self.context.deadline.passed else ():
                self._account_unfinished(step, error)
        return results

    def _account(self, step: Step, error: Exception | None) -> None:
        if error is None:
            self.ledger.finished(step)
            return
        outcome = Outcome.BLOCKED if isinstance(error, Blocked) else Outcome.FAILED
        if step.action in (Action.DELETE, Action.RELEASE):
            self.ledger.failures[step.resource.ref] = Hold(describe(error), outcome)
            self.ledger.stopped(step, outcome, describe(error))
        else:
            self.ledger.stopped(step, outcome, f"could not {step.action.value} it: {describe(error)}")

    def _account_unfinished(self, step: Step, error: Exception | None) -> None:
        state = self.ledger.memory.last_state.get(step.resource.ref) or step.resource.state
        reason = f"still {state or 'there'} when teardown_timeout was reached" + (
            f": {describe(error)}" if error else ""
        )
        waiting = error is None or isinstance(error, (Conflict, Stale))
        self.ledger.stopped(step, Outcome.BLOCKED if waiting else Outcome.FAILED, reason)

    def _news(self, steps: list[Step], error: Exception | None) -> str:
        step = steps[0]
        what = f"{step.resource.kind} {step.resource.name or step.resource.id}"
        if len(steps) > 1:
            what += f" and {len(steps) - 1} more"
        if error:
            return f"could not {step.action.value} {what}: {describe(error)}"
        return f"{self._past_tense(step.action, step.resource.ref)} {what}"

    def _past_tense(self, action: Action, ref: Ref) -> str:
        if action is Action.DELETE and ref in self.ledger.memory.forbidden:
            return "released"
        return "saved the disks of" if action is Action.SPARE else action.value.removesuffix("e") + "ed"

    def _report(self, survey: Survey, changed: bool) -> Report:
        for kind in self.surveyor.kinds.values():
            self.ledger.annotate(kind.remarks())
        return self._report_of(survey, self.ledger.entries(), changed)

    def _report_so_far(self, survey: Survey) -> Report:
        return replace(self._report_of(survey, self.ledger.entries_so_far(), changed=True), interrupted=True)

    def _report_of(self, survey: Survey, entries: tuple[Entry, ...], changed: bool) -> Report:
        warnings = list(self.warnings)
        if unproven := sum(entry.outcome is Outcome.UNPROVEN for entry in entries):
            warnings.append(
                f"Left as unproven: {unproven}. If one is this cluster's, put its id in claim_ids and run again."
            )
        released = [entry.name for entry in entries if entry.outcome is Outcome.RELEASED]
        if released and self.request.floating_ip_mode == "auto" and not self.ledger.memory.forbidden:
            warnings.append(
                f"Released addresses stay allocated to the project: {some(released)}. "
                "To give them back, run with floating_ip_mode=delete."
            )
        return Report(
            cluster=survey.cluster or self.request.wanted,
            check_mode=self.request.check_mode,
            changed=changed,
            providers=tuple(provider.name for provider in self.providers),
            entries=entries,
            not_checked=self.gaps,
            skipped_kinds=self.request.skip_kinds,
            warnings=tuple(warnings),
            places={provider.name: provider.resolved_place() for provider in self.providers},
            interrupted=self.interrupted,
        )
