"""Runs create: plans the changes, applies them, removes surplus nodes, and writes the inventory."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...core.causes import Cause
from ...core.discovery.provider import Context, Provider
from ...core.entry import CauseType, Entry, Holder
from ...core.errors import Refusal, TeardownError, describe
from ...core.executor import Job, execute
from ...core.model import Outcome, Ref
from ...core.report import Report
from ...core.summary import place
from ...core.text import printable
from ...core.wording import sentence
from ...domain.create.backend import CreateBackend, CreatedCluster, CreatePlan, Creator, Departure, Host, PlannedChange
from ...domain.create.draining import DrainSettings
from ...domain.create.spec import BASTION, ClusterSpec
from ...providers.connections import ProviderSettings, build_providers, choose_providers, connected
from ..credentials.status import record_provisioning_began
from ..molecule_guard import check_before_create
from . import draining, scale_down
from .local_files import LocalFiles

_RUN_AGAIN = "Correct that, then run again to finish the cluster."


@dataclass
class CreateOutcome:
    spec: ClusterSpec
    check_mode: bool
    changed: bool = False
    # The changes that were applied or, in check mode, would be.
    changes: list[PlannedChange] = field(default_factory=list)
    # The teardown report's entries for the resources that were to be removed.
    removal: list[Entry] = field(default_factory=list)
    # The surplus nodes for which before_remove_tasks have yet to run or, in check mode, would run.
    undrained: list[Host] = field(default_factory=list)
    # What a person must act on before the cluster is complete.
    causes: list[Cause] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cluster: CreatedCluster = field(default_factory=CreatedCluster)
    hosts: list[dict[str, Any]] = field(default_factory=list)
    inventory_path: str = ""
    # The cloud and project, as they follow the cluster's name in the summary.
    place: str = ""

    @property
    def failures(self) -> list[str]:
        return [cause.message for cause in self.causes]


def create_cluster(
    context: Context, spec: ClusterSpec, backend: CreateBackend, progress: Callable[[str], None] = lambda line: None
) -> CreateOutcome:
    """Raises Refusal only before the first change. An error after that goes into the outcome's `causes`."""
    files = LocalFiles(spec, backend, context.request.check_mode)
    chosen = choose_providers(context.request.settings.of(ProviderSettings), [backend.provider])
    with connected(build_providers(chosen.specs, context)) as (provider,):
        check_before_create(context, provider)
        spec = files.prepare(provider)
        outcome = _Run(context, spec, backend, provider, progress).run()
        logins = {provider.name: provider.login_names()}
        outcome.place = place({"places": {provider.name: provider.place()}, "run": {"logins": logins}})
    outcome.spec = replace(spec, api_port=outcome.cluster.api_port or spec.api_port)
    outcome.cluster = files.describe(outcome.cluster)
    outcome.hosts = files.hosts(outcome.cluster)
    outcome.warnings += files.warnings
    if files.path and outcome.hosts and not context.request.check_mode:
        outcome.changed |= files.write(outcome.cluster)
        outcome.inventory_path = str(files.path)
    return outcome


