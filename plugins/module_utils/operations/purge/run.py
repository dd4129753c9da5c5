"""cluster_purge: removes what earlier teardowns of one cluster retained or released."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ...core.cluster import OUR_MAKER
from ...core.discovery.clearance import refuse_protected
from ...core.discovery.discover import Discovery
from ...core.discovery.provider import Context
from ...core.errors import Forbidden
from ...core.execution.planning import Approval
from ...core.planning.plan import Plan
from ...core.remedy import Remedy, Who, remedy_of
from ...core.report import Report
from ...core.request import PURGE, Request
from ...domain.openstack.kinds import PROVIDER as OPENSTACK
from ...providers.connections import ProviderSettings, choose_providers
from ..approval.approver import Approver
from ..plan_result import result_with_plan
from ..result import OperationResult
from ..teardown import tear_down
from . import running
from .leftovers import LeftoverFinder
from .next_steps import admins_purge_command, after_purge
from .settings import PurgeSettings

_ADMINS_PURGE = Remedy(Who.ADMIN, "run the purge")


def purge_cluster(
    context: Context, progress: Callable[[str], None], would_be_masked: Callable[[Mapping[str, Any]], bool]
) -> OperationResult:
    purging = context.request.settings.of(PurgeSettings).purge
    preview = context.request.check_mode or not purging
    # In this mode a forbidden delete of an address fails. In the others it would count as released.
    request = replace(context.request, check_mode=preview, operation=PURGE, floating_ip_mode="delete")
    context = replace(Context.start(request, context.guard.abandoned), checkpoint=context.checkpoint)
    purge = _Purge(request)
    result = result_with_plan(purge.run(context, progress), purge.approver, would_be_masked)
    # Under --check, `changed` says what the same task would do without it.
    return replace(result, changed=result.changed and purging)


class _Purge:
    def __init__(self, request: Request) -> None:
        self.request, self.approver = request, Approver(request)
        self._leftovers = LeftoverFinder(replace(request, floating_ip_mode="auto"))
        self._latest: Discovery | None = None

    def run(self, context: Context, progress: Callable[[str], None]) -> Report:
        running.refuse_left_out(choose_providers(self.request.settings.of(ProviderSettings)))
        report = tear_down(
            context,
            progress=progress,
            approver=self.approver,
            focus=self._leftovers.focus,
            approve=self._start,
            narrow=self._vet,
            remedy_for=lambda error: _ADMINS_PURGE if isinstance(error, Forbidden) else remedy_of(error),
        )
        steps = tuple(after_purge(report, self._latest, self.request)) if self._latest else ()
        # Our own marks do not say which installer made the cluster that a teardown wrote them for.
        installer = "" if report.cluster.maker == OUR_MAKER else report.installer
        return replace(self._with_admins_command(report), next_steps=steps, installer=installer)

    def _start(self, discovery: Discovery) -> Approval | None:
        refuse_protected(discovery)
        running.refuse_nodes(discovery)
        running.refuse_unlisted(discovery, self.request)
        running.refuse_without_owner_tags(discovery, self.request)
        self._leftovers.pin(discovery.cluster)
        return self.approver.approve(discovery)

    def _vet(self, discovery: Discovery, plan: Plan) -> Plan:
        """Checks each round's plan. A node that appears during the run is a new cluster's, and stops it."""
        if self._latest:
            running.refuse_nodes(discovery)
            running.refuse_unlisted(discovery, self.request)
        else:
            running.refuse_under_construction(discovery, plan, self.request)
            running.refuse_dns_alone(discovery, plan, self.request)
        self._latest = discovery
        return plan

    def _with_admins_command(self, report: Report) -> Report:
        """The command needs the project's id, which is known only from the report."""
        remedy = None
        if OPENSTACK in report.places:
            with_data = {"delete_volumes": True} if self.request.delete_volumes else {}
            remedy = _ADMINS_PURGE._replace(command=admins_purge_command(report, self.request, **with_data, purge=True))
        entries = (
            entry._replace(remedy=remedy if entry.provider == OPENSTACK else None)
            if entry.remedy is _ADMINS_PURGE
            else entry
            for entry in report.entries
        )
        return replace(report, entries=tuple(entries))
