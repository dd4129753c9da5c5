"""Stops retrying a conflict that nothing is going to resolve (docs/safety.md, rule 11)."""

from __future__ import annotations

import time

from ..errors import Blocked, Conflict, Outdated
from ..planning.plan import Action, Step, StepKey

# How long a service may refuse a step while no other delete of the run finishes.
LASTING_SECONDS = 90.0


class Conflicts:
    """Times each step's conflicts, across the rounds of a run."""

    def __init__(self) -> None:
        self._since: dict[StepKey, float] = {}

    def step_done(self, step: Step) -> None:
        """A finished delete may have removed the cause of any conflict, so all of them are timed again."""
        if step.action is Action.DELETE:
            self._since.clear()

    def check(self, step: Step, error: Conflict) -> None:
        """Raises Blocked if the step has been refused for too long."""
        lasted = time.monotonic() - self._since.setdefault(step.key, time.monotonic())
        if lasted > LASTING_SECONDS and not isinstance(error, Outdated):
            raise Blocked(f"the cloud refused this for {lasted:.0f} seconds: {error}")
