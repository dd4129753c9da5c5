"""The result of an operation. Every module ends with one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.report import Report
from ..core.summary import report_lines, what_is_left, where_to_look


@dataclass(frozen=True)
class OperationResult:
    changed: bool
    # The return values that the module documents, except `report`.
    values: Mapping[str, Any] = field(default_factory=dict)
    # `before` and `after`. The module returns them only under --diff.
    diff: Mapping[str, Any] | None = None
    warnings: Sequence[str] = ()
    # If this is not empty, the task fails with it as the message. The values are still returned.
    failure: str = ""
    # The report of a cluster or a fleet. The module returns it as `report` and saves it at report_path.
    report: Mapping[str, Any] | None = None
    # If set, these replace `summary` under -v, and `failure` when a role prints the summary first.
    verbose_summary: Sequence[str] = ()
    failure_after_summary: str = ""

    @classmethod
    def of_report(cls, report: Report, **values: Any) -> OperationResult:
        """The result of a teardown. It fails unless the report is complete."""
        document = report.as_dict()
        return cls(
            report.changed,
            {"summary": report_lines(document), **values},
            diff=report.as_diff(),
            warnings=report.warnings,
            failure="" if report.complete else what_is_left(report),
            report=document,
            verbose_summary=report_lines(document, verbose=True),
            failure_after_summary=where_to_look(report),
        )
