"""Computes the edits that give one zone the desired records, without touching another owner's. It makes no requests."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from ...core.errors import Refusal
from ...core.marks import is_protected
from ...core.model import Resource
from ...core.planning.retention import retaining_mark
from ...core.text import printable, some
from ...domain.dns import names, own_mark, owners
from ...domain.dns.batches import Unit
from ...domain.dns.external_dns import Naming
from ...domain.dns.model import HOST_TYPES, Edit, RecordSet, Zone
from ...domain.dns.own_mark import OwnMark
from ...domain.dns.owner_marks import OwnerMarks, read_marks
from ...domain.dns.owners import Fit, Identity
from ...domain.dns.resources import keep_marks, record_ref
from .desired_records import DesiredRecord


class Draft(NamedTuple):
    units: list[Unit]
    warnings: list[str]


def _same(record: RecordSet, values: Sequence[str]) -> bool:
    return own_mark.digest(record.values) == own_mark.digest(values)


class Drafter:
    def __init__(
        self,
        zone: Zone,
        records: Sequence[RecordSet],
        identity: Identity,
        naming: Naming,
        claimed: Collection[str],
        today: date,
    ) -> None:
        self.zone, self.identity, self.claimed, self.today = zone, identity, claimed, today
        self.marks = OwnerMarks(records, naming)
        self.at: dict[str, dict[str, RecordSet]] = defaultdict(dict)
        for record in records:
            if not record.deleting:
                self.at[record.name][record.type] = record

    def draft(self, desired_records: Sequence[DesiredRecord]) -> Draft:
        draft = Draft([], [])
        for desired in desired_records:
            there = self.at[desired.name]
            if "CNAME" in desired.values and (others := there.keys() - set(HOST_TYPES)):
                raise self._refusal(f"{desired.name} has {some(sorted(others))} records, so it cannot be a CNAME.")
            edits: list[Edit] = []
            # Put deletions first, because a CNAME cannot share its name with another record.
            for kind in sorted(HOST_TYPES, key=lambda kind: kind in desired.values):
                edits += self._edits(desired, kind, there.get(kind), draft.warnings)
            if edits:
                draft.units.append(edits)
        return draft

    def _edits(
        self, desired: DesiredRecord, kind: str, record: RecordSet | None, warnings: list[str]
    ) -> Iterator[Edit]:
        values = desired.values.get(kind)
        if record and (theirs := self._why_not_ours(record)):
            if values and _same(record, values):
                warnings.append(
                    f"{record} in zone {self.zone} has the right values, but {theirs}; it is left as it is."
                )
            elif values or "CNAME" in (kind, *desired.values):
                fix = "Remove it, or choose another name. claim_ids takes over a plain record that has no owner mark."
                raise self._refusal(f"{record} already points at {some(record.values)}, and {theirs}.", fix)
            return
        if values:
            yield from self._marking(desired, kind, OwnMark(self.identity.cluster.key, own_mark.digest(values)))
            if record is None:
                yield Edit(None, RecordSet(self.zone, desired.name, kind, values, desired.ttl))
            elif not _same(record, values) or record.ttl != desired.ttl:
                yield Edit(record, replace(record, values=values, ttl=desired.ttl))
        elif record and self._is_marked_to_stay(record):
            if "CNAME" in (kind, *desired.values):
                raise self._refusal(
                    f"{record} is marked to stay, and a CNAME cannot share its name with another record."
                )
            warnings.append(
                f"{record} in zone {self.zone} is no longer asked for, but is marked to stay. "
                "To remove it, clear that mark."
            )
        elif record and any(mark.own for mark in self.marks.on(record)):
            yield Edit(record, None)
            yield from self._marking(desired, kind, None)
        elif record:
            yield Edit(record, None)

    def _is_marked_to_stay(self, record: RecordSet) -> bool:
        tags = tuple(tag for mark in self.marks.on(record) for tag in keep_marks(mark.holder))
        marked = Resource("", record_ref(record), description=record.description, tags=tags)
        return is_protected(marked) or bool(retaining_mark(marked, self.today))

    def _why_not_ours(self, record: RecordSet) -> str:
        marks = self.marks.on(record)
        described = owners.in_description(record)
        for owner in (*map(owners.of_mark, marks), *described):
            if self.identity.fit(owner) is not Fit.OURS:
                return owner.evidence
        if managed := next((mark for mark in marks if not mark.own), None):
            return f"external-dns manages it ({managed})"
        if record.routed or record.outsider:
            return "it has a routing policy" if record.routed else "it is another project's"
        vouched = any(
            handle in self.claimed for handle in (record.name, record.id.lower(), names.readable(record.name))
        )
        return "" if marks or described or vouched else "no mark gives it to this cluster"

    def _marking(self, desired: DesiredRecord, kind: str, mark: OwnMark | None) -> Iterator[Edit]:
        name = own_mark.name_for(desired.name, kind)
        holder, new = self.at[name].get("TXT"), (mark.value(),) if mark else ()
        if holder is None:
            yield Edit(None, RecordSet(self.zone, name, "TXT", new, desired.ttl))
            return
        old = read_marks(holder)
        for each in old:
            if self.identity.fit(owners.of_mark(each)) is not Fit.OURS:
                raise self._refusal(f"{desired.name} is another owner's: {each}.")
        if [each.own for each in old] != [mark]:
            values = (*new, *(value for value in holder.values if value not in {each.value for each in old}))
            yield Edit(holder, replace(holder, values=values) if values else None)

    def _refusal(self, cause: str, fix: str = "Remove that, or choose another name.") -> Refusal:
        return Refusal(printable(f"In zone {self.zone}, {cause}"), fix)
