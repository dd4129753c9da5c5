"""Traces what a run left to its causes: one for each thing that a person must act on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .entry import Blocker, CauseType, Entry, Holder
from .model import FINAL_LISTING, ListingFailure, Outcome, Ref
from .remedy import Remedy
from .text import some
from .wording import kind_words, label, sentence

_STUCK = (Outcome.BLOCKED, Outcome.FAILED)
# For a resource that is in the way: what it is, and what to do about it.
_IN_THE_WAY = {
    CauseType.FOREIGN: (
        "is not part of the cluster",
        "Move or delete the {kind}, then run again. If it is the cluster's after all, put its id in claim_ids.",
    ),
    CauseType.UNPROVEN: (
        "is not proven to be the cluster's",
        "If it is, put its id in claim_ids. If not, move or delete it. Then run again.",
    ),
    CauseType.RETAINED: ("must stay", "Move the {kind}, or remove what keeps it, then run again."),
    CauseType.OUT_OF_SCOPE: ("is the cluster's, but this run does not cover it", "Delete it first, then run again."),
    CauseType.NOT_EXAMINED: (
        "was not examined",
        "Take its kind out of skip_kinds, or ask its owner to move it. Then run again.",
    ),
}
# For a resource that has a problem of its own.
_OWN = {
    CauseType.LOST: ("is GONE", "Find out what deleted it, and restore it if you can."),
    CauseType.FAILED: ("failed", "Correct that, then run again."),
    CauseType.OBSTACLE: ("is blocked", "Remove that obstacle, then run again."),
}


class Cause(NamedTuple):
    type: CauseType
    # None when the cause is not one resource, as with a failed listing.
    resource: Holder | None
    message: str
    action: str
    blocks: tuple[Holder, ...]
    remedy: Remedy | None = None

    def as_dict(self) -> dict[str, Any]:
        return {
            "type": self.type.value,
            "resource": self.resource and self.resource._asdict(),
            "message": self.message,
            "action": self.action,
            "who": self.remedy.who.value if self.remedy else "user",
            "command": self.remedy.command if self.remedy else "",
            "blocks": [holder._asdict() for holder in self.blocks],
        }


def find_causes(entries: Sequence[Entry], not_checked: Sequence[ListingFailure]) -> list[Cause]:
    """Every blocked or failed entry is the `resource` of a cause, or is in the `blocks` of at least one."""
    tracer = _Tracer(entries, {failure.kind for failure in not_checked})
    causes = [
        *tracer.own_problems(),
        *tracer.in_the_way(),
        *tracer.not_checked([failure for failure in not_checked if failure.kind != FINAL_LISTING]),
        *tracer.not_approved(),
        *tracer.stopped([failure.reason for failure in not_checked if failure.kind == FINAL_LISTING]),
        *tracer.unexplained(),
    ]
    return sorted(causes, key=lambda cause: cause.type is not CauseType.LOST)


class _Tracer:
    def __init__(self, entries: Sequence[Entry], unlisted_kinds: set[str]) -> None:
        self.entries = {entry.ref: entry for entry in entries}
        self.stuck = {ref: entry for ref, entry in self.entries.items() if entry.outcome in _STUCK}
        self.waiting_for: dict[Ref, list[Ref]] = defaultdict(list)
        self.blockers: dict[Ref, Blocker] = {}
        self.unlisted: list[Ref] = []
        self.explained: set[Ref] = set()
        for ref, entry in self.stuck.items():
            for blocker in entry.blocked_by:
                other = blocker.resource.ref
                self.waiting_for[other].append(ref)
                if blocker.type is CauseType.NOT_EXAMINED and other.kind in unlisted_kinds:
                    self.unlisted.append(other)
                elif blocker.type and other not in self.stuck:
                    self.blockers[other] = blocker

    def _having(self, problem: CauseType) -> list[Entry]:
        return [entry for entry in self.stuck.values() if entry.problem is problem]

    def _behind(self, roots: Iterable[Ref], but: Ref | None = None) -> tuple[Holder, ...]:
        """The stuck ones among `roots`, and all that waits for any of them."""
        seen = set(roots)
        stack = list(seen)
        while stack:
            fresh = [ref for ref in self.waiting_for.get(stack.pop(), ()) if ref not in seen]
            seen.update(fresh)
            stack += fresh
        self.explained |= seen
        return tuple(sorted(self.stuck[ref].holder for ref in seen if ref in self.stuck and ref != but))

    def own_problems(self) -> Iterator[Cause]:
        for entry in self.stuck.values():
            if not entry.blocked_by and entry.problem is None:
                yield self._own(entry)

    def unexplained(self) -> Iterator[Cause]:
        """For resources that only wait for each other, one of them stands as the cause."""
        for ref, entry in self.stuck.items():
            if ref not in self.explained:
                yield self._own(entry)

    def _own(self, entry: Entry) -> Cause:
        failed = CauseType.FAILED if entry.outcome is Outcome.FAILED else CauseType.OBSTACLE
        type = CauseType.LOST if entry.lost else failed
        state, action = _OWN[type]
        reason = entry.reason
        if entry.remedy:
            reason, action = reason.replace(f"; {entry.remedy}", ""), f"{sentence(str(entry.remedy))} Then run again."
        message = sentence(f"{label(*entry.holder)} {state}: {reason}")
        return Cause(type, entry.holder, message, action, self._behind([entry.ref], but=entry.ref), entry.remedy)

    def in_the_way(self) -> Iterator[Cause]:
        wholes: dict[Ref, list[Ref]] = defaultdict(list)
        for ref in self.blockers:
            wholes[_outermost(ref, self.blockers)].append(ref)
        for ref, parts in wholes.items():
            resource, type, parent = self.blockers[ref]
            type = type or CauseType.FOREIGN
            state, action = _IN_THE_WAY[type]
            whose = f" of {label(*parent)}" if parent else ""
            why = f": {self.entries[ref].reason}" if ref in self.entries and self.entries[ref].reason else ""
            message = sentence(f"{label(*resource)}{whose} {state}{why}")
            yield Cause(type, resource, message, action.format(kind=kind_words(ref.kind)), self._behind(parts))

    def not_checked(self, failures: Sequence[ListingFailure]) -> Iterator[Cause]:
        if failures:
            kinds = ",".join(dict.fromkeys(failure.kind for failure in failures))
            blocks = self._behind([*self.unlisted, *(entry.ref for entry in self._having(CauseType.NOT_CHECKED))])
            action = f"Run again when that works, or set skip_kinds={kinds} to go on without checking them."
            message = f"Could not list {kinds.replace(',', ', ')} ({failures[0].reason})."
            yield Cause(CauseType.NOT_CHECKED, None, message, action, blocks)

    def not_approved(self) -> Iterator[Cause]:
        if found := self._having(CauseType.NOT_APPROVED):
            message = f"The approved plan does not list {some(label(*entry.holder) for entry in found)}."
            blocks = self._behind(entry.ref for entry in found)
            yield Cause(CauseType.NOT_APPROVED, None, message, "Preview again, and approve the new plan.", blocks)

    def stopped(self, reasons: Sequence[str]) -> Iterator[Cause]:
        by_reason: dict[str, list[Ref]] = {reason: [] for reason in reasons}
        for entry in self._having(CauseType.STOPPED):
            by_reason.setdefault(entry.reason, []).append(entry.ref)
        for reason, refs in by_reason.items():
            message = sentence(f"The teardown stopped early: {reason}")
            yield Cause(CauseType.STOPPED, None, message, "Run again.", self._behind(refs))


def _outermost(ref: Ref, blockers: Mapping[Ref, Blocker]) -> Ref:
    """A load balancer and its port are one cause, if both are in the way."""
    seen = {ref}
    while (parent := blockers[ref].parent) and parent.ref in blockers and parent.ref not in seen:
        ref = parent.ref
        seen.add(ref)
    return ref
