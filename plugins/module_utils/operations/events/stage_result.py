"""Puts a stage's result into words, for the Kubernetes Event and the hook's answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core.model import Outcome
from ...core.report import Entry, Report
from ...core.summary import what_is_left, wrapped
from ...core.text import printable, some
from ...core.wording import counted
from ...domain.capi.fields import Object
from ..result import OperationResult
from .kubernetes_events import LONGEST_MESSAGE
from .stages import LABEL, RunStage

# The Event's reason after a stage that worked, and after one that did not.
_REASONS = {
    RunStage.SAVE: ("RetainedSaved", "RetainedNotSaved"),
    RunStage.PREPARE: ("TeardownPrepared", "TeardownHeld"),
    RunStage.SWEEP: ("TeardownComplete", "TeardownIncomplete"),
}


class StageResult(NamedTuple):
    stage: RunStage
    succeeded: bool
    needs_attention: bool
    message: str
    report: Report | None = None

    @property
    def reason(self) -> str:
        worked, failed = _REASONS[self.stage]
        return failed if not self.succeeded or (self.stage is RunStage.SAVE and self.needs_attention) else worked

    def as_operation_result(self, *warnings: str) -> OperationResult:
        result = OperationResult.of_report(self.report) if self.report else OperationResult(False)
        if self.report and self.stage is not RunStage.SWEEP:
            # The report's own summary would say that the teardown is complete.
            lines = wrapped(f"Cluster {self.report.cluster.key}, {self.stage.value}: {self.message}")
            result = replace(result, values={"summary": lines}, verbose_summary=())
        return replace(
            result,
            values={**result.values, "stage": self.stage.value},
            warnings=(*result.warnings, *warnings),
            failure="" if self.succeeded else self.message,
            failure_after_summary="",
        )


def failed_stage(stage: RunStage, message: str, report: Report | None = None) -> StageResult:
    return StageResult(stage, False, True, printable(message)[:LONGEST_MESSAGE], report)


def finished_stage(stage: RunStage, cluster: Object, report: Report, warnings: Sequence[str]) -> StageResult:
    report = replace(report, warnings=(*warnings, *report.warnings))
    blocked = report.having(Outcome.BLOCKED)
    # What cannot be saved is a finding, not a failure: trying again at once would not change it.
    if stage is RunStage.SAVE and not (report.not_checked or report.interrupted or report.having(Outcome.FAILED)):
        problems = [*(f"{_label(entry)} ({entry.id}): {entry.reason}." for entry in blocked), *warnings]
        message = " ".join(problems) or "Everything that is retained now is safe from the Cluster's controllers."
        return StageResult(stage, True, bool(problems), printable(message), report)
    if not report.complete:
        return failed_stage(stage, what_is_left(report), report)
    if stage is RunStage.PREPARE:
        deleted = some(map(_label, report.having(Outcome.DELETED)), 4) or "nothing"
        message = f"What is retained is safe, so the controllers may go on. Deleted before them: {deleted}."
        return StageResult(stage, True, bool(warnings), printable(" ".join([message, *warnings])), report)
    for entry in report.having(Outcome.RETAINED, Outcome.UNPROVEN):
        if entry.id == cluster["metadata"]["uid"]:
            advice = f"Clear that, or remove the label {LABEL} to leave the delete to the controllers."
            return failed_stage(stage, f"The Cluster must stay: {entry.reason}. {advice}", report)
    lines = [f"The teardown is complete. It deleted {counted(len(report.having(Outcome.DELETED)), 'resource')}."]
    for outcome in (Outcome.UNPROVEN, Outcome.RELEASED, Outcome.RETAINED):
        if entries := report.having(outcome):
            lines.append(f"{outcome.value.capitalize()}: {some(map(_label, entries), 4)}.")
    attention = bool(warnings or report.having(Outcome.UNPROVEN))
    return StageResult(stage, True, attention, printable(" ".join([*lines, *report.warnings])), report)


def _label(entry: Entry) -> str:
    return f"{entry.kind} {entry.name or entry.id}"
