"""The result of an operation. Every module ends with one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.report import Report
from ..core.summary import summary_lines, what_is_left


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

    @classmethod
    def of_report(cls, report: Report, **values: Any) -> OperationResult:
        """The result of a teardown. It fails unless the report is complete."""
        return cls(
            report.changed,
            {"summary": summary_lines(report), **values},
            diff=report.as_diff(),
            warnings=report.warnings,
            failure="" if report.complete else what_is_left(report),
            report=report.as_dict(),
        )
