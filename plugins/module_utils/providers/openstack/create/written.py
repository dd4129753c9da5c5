"""Records on a resource which of its values create wrote, so that a later run removes only those."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from ....core.model import Resource
from ....domain.openstack import kinds

# These kinds hold metadata. The others hold tags.
WITH_METADATA = (kinds.SERVER, kinds.VOLUME)
_DIGITS = 6
# As many digests as fit into a tag of 255 characters.
MOST_VALUES = 35


def as_entry(key: str, value: str) -> str:
    return f"{key}={value}" if value else key


def entries_of(resource: Resource) -> list[str]:
    """The resource's tags, or its metadata in the same form."""
    if resource.kind in WITH_METADATA:
        return [as_entry(key, value) for key, value in resource.seen_metadata.items()]
    return list(resource.seen_tags)


def _digest(value: str) -> str:
    return hashlib.sha256(value.encode()).hexdigest()[:_DIGITS]


class Written(NamedTuple):
    """A mark whose value is a short digest of each value that create wrote. The values themselves would not fit."""

    key: str

    def mark_for(self, values: Iterable[str]) -> list[str]:
        """The mark, or nothing if there are no values."""
        digests = "".join(sorted(set(map(_digest, values))))
        return [as_entry(self.key, digests)] if digests else []

    def marks_on(self, resource: Resource) -> list[str]:
        """There are two if a run was killed between adding the new mark and removing the old one."""
        return [entry for entry in entries_of(resource) if entry.startswith(f"{self.key}=")]

    def among(self, values: Iterable[str], resource: Resource) -> list[str]:
        recorded = "".join(mark.partition("=")[2] for mark in self.marks_on(resource))
        digests = {recorded[at : at + _DIGITS] for at in range(0, len(recorded), _DIGITS)}
        return [value for value in values if _digest(value) in digests]
