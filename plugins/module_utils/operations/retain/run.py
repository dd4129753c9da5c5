"""cluster_retain: sets or clears keep marks on the chosen resources."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from ...core import marks
from ...core.discovery.discover import Discoverer, Discovery
from ...core.discovery.provider import Context
from ...core.errors import describe
from ...core.executor import Job, execute
from ...core.marks import Mark
from ...core.model import Resource
from ...core.text import printable, some
from ...makers.registry import MAKERS
from ...providers.connections import ProviderSettings, build_providers, choose_providers, connected
from ...providers.registry import PROVIDERS
from ..result import OperationResult
from .mark_change import MarkChange, keep_marks
from .selector import ResourceSelector
from .writer import MarkWriter


class MarkedResource(NamedTuple):
    # The resource before the change.
    resource: Resource
    after: list[Mark]
    failure: str = ""

    @property
    def changed(self) -> bool:
        return self.after != keep_marks(self.resource)

    def as_dict(self) -> dict[str, Any]:
        resource = self.resource
        identity = {"provider": resource.provider, "kind": resource.kind, "id": resource.id, "name": resource.name}
        return {**identity, "marks": list(map(str, self.after)), "changed": self.changed, "failure": self.failure}


class RetainResult(NamedTuple):
    changes: list[MarkedResource]
    warnings: list[str]

    @property
    def failure(self) -> str:
        failed = [f"{change.resource.label}: {change.failure}" for change in self.changes if change.failure]
        return printable(f"Not every mark was changed. {some(failed)}. Run it again.") if failed else ""

    def as_dict(self) -> dict[str, Any]:
        return {"changed": any(c.changed for c in self.changes), "resources": [c.as_dict() for c in self.changes]}

    def as_diff(self) -> dict[str, str]:
        return {
            "before": "".join(_line(change.resource, keep_marks(change.resource)) for change in self.changes),
            "after": "".join(_line(change.resource, change.after) for change in self.changes),
        }

    def as_result(self) -> OperationResult:
        values = self.as_dict()
        return OperationResult(values.pop("changed"), values, self.as_diff(), self.warnings, self.failure)


def set_marks(context: Context) -> RetainResult:
    request = context.request
    mark_change = MarkChange.parse(request)
    selector = ResourceSelector(request, mark_change, {name for spec in PROVIDERS for name in spec.kind_names})
    in_use = choose_providers(request.settings.of(ProviderSettings))
    with connected(build_providers(in_use.specs, context)) as providers:
        discoverer = Discoverer(providers, MAKERS, context)
        discovery = discoverer.discover()
        chosen = selector.among(discovery)
        if request.check_mode:
            changes = [MarkedResource(resource, mark_change.applied_to(resource)) for resource in chosen]
        else:
            changes = list(_write(chosen, mark_change, discoverer, context))
    warnings = [*in_use.warnings, *selector.warnings, *_warnings_about(changes, mark_change, discovery)]
    return RetainResult(changes, list(map(printable, warnings)))


def _write(
    chosen: list[Resource], mark_change: MarkChange, discoverer: Discoverer, context: Context
) -> Iterator[MarkedResource]:
    writers = {kind: MarkWriter(kind, mark_change) for kind in map(discoverer.kind_of, chosen)}
    jobs = [
        Job(resource.ref, partial(writers[discoverer.kind_of(resource)].write, resource), resource.provider)
        for resource in chosen
        if not mark_change.is_met_by(resource)
    ]
    results = execute(jobs, context.request.concurrency, context.deadline)
    undone = {job.key for job in jobs} - results.done
    for resource in chosen:
        latest = writers[discoverer.kind_of(resource)].latest.get(resource.ref, resource)
        error = results.failed.get(resource.ref) or results.unfinished.get(resource.ref)
        failure = describe(error) if error else "teardown_timeout was reached"
        yield MarkedResource(resource, keep_marks(latest), failure if resource.ref in undone else "")


def _warnings_about(changes: list[MarkedResource], mark_change: MarkChange, discovery: Discovery) -> Iterator[str]:
    """Warns where the change will not have the expected effect, such as when another mark still keeps a resource."""
    keeps = discovery.ownership.evidence.keeps
    for resource, after, _ in changes:
        others = [mark for mark in after if mark.key not in mark_change.keys and mark.retains]
        if marks.RETAIN_UNTIL in mark_change.keys and others:
            yield f"{resource.label} is also marked {others[0].key}, so it stays whatever the date."
        if marks.RETAIN in mark_change.remove and others:
            yield f"{resource.label} still stays: it is marked {others[0]}. To clear that, give it as mark."
        elif marks.RETAIN in mark_change.remove and resource.ref in keeps:
            yield f"{resource.label} still stays: {keeps[resource.ref].reason}."
        if marks.PROTECTED in mark_change.keys and mark_change.add and not _has_cluster(resource, discovery):
            yield (
                f"{resource.label} belongs to no cluster that was found, so its mark may protect no cluster. "
                "Mark the cluster's network or a server instead."
            )
    if marks.PROTECTED in mark_change.remove:
        cleared = {change.resource.ref for change in changes}
        rest = [discovery.graph[ref] for ref in discovery.cluster_resources.certain if ref not in cleared]
        if protecting := [resource.label for resource in rest if marks.is_protected(resource)]:
            yield (
                f"The cluster is still protected by the mark on {some(protecting)}. "
                "To end the protection, clear that mark too."
            )


def _has_cluster(resource: Resource, discovery: Discovery) -> bool:
    return resource.ref in discovery.cluster_resources or bool(discovery.ownership.proofs(resource.ref))


def _line(resource: Resource, held: list[Mark]) -> str:
    return printable(f"{resource.label}: {', '.join(map(str, held)) or 'no keep mark'}") + "\n"
