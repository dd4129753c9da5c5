"""The DnsBackend for Google Cloud DNS."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ....core.errors import CloudError, Forbidden, Gone, Stale
from ....domain.dns import batches, names
from ....domain.dns.backend import DnsBackend, Done
from ....domain.dns.batches import ChangeQuota, Unit
from ....domain.dns.model import RecordSet, Zone
from ..client.google import CloudDnsClient

NAME = "clouddns"
_WITHOUT_RECORDS = {"forwardingConfig", "peeringConfig", "serviceDirectoryConfig", "reverseLookupConfig"}


class CloudDns(DnsBackend):
    provider = NAME
    atomic = True

    def __init__(self, client: CloudDnsClient) -> None:
        self.client = client

    def zones(self) -> list[Zone]:
        return [_zone(raw) for raw in self.client.pages("/managedZones", "managedZones")]

    def zone(self, zone: Zone) -> Zone | None:
        try:
            return _zone(self.client.get(_path(zone)))
        except Gone:
            return None

    def records(self, zone: Zone, **query: str) -> list[RecordSet]:
        try:
            return [_record(zone, raw) for raw in self.client.pages(f"{_path(zone)}/rrsets", "rrsets", **query)]
        except Gone:
            if self.zone(zone):
                raise
            return []

    def record(self, record: RecordSet) -> RecordSet | None:
        return next(iter(self.records(record.zone, name=record.raw["name"], type=record.type)), None)

    @cached_property
    def quota(self) -> ChangeQuota:
        try:
            given = self.client.get("").get("quota", {})
        except Forbidden:  # A login with roles on single zones cannot read the project's quota.
            return ChangeQuota()
        fields = {
            "additions": "rrsetAdditionsPerChange",
            "deletions": "rrsetDeletionsPerChange",
            "data_bytes": "totalRrdataSizePerChange",
        }
        return ChangeQuota(**{ours: int(given[theirs]) for ours, theirs in fields.items() if theirs in given})

    def split(self, units: Sequence[Unit]) -> list[Unit]:
        return list(batches.split(units, self.quota))

    def send(self, zone: Zone, edits: Unit) -> Done:
        if routed := next((edit.before for edit in edits if edit.before and edit.after and edit.before.routed), None):
            raise CloudError(f"{routed} has a routing policy, which a partial change would flatten")
        parts = {
            "deletions": [dict(edit.before.raw) for edit in edits if edit.before],
            "additions": [_body(edit.after) for edit in edits if edit.after],
        }
        try:
            change = self.client.write("POST", f"{_path(zone)}/changes", {k: v for k, v in parts.items() if v})
        except Gone as error:  # One missing record fails the whole change, so plan again.
            raise Stale(str(error)) from None
        path = f"{_path(zone)}/changes/{change['id']}"
        return lambda: change.get("status") == "done" or self.client.get(path).get("status") == "done"

    def delete_zone(self, zone: Zone) -> None:
        self.client.write("DELETE", _path(zone))


def _path(zone: Zone) -> str:
    """Addresses a zone by its numeric id, so that a new zone with the same name is never touched."""
    return f"/managedZones/{zone.raw['id']}"


def _zone(raw: Mapping[str, Any]) -> Zone:
    return Zone(
        id=raw["name"],
        name=raw["name"],
        apex=names.canonical(raw["dnsName"]),
        private=raw.get("visibility") == "private",
        labels=raw.get("labels", {}),
        description=raw.get("description", ""),
        created=raw.get("creationTime", ""),
        editable=not _WITHOUT_RECORDS & raw.keys(),
        raw=raw,
    )


def _record(zone: Zone, raw: Mapping[str, Any]) -> RecordSet:
    name, policy = names.canonical(raw["name"]), raw.get("routingPolicy")
    values = (*raw.get("rrdatas", ()), *_routed_values(policy))
    record_id = f"{zone.id}/{name}/{raw['type']}"
    return RecordSet(zone, name, raw["type"], values, raw.get("ttl"), bool(policy), id=record_id, raw=raw)


def _routed_values(part: Any) -> Iterator[str]:
    """Yields the values from every branch of a routing policy."""
    if isinstance(part, list):
        for item in part:
            yield from _routed_values(item)
    elif isinstance(part, dict):
        yield from (*part.get("rrdatas", ()), *part.get("externalEndpoints", ()))
        if "ipAddress" in part:
            yield part["ipAddress"]
        yield from _routed_values(list(part.values()))


def _body(record: RecordSet) -> dict[str, Any]:
    return {"name": f"{record.name}.", "type": record.type, "ttl": record.ttl or 0, "rrdatas": list(record.values)}