class _Run:
    def __init__(
        self,
        context: Context,
        spec: ClusterSpec,
        backend: CreateBackend,
        provider: Provider,
        progress: Callable[[str], None],
    ) -> None:
        self.context, self.spec, self.backend, self.provider, self.progress = context, spec, backend, provider, progress
        self.outcome = CreateOutcome(spec, context.request.check_mode)

    def run(self) -> CreateOutcome:
        creator, plan = self._plan()
        self.outcome.warnings += plan.warnings
        to_drain = draining.to_drain(self.spec, plan)
        preview = scale_down.preview(plan, self.provider, self.context) if plan.broken or plan.departing else None
        if self.outcome.check_mode:
            self.outcome.changes += [*plan.changes, *plan.last_changes]
            self.outcome.changed = bool(self.outcome.changes)
            self.outcome.undrained = [each.host for each in to_drain]
            if preview:
                self._note(preview, plan)
            self.outcome.cluster = creator.finish()
            return self.outcome
        record_provisioning_began(self.context)
        try:
            self._carry_out(creator, plan)
        except TeardownError as error:
            if not self.outcome.changed:
                raise
            message, fix = (error.cause, error.fix) if isinstance(error, Refusal) else (sentence(str(error)), "")
            self.outcome.causes.append(Cause(CauseType.STOPPED, None, message, fix or _RUN_AGAIN, ()))
        return self.outcome

    def _plan(self) -> tuple[Creator, CreatePlan]:
        creator = self.backend.creator(self.context, self.spec, self.provider)
        return creator, creator.plan()

    def _carry_out(self, creator: Creator, plan: CreatePlan) -> None:
        if plan.broken:
            self._remove(plan.broken, plan)
            if self.outcome.failures:
                return
            creator, plan = self._plan()
        self._make(plan.changes)
        if self.outcome.failures:
            return
        # Surplus nodes are removed only after every new node is up.
        to_drain = draining.to_drain(self.spec, plan)
        waiting = [each for each in to_drain if self.spec.settings.of(DrainSettings).holds(each.host.id)]
        if refs := draining.removable(plan, to_drain, waiting):
            self._remove(refs, plan)
        if not self.outcome.failures:
            self.outcome.undrained = [each.host for each in waiting]
            self._make(() if waiting else plan.last_changes)
        # After a failed removal too, so that the inventory has exactly the nodes that are left.
        self.outcome.cluster = draining.with_hosts(creator.finish(), self._still_there(plan.departures))

    def _still_there(self, departures: Sequence[Departure]) -> list[Host]:
        spared = {entry.id for entry in self.outcome.removal if entry.outcome is not Outcome.DELETED}
        holds = self.spec.settings.of(DrainSettings).holds
        hosts = (each.host for each in departures)
        return [host for host in hosts if host.id in spared or (holds(host.id) and host.group != BASTION)]

    def _remove(self, refs: frozenset[Ref], plan: CreatePlan) -> None:
        report = scale_down.remove(refs, self.provider, self.context, self.progress)
        self._note(report, plan)
        self.outcome.causes += scale_down.obstacles(refs, report)

    def _note(self, report: Report, plan: CreatePlan) -> None:
        self.outcome.removal += [*report.entries, *scale_down.disassociated(plan.user_addresses, report)]
        self.outcome.changed |= report.changed

    def _make(self, changes: Sequence[PlannedChange]) -> None:
        by_key = {change.key: change for change in changes}
        jobs = [
            Job(c.key, c.run, self.provider.name, frozenset(by_key.keys() & c.after), priority=c.priority)
            for c in changes
        ]
        errors: dict[Hashable, str] = {}
        total = len(self.outcome.changes) + len(jobs)

        def on_end(key: Hashable, error: Exception | None) -> None:
            change = by_key[key]
            if error:
                errors[key] = describe(error)
                self.progress(printable(sentence(f"Could not {change.action} {change.label}: {errors[key]}")))
            else:
                self.outcome.changes.append(change)
                self.progress(f"[{len(self.outcome.changes)}/{total}] {change.action}d {change.label}")

        self.outcome.changed |= bool(jobs)
        request, deadline = self.context.request, self.context.deadline
        results = execute(jobs, request.concurrency, deadline, on_end=on_end, abandoned=self.context.guard.abandoned)
        stop = "teardown_timeout was reached" if deadline.passed else "the run was stopped"
        for key, error in results.unfinished.items():
            errors[key] = f"it was not ready when {stop}" + (f" ({describe(error)})" if error else "")
        not_begun = [c for c in changes if c.key not in results.done and c.key not in errors]
        self.outcome.causes += _causes([(by_key[key], error) for key, error in errors.items()], not_begun, stop)


def _causes(failed: Sequence[tuple[PlannedChange, str]], not_begun: Sequence[PlannedChange], stop: str) -> list[Cause]:
    """One cause for each change that failed, with the changes that waited for it."""

    def holder(change: PlannedChange) -> Holder:
        return Holder(change.kind, "", change.name)

    causes, explained = [], set()
    for change, error in failed:
        keys = {change.key}
        while more := {c.key for c in not_begun if keys.intersection(c.after)} - keys:
            keys |= more
        explained |= keys
        message = printable(sentence(f"Could not {change.action} {change.label}: {error}"))
        blocks = tuple(holder(c) for c in not_begun if c.key in keys)
        causes.append(Cause(CauseType.FAILED, holder(change), message, _RUN_AGAIN, blocks))
    if rest := tuple(holder(c) for c in not_begun if c.key not in explained):
        causes.append(Cause(CauseType.STOPPED, None, f"Some changes had not begun when {stop}.", "Run again.", rest))
    return causes
