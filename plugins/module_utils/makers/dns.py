"""Owner marks on DNS zones and records, and what the record logic has ruled for the wanted cluster."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.cluster import OUR_MAKER, Cluster
from ..core.model import Ref
from ..core.ownership.findings import Caveat, Claim, Finding, Keep, MakerInput, NameMatch, OwnedViaParent, Unproven
from ..core.text import some
from ..domain.dns import owners
from ..domain.dns.kinds import RECORD, ZONE
from ..domain.dns.owners import Owner
from ..domain.dns.resources import RecordDetails
from ..domain.dns.settings import DnsSettings


def dns(maker_input: MakerInput) -> Iterator[Finding]:
    zones = maker_input.graph.of_kind(ZONE)
    for resource in zones:
        zone = resource.facts["dns"]
        # Our own mark on a zone is read like that on any other resource.
        labels = [owner for owner in owners.of_zone(zone) if owner.maker != OUR_MAKER]
        shared = owners.of_zone(zone, "shared")
        yield from (_naming(resource.ref, owner) for owner in (*labels, *shared) if not owner.generic)
        yield from (Keep(resource.ref, owner.evidence) for owner in shared)
    for resource in maker_input.graph.of_kind(RECORD):
        yield from _record(resource.ref, resource.facts["dns"])
    settings = maker_input.request.settings.of(DnsSettings)
    if not zones and (settings.domain or settings.names or settings.zone):
        yield Caveat("No DNS zone was listed, so cluster_domain, dns_names and dns_zone led to no record.")
    elif settings.domain and not settings.has_zone(settings.domain, [zone.facts["dns"] for zone in zones]):
        existing = some(sorted(str(zone.facts["dns"]) for zone in zones), 20)
        yield Caveat(f"cluster_domain {settings.domain} is in no zone; it may be gone. The zones are {existing}.")


def _record(ref: Ref, entry: RecordDetails) -> Iterator[Finding]:
    yield from (_naming(ref, owner) for owner in entry.owners if not owner.generic)
    if entry.classification and entry.cluster:
        evidence = f"{entry.record.type} in zone {entry.record.zone}: {entry.classification.evidence}"
        if entry.classification.unproven_reason:
            yield Unproven(ref, evidence, entry.classification.unproven_reason)
        else:
            yield Claim(ref, entry.cluster, evidence, entry.via)
    if entry.covers and not (entry.classification and not entry.classification.unproven_reason):
        yield OwnedViaParent(
            ref, entry.covers, f"TXT in zone {entry.record.zone}: the owner mark of a record of the cluster"
        )


def _naming(ref: Ref, owner: Owner) -> Finding:
    if owner.is_full_key:
        return Claim(ref, Cluster.from_key(owner.name), owner.evidence)
    return NameMatch(ref, owner.name, owner.evidence, by_name=owner.by_name, maker=owner.maker)
