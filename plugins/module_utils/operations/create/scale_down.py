"""Scales a cluster down through the teardown engine, so that every rule in docs/safety.md applies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ...core.discovery.clearance import clearance
from ...core.discovery.provider import Context, Provider
from ...core.errors import Refusal
from ...core.execution.engine import Teardown
from ...core.model import Outcome, Ref
from ...core.report import Report
from ...core.text import printable, some
from ...domain.openstack.kinds import SERVER
from ...domain.vsphere.names import VM
from ...makers.registry import MAKERS

_MACHINES = (SERVER, VM)


def remove(
    refs: frozenset[Ref], provider: Provider, context: Context, progress: Callable[[str], None] = lambda line: None
) -> Report:
    context = replace(context, request=replace(context.request, key=context.request.wanted.key))
    return Teardown(
        [provider],
        MAKERS,
        context,
        scope=lambda found, _: found.ref in refs,
        approve=lambda discovery: clearance(discovery).require(),  # so that no node is half deleted
        progress=progress,
    ).run()


def preview(refs: frozenset[Ref], provider: Provider, context: Context) -> Report:
    """Runs the removal in check mode, and refuses before the first change if a node cannot be deleted."""
    report = remove(refs, provider, replace(context, request=replace(context.request, check_mode=True)))
    if reasons := obstacles(refs, report):
        raise Refusal(
            printable(f"The cluster cannot shrink: {some(reasons, 3)}."),
            "Clear what holds it, or choose other nodes with nodes_to_remove.",
        )
    return report


def obstacles(refs: frozenset[Ref], report: Report) -> list[str]:
    """Why the removal is incomplete. A retained disk or address is no obstacle, but a retained node is."""
    staying = [entry for entry in report.having(Outcome.RETAINED, Outcome.UNPROVEN) if entry.kind in _MACHINES]
    stuck = sorted([*staying, *report.having(Outcome.BLOCKED, Outcome.FAILED)], key=lambda e: e.kind not in _MACHINES)
    reported = {Ref(entry.kind, entry.id) for entry in report.entries}
    return [
        *(f"{entry.kind} {entry.name} is {entry.outcome.value} ({entry.reason})" for entry in stuck),
        *(f"{failure.kind} could not be checked ({failure.reason})" for failure in report.not_checked),
        *(
            f"{ref.kind} {ref.id} is not proven to be this cluster's"
            for ref in sorted(refs - reported)
            if ref.kind in _MACHINES and report.check_mode
        ),
    ]
