"""Turns record sets and TXT owner marks into the engine's Resources."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...core import marks as core_marks
from ...core.cluster import Cluster
from ...core.details import Details
from ...core.model import Link, LinkType, Ref, Resource
from . import owners, txt
from .kinds import RECORD, ZONE
from .model import Edit, Key, RecordSet, Zone
from .owner_marks import OwnerMark, OwnerMarks
from .owners import Fit, Owner
from .record_owners import NAMING_HINT, RecordClassifier, RecordEvidence


@dataclass(frozen=True)
class RecordDetails(Details):
    """The details of a dns_record: a whole record set or, when `values` is set, one owner's values in a TXT set."""

    record: RecordSet
    values: tuple[str, ...] = ()
    owners: tuple[Owner, ...] = ()
    # The TXT record sets that hold this record's owner marks.
    holders: tuple[RecordSet, ...] = ()
    # For a TXT owner mark, the records that it marks.
    covers: tuple[Ref, ...] = ()
    # Set once the requested cluster is known. `classification` is then used instead of `owners`.
    cluster: Cluster | None = None
    classification: RecordEvidence | None = None
    via: tuple[Ref, ...] = ()


def zone_ref(zone: Zone) -> Ref:
    return Ref(ZONE, zone.id)


def record_ref(record: RecordSet) -> Ref:
    return Ref(RECORD, record.id)


def removal(entries: Sequence[RecordDetails]) -> Edit:
    """Returns the edit that removes these parts of one record set. A TXT set keeps its other values."""
    record = entries[0].record
    going = {value for details in entries for value in details.values or record.values}
    left = tuple(value for value in record.values if value not in going)
    return Edit(record, replace(record, values=left) if left else None)


