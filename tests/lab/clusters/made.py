"""What a builder returns."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any


class Made(dict):
    """Ids by label, also readable as attributes: `cluster.network`.

    Includes the ports that services create by themselves.
    """

    def __getattr__(self, label: str) -> str:
        if label not in self:
            raise AttributeError(f"No {label!r} was made, only: {', '.join(self)}")
        return self[label]

    @property
    def ids(self) -> set[str]:
        return set(self.values())

    def prefixed(self, prefix: str) -> Made:
        return Made({f"{prefix}_{label}": value for label, value in self.items()})


def together(*jobs: Callable[[], Any]) -> list:
    """Run the jobs at once; their results, in order."""
    with ThreadPoolExecutor(max(len(jobs), 1)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def merged(*jobs: Callable[[], dict]) -> Made:
    return Made({label: value for part in together(*jobs) for label, value in part.items()})
