"""The lines that a run prints as it goes. They count resources that are deleted, as the summary does."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import describe
from ..planning.plan import Action, Step
from ..wording import counted, kind_words, tally
from .report_builder import ReportBuilder

_PAST = {Action.SPARE: "saved the disks of"}


def opening_line(builder: ReportBuilder) -> str:
    done, total = builder.deletes()
    return f"Starting: {counted(total - done, 'resource')} to delete"


def step_line(builder: ReportBuilder, steps: Sequence[Step], error: Exception | None) -> str:
    """`steps` were sent as one request."""
    action, resource = steps[0].action, steps[0].resource
    what = f"{kind_words(resource.kind)} {resource.name or resource.id}"
    if len(steps) > 1:
        what += f" and {len(steps) - 1} more"
    if error:
        return f"could not {action.value} {what}: {describe(error)}"
    if action is not Action.DELETE:
        return f"{_PAST.get(action, action.value.removesuffix('e') + 'ed')} {what}"
    if resource.ref in builder.state.forbidden:
        return f"released {what}"
    parts = tally(part.kind for step in steps for part in step.takes if not part.incidental)
    done, total = builder.deletes()
    return f"[{done}/{total}] deleted {what}" + (f" with {parts}" if parts else "")
