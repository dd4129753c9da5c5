"""The kind `dns_record`, for both Designate and Cloud DNS."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...core.discovery.capabilities import ChecksBeforeDelete, DeletesInBatches, DeletesLater, ListsForCluster
from ...core.discovery.discover import Discovery
from ...core.discovery.provider import Context
from ...core.errors import Retryable, Stale
from ...core.executor import Pending
from ...core.model import LinkType, Ref, Resource
from ...domain.dns import names
from ...domain.dns.addresses import AddressIndex
from ...domain.dns.backend import DnsBackend, Done, Writes
from ...domain.dns.batches import Unit
from ...domain.dns.kinds import RECORD, ZONE
from ...domain.dns.model import Key, RecordSet, Zone
from ...domain.dns.owner_marks import OwnerMarks
from ...domain.dns.owners import Identity
from ...domain.dns.record_owners import RecordClassifier
from ...domain.dns.resources import RecordDetails, RecordResources, removal
from ...domain.dns.settings import DnsSettings

# To read more than this many records of one zone, list the zone instead of fetching each record.
_FEW = 3


class Records(DeletesLater, ChecksBeforeDelete, DeletesInBatches, ListsForCluster):
    name = RECORD
    follows_in = 2  # The second pass, when the owner of every address is known.

    def __init__(self, backend: DnsBackend, context: Context, settings: DnsSettings) -> None:
        self.backend, self.context, self.settings = backend, context, settings
        self.asynchronous = not backend.atomic
        self._names_checked = False
        self._zones: Sequence[Zone] = ()
        self._resources = RecordResources(backend.provider, (), OwnerMarks((), settings.naming))
        # The record sets changed since the last listing. A retried batch must not send them again.
        self._sent: set[Key] = set()
        self._writes: dict[Zone, Writes] = defaultdict(Writes)
        self._done: dict[Zone, Done] = {}

    def list(self) -> Iterable[Resource]:
        # Read every zone, not only the cluster's domain, because external-dns publishes any name that a Service asks
        # for.
        self._zones = [zone for zone in self.backend.zones() if self.settings.admits(zone)]
        records = self.backend.records_of(self._zones, self.context)
        self._resources = RecordResources(self.backend.provider, records, OwnerMarks(records, self.settings.naming))
        self._sent.clear()
        return self._resources.marked()

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        self._check_names(discovery)
        if discovery.cluster is None:
            return ()
        request, entries = self.context.request, self._resources
        ownership = discovery.ownership
        known = [cluster for key, cluster in ownership.clusters.items() if key in ownership.evidence.clusters]
        identity = Identity(discovery.cluster, known)
        claimed = set(map(names.canonical, request.claim_ids))
        classifier = RecordClassifier(
            self._zones, entries.records, entries.marks, identity, self.settings, AddressIndex(discovery), claimed
        )
        return entries.classified(classifier, map(names.canonical, (*request.retain_ids, *request.claim_ids)))

    def _check_names(self, discovery: Discovery) -> None:
        """Checks the DNS options against the zones.

        It runs only once, because this run may later delete those zones.
        """
        request = self.context.request
        unlisted = ZONE in request.skip_kinds or any(failure.kind == ZONE for failure in discovery.listing_failures)
        if not self._names_checked and (self.settings.invalid or not unlisted):
            zones = [Zone.of(resource) for resource in discovery.graph.of_kind(ZONE)] or self._zones
            domain = self.settings.domain_of(request.name)
            self.settings.refuse_misplaced(zones, domain, deleting=request.name)
        self._names_checked = True

    def reread(self, resources: Sequence[Resource]) -> Iterator[Resource]:
        current = self._current([RecordDetails.of(resource).record for resource in resources])
        for resource in resources:
            details = RecordDetails.of(resource)
            now = current.get(details.record.key)
            if now and (not details.values or set(details.values) & set(now.values)):
                yield replace(resource, description=now.description, leaving=now.deleting, facts={"now": now})

    def _current(self, records: Sequence[RecordSet]) -> Mapping[Key, RecordSet]:
        by_zone = defaultdict(list)
        for record in records:
            by_zone[record.zone].append(record)
        return {
            now.key: now
            for zone, group in by_zone.items()
            for now in (self.backend.records(zone) if len(group) > _FEW else map(self.backend.record, group))
            if now
        }

    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        details = RecordDetails.of(resource)
        holders = self._current(details.holders)
        if resource.facts["now"] != details.record or any(holders.get(h.key) != h for h in details.holders):
            raise Stale(f"{resource.label} or its owner mark has changed")

    def delete(self, resource: Resource) -> None:
        details = RecordDetails.of(resource)
        self._done[details.record.zone] = self.backend.send(details.record.zone, [removal([details])])

    def poll(self, waited: Mapping[Ref, float], resources: Sequence[Resource]) -> Iterable[Resource]:
        zones = {RecordDetails.of(resource).record.zone for resource in resources}
        busy = {zone for zone in zones if zone in self._done and not self._done[zone]()}
        return [replace(r, leaving=True, state="PENDING") for r in resources if RecordDetails.of(r).record.zone in busy]

    def batch(self, resource: Resource) -> Hashable | None:
        return RecordDetails.of(resource).record.zone if self.backend.atomic else None

    def delete_batch(self, resources: Sequence[Resource]) -> Pending | None:
        zone = RecordDetails.of(resources[0]).record.zone
        now = self.backend.zone(zone)
        if now is None or (now.labels, now.description) != (zone.labels, zone.description):
            raise Stale(f"zone {zone} has other marks now")
        writes = self._writes[zone]
        waiting = [resource for resource in resources if RecordDetails.of(resource).record.key not in self._sent]
        # A record that is the evidence for others, such as api.internal, goes in the last change (docs/safety.md, rule
        # 12).
        evidence_sources = {ref.id for resource in waiting for ref in RecordDetails.of(resource).via}
        changes = self.backend.split(_units(waiting))
        for edits in sorted(changes, key=lambda edits: any(edit.subject.id in evidence_sources for edit in edits)):
            if self.context.deadline.passed:
                raise Retryable(f"zone {zone} needs further changes")
            writes.open.append(self.backend.send(zone, edits))
            self._sent.update(edit.subject.key for edit in edits)
        return writes.pending()


def _units(resources: Sequence[Resource]) -> Sequence[Unit]:
    """Groups each record with its TXT owner marks, so that one change deletes them together."""
    key_of: dict[Ref, Key] = {resource.ref: RecordDetails.of(resource).record.key for resource in resources}
    entries: dict[Key, list[RecordDetails]] = defaultdict(list)
    tied: dict[Key, list[Key]] = defaultdict(list)
    for resource in resources:
        key = key_of[resource.ref]
        entries[key].append(RecordDetails.of(resource))
        marks = (link.target for link in resource.links if link.link_type is LinkType.USES)
        for other in (key_of[ref] for ref in marks if ref in key_of):
            tied[key].append(other)
            tied[other].append(key)
    units = []
    while entries:
        key, first = entries.popitem()
        unit, stack = [removal(first)], list(tied[key])
        while stack:
            if group := entries.pop(key := stack.pop(), None):
                unit.append(removal(group))
                stack += tied[key]
        units.append(unit)
    return units
