"""The options with which a run keeps each surplus node until before_remove_tasks have run for it."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.settings import Options
from ...core.text import clean, items


@dataclass(frozen=True)
class DrainSettings:
    # Whether before_remove_tasks is set.
    required: bool = False
    # The one node for which the tasks have just run.
    drained_node_id: str = ""

    @classmethod
    def parse(cls, options: Options) -> DrainSettings:
        return cls(bool(items(options.get("before_remove_tasks"))), clean(options.get("drained_node_id")))

    def holds(self, node_id: str) -> bool:
        return self.required and node_id != self.drained_node_id
