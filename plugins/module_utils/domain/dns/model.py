"""Zones and record sets, in one form for both Designate and Cloud DNS."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...core.details import Details
from ...core.remedy import Remedy
from . import names

HOST_TYPES = ("A", "AAAA", "CNAME")


@dataclass(frozen=True)
class Zone(Details):
    id: str
    name: str = field(compare=False)  # The name that users know: Cloud DNS's zone name, or Designate's DNS name.
    apex: str = field(compare=False)
    private: bool = field(default=False, compare=False)
    labels: Mapping[str, str] = field(default_factory=dict, compare=False)
    description: str = field(default="", compare=False)
    created: str = field(default="", compare=False)
    deleting: bool = field(default=False, compare=False)
    # Why the service would refuse the zone's delete, and what a person must do about that.
    obstacle: str = field(default="", compare=False)
    remedy: Remedy | None = field(default=None, compare=False)
    # False for a zone that forwards, or copies another server's records.
    editable: bool = field(default=True, compare=False)
    # True for a zone that another project shares with this one.
    outsider: bool = field(default=False, compare=False)
    raw: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def __str__(self) -> str:
        return self.apex if self.name == self.apex else f"{self.name} ({self.apex})"


Key = tuple[str, str, str]


@dataclass(frozen=True)
class RecordSet:
    zone: Zone
    name: str
    type: str
    values: tuple[str, ...]  # With a routing policy, the values of all its branches.
    ttl: int | None = None
    routed: bool = False
    description: str = ""
    id: str = field(default="", compare=False)  # Empty for a record set that has not been created yet.
    created: str = field(default="", compare=False)
    outsider: bool = field(default=False, compare=False)
    deleting: bool = field(default=False, compare=False)
    # The record as the service returned it. Cloud DNS deletes a record only when it is sent back exactly.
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
    def handles(self) -> tuple[str, ...]:
        """The names for it in retain_ids and claim_ids."""
        return tuple(dict.fromkeys((self.id.lower(), self.name, names.readable(self.name))))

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
        if record is None:
            raise ValueError("an Edit needs a record before or after it")
        return record
