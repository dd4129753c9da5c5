"""Decides which DNS records belong to the cluster and which are unproven. It makes no requests."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from ...core.model import Ref
from . import names, own_mark, owners
from .addresses import AddressIndex
from .domain_records import INTERNAL_HOSTS, DomainRecords
from .model import HOST_TYPES, Key, RecordSet, Zone
from .owner_marks import OwnerMarks
from .owners import Fit, Identity, Owner
from .settings import DnsSettings

_ETCD_HOSTS = ("main.etcd.internal", "events.etcd.internal", "cilium.etcd.internal")
HOSTS = ("api", "bastion", "*.apps", *_ETCD_HOSTS, *INTERNAL_HOSTS)
_NO_SECOND_EVIDENCE = (
    "nothing else shows that it is the cluster's; if the domain is the cluster's alone, set cluster_domain"
)
NAMING_HINT = "set dns_txt_prefix, dns_txt_suffix or dns_txt_wildcard_replacement as external-dns has them"


class RecordEvidence(NamedTuple):
    evidence: str
    unproven_reason: str = ""  # Empty when the record is proven to be the cluster's.
    # The resources that the evidence depends on. They are deleted after the record.
    via: tuple[Ref | RecordSet | Zone, ...] = ()


def _is_named_for(zone: Zone, name: str, owner: Owner) -> bool:
    """Whether the zone's first label is the cluster's name.

    An OpenShift infra id matches when it is the label's first 21 characters, a hyphen and five random characters.
    """
    label = zone.apex.partition(".")[0]
    return label == name or (not owner.by_name and name[:-5] == f"{label[:21].rstrip('-')}-")


class RecordClassifier:
    def __init__(
        self,
        zones: Sequence[Zone],
        records: Sequence[RecordSet],
        marks: OwnerMarks,
        identity: Identity,
        settings: DnsSettings,
        addresses: AddressIndex,
        in_claim_ids: Container[str] = (),
    ) -> None:
        self.records, self.marks, self.identity = records, marks, identity
        self.settings, self.addresses, self.in_claim_ids = settings, addresses, in_claim_ids
        self.our_zones = {zone: owner for zone in zones if (owner := self._first(owners.of_zone(zone), Fit.OURS))}
        self.shared_zones = {
            zone: owner for zone in zones if (owner := self._first(owners.of_zone(zone, "shared"), Fit.OURS))
        }
        self.domain, self.domain_zone = self._domain()
        self.domain_records = DomainRecords(self.domain, records, marks, identity.cluster)
        self.conventional = {f"{host}.{self.domain}": host for host in HOSTS} if self.domain else {}
        # Another install of the same name and domain has the same record names.
        self.rival_zones = {
            zone: claimed[0]
            for zone in zones
            if self._is_dedicated(zone) and zone not in self.our_zones
            if (claimed := owners.of_zone(zone))
        }
        named = [record for record in records if record.type in HOST_TYPES and names.within(record.name, self.domain)]
        # api.internal.<domain> is also the API of a cluster called internal.<domain>.
        inner = {f"{host}.internal.{self.domain}" for host in INTERNAL_HOSTS}
        self.inner_cluster = any(record.name in inner for record in named)
        self.siblings: list[RecordSet] = []
        internal = [record for record in named if self.conventional.get(record.name) in INTERNAL_HOSTS]
        self.siblings = [
            record
            for record in internal
            if (classification := self._classify(record)) and not classification.unproven_reason
        ]

    def _domain(self) -> tuple[str, Zone | None]:
        name = self.identity.cluster.name
        if domain := self.settings.domain_of(name):
            return domain, None
        # OpenShift's private zone is named for the cluster, and gives its domain. A parent zone does not, even if the
        # cluster owns it.
        marked = self.shared_zones | self.our_zones
        zones = [zone for zone, owner in marked.items() if _is_named_for(zone, name.lower(), owner)]
        return (zones[0].apex, zones[0]) if len({zone.apex for zone in zones}) == 1 else ("", None)

    def _is_dedicated(self, zone: Zone) -> bool:
        """Whether the zone serves only a cluster of this name. A base domain's zone serves many, whoever owns it."""
        if self.domain:
            return names.within(zone.apex, self.domain)
        return zone.apex.startswith(f"{self.identity.cluster.name.lower()}.")

    def _first(self, candidates: Sequence[Owner], fit: Fit) -> Owner | None:
        return next((owner for owner in candidates if self.identity.fit(owner) is fit), None)

    def classifications(self) -> dict[Key, RecordEvidence]:
        classified = ((record.key, self._classify(record)) for record in self.records if not record.is_zones_own)
        return {key: classification for key, classification in classified if classification}

    def _classify(self, record: RecordSet) -> RecordEvidence | None:
        marked = [*map(owners.of_mark, self.marks.on(record)), *owners.in_description(record)]
        name = self._name_evidence(record)
        rival = self._first(marked, Fit.OTHER)
        if ours := self._first(marked, Fit.OURS):
            unproven_reason = f"{rival.evidence} too" if rival else self._repointed(record, bool(name))
            unproven_reason = unproven_reason or self._ambiguous(record, name)
            exact = ours.is_full_key or ours.name == self.identity.cluster.id
            return RecordEvidence(ours.evidence, unproven_reason or ("" if exact else self._in_rival_zone(record)))
        if rival:
            return RecordEvidence(name, f"{rival.evidence}, another owner") if name else None
        held = self.addresses.ours(record)
        if namesake := self._first(marked, Fit.NAMESAKES):
            if held and not self.addresses.foreign(record):
                return RecordEvidence(f"{namesake.evidence}, and {held[0]}", via=(held[0].resource.ref,))
            return RecordEvidence(namesake.evidence, "that name fits another cluster too")
        if name:
            return self._classify_by_name(record, name, marked)
        return self._weak_evidence(record) or self._in_domain(record)

    def _name_evidence(self, record: RecordSet) -> str:
        if record.type not in HOST_TYPES:
            return ""
        if record.name in self.settings.names:
            return "named in dns_names"
        host = self.conventional.get(record.name)
        return f"the conventional name {host} under {self.domain}" if host else ""

    def _in_rival_zone(self, record: RecordSet) -> str:
        owner = self.rival_zones.get(record.zone)
        return f"its zone {record.zone} is {owner.evidence}; if that is this cluster, set cluster_id" if owner else ""

    def _ambiguous(self, record: RecordSet, name_evidence: str) -> str:
        marks = [mark for mark in self.marks.on(record) if self.identity.fit(owners.of_mark(mark)) is Fit.OURS]
        if not marks or owners.in_description(record) or not all(mark.also_fits for mark in marks):
            return ""
        if name_evidence and not self._classify_by_name(record, name_evidence, ()).unproven_reason:
            return ""
        return f"that mark may instead be the old-format mark of {marks[0].also_fits}"

    def _repointed(self, record: RecordSet, named: bool) -> str:
        """Returns why a marked record may now serve another cluster.

        The TXT mark stays when someone repoints the record.
        """
        published = [mark.own.published for mark in self.marks.on(record) if mark.own]
        moved = bool(published) and own_mark.digest(record.values) not in published
        foreign = self.addresses.foreign(record)
        if foreign and (moved if published else named):
            return f"{foreign[0]}, which is not this cluster's"
        return "it was pointed elsewhere after it was published" if moved and not self.addresses.held(record) else ""

    def _classify_by_name(self, record: RecordSet, evidence: str, marked: Sequence[Owner]) -> RecordEvidence:
        if foreign := self.addresses.foreign(record):
            return RecordEvidence(evidence, f"{foreign[0]}, which is not this cluster's")
        if unproven_reason := self._in_rival_zone(record):
            return RecordEvidence(evidence, unproven_reason)
        via = (self.domain_zone,) if self.domain_zone else ()
        if record.name in self.settings.names:
            return RecordEvidence(evidence)
        if held := self.addresses.ours(record):
            return RecordEvidence(f"{evidence}, and {held[0]}", via=(*via, held[0].resource.ref))
        if unproven_reason := self._contested(record, marked):
            return RecordEvidence(evidence, unproven_reason)
        sign, evidence_sources = self._second_evidence(record)
        if not sign:
            return RecordEvidence(evidence, _NO_SECOND_EVIDENCE)
        return RecordEvidence(f"{evidence}, {sign}", via=(*via, *evidence_sources))

    def _contested(self, record: RecordSet, marked: Sequence[Owner]) -> str:
        if marked:
            return f"{marked[0].evidence}, an owner that proves nothing"
        if holder := self.marks.encrypted_on(record):
            return f"TXT {holder.name} looks like an encrypted mark of external-dns, whose owner cannot be read"
        if stray := self._first([owners.of_mark(mark) for mark in self.marks.near(record)], Fit.OTHER):
            return f"{stray.evidence}, and may be this record's mark; {NAMING_HINT}"
        for zone, owner in self.rival_zones.items():
            if names.within(record.name, zone.apex) and record.zone not in self.our_zones:
                return f"zone {zone} is {owner.evidence}, another cluster with the same names"
        if self.inner_cluster and record.name == f"api.internal.{self.domain}":
            return f"it is also the API name of the cluster internal.{self.domain}"
        return ""

    def _second_evidence(self, record: RecordSet) -> tuple[str, tuple[RecordSet, ...]]:
        if self.settings.domain:
            return "which is cluster_domain", ()
        if owner := self.our_zones.get(record.zone):
            return f"in a zone {owner.evidence}", ()
        if self.conventional[record.name] in INTERNAL_HOSTS:
            return "which only an installer makes", ()
        if self.siblings:
            # Prefer an internal record in the same zone, so that two zones never wait for each other's deletion.
            sibling = next((other for other in self.siblings if other.zone == record.zone), self.siblings[0])
            return f"beside {sibling.name}", (sibling,)
        return "", ()

    def _weak_evidence(self, record: RecordSet) -> RecordEvidence | None:
        if stray := self._first([owners.of_mark(mark) for mark in self.marks.near(record)], Fit.OURS):
            if rival := next((mark.covers[0] for mark in self.marks.near(record) if mark.covers), None):
                return RecordEvidence(stray.evidence, f"that mark may stand for this record or for {rival}")
            return RecordEvidence(stray.evidence, f"that mark may or may not stand for this record; {NAMING_HINT}")
        if held := [held_address for held_address in self.addresses.ours(record) if held_address.public]:
            return RecordEvidence(str(held[0]), "no mark gives it to the cluster; if it should go, add it to dns_names")
        if record.type == "NS":
            for zone in self.our_zones:
                if zone.apex == record.name and not zone.private:
                    return RecordEvidence(
                        f"it delegates to the cluster's zone {zone}", "no mark gives it to the cluster"
                    )
        return None

    def _in_domain(self, record: RecordSet) -> RecordEvidence | None:
        if record.zone in self.rival_zones or self.addresses.foreign(record):
            return None
        # A cluster_domain that does not begin with the cluster's name may be the whole company's.
        named_for_it = f"{self.settings.domain}.".startswith(f"{self.identity.cluster.name.lower()}.")
        vouched = named_for_it or bool(self.siblings)
        found = self.domain_records.unreadable_owner(record) or self.domain_records.unmarked(
            record, vouched, self.in_claim_ids
        )
        return RecordEvidence(*found) if found else None
