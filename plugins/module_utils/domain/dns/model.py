"""Zones and record sets, the same for every back end."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...core.model import Resource
from . import names

HOST_TYPES = ("A", "AAAA", "CNAME")


@dataclass(frozen=True)
class Zone:
    id: str
    name: str = field(compare=False)  # what users call it: Cloud DNS's zone name, or Designate's DNS name
    apex: str = field(compare=False)
    private: bool = field(default=False, compare=False)
    labels: Mapping[str, str] = field(default_factory=dict, compare=False)
    description: str = field(default="", compare=False)
    created: str = field(default="", compare=False)
    deleting: bool = field(default=False, compare=False)
    # False for a zone that forwards, or copies another server's records.
    editable: bool = field(default=True, compare=False)
    # Another project's, shared with this one.
    outsider: bool = field(default=False, compare=False)
    raw: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    @staticmethod
    def of(resource: Resource) -> Zone:
        assert isinstance(resource.details, Zone), resource.ref
        return resource.details

    def __str__(self) -> str:
        return self.apex if self.name == self.apex else f"{self.name} ({self.apex})"


Key = tuple[str, str, str]


@dataclass(frozen=True)
class RecordSet:
    zone: Zone
    name: str
    type: str
    values: tuple[str, ...]  # for a routing policy, those of all its branches
    ttl: int | None = None
    routed: bool = False
    description: str = ""
    id: str = field(default="", compare=False)  # empty until it exists
    created: str = field(default="", compare=False)
    outsider: bool = field(default=False, compare=False)
    deleting: bool = field(default=False, compare=False)
    # The service's own form. Cloud DNS deletes only what is quoted back to it exactly.
    raw: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    @property
    def key(self) -> Key:
        return self.zone.id, self.name, self.type

    @cached_property
    def addresses(self) -> frozenset[str]:
        if self.type not in ("A", "AAAA"):
            return frozenset()
        return frozenset(filter(None, map(names.address, self.values)))

    @property
    def is_zones_own(self) -> bool:
        return self.name == self.zone.apex and self.type in ("NS", "SOA")

    def __str__(self) -> str:
        return f"{self.name} {self.type}"


@dataclass(frozen=True)
class Edit:
    """Creates (no `before`), deletes (no `after`) or replaces one record set."""

    before: RecordSet | None
    after: RecordSet | None

    @property
    def subject(self) -> RecordSet:
        record = self.after or self.before
        assert record is not None
        return record
