"""Ends a teardown or a purge. After a preview, it also returns and saves the plan."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..core.errors import Refusal
from ..core.file_output import write_json
from ..core.report import Report
from .approval.approver import Approver
from .result import OperationResult


def result_with_plan(
    report: Report, approver: Approver, would_be_masked: Callable[[Mapping[str, Any]], bool]
) -> OperationResult:
    """`would_be_masked` tells whether Ansible's no_log would replace some text of a returned value."""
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
