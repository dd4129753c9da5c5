"""Logs in to the providers and runs the teardown engine. Every operation that deletes goes through here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..core.discovery.discover import Discovery
from ..core.discovery.provider import Context
from ..core.execution.engine import Teardown
from ..core.execution.planning import Approval
from ..core.report import Report
from ..core.request import WORKLOADS
from ..makers.registry import MAKERS
from ..providers.connections import ProviderSettings, build_providers, choose_providers, connected
from .approval.approver import Approver
from .audit import RunRecorder
from .cluster_login.login import cluster_login
from .molecule_guard import check_before_delete, missed_cluster_warnings
from .workloads.narrowing import only_workloads
from .workloads.owner_marks import with_owner_marks

INSTALLERS = {
    "clusterops": "create_cluster.yml",
    "capo": "Cluster API",
    "capi": "Cluster API",
    "magnum": "Magnum",
    "openshift": "OpenShift",
    "kops": "kops",
    "kubespray": "Kubespray",
    "gardener": "Gardener",
    "tagged": "found by its tags",
}


def tear_down(
    context: Context,
    among: Sequence[str] = (),
    progress: Callable[[str], None] = lambda line: None,
    approver: Approver | None = None,
    **narrowing: Any,
) -> Report:
    """`among` limits which providers may be used. `narrowing` passes scope, focus and approve to the engine."""
    approver = approver or Approver(context.request)
    missed: list[str] = []

    def approve(discovery: Discovery) -> Approval | None:
        check_before_delete(discovery, context.request)
        missed[:] = missed_cluster_warnings(discovery, context.request)
        return approver.approve(discovery)

    narrowing.setdefault("approve", approve)
    if context.request.scope == WORKLOADS:
        narrowing |= {"confine": partial(only_workloads, context.request), "narrow": with_owner_marks}
    with cluster_login(context) as login:
        context = login.context
        choice = choose_providers(context.request.settings.of(ProviderSettings), among)

        recorder = RunRecorder(context.request, approver.approved.checksum if approver.approved else "")

        def completed(report: Report, ended: bool) -> Report:
            return replace(
                report,
                warnings=(*login.warnings, *choice.warnings, *report.warnings, *missed),
                installer=INSTALLERS.get(report.cluster.maker, ""),
                run=recorder.record(providers, ended),
            )

        def checkpoint(so_far: Callable[[], Report]) -> None:
            context.checkpoint(lambda: completed(so_far(), ended=False).as_dict())

        with connected(build_providers(choice.specs, context)) as providers:
            approver.check_places(providers)
            report = Teardown(providers, MAKERS, context, progress=progress, checkpoint=checkpoint, **narrowing).run()
            return completed(report, ended=True)
