"""The one engine behind every deleting module: discover, decide, plan, execute, verify, report."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

from ..discovery.capabilities import AddsRemarks, HoldsLogin, ReadsById
from ..discovery.clearance import clearance
from ..discovery.discover import Discoverer, Discovery, Focus, focus_on_name
from ..discovery.provider import Context, Provider
from ..entry import CauseType, Entry
from ..errors import Blocked, Conflict, Refusal, Stale, describe
from ..executor import Results, execute
from ..model import FINAL_LISTING, ListingFailure, Outcome, Ref, Resource
from ..ownership.findings import Maker
from ..ownership.owner_tag_conflicts import refuse_missed_nodes
from ..ownership.selection import refuse_unmatched
from ..planning.decide import GOING, BlockReason
from ..planning.plan import Action, Plan, Step
from ..remedy import Remedy, remedy_of
from ..report import Report
from ..request import WORKLOADS
from ..text import printable
from .made_again import MadeAgain
from .planning import Approval, Scope, plan_teardown, unapproved
from .prior_findings import PriorFindings
from .progress import opening_line, step_line
from .report_builder import ReportBuilder
from .steps import StepRunner
from .warnings import closing_warnings, opening_warnings

# The most rounds that may finish and still leave work. More means that something keeps creating resources.
MOST_SWEEPS = 5
# The most rounds that may be cut short because the cloud changed after planning.
MOST_REPLANS = 25
FIRST_CONFLICT_TIMEOUT = 2.0
LONGEST_CONFLICT_TIMEOUT = 60.0
OUT_OF_TIME = "{} was reached before the run was done; a higher value gives it more time"


class Teardown:
    """One teardown, on providers that have already logged in.

    It raises Refusal only before the first change. Any later problem goes into the report.
    """

    def __init__(
        self,
        providers: Sequence[Provider],
        makers: Sequence[Maker],
        context: Context,
        *,
        scope: Scope | None = None,
        focus: Focus | None = None,
        approve: Callable[[Discovery], Approval | None] = lambda discovery: None,
        narrow: Callable[[Discovery, Plan], Plan] = lambda discovery, plan: plan,
        confine: Callable[[Discovery], Discovery] = lambda discovery: discovery,
        protection_stops: bool = True,
        remedy_for: Callable[[Exception], Remedy | None] = remedy_of,
        progress: Callable[[str], None] = lambda line: None,
        checkpoint: Callable[[Callable[[], Report]], None] = lambda report_so_far: None,
    ) -> None:
        """`checkpoint` runs before the first change and after each step. It gets a function that builds the report.

        `narrow` cuts each plan down to some of its steps. Only a run that then deletes nothing may turn off
        `protection_stops`. `remedy_for` says what a person must do about a step's error. `confine` takes some of
        the cluster's resources out of each discovery.
        """
        self.checkpoint, self.narrow, self.protection_stops = checkpoint, narrow, protection_stops
        self.providers, self.context, self.request = providers, context, context.request
        self.scope, self.focus, self.approve, self.remedy_for = scope, focus, approve, remedy_for
        self.progress = lambda line: progress(printable(line))
        self.discoverer = Discoverer(providers, makers, context, confine)
        self.report_builder, self.prior_findings = ReportBuilder(self.request.check_mode), PriorFindings()
        self.made_again = MadeAgain()
        self.approval: Approval | None = None
        self.warnings: list[str] = []
        self.listing_failures: tuple[ListingFailure, ...] = ()
        self.interrupted = False

    def run(self) -> Report:
        discovery = self.discoverer.discover(self.focus)
        unlisted = discovery.unlisted(self.request.skip_kinds)
        refuse_unmatched(self.request, discovery.graph, discovery.cluster_resources, unlisted)
        refuse_missed_nodes(self.request, discovery.ownership)
        self.approval = self.approve(discovery)
        plan = self._plan(discovery)
        self.warnings = opening_warnings(discovery, self.request, plan)
        if self.request.check_mode:
            return self._report(discovery, changed=bool(plan.steps))
        self.focus = self.focus or partial(focus_on_name, self.request, discovery.cluster)
        self._sweep(discovery, plan)
        self.report_builder.give_up("a listing failed before it was seen to be gone")
        deleted = any(entry.outcome is Outcome.DELETED for entry in self.report_builder.entries())
        return self._report(discovery, changed=self.report_builder.state.changed or deleted)

    def _plan(self, discovery: Discovery) -> Plan:
        self.prior_findings.refuse_new_cluster(discovery)
        cleared = clearance(discovery, self.protection_stops)
        discovery = replace(discovery, listing_failures=cleared.unseen)
        blocks = {**cleared.blocks, **self.report_builder.failures}
        if self.request.scope == WORKLOADS:
            blocks = self.made_again.blocks(discovery) | blocks
        problems = dict.fromkeys(cleared.blocks, CauseType.NOT_CHECKED)
        if self.approval is not None and (unlisted := unapproved(discovery, self.request, self.approval)):
            # What is blocked anyway keeps that cause, as in the preview. More blocks never let more go.
            anyway = plan_teardown(discovery, self.request, blocks).decisions
            unlisted = {ref: block for ref, block in unlisted.items() if anyway[ref].outcome in GOING}
            blocks |= unlisted
            problems |= dict.fromkeys(unlisted, CauseType.NOT_APPROVED)
        plan = plan_teardown(discovery, self.request, blocks, self.scope)
        for provider in self.providers:
            provider.vet(discovery, plan)
        plan = self.narrow(discovery, plan)
        self.report_builder.record(discovery, plan, problems)
        gone, unread = self._gone(self.report_builder.staying_but_unlisted(discovery.graph))
        self.report_builder.note_gone(gone)
        self.prior_findings.note(discovery, plan)
        self.listing_failures = tuple({failure[:2]: failure for failure in (*unread, *cleared.unseen)}.values())
        return plan

    def _gone(self, unlisted: list[Resource]) -> tuple[set[Ref], tuple[ListingFailure, ...]]:
        """Finds which of these are gone. Only those that the discovery could not read by id are read again."""
        kinds = {resource.ref: self.discoverer.kind_of(resource) for resource in unlisted}
        proved = {ref for ref, kind in kinds.items() if isinstance(kind, ReadsById) and kind.found_gone(ref.id)}
        gone, unread = self.discoverer.gone(resource for resource in unlisted if resource.ref not in proved)
        return proved | gone, unread

    def _sweep(self, discovery: Discovery, plan: Plan) -> None:
        """Runs the plan, lists again and plans again, until nothing is left to do (docs/safety.md, rule 13)."""
        sweeps = replans = 0
        conflict_timeout = FIRST_CONFLICT_TIMEOUT
        refused: dict[Hashable, Exception] = {}
        while plan.steps:
            if sweeps > MOST_SWEEPS or replans > MOST_REPLANS:
                self._stop(f"still there after {sweeps + replans} rounds: something keeps making or changing it")
                return
            before_logout = {key: step for key, step in plan.steps.items() if not self._ends_access(step)}
            results = self._execute(
                discovery, replace(plan, steps=before_logout or plan.steps), conflict_timeout, refused
            )
            if not before_logout and results.done:
                return
            if self.context.deadline.passed or self.context.guard.abandoned():
                self.interrupted = not self.context.deadline.passed
                late = OUT_OF_TIME.format(self.context.deadline.name)
                self._stop("the run was interrupted before it was done" if self.interrupted else late)
                return
            if isinstance(results.interruption, Stale):
                replans += 1
            elif results.interruption:
                conflict_timeout = min(LONGEST_CONFLICT_TIMEOUT, conflict_timeout * 2)
            elif results.done or results.failed.keys() - refused.keys():
                sweeps += 1
            else:
                self.report_builder.give_up("must wait for a step that could not be done")
                return
            refused.update(results.failed)
            self.progress(f"Listing again: {results.interruption or 'to confirm what is gone'}")
            try:
                discovery = self.discoverer.discover(
                    self.focus, self.prior_findings.findings, self.report_builder.staying_but_unlisted
                )
                if discovery.listing_failures and self.context.deadline.passed:
                    # These listings only ran out of time. Reporting them would advise the user to skip their kinds.
                    self._stop(OUT_OF_TIME.format(self.context.deadline.name))
                    return
                plan = self._plan(discovery)
            except Refusal as refusal:
                self._stop(refusal.cause)
                return

    def _ends_access(self, step: Step) -> bool:
        kind = self.discoverer.kind_of(step.resource)
        return isinstance(kind, HoldsLogin) and kind.ends_access(step.resource)

    def _stop(self, reason: str) -> None:
        """Ends the run as incomplete. If no resource is left to carry the reason, it goes under not_checked."""
        if not self.report_builder.give_up(reason):
            self.listing_failures += (ListingFailure("all", FINAL_LISTING, reason),)

    def _execute(
        self, discovery: Discovery, plan: Plan, conflict_timeout: float, failed: dict[Hashable, Exception]
    ) -> Results:
        runner = StepRunner(plan, discovery, self.discoverer.kind_of, self.request, self.report_builder.state)
        jobs = runner.jobs(failed)
        report_so_far = partial(self._report_so_far, discovery)

        def on_end(key: Hashable, error: Exception | None) -> None:
            steps = runner.steps_of[key]
            for step in steps:
                runner.ended_at[step.key] = time.monotonic()
                self._account(step, error)
            self.progress(step_line(self.report_builder, steps, error))
            self.checkpoint(report_so_far)

        self.checkpoint(report_so_far)
        self.progress(opening_line(self.report_builder))
        for step in plan.steps.values():
            if step.action is Action.DELETE and step.resource.busy:
                self.progress(f"Waiting for {step.resource.label}: {step.resource.busy}")
        results = execute(
            jobs,
            self.request.concurrency,
            self.context.deadline,
            conflict_timeout=conflict_timeout,
            on_end=on_end,
            abandoned=self.context.guard.abandoned,
        )
        for key, error in results.unfinished.items():
            for step in runner.steps_of[key] if self.context.deadline.passed else ():
                self._account_unfinished(step, error)
        return results

    def _account(self, step: Step, error: Exception | None) -> None:
        if error is None:
            self.report_builder.finished(step)
            self.made_again.step_done(step)
            self.report_builder.state.conflicts.step_done(step)
            return
        outcome = Outcome.BLOCKED if isinstance(error, Blocked) else Outcome.FAILED
        reason = describe(error)
        if step.action not in (Action.DELETE, Action.RELEASE):
            reason = f"could not {step.action.value} it: {reason}"
        if step.action in (Action.DELETE, Action.RELEASE, Action.REPAIR):
            self.report_builder.failures[step.resource.ref] = BlockReason(reason, outcome, self.remedy_for(error))
        self.report_builder.stopped(step, outcome, reason, self.remedy_for(error))

    def _account_unfinished(self, step: Step, error: Exception | None) -> None:
        state = self.report_builder.state.last_state.get(step.resource.ref) or step.resource.state
        cause = describe(error) if error else step.resource.busy
        limit = self.context.deadline.name
        reason = f"still {state or 'there'} when {limit} was reached" + (f": {cause}" if cause else "")
        waiting = error is None or isinstance(error, (Conflict, Stale))
        self.report_builder.stopped(step, Outcome.BLOCKED if waiting else Outcome.FAILED, reason, step.resource.remedy)

    def _report(self, discovery: Discovery, changed: bool) -> Report:
        for kind in self.discoverer.kinds.values():
            if isinstance(kind, AddsRemarks):
                self.report_builder.annotate(kind.remarks())
        return self._report_of(discovery, self.report_builder.entries(), changed)

    def _report_so_far(self, discovery: Discovery) -> Report:
        return replace(self._report_of(discovery, self.report_builder.entries_so_far(), changed=True), interrupted=True)

    def _report_of(self, discovery: Discovery, entries: tuple[Entry, ...], changed: bool) -> Report:
        closing = closing_warnings(entries, self.request, bool(self.report_builder.state.forbidden))
        return Report(
            cluster=discovery.cluster or self.request.wanted,
            check_mode=self.request.check_mode,
            changed=changed,
            providers=tuple(provider.name for provider in self.providers),
            entries=entries,
            not_checked=self.listing_failures,
            skipped_kinds=self.request.skip_kinds,
            needs_role=tuple(failure.kind for failure in discovery.needs_role),
            warnings=(*self.warnings, *closing),
            places={provider.name: provider.resolved_place() for provider in self.providers},
            interrupted=self.interrupted,
            operation=self.request.operation,
            scope=self.request.scope,
        )
