"""The results of cluster_info and cluster_reap, with their summaries in plain text."""

from __future__ import annotations

from ..operations.result import OperationResult
from .reports.account_text import having_status
from .reports.fleet_text import fleet_diff, fleet_failure, fleet_lines
from .reports.parts import Document


def listing_result(report: Document) -> OperationResult:
    values = {
        "clusters": report["clusters"],
        "leftovers": having_status(report, "leftover"),
        "idle": having_status(report, "idle"),
        "quotas": report["account"]["quotas"],
        "summary": fleet_lines(report),
    }
    return OperationResult(
        False,
        values,
        warnings=report["warnings"],
        failure=fleet_failure(report),
        report=report,
        verbose_summary=fleet_lines(report, verbose=True),
    )


def reaping_result(report: Document) -> OperationResult:
    return OperationResult(
        report["changed"],
        {"summary": fleet_lines(report)},
        diff=fleet_diff(report),
        warnings=report["warnings"],
        failure=fleet_failure(report),
        report=report,
        verbose_summary=fleet_lines(report, verbose=True),
        failure_after_summary=fleet_failure(report, after_summary=True),
    )
