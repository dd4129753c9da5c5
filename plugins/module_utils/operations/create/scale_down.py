"""Scales a cluster down through the teardown engine, so that every rule in docs/safety.md applies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...core.causes import Cause
from ...core.discovery.clearance import clearance, refuse_protected
from ...core.discovery.discover import Discovery
from ...core.discovery.provider import Context, Provider
from ...core.entry import CauseType, Entry, Holder
from ...core.errors import Refusal
from ...core.execution.engine import Teardown
from ...core.model import Outcome, Ref, Resource
from ...core.report import Report
from ...core.text import printable, some
from ...core.wording import label, sentence
from ...domain.create.backend import CreatePlan
from ...domain.openstack.kinds import SERVER
from ...domain.vsphere.names import VM
from ...makers.registry import MAKERS

MACHINES = (SERVER, VM)
_STAYING = {
    CauseType.RETAINED: ("must stay", "Remove what keeps it"),
    CauseType.UNPROVEN: ("is not proven to be the cluster's", "Check its marks"),
}


class CannotShrink(Refusal):
    def __init__(self, key: str, causes: Sequence[Cause]) -> None:
        self.causes = causes
        self.headline = printable(f"Cluster {key} cannot shrink.")
        super().__init__(self.headline, printable(" ".join(f"{c.message} {c.action}" for c in causes[:3])))


def remove(
    refs: frozenset[Ref], provider: Provider, context: Context, progress: Callable[[str], None] = lambda line: None
) -> Report:
    def approve(discovery: Discovery) -> None:
        _refuse_protected(discovery, refs)
        clearance(discovery).require()  # so that no node is half deleted

    context = replace(context, request=replace(context.request, key=context.request.wanted.key, delete_volumes=False))
    return Teardown(
        [provider],
        MAKERS,
        context,
        scope=lambda found, _: found.ref in refs,
        approve=approve,
        progress=progress,
    ).run()


def _refuse_protected(discovery: Discovery, refs: frozenset[Ref]) -> None:
    try:
        refuse_protected(discovery)
    except Refusal as refusal:
        going = some(map(discovery.graph.label, sorted([ref for ref in refs if ref.kind in MACHINES] or refs)))
        raise Refusal(
            printable(f"{refusal.cause} This run would delete {going}."),
            "Lift the protection first, with cluster_retain or with protect=false in a run that deletes nothing. "
            "Then repeat this run with protect=true, which sets the mark again at its end.",
        ) from None


def preview(plan: CreatePlan, provider: Provider, context: Context) -> Report:
    """Runs the removal in check mode, and refuses before the first change if a node cannot be deleted."""
    refs = plan.broken | plan.departing
    report = remove(refs, provider, replace(context, request=replace(context.request, check_mode=True)))
    if causes := obstacles(refs, report):
        raise CannotShrink(report.cluster.key, causes)
    return report


def obstacles(refs: frozenset[Ref], report: Report) -> list[Cause]:
    """Why the removal is incomplete. A retained disk or address is no obstacle, but a retained node is."""
    causes, named = list(report.causes), {cause.resource for cause in report.causes}
    for entry in report.having(Outcome.RETAINED, Outcome.UNPROVEN):
        if entry.kind in MACHINES and entry.holder not in named:
            causes.append(_staying(CauseType(entry.outcome.value), entry.holder, entry.reason))
    for ref in sorted(refs - {entry.ref for entry in report.entries}) if report.check_mode else ():
        if ref.kind in MACHINES:
            causes.append(_staying(CauseType.UNPROVEN, Holder(*ref, ""), ""))
    return causes


def _staying(type: CauseType, node: Holder, reason: str) -> Cause:
    state, fix = _STAYING[type]
    message = sentence(f"{label(*node)} {state}" + (f": {reason}" if reason else ""))
    return Cause(type, node, message, f"{fix}, or choose another node with nodes_to_remove. Then run again.", ())


def disassociated(addresses: Sequence[tuple[Resource, Ref]], report: Report) -> list[Entry]:
    """Entries for the user's own addresses that lose their port. The engine does not cover them."""
    gone = {entry.ref: entry for entry in report.having(Outcome.DELETED)}
    entries = []
    for address, port in addresses:
        if port in gone:
            parted = label(*gone[port].holder)
            reason = f"it is not the cluster's; {'will be ' * report.check_mode}detached from {parted}"
            evidence = f"attached to {parted}"
            entry = Entry(address.provider, *address.ref, address.name, Outcome.RETAINED, evidence, reason)
            entries.append(entry._replace(detached_from=parted))
    return entries
