"""Joins the owner marks in TXT records, ours and external-dns's, to the records that they stand for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from . import external_dns, own_mark
from .external_dns import Naming, Reading
from .model import Key, RecordSet, Zone
from .own_mark import OwnMark

# An old-format mark names no type, so it covers the types that external-dns managed by default. It does not cover an MX
# record of the same name.
_OLD_FORMAT_TYPES = ("A", "CNAME")
# The other types that external-dns could manage, on request, before it wrote the new format.
_OPTIONAL_OLD_TYPES = ("NS", "SRV")


@dataclass(eq=False)
class OwnerMark:
    """An owner mark, which is one value of a TXT record set."""

    holder: RecordSet
    value: str
    owner: str
    own: OwnMark | None = None  # None when external-dns wrote the mark.
    old_format: bool = False
    covers: list[RecordSet] = field(default_factory=list)
    may_cover: list[RecordSet] = field(default_factory=list)
    # A second record that the TXT name may refer to. For example, TXT `a-team` marks `team` in the new format, and
    # `a-team` in the old one.
    also_fits: RecordSet | None = None

    def __str__(self) -> str:
        return f"TXT {self.holder.name} says {'cluster-owner' if self.own else 'external-dns/owner'}={self.owner}"


def read_marks(holder: RecordSet) -> list[OwnerMark]:
    marks = []
    for value in holder.values if holder.type == "TXT" else ():
        if (owner := external_dns.owner(value)) is not None:
            marks.append(OwnerMark(holder, value, owner))
        elif own := OwnMark.read(value):
            marks.append(OwnerMark(holder, value, own.cluster, own))
    return marks


class OwnerMarks:
    def __init__(self, records: Iterable[RecordSet], naming: Naming) -> None:
        self._naming = naming
        self._at: dict[tuple[str, str], list[RecordSet]] = defaultdict(list)
        self._zones_at: dict[str, set[Zone]] = defaultdict(set)
        self.all: list[OwnerMark] = []
        for record in records:
            self._zones_at[record.zone.apex].add(record.zone)
            marks = read_marks(record)
            self.all += marks
            only_marks = marks and len(marks) == len(record.values)
            if not only_marks and not record.is_zones_own:
                self._at[record.zone.id, record.name].append(record)
        self._on: dict[Key, list[OwnerMark]] = defaultdict(list)
        self._near: dict[Key, list[OwnerMark]] = defaultdict(list)
        for mark in self.all:
            self._join(mark)
            for record in mark.covers:
                self._on[record.key].append(mark)
        for mark in self.all:
            if not mark.covers and not mark.own:
                mark.may_cover += self._lookalikes(mark)
            mark.may_cover = [record for record in dict.fromkeys(mark.may_cover) if record.key not in self._on]
            for record in mark.may_cover:
                self._near[record.key].append(mark)

    def on(self, record: RecordSet) -> list[OwnerMark]:
        """Returns a record's owner marks. When it has both external-dns formats, the old format is ignored."""
        marks = self._on.get(record.key, [])
        superseded = any(not (mark.own or mark.old_format or mark.also_fits) for mark in marks)
        return [mark for mark in marks if not (superseded and mark.old_format)]

    def near(self, record: RecordSet) -> list[OwnerMark]:
        """Returns the marks that may refer to an unmarked record, under a prefix or suffix that we were not given."""
        return self._near.get(record.key, [])

    def encrypted_on(self, record: RecordSet) -> RecordSet | None:
        """Returns the TXT set that may hold a record's encrypted mark."""
        return self._encrypted.get(record.key)

    @cached_property
    def _encrypted(self) -> dict[Key, RecordSet]:
        holders = (record for there in self._at.values() for record in there if external_dns.may_be_encrypted(record))
        return {
            record.key: holder
            for holder in holders
            for reading in self._readings(holder)
            for record in self._candidates(holder.zone, reading)[0]
        }

    def _readings(self, holder: RecordSet) -> list[Reading]:
        # A mark without the given prefix or suffix predates that option, or comes from another external-dns.
        return self._naming.readings(holder.name) or Naming(wildcard=self._naming.wildcard).readings(holder.name)

    def _records(self, zone: Zone, name: str) -> list[RecordSet]:
        if found := self._at.get((zone.id, name)):
            return found
        # The new-format mark of a zone's apex lies in the parent zone.
        children = [child for child in self._zones_at.get(name, ()) if child.private == zone.private]
        return self._at.get((children[0].id, name), []) if len(children) == 1 and name != zone.apex else []

    def _join(self, mark: OwnerMark) -> None:
        zone = mark.holder.zone
        if mark.own:
            if target := own_mark.target(mark.holder.name):
                mark.covers = [r for r in self._at.get((zone.id, target[0]), []) if r.type == target[1]]
            return
        readings = self._readings(mark.holder)
        for reading in readings:
            exact, possible = self._candidates(zone, reading)
            if reading is readings[0] and len({record.name for record in exact}) == 1:
                mark.covers, mark.old_format = exact, reading.type is None
            else:
                mark.may_cover += exact
                if mark.covers and exact:
                    mark.also_fits = exact[0]
            mark.may_cover += possible

    def _candidates(self, zone: Zone, reading: Reading) -> tuple[list[RecordSet], list[RecordSet]]:
        there = [record for name in self._naming.names_for(reading) for record in self._records(zone, name)]
        if reading.type is None:
            others = [record for record in there if record.type in _OPTIONAL_OLD_TYPES]
            return [record for record in there if record.type in _OLD_FORMAT_TYPES], others
        exact = [record for record in there if record.type == reading.type]
        hosts = [record for record in there if record.type in _OLD_FORMAT_TYPES]
        if reading.type == "TXT" and hosts and not self._naming.prefix:
            # `txt-` is also a common prefix. Then `txt-web` marks the host `web`, and the TXT set `web` is a user's.
            return [], exact + hosts
        return exact, []

    @cached_property
    def _unmarked(self) -> set[str]:
        return {record.name for there in self._at.values() for record in there if record.key not in self._on}

    def _lookalikes(self, mark: OwnerMark) -> list[RecordSet]:
        zone, name = mark.holder.zone, mark.holder.name
        return [
            record
            for host in sorted(self._unmarked.intersection(external_dns.lookalikes(name)))
            for record in self._records(zone, host)
            if record.type in _OLD_FORMAT_TYPES or external_dns.may_have_type(name, record.type)
        ]