class RecordResources:
    def __init__(self, provider: str, records: Sequence[RecordSet], marks: OwnerMarks) -> None:
        self.provider, self.records, self.marks = provider, records, marks
        self._parts: dict[Ref, list[OwnerMark]] = defaultdict(list)
        self._mark_refs: dict[Key, list[Ref]] = defaultdict(list)
        self._covering: dict[Key, list[OwnerMark]] = defaultdict(list)
        for mark in marks.all:
            self._parts[self._mark_ref(mark)].append(mark)
            self._mark_refs[mark.holder.key].append(self._mark_ref(mark))
            for record in mark.covers:
                self._covering[record.key].append(mark)
        self._crossing = {r.zone for mark in marks.all for r in mark.covers if r.zone != mark.holder.zone}

    @staticmethod
    def _mark_ref(mark: OwnerMark) -> Ref:
        # One owner's values in a shared TXT set get their own id, because the set still exists after they are removed.
        return Ref(RECORD, mark.holder.id + (f"#{mark.owner}" if len(mark.holder.values) > 1 else ""))

    def _only_marks(self, record: RecordSet) -> bool:
        return len(self._mark_refs.get(record.key, ())) == len(record.values) > 0

    def marked(self) -> Iterator[Resource]:
        """Yields every record and TXT mark that names an owner, whichever cluster that is."""
        for record in self.records:
            found = (*map(owners.of_mark, self.marks.on(record)), *owners.in_description(record))
            if found and not self._only_marks(record):
                yield self._record(RecordDetails(record, owners=found))
        for ref, part in self._parts.items():
            yield self._mark(ref, part, owners=(owners.of_mark(part[0]),))

    def classified(self, classifier: RecordClassifier, wanted: Iterable[str]) -> Iterator[Resource]:
        """Yields the records that matter to the requested cluster.

        These are its own, the unproven ones, other records in its zones, and those in retain_ids or claim_ids.
        """
        classifications, cluster, named = classifier.classifications(), classifier.identity.cluster, set(wanted)
        for record in self.records:
            if record.is_zones_own or self._only_marks(record):
                continue
            if classification := classifications.get(record.key):
                yield self._classified_record(record, classification, classifier)
            elif record.key not in self._covering and not owners.in_description(record):
                in_the_way = record.zone in classifier.our_zones
                if in_the_way or (named and named.intersection(record.handles)):
                    yield self._record(RecordDetails(record))
        for ref, part in self._parts.items():
            mark = part[0]
            owner, covered = owners.of_mark(mark), [r for each in part for r in each.covers if r.key in classifications]
            fit = classifier.identity.fit(owner)
            if fit is Fit.OTHER:
                continue
            classification = _classify_mark(
                mark, owner, fit, [(record, classifications[record.key]) for record in covered]
            )
            yield self._mark(
                ref, part, cluster=cluster, classification=classification, covers=tuple(map(record_ref, covered))
            )

    def _classified_record(
        self, record: RecordSet, classification: RecordEvidence, classifier: RecordClassifier
    ) -> Resource:
        ref, identity = record_ref(record), classifier.identity
        via = tuple(
            zone_ref(item) if isinstance(item, Zone) else record_ref(item) if isinstance(item, RecordSet) else item
            for item in classification.via
            # Skip evidence in a zone whose own mark lies in another zone, or the two zones would wait for each other.
            if not (isinstance(item, RecordSet) and item.zone != record.zone and item.zone in self._crossing)
        )
        links = [Link(ref, LinkType.PRECEDES, evidence_source) for evidence_source in via]
        for held_address in classifier.addresses.held(record):
            # A retained record keeps its floating IP allocated. An unproven record does not.
            keeps = held_address.resource.releasable and not classification.unproven_reason
            links.append(Link(ref, LinkType.USES if keeps else LinkType.PRECEDES, held_address.resource.ref))
        for mark in self._covering.get(record.key, ()):
            if identity.fit(owners.of_mark(mark)) is not Fit.OTHER:
                links.append(Link(ref, LinkType.USES, self._mark_ref(mark)))
        return self._record(
            RecordDetails(record, cluster=identity.cluster, classification=classification, via=via), links
        )

    def _record(self, details: RecordDetails, links: Sequence[Link] = ()) -> Resource:
        record = details.record
        holders = tuple(mark.holder for mark in self._covering.get(record.key, ()))
        return self._resource(record_ref(record), replace(details, holders=holders), holders, links)

    def _mark(self, ref: Ref, part: Sequence[OwnerMark], **fields: object) -> Resource:
        details = RecordDetails(part[0].holder, tuple(mark.value for mark in part), **fields)  # type: ignore[arg-type]
        return self._resource(ref, details, [details.record])

    def _resource(
        self, ref: Ref, details: RecordDetails, texts: Sequence[RecordSet], links: Sequence[Link] = ()
    ) -> Resource:
        record = details.record
        return Resource(
            self.provider,
            ref,
            name=record.name,
            description=record.description,
            tags=tuple(tag for holder in texts for tag in keep_marks(holder)),
            links=(Link(ref, LinkType.USES, zone_ref(record.zone)), *links),
            details=details,
            handles=record.handles,
            created_at=record.created,
            leaving=record.deleting,
            outsider=record.outsider,
        )


def _classify_mark(
    mark: OwnerMark, owner: Owner, fit: Fit, covered: list[tuple[RecordSet, RecordEvidence]]
) -> RecordEvidence | None:
    """Classifies a TXT owner mark. None means that the mark is deleted only if its record is."""
    if fit is Fit.GENERIC:
        return None
    for record, classification in covered:
        if classification.unproven_reason:
            return RecordEvidence(owner.evidence, f"it stays with {record}, which is unproven")
    if fit is Fit.NAMESAKES:
        return RecordEvidence(owner.evidence, "that name fits another cluster too")
    if mark.may_cover and not mark.covers:
        return RecordEvidence(owner.evidence, f"it may be the only evidence for {mark.may_cover[0]}; {NAMING_HINT}")
    return RecordEvidence(owner.evidence)


def keep_marks(holder: RecordSet) -> list[str]:
    """Returns the keep marks in a TXT set.

    Cloud DNS records have no labels, so a user adds `retain` as another value of the TXT set that holds the owner mark.
    """
    found = [core_marks.parse(txt.unquote(value)) for value in holder.values if len(holder.values) > 1]
    found += core_marks.in_description(holder.description)
    return [str(mark) for mark in found if mark.is_keep_mark]
