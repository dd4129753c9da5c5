"""One run of create: read, plan, make, shrink, describe."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...core.discovery.provider import Context, Provider
from ...core.errors import Refusal, TeardownError, describe
from ...core.executor import Job, execute
from ...core.model import Outcome as Fate
from ...core.model import Ref
from ...core.outputs import check_outputs
from ...core.report import Entry, Report
from ...core.text import printable
from ...domain.create import kubespray
from ...domain.create.builder import Backend, Blueprint, Builder, Built, Change
from ...domain.create.spec import ClusterSpec
from ...providers.connections import ProviderSettings, build_providers, choose_providers, connected
from ..credentials.status import record_provisioning_began
from . import removal
from .reading import read_spec
from .registry import BACKENDS
from .settings import with_template


@dataclass
class Outcome:
    spec: ClusterSpec
    check_mode: bool
    changed: bool = False
    # Those that were made, or in check mode would be.
    changes: list[Change] = field(default_factory=list)
    # What the teardown engine did with the part of the cluster that was to go.
    removal: list[Entry] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    built: Built = field(default_factory=Built)
    hosts: list[dict[str, Any]] = field(default_factory=list)
    inventory_path: str = ""


def build_cluster(context: Context, progress: Callable[[str], None] = lambda line: None) -> Outcome:
    """Raises Refusal only before the first change; later trouble is in the outcome's failures."""
    given = with_template(context.request.options)
    backend = _choose_backend(given)
    spec = read_spec(context.request, given, backend)
    path = kubespray.inventory_path(spec)
    check_outputs({**given, "inventory_path": path}, "inventory_path", "kubeconfig_path")
    if path:
        kubespray.check_path(path)
    with connected(
        build_providers(choose_providers(ProviderSettings.parse(given), [backend.provider]).specs, context)
    ) as (provider,):
        outcome = _Run(context, spec, backend, provider, progress).run()
    outcome.spec = replace(spec, api_port=outcome.built.api_port or spec.api_port)
    outcome.hosts = kubespray.hosts_of(outcome.spec, outcome.built)
    if path and outcome.hosts and not context.request.check_mode:
        outcome.changed |= kubespray.write(path, outcome.hosts)
        outcome.inventory_path = str(path)
    return outcome


def _choose_backend(given: Mapping[str, Any]) -> Backend:
    by_name = {backend.name: backend for backend in BACKENDS}
    if "cluster_backend" in given:
        return by_name[given["cluster_backend"]]
    names = [
        spec.name
        for spec in choose_providers(ProviderSettings.parse(given), sorted({b.provider for b in BACKENDS})).specs
    ]
    if len(names) > 1:
        raise Refusal(f"The cluster could be built on {' or '.join(names)}.", "Choose with cluster_backend.")
    return by_name[names[0]]


class _Run:
    def __init__(
        self, context: Context, spec: ClusterSpec, backend: Backend, provider: Provider, progress: Callable[[str], None]
    ) -> None:
        self.context, self.spec, self.backend, self.provider, self.progress = context, spec, backend, provider, progress
        self.outcome = Outcome(spec, context.request.check_mode)

    def run(self) -> Outcome:
        builder, blueprint = self._plan()
        self.outcome.warnings += blueprint.warnings
        leaving = blueprint.broken | blueprint.departing
        preview = removal.preview(leaving, self.provider, self.context) if leaving else None
        if self.outcome.check_mode:
            self.outcome.changes += blueprint.changes
            self.outcome.changed = bool(blueprint.changes)
            if preview:
                self._note(preview)
            self.outcome.built = builder.finish()
            return self.outcome
        record_provisioning_began(self.context)
        try:
            self._carry_out(builder, blueprint)
        except TeardownError as error:
            if not self.outcome.changed:
                raise
            self.outcome.failures.append(error.cause if isinstance(error, Refusal) else str(error))
        return self.outcome

    def _plan(self) -> tuple[Builder, Blueprint]:
        builder = self.backend.build(self.context, self.spec, self.provider)
        return builder, builder.plan()

    def _carry_out(self, builder: Builder, blueprint: Blueprint) -> None:
        if blueprint.broken:
            self._remove(blueprint.broken)
            if self.outcome.failures:
                return
            builder, blueprint = self._plan()
        self._make(blueprint.changes)
        # A node goes only once all that is to replace it stands.
        if blueprint.departing and not self.outcome.failures:
            self._remove(blueprint.departing)
        if not self.outcome.failures:
            self.outcome.built = builder.finish()

    def _remove(self, refs: frozenset[Ref]) -> None:
        report = removal.remove(refs, self.provider, self.context, self.progress)
        self._note(report)
        self.outcome.failures += removal.obstacles(refs, report)

    def _note(self, report: Report) -> None:
        self.outcome.removal += report.entries
        self.outcome.changed |= report.changed
        self.outcome.warnings += [
            f"{entry.kind} {entry.name} stays: {entry.reason}." for entry in report.having(Fate.RETAINED, Fate.UNPROVEN)
        ]

    def _make(self, changes: Sequence[Change]) -> None:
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

    def _fail(self, change: Change, reason: str) -> None:
        self.outcome.failures.append(printable(f"could not {change.action} {change.label}: {reason}"))
        self.progress(self.outcome.failures[-1])
