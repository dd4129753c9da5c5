"""One resource's entry in the report."""

from __future__ import annotations

from enum import Enum
from typing import Any, NamedTuple

from .model import Outcome, Ref
from .remedy import Remedy


class CauseType(str, Enum):
    """Why a person must act. The values are stored in reports."""

    LOST = "lost"
    FAILED = "failed"
    OBSTACLE = "obstacle"
    FOREIGN = "foreign"
    UNPROVEN = "unproven"
    RETAINED = "retained"
    OUT_OF_SCOPE = "out_of_scope"
    NOT_EXAMINED = "not_examined"
    NOT_CHECKED = "not_checked"
    NOT_APPROVED = "not_approved"
    STOPPED = "stopped"


class Holder(NamedTuple):
    kind: str
    id: str
    name: str

    @property
    def ref(self) -> Ref:
        return Ref(self.kind, self.id)


class Blocker(NamedTuple):
    resource: Holder
    # None for one of the cluster's own resources that is stuck too. Its entry says why.
    type: CauseType | None = None
    parent: Holder | None = None


class Entry(NamedTuple):
    provider: str
    kind: str
    id: str
    name: str
    outcome: Outcome
    evidence: str
    reason: str = ""
    held_by: tuple[Holder, ...] = ()
    # True when the resource was retained or released, but was gone at the end of the run.
    lost: bool = False
    # True for data that cannot be had again. A node's own disk is not data.
    holds_data: bool = False
    # The resource under which a reader expects this one, such as a port's server.
    part_of: Holder | None = None
    # The fields below are not stored. The report's causes are worked out from them.
    # What a person must do before a blocked resource can be deleted, if that is known. `reason` ends with it.
    remedy: Remedy | None = None
    blocked_by: tuple[Blocker, ...] = ()
    # A cause that many resources share, such as a failed listing.
    problem: CauseType | None = None
    # The writes that the run makes to it, other than its delete. `reason` quotes them, and a saved plan lists them.
    notes: tuple[str, ...] = ()
    # For a resource that stays: what the run detaches it from, such as an address's port. `reason` quotes it.
    detached_from: str = ""

    @property
    def ref(self) -> Ref:
        return Ref(self.kind, self.id)

    @property
    def holder(self) -> Holder:
        return Holder(self.kind, self.id, self.name)

    def as_dict(self) -> dict[str, Any]:
        return {
            "provider": self.provider,
            "kind": self.kind,
            "id": self.id,
            "name": self.name,
            "outcome": self.outcome.value,
            "evidence": self.evidence,
            "reason": self.reason,
            "held_by": [holder._asdict() for holder in self.held_by],
            "lost": self.lost,
            "holds_data": self.holds_data,
            "part_of": self.part_of and self.part_of._asdict(),
        }
