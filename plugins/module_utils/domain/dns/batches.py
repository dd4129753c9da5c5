"""Splits edits into the changes that a quota allows, never inside a unit: a record with its owner marks."""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

from .model import Edit

Unit = Sequence[Edit]
_Cost = tuple[int, ...]


@dataclass(frozen=True)
class ChangeQuota:
    """The limits of one change. The defaults are those of a new Google project."""

    additions: int = 1000
    deletions: int = 1000
    data_bytes: int = 100_000


def _cost(unit: Unit) -> _Cost:
    added = [edit.after for edit in unit if edit.after]
    deleted = [edit.before for edit in unit if edit.before]
    return len(added), len(deleted), sum(len(value.encode()) for record in added + deleted for value in record.values)


def split(units: Sequence[Unit], quota: ChangeQuota) -> list[list[Edit]]:
    """A unit that is too large by itself gets a change of its own, so that its refusal stops nothing else."""
    limits = tuple(max(limit, 1) for limit in (quota.additions, quota.deletions, quota.data_bytes))

    def load(cost: _Cost) -> float:
        return max(used / limit for used, limit in zip(cost, limits, strict=True))

    costed = sorted(((_cost(unit), unit) for unit in units if unit), key=lambda pair: -load(pair[0]))
    oversized = [list(unit) for cost, unit in costed if load(cost) > 1]
    costed = costed[len(oversized) :]
    if not costed:
        return oversized
    # Start from the fewest changes that the totals allow, and hand each unit, largest first, to the emptiest.
    # That spreads bulky and slim units evenly, so neither limit fills a change while the other has room.
    fewest = max(1, math.ceil(load(tuple(map(sum, zip(*(cost for cost, _ in costed), strict=True))))))
    changes: list[list[Edit]] = [[] for _ in range(fewest)]
    emptiest: list[tuple[float, int, _Cost]] = [(0.0, index, (0, 0, 0)) for index in range(fewest)]
    for cost, unit in costed:
        _, index, used = emptiest[0]
        total = tuple(a + b for a, b in zip(used, cost, strict=True))
        if load(total) <= 1:
            heapq.heapreplace(emptiest, (load(total), index, total))
            changes[index] += unit
        else:
            heapq.heappush(emptiest, (load(cost), len(changes), cost))
            changes.append(list(unit))
    return changes + oversized
