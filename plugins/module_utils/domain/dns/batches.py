"""Splits edits into changes that fit Cloud DNS's quota. A record and its owner marks, a "unit", stay together."""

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
    """Packs units into few changes. A unit over the quota gets its own change, so that only that change fails."""
    limits = tuple(max(limit, 1) for limit in (quota.additions, quota.deletions, quota.data_bytes))

    def load(cost: _Cost) -> float:
        return max(used / limit for used, limit in zip(cost, limits, strict=True))

    costed = sorted(((_cost(unit), unit) for unit in units if unit), key=lambda pair: -load(pair[0]))
    oversized = [list(unit) for cost, unit in costed if load(cost) > 1]
    costed = costed[len(oversized) :]
    if not costed:
        return oversized
    # Start with the fewest changes that the totals allow, and add each unit, largest first, to the emptiest change.
    # This spreads large and small units evenly, so that a change does not reach one limit while far below the others.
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
