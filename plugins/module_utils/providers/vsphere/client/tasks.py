"""Reads the state of vCenter's tasks, many with one request."""

from __future__ import annotations

from collections.abc import Iterable

from ....core.errors import CloudError, Retryable
from .faults import translated
from .sdk import vim
from .vcenter import VCenterClient


def ended(client: VCenterClient, task_ids: Iterable[str]) -> dict[str, CloudError | None]:
    """Returns the tasks that have ended, each with its error or None.

    It reads single fields of `info`, because the whole of it is unreadable for some tasks.
    """
    ids = list(task_ids)
    records = client.collector.these(vim.Task, ["info.state", "info.error", "info.descriptionId"], ids)
    outcomes: dict[str, CloudError | None] = {}
    for task in ids:
        record = records.get(task)
        if record is None:
            outcomes[task] = Retryable("vCenter has forgotten the task")
        elif record["info.state"] == "error":
            outcomes[task] = translated(record["info.error"], record.get("info.descriptionId", "the task"))
        elif record["info.state"] == "success":
            outcomes[task] = None
    return outcomes


def recent(client: VCenterClient, kind: type, entity_id: str) -> list[tuple[str, bool]]:
    """The names of the tasks of the last minutes on an object, whoever started them, each with True if it has ended."""
    entity = client.collector.these(kind, ["recentTask"], [entity_id]).get(entity_id, {})
    ids = [task._moId for task in entity.get("recentTask", ())]
    records = client.collector.these(vim.Task, ["info.state", "info.descriptionId"], ids).values()
    return [(each.get("info.descriptionId", "a task"), each["info.state"] in ("success", "error")) for each in records]
