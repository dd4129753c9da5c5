"""Lets a cluster that was never provisioned be deleted even when the login fails."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ...core.discovery.provider import Context
from ...core.errors import AccessFault, Refusal
from ...core.report import Report
from ...providers.connections import ProviderSettings, build_providers, choose_providers
from ..approval.settings import ApprovalSettings
from . import status
from .settings import StatusSettings
from .status import Status

TearDown = Callable[[Context], Report]


def unless_never_provisioned(context: Context, tear_down: TearDown) -> Report:
    """Runs the teardown. If a login fails, it succeeds anyway when the status record says that nothing was created.

    If the logins work, the record has no say in what is deleted.
    """
    path = context.request.settings.of(StatusSettings).path
    if path is None:
        return tear_down(context)
    try:
        report = tear_down(context)
    except AccessFault as fault:
        try:
            _require_unprovisioned(status.read(path), context)
            if fault.logged_in:
                _require_empty(fault.logged_in, context, tear_down)
        except Refusal as objection:
            why = (
                ""
                if objection.cause == fault.cause
                else f" status_path does not excuse the failed login: {objection.cause}"
            )
            raise AccessFault(fault.fault, fault.cause + why, fault.fix) from None
        others = f" (but for {', '.join(fault.logged_in)}, where nothing was found)" if fault.logged_in else ""
        warning = (
            f"The cloud was not looked at{others}, because a login failed: {fault.cause} "
            f"{path} says that provisioning never began, so there is nothing to delete."
        )
        return Report(context.request.wanted, context.request.check_mode, False, fault.logged_in, warnings=(warning,))
    return _correcting_record(report, context)


def _require_unprovisioned(record: Status | None, context: Context) -> None:
    request = context.request
    if record is None:
        raise Refusal("there is no such file.")
    if record.provisioning_began is None:
        raise Refusal("no create has written to it.")
    if not record.is_for(request):
        raise Refusal(f"it is the record of cluster '{record.cluster}'.")
    if request.cluster_id or request.maker not in ("", "clusterops"):
        raise Refusal("cluster_id or cluster_maker names a cluster that create_cluster.yml did not make.")
    if record.provisioning_began:
        raise Refusal("it says that provisioning began.")
    for provider in build_providers(choose_providers(request.settings.of(ProviderSettings)).specs, context):
        # A subset is enough: a create records fields that a delete may leave out, such as the datacenter.
        if not provider.place().items() <= record.places.get(provider.name, {}).items():
            raise Refusal(f"it is not about this endpoint and project of {provider.name}.")


def _require_empty(providers: tuple[str, ...], context: Context, tear_down: TearDown) -> None:
    """Checks the providers whose login worked. It only previews, since the failed one could hold a protection mark."""
    settings = context.request.settings
    wanted = settings.of(ProviderSettings)
    has_workload = wanted.has_workload_kubeconfig and "kubernetes" in providers
    settings = settings.replacing(
        replace(wanted, listed=providers, has_workload_kubeconfig=has_workload),
        replace(settings.of(ApprovalSettings), approved=None, approved_plan_is_set=False, plan_path=""),
    )
    request = replace(context.request, check_mode=True, retain_ids=(), settings=settings)
    preview = tear_down(Context.start(request))
    if preview.entries or preview.not_checked:
        raise Refusal(f"the cluster has, or may have, resources in {', '.join(providers)}.")


def _correcting_record(report: Report, context: Context) -> Report:
    """If the run found resources, records that provisioning began, so that a later failed login is an error."""
    path = context.request.settings.of(StatusSettings).path
    try:
        record = status.read(path) if path and report.entries else None
        if record and record.is_for(context.request) and record.provisioning_began is False:
            status.record_provisioning_began(context)
    except Refusal as refusal:
        return replace(report, warnings=(*report.warnings, refusal.cause))
    return report
