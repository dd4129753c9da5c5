"""The ways out of a state that stops a delete: a repair that the run makes, or a remedy that needs a person."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from .errors import Blocked, Conflict


class Repair(NamedTuple):
    """A write that the run makes before a resource's delete. Repairable.repair carries it out."""

    # What the report shows, such as "power it off".
    action: str
    # True to repair all resources of this kind before the first of them is deleted.
    early: bool = False


class Who(str, Enum):
    USER = "user"
    ADMIN = "admin"


class Remedy(NamedTuple):
    """What a person must do before a resource can be deleted."""

    who: Who
    # It completes "an admin must ...", as in "reset its state".
    action: str
    # A shell command that does it, if there is one.
    command: str = ""

    def __str__(self) -> str:
        subject = "an admin" if self.who is Who.ADMIN else "you"
        return f"{subject} must {self.action}" + (f" with `{self.command}`" if self.command else "")


class Busy(Conflict):
    """A step waits for a state that passes by itself."""


class Stuck(Blocked):
    """A step cannot go on until a person has applied the remedy."""

    def __init__(self, cause: str, remedy: Remedy) -> None:
        """`cause` may be a resource's obstacle, which already ends with the remedy."""
        super().__init__(f"{cause.removesuffix(f'; {remedy}')}; {remedy}")
        self.remedy = remedy


def remedy_of(error: Exception | None) -> Remedy | None:
    return error.remedy if isinstance(error, Stuck) else None
