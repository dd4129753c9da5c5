"""Applies a table from states.py to a kind's resources, and notices when a passing state is stuck."""

from __future__ import annotations

import re
from collections import Counter
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ....core.clock import Clock
from ....core.discovery.capabilities import DeletesLater
from ....core.model import Resource
from ....core.remedy import Remedy, Stuck, Who
from ....core.text import moment
from ..client.session import OpenStackClient
from .rest import RestKind
from .states import LONG, StateTable

# How long we wait when a state's age is unknown, and after restarting a delete that was stuck.
BRIEF_SECONDS = 80.0
# How many deletes a service may accept without the resource going.
MOST_DELETES = 3


def for_id(remedy: Remedy, id: str) -> Remedy:
    """Fills in the id. An admin will paste the command into a shell, so only an id's usual characters pass."""
    return remedy._replace(command=remedy.command.replace("{id}", re.sub(r"[^\w.-]", "_", id)))


def stopped(cause: str, remedy: Remedy) -> dict[str, Any]:
    """The fields of a Resource that cannot be deleted until a person has acted."""
    return {"obstacle": f"{cause}; {remedy}", "remedy": remedy}


class _Seen(NamedTuple):
    state: str
    # When this run first saw the state.
    at: datetime
    # True when the resource was already in this state at the start of the run.
    from_start: bool


class StateWatch:
    """Remembers the states that one run has seen, and the deletes that it has sent."""

    def __init__(self, table: StateTable, clock: Clock) -> None:
        self.table, self._clock = table, clock
        self._seen: dict[str, _Seen] = {}
        # A delete of one of these gets only a brief wait.
        self.was_stuck: set[str] = set()
        self.deletes: Counter[str] = Counter()

    def fields(self, id: str, state: str, changed_at: str | None) -> dict[str, Any]:
        """The fields of a Resource that follow from its state. `changed_at` is the time of its last change."""
        table, seen = self.table, self._seen.get(id)
        if seen is None or seen.state != state:
            seen = self._seen[id] = _Seen(state, self._clock.now(), from_start=seen is None)
        limit = table.wait.get(state) or table.deleting.get(state)
        if state not in table.stop and not limit:
            return {}
        remedy = for_id(table.remedies.get(state, table.remedy), id)
        if not limit:
            return stopped(f"it is {state}, and {table.service} refuses to delete it in that state", remedy)
        since, stuck_at = self._times(id, seen, moment(changed_at or ""), limit)
        cause = f"it has been {state} since {since:%Y-%m-%d %H:%M} UTC" + ("" if changed_at else " or earlier")
        if self._clock.now() < stuck_at:
            busy = f"{cause}; if that does not pass, {remedy}"
            return {"busy": busy, "remedy": remedy, "leaving": state in table.deleting}
        if state in table.deleting and table.deletes_again and not self.restarted(id):
            self.was_stuck.add(id)
            return {}
        return stopped(cause, remedy)

    def _times(self, id: str, seen: _Seen, changed: datetime | None, limit: int) -> tuple[datetime, datetime]:
        """When the state began, and when it counts as stuck."""
        if self.restarted(id) or (seen.from_start and changed is None):
            return seen.at, seen.at + timedelta(seconds=BRIEF_SECONDS)
        since = changed if changed and (seen.from_start or changed > seen.at) else seen.at
        # Our own deletes get longer, because a large cluster's may queue behind each other.
        return since, since + timedelta(seconds=LONG if self.deletes[id] else limit)

    def delete_accepted(self, id: str) -> None:
        self.deletes[id] += 1
        self._seen[id] = _Seen(self._seen[id].state if id in self._seen else "", self._clock.now(), from_start=False)

    def restarted(self, id: str) -> bool:
        """Whether this run has sent a delete for a resource that was stuck."""
        return id in self.was_stuck and self.deletes[id] > 0


class StatefulKind(RestKind, DeletesLater):
    table: StateTable

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        self.states = StateWatch(self.table, client.context.request.clock)

    def accepted(self, resource: Resource) -> None:
        self.states.delete_accepted(resource.id)

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        error, service = super().stalled(resource, waited), self.table.service
        if error and self.states.deletes[resource.id] >= MOST_DELETES:
            return Stuck(
                f"{service} accepted {MOST_DELETES} deletes, but each left it {resource.state}",
                Remedy(Who.ADMIN, f"look for the cause in {service}'s log"),
            )
        return error
