"""Publishes a cluster's records in every matching zone of Designate and Cloud DNS."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ...core.discovery.provider import Context
from ...core.errors import Outdated, Refusal, Stale, describe
from ...core.executor import Job, Pending, execute
from ...core.rows import Row
from ...core.summary import table_lines
from ...core.text import printable
from ...core.timing import retrying
from ...domain.dns import names, owners
from ...domain.dns.backend import DnsBackend, Writes
from ...domain.dns.model import Edit, RecordSet, Zone
from ...domain.dns.owners import Fit, Identity
from ...domain.dns.settings import DnsSettings, refusal
from .desired_records import DesiredRecord, RecordSettings, read_desired_records
from .drafts import Draft, Drafter

_SECTIONS = {
    "created": ("+", "DNS records that will be created", "DNS records created"),
    "updated": ("~", "DNS records that will be changed", "DNS records changed"),
}


def _remark(record: Mapping[str, Any]) -> str:
    old = record.get("previous", record)
    targets, ttl = (
        " -> ".join(dict.fromkeys(pair))
        for pair in (
            [", ".join(each["targets"]) for each in (old, record)],
            [str(each["ttl"]) for each in (old, record)],
        )
    )
    return f"{targets}; TTL {ttl}; zone {record['zone']}"


@dataclass
class Publication:
    records: list[dict[str, Any]] = field(default_factory=list)
    # The edits that were sent or, in check mode, would be sent.
    edits: list[Edit] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def summary_lines(self, preview: bool) -> list[str]:
        """Leaves out the owner marks, which the diff shows. After a failure it is unknown which edits were made."""
        if self.failures or not self.records:
            return []
        lines = []
        for outcome, (sign, planned, done) in _SECTIONS.items():
            if found := [record for record in self.records if record["outcome"] == outcome]:
                rows = [Row(f"{each['type']} record", [each], "", _remark(each), holds_data=False) for each in found]
                lines += ["", f"{planned if preview else done} ({len(rows)})", *table_lines(sign, rows)]
        return lines[1:] or ["The cluster's DNS records are up to date."]

    def as_diff(self) -> dict[str, str]:
        def lines(records: Sequence[RecordSet | None]) -> str:
            shown = (f"{r.zone.name}: {r.name} {r.ttl} {r.type} {' '.join(r.values)}" for r in records if r)
            return "".join(f"{printable(line)}\n" for line in sorted(shown))

        return {"before": lines([e.before for e in self.edits]), "after": lines([e.after for e in self.edits])}


class Publisher:
    """Publishes the desired records. The constructor checks the options and makes no request."""

    def __init__(self, context: Context) -> None:
        self.context, self.request = context, context.request
        self.settings = self.request.settings.of(DnsSettings)
        self.domain = self.settings.domain_of(self.request.name)
        self._skips_dns = self.settings.skips_dns(self.request.name)
        given = self.request.settings.of(RecordSettings)
        self.desired_records = (
            [] if self._skips_dns else read_desired_records(given, self.settings, self.domain, self.request.check_mode)
        )
        self.identity = Identity(self.request.wanted)
        self.result = Publication()
        self._unanswered: dict[Zone, list[Edit]] = {}

    @property
    def was_asked(self) -> bool:
        """Whether the user asked for DNS records. False when only a dot in the cluster's name suggests a domain."""
        settings = self.settings
        given = settings.domain or settings.names or settings.zone or settings.invalid
        return bool(given) or any(desired.explicit for desired in self.desired_records)

    @property
    def has_work(self) -> bool:
        """Whether to contact DNS.

        A domain that the user gave is checked even in a preview, which has no addresses yet.
        """
        return not self._skips_dns and (self.was_asked or bool(self.desired_records))

    def run(self, backends: Sequence[DnsBackend]) -> Publication:
        """Computes the edits for every zone first, so that a refusal comes before any change."""
        deadline = self.context.deadline
        hosts = {zone: backend for backend in backends for zone in retrying(backend.zones, deadline)}
        jobs = []
        for zone, desired_records in self._placed(list(hosts)).items():
            draft = retrying(partial(self._draft, hosts[zone], zone, desired_records), deadline)
            self._note(hosts[zone], zone, desired_records, draft)
            if self.request.check_mode:
                self.result.edits += [edit for unit in draft.units for edit in unit]
            elif draft.units:
                jobs.append(
                    Job(zone, partial(self._apply, hosts[zone], zone, desired_records, [draft], Writes()), "dns")
                )
        results = execute(jobs, self.request.concurrency, self.context.deadline, abandoned=self.context.guard.abandoned)
        for key, error in (*results.failed.items(), *results.unfinished.items()):
            late = "" if key in results.failed else "not done when teardown_timeout was reached"
            cause = error.cause if isinstance(error, Refusal) else describe(error) if error else ""
            self.result.failures.append(f"Zone {key}: {': '.join(filter(None, (late, cause)))}")
        return self.result

    def _placed(self, zones: Sequence[Zone]) -> dict[Zone, list[DesiredRecord]]:
        self.settings.refuse_misplaced(zones, self.domain)
        admitted = [zone for zone in zones if self.settings.admits(zone)]
        placed: dict[Zone, list[DesiredRecord]] = {}
        for desired in self.desired_records:
            fitting = desired.zones(admitted)
            if not fitting and (desired.explicit or self.settings.domain or self.settings.zone):
                raise refusal(f"{desired.name} is in no zone that can hold it.", zones)
            if not fitting:
                self.result.warnings.append(
                    f"No zone here holds {desired.name}, so it was not published. "
                    "Create its zone, or set cluster_domain."
                )
            for zone in fitting:
                self._refuse_rival(zone)
                placed.setdefault(zone, []).append(desired)
        return placed

    def _refuse_rival(self, zone: Zone) -> None:
        marked = owners.of_zone(zone) if self.domain and names.within(zone.apex, self.domain) else []
        if marked and Fit.OURS not in map(self.identity.fit, marked):
            cause = printable(f"Zone {zone} is another cluster's: {marked[0].evidence}.")
            raise Refusal(cause, "If that is this cluster, set cluster_id; otherwise choose another domain.")

    def _draft(self, backend: DnsBackend, zone: Zone, desired_records: Sequence[DesiredRecord]) -> Draft:
        claimed = {names.canonical(entry) for entry in self.request.claim_ids}
        records, today = backend.records(zone), self.request.now.date()
        return Drafter(zone, records, self.identity, self.settings.naming, claimed, today).draft(desired_records)

    def _note(self, backend: DnsBackend, zone: Zone, desired_records: Sequence[DesiredRecord], draft: Draft) -> None:
        self.result.warnings += draft.warnings
        edits = {(edit.subject.name, edit.subject.type): edit for unit in draft.units for edit in unit}
        for desired in desired_records:
            for kind, values in desired.values.items():
                edit = edits.get((desired.name, kind))
                outcome = "unchanged" if edit is None else "updated" if edit.before else "created"
                where = {"provider": backend.provider, "zone": zone.name}
                record = {"name": desired.name, "type": kind, "targets": list(values), "ttl": desired.ttl}
                old = edit.before if edit else None
                previous = {"previous": {"targets": list(old.values), "ttl": old.ttl}} if old else {}
                self.result.records.append({**record, **where, "outcome": outcome, **previous})

    def _apply(
        self,
        backend: DnsBackend,
        zone: Zone,
        desired_records: Sequence[DesiredRecord],
        first: list[Draft],
        writes: Writes,
    ) -> Pending | None:
        """Sends one zone's edits. A retry reads the zone again, since an earlier write may have succeeded unseen."""
        draft = first.pop() if first else self._draft(backend, zone, desired_records)
        if not draft.units:
            self.result.edits += self._unanswered.pop(zone, ())
        for edits in backend.split(draft.units):
            self._unanswered[zone] = list(edits)
            try:
                writes.open.append(backend.send(zone, edits))
            except Stale as error:
                del self._unanswered[zone]
                raise Outdated(str(error)) from None
            self.result.edits += self._unanswered.pop(zone)
        return writes.pending()
