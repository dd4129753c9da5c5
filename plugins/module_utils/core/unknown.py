"""A field that a service did not show. It is neither empty nor false: see rule 14 in docs/safety.md."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NoReturn, TypeVar

from .errors import Blocked

T = TypeVar("T")


@dataclass(frozen=True)
class Unknown:
    # For example "nova did not send its tags".
    reason: str

    def __bool__(self) -> NoReturn:
        raise TypeError("an unknown value is neither true nor false")


def known(value: T | Unknown) -> T:
    """Returns the value, or raises Blocked if it is Unknown.

    Use it before a write that replaces all tags, for example.
    """
    if isinstance(value, Unknown):
        raise Blocked(value.reason)
    return value
