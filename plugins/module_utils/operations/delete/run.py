"""cluster_teardown: deletes a cluster, or previews the deletion and returns a plan that can be approved."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ...core.discovery.provider import Context
from ...core.errors import Refusal
from ...core.file_output import write_json
from ...core.report import Report
from ..approval.approver import Approver
from ..credentials.never_provisioned import unless_never_provisioned
from ..result import OperationResult
from ..teardown import tear_down


def delete_cluster(
    context: Context, progress: Callable[[str], None], would_be_masked: Callable[[Mapping[str, Any]], bool]
) -> OperationResult:
    """`would_be_masked` tells whether Ansible's no_log would replace some text of a returned value."""
    approver = Approver(context.request)

    def run(asked: Context) -> Report:
        # After a failed login, a second preview checks the other providers. The plan must not come from that one.
        return tear_down(asked, progress=progress, approver=approver if asked is context else None)

    report = unless_never_provisioned(context, run)
    plan = approver.plan_of(report)
    if plan is None:
        return OperationResult.of_report(report)
    document = plan.as_dict()
    report = replace(report, run={**report.run, "plan_checksum": document["checksum"]})
    if would_be_masked(document):
        warning = "A secret is also part of the plan's text, so Ansible masks the plan that it returns. Use plan_path."
        report = replace(report, warnings=(*report.warnings, warning))
    if approver.plan_path:
        try:
            write_json(approver.plan_path, document)
        except OSError as error:
            raise Refusal(
                f"plan_path: cannot write to {approver.plan_path}: {error.strerror}.", "Choose another path."
            ) from None
    return OperationResult.of_report(report, plan=document)
