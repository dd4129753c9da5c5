"""A run's options, as one frozen settings object for each provider and operation."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, Protocol, TypeVar, cast

Options = Mapping[str, Any]


class Parseable(Protocol):
    @classmethod
    def parse(cls, options: Options) -> Parseable:
        """Raises Refusal for a bad value. Give a field that holds a secret `repr=False`."""


S = TypeVar("S", bound=Parseable)


class Settings:
    """Parses each settings class once, on first use. So the options of a disabled provider are never checked."""

    def __init__(self, options: Options | None = None) -> None:
        self._options = options or {}
        self._parsed: dict[type, Parseable] = {}

    def of(self, wanted: type[S]) -> S:
        if wanted not in self._parsed:
            self._parsed[wanted] = wanted.parse(self._options)
        return cast(S, self._parsed[wanted])

    def replacing(self, *changed: Parseable) -> Settings:
        """Returns a copy with other settings. For example, the reaper uses it to run a teardown with no plan file."""
        other = copy.copy(self)
        other._parsed = {**self._parsed, **{type(each): each for each in changed}}
        return other
