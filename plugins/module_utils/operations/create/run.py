"""Runs create: plans the changes, applies them, removes surplus nodes, and writes the inventory."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...core.discovery.provider import Context, Provider
from ...core.entry import Entry
from ...core.errors import Refusal, TeardownError, describe
from ...core.executor import Job, execute
from ...core.model import Outcome, Ref
from ...core.report import Report
from ...core.text import printable
from ...domain.create import kubespray
from ...domain.create.backend import CreateBackend, CreatedCluster, CreatePlan, Creator, PlannedChange
from ...domain.create.spec import ClusterSpec
from ...domain.run_files import RunFiles
from ...providers.connections import ProviderSettings, build_providers, choose_providers, connected
from ..credentials.status import record_provisioning_began
from . import scale_down


@dataclass
class CreateOutcome:
    spec: ClusterSpec
    check_mode: bool
    changed: bool = False
    # The changes that were applied or, in check mode, would be.
    changes: list[PlannedChange] = field(default_factory=list)
    # The teardown report's entries for the resources that were to be removed.
    removal: list[Entry] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cluster: CreatedCluster = field(default_factory=CreatedCluster)
    hosts: list[dict[str, Any]] = field(default_factory=list)
    inventory_path: str = ""


def create_cluster(
    context: Context, spec: ClusterSpec, backend: CreateBackend, progress: Callable[[str], None] = lambda line: None
) -> CreateOutcome:
    """Raises Refusal only before the first change. An error after that goes into the outcome's `failures`."""
    path = kubespray.inventory_path(spec)
    spec.settings.of(RunFiles).with_file("inventory_path", path).check_outputs("inventory_path", "kubeconfig_path")
    if path:
        kubespray.check_path(path)
    chosen = choose_providers(context.request.settings.of(ProviderSettings), [backend.provider])
    with connected(build_providers(chosen.specs, context)) as (provider,):
        outcome = _Run(context, spec, backend, provider, progress).run()
    outcome.spec = replace(spec, api_port=outcome.cluster.api_port or spec.api_port)
    outcome.hosts = kubespray.hosts_of(outcome.spec, outcome.cluster)
    if path and outcome.hosts and not context.request.check_mode:
        outcome.changed |= kubespray.write(path, outcome.hosts)
        outcome.inventory_path = str(path)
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
        leaving = plan.broken | plan.departing
        preview = scale_down.preview(leaving, self.provider, self.context) if leaving else None
        if self.outcome.check_mode:
            self.outcome.changes += plan.changes
            self.outcome.changed = bool(plan.changes)
            if preview:
                self._note(preview)
            self.outcome.cluster = creator.finish()
            return self.outcome
        record_provisioning_began(self.context)
        try:
            self._carry_out(creator, plan)
        except TeardownError as error:
            if not self.outcome.changed:
                raise
            self.outcome.failures.append(error.cause if isinstance(error, Refusal) else str(error))
        return self.outcome

    def _plan(self) -> tuple[Creator, CreatePlan]:
        creator = self.backend.creator(self.context, self.spec, self.provider)
        return creator, creator.plan()

    def _carry_out(self, creator: Creator, plan: CreatePlan) -> None:
        if plan.broken:
            self._remove(plan.broken)
            if self.outcome.failures:
                return
            creator, plan = self._plan()
        self._make(plan.changes)
        # Surplus nodes are removed only after every new node is up.
        if plan.departing and not self.outcome.failures:
            self._remove(plan.departing)
        if not self.outcome.failures:
            self.outcome.cluster = creator.finish()

    def _remove(self, refs: frozenset[Ref]) -> None:
        report = scale_down.remove(refs, self.provider, self.context, self.progress)
        self._note(report)
        self.outcome.failures += scale_down.obstacles(refs, report)

    def _note(self, report: Report) -> None:
        self.outcome.removal += report.entries
        self.outcome.changed |= report.changed
        self.outcome.warnings += [
            f"{entry.kind} {entry.name} stays: {entry.reason}."
            for entry in report.having(Outcome.RETAINED, Outcome.UNPROVEN)
        ]

    def _make(self, changes: Sequence[PlannedChange]) -> None:
        by_key = {change.key: change for change in changes}
        jobs = [
            Job(c.key, c.run, self.provider.name, frozenset(by_key.keys() & c.after), priority=c.priority)
            for c in changes
        ]

        def on_end(key: Hashable, error: Exception | None) -> None:
            change = by_key[key]
            if error:
                self._fail(change, describe(error))
            else:
                self.outcome.changes.append(change)
                self.progress(f"[{len(self.outcome.changes)}/{len(jobs)}] {change.action}d {change.label}")

        self.outcome.changed |= bool(jobs)
        request, deadline = self.context.request, self.context.deadline
        results = execute(jobs, request.concurrency, deadline, on_end=on_end, abandoned=self.context.guard.abandoned)
        for key, error in results.unfinished.items():
            stop = "teardown_timeout was reached" if deadline.passed else "the run was stopped"
            self._fail(by_key[key], f"not ready when {stop}" + (f" ({describe(error)})" if error else ""))
        if waiting := len(jobs) - len(results.done) - len(results.failed) - len(results.unfinished):
            self.outcome.failures.append(f"{waiting} more changes were not begun")

    def _fail(self, change: PlannedChange, reason: str) -> None:
        self.outcome.failures.append(printable(f"could not {change.action} {change.label}: {reason}"))
        self.progress(self.outcome.failures[-1])
