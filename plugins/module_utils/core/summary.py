"""A report in a few lines of plain text."""

from __future__ import annotations

from collections import Counter

from .model import FINAL_LISTING, Outcome
from .report import Entry, Report
from .text import printable, some

# The most resources that a real run prints for one outcome. The report file has them all.
MOST_LINES = 25
_PLANNED = {
    Outcome.DELETED: "to delete",
    Outcome.RELEASED: "to release",
    Outcome.RETAINED: "to retain",
}


def headline(report: Report) -> str:
    counts = ", ".join(f"{n} {_heading(report, Outcome(name))}" for name, n in report.summary.items() if n)
    if report.not_checked:
        counts = ", ".join(filter(None, [counts, f"{len(report.not_checked)} kinds not checked"]))
    if report.check_mode:
        state = "preview, nothing was changed" + ("" if report.complete else "; the run would be INCOMPLETE")
    else:
        state = "complete" if report.complete else "INTERRUPTED" if report.interrupted else "INCOMPLETE"
    subject = f"Cluster {report.cluster.key}" if report.cluster.name else "Selected resources"
    counts = counts or ("nothing found" if report.providers else "the cloud was not looked at")
    lost = [f"{entry.kind} {entry.name} ({entry.id})" for entry in report.entries if entry.lost]
    alarm = f"GONE, although it was to stay: {some(lost)}. " if lost else ""
    return printable(f"{alarm}{subject}: {state}. {counts.capitalize()}.")


def summary_lines(report: Report) -> list[str]:
    lines = [headline(report)]
    for outcome in Outcome:
        entries = report.having(outcome)
        if not entries:
            continue
        lines.append(f"{_heading(report, outcome).capitalize()} ({len(entries)}):")
        if outcome is Outcome.DELETED and not report.check_mode:
            lines.append("  " + ", ".join(f"{n} {kind}" for kind, n in Counter(e.kind for e in entries).items()))
            entries = [entry for entry in entries if entry.reason]
        shown = entries if report.check_mode else entries[:MOST_LINES]
        lines += [f"  {_line(entry)}" for entry in shown]
        if len(shown) < len(entries):
            lines.append(f"  and {len(entries) - len(shown)} more; set report_path for the whole list")
    if report.not_checked:
        lines.append("Not checked:")
        lines += [f"  {failure.kind} ({failure.provider}): {failure.reason}" for failure in report.not_checked]
    if report.skipped_kinds:
        lines.append(f"Skipped, as skip_kinds asks: {', '.join(report.skipped_kinds)}")
    lines += [f"Warning: {warning}" for warning in report.warnings]
    return [printable(line) for line in lines]


def what_is_left(report: Report) -> str:
    """Why the run is incomplete, and what to do."""
    parts = [headline(report)]
    stuck = report.having(Outcome.FAILED) + sorted(report.having(Outcome.BLOCKED), key=lambda entry: entry.waits)
    if stuck:
        parts.append(f"Left: {some(map(_line, stuck), 3)}. Deal with the cause and run again.")
    parts += [
        f"It stopped early: {failure.reason}. Run again."
        for failure in report.not_checked
        if failure.kind == FINAL_LISTING
    ]
    if listing_failures := [failure for failure in report.not_checked if failure.kind != FINAL_LISTING]:
        kinds = ",".join(dict.fromkeys(failure.kind for failure in listing_failures))
        parts.append(
            f"Could not list {kinds} ({listing_failures[0].reason}). "
            f"Run again when that works, or set skip_kinds={kinds} to go on without."
        )
    return printable(" ".join(parts))


def _heading(report: Report, outcome: Outcome) -> str:
    return _PLANNED.get(outcome, outcome.value) if report.check_mode else outcome.value


def _line(entry: Entry) -> str:
    needs_id = entry.outcome in (Outcome.UNPROVEN, Outcome.BLOCKED, Outcome.FAILED) and entry.name != entry.id
    name = f"{entry.name} ({entry.id})" if needs_id else entry.name
    return f"{entry.kind} {name}: {entry.reason or entry.evidence}"
