"""The limit on how many resources one run reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from .errors import Refusal

T = TypeVar("T")
MOST_RESOURCES = 500_000


def within_limit(records: Iterable[T], source: str) -> Iterator[T]:
    """Yields the records, and raises Refusal at the limit, so that an endless listing cannot use up the memory."""
    for count, record in enumerate(records):
        if count >= MOST_RESOURCES:
            raise Refusal(
                f"{source} holds more than {MOST_RESOURCES:,} resources, which is the most that one run can judge.",
                "Narrow the run with cluster_providers, dns_zone or skip_kinds.",
            )
        yield record
