"""Turns the owner marks on DNS zones and records, and RecordClassifier's results, into findings."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.cluster import OUR_MAKER, Cluster
from ..core.model import Ref
from ..core.ownership.findings import Caveat, Claim, Finding, Keep, MakerInput, NameMatch, OwnedViaParent, Unproven
from ..core.text import some
from ..domain.dns import owners
from ..domain.dns.kinds import RECORD, ZONE
from ..domain.dns.model import Zone
from ..domain.dns.owners import Owner
from ..domain.dns.resources import RecordDetails
from ..domain.dns.settings import DnsSettings


def dns(maker_input: MakerInput) -> Iterator[Finding]:
    zones = maker_input.graph.of_kind(ZONE)
    for resource in zones:
        zone = Zone.of(resource)
        # Skip our own cluster-owner mark, which makers/clusterops reads on every kind.
        labels = [owner for owner in owners.of_zone(zone) if owner.maker != OUR_MAKER]
        shared = owners.of_zone(zone, "shared")
        yield from (_naming(resource.ref, owner) for owner in (*labels, *shared) if not owner.generic)
        yield from (Keep(resource.ref, owner.evidence) for owner in shared)
    for resource in maker_input.graph.of_kind(RECORD):
        yield from _record(resource.ref, RecordDetails.of(resource))
    settings = maker_input.request.settings.of(DnsSettings)
    if not zones and (settings.domain or settings.names or settings.zone):
        yield Caveat(
            "No DNS zone was listed, so cluster_domain, dns_names and dns_zone led to no record. "
            "Check that the login can reach the DNS service."
        )
    elif settings.domain and not settings.has_zone(settings.domain, [Zone.of(zone) for zone in zones]):
        existing = some(sorted(str(Zone.of(zone)) for zone in zones), 20)
        yield Caveat(f"cluster_domain {settings.domain} is in no zone; it may be gone. The zones are {existing}.")


def _record(ref: Ref, details: RecordDetails) -> Iterator[Finding]:
    yield from (_naming(ref, owner) for owner in details.owners if not owner.generic)
    if details.classification and details.cluster:
        evidence = f"{details.record.type} in zone {details.record.zone}: {details.classification.evidence}"
        if details.classification.unproven_reason:
            yield Unproven(ref, evidence, details.classification.unproven_reason)
        else:
            yield Claim(ref, details.cluster, evidence, details.via)
    if details.covers and not (details.classification and not details.classification.unproven_reason):
        yield OwnedViaParent(
            ref, details.covers, f"TXT in zone {details.record.zone}: the owner mark of a record of the cluster"
        )


def _naming(ref: Ref, owner: Owner) -> Finding:
    if owner.is_full_key:
        return Claim(ref, Cluster.from_key(owner.name), owner.evidence)
    return NameMatch(ref, owner.name, owner.evidence, by_name=owner.by_name, maker=owner.maker)
