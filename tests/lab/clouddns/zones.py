"""A managed zone: its record sets, and the rules of an atomic change."""

from __future__ import annotations

import ipaddress
import itertools
import re
from collections import ChainMap
from datetime import datetime, timezone
from typing import Any

from .errors import ApiError, invalid, over_quota

Json = dict[str, Any]
NAME = re.compile(r"(\*\.)?([a-z0-9_-]{1,63}\.)+")
LABEL_KEY = re.compile(r"[a-z][a-z0-9_-]{0,62}")
LABEL_VALUE = re.compile(r"[a-z0-9_-]{0,63}")
NAME_SERVER = "ns-cloud-a1.googledomains.com."
_ids = itertools.count(10**15)


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def stored(rrset: Json) -> Json:
    return {**rrset, "kind": "dns#resourceRecordSet"}


def data_size(value: Any, counted: bool = False) -> int:
    """Bytes of record data, those inside routing policies included."""
    if isinstance(value, dict):
        return sum(data_size(item, key == "rrdatas") for key, item in value.items())
    if isinstance(value, list):
        return sum(data_size(item, counted) for item in value)
    return len(value.encode()) if counted else 0


class Zone:
    def __init__(self, body: Json) -> None:
        if not re.fullmatch(r"[a-z]([a-z0-9-]{0,61}[a-z0-9])?", body.get("name", "")):
            raise invalid("entity.managedZone.name", body.get("name"))
        if not NAME.fullmatch(body.get("dnsName", "")):
            raise invalid("entity.managedZone.dnsName", body.get("dnsName"))
        for key, value in body.get("labels", {}).items():
            if not (LABEL_KEY.fullmatch(key) and LABEL_VALUE.fullmatch(value)):
                raise invalid("entity.managedZone.labels", key)
        self.body = {"description": "", "visibility": "public", "creationTime": now(), **body}
        self.body.update(kind="dns#managedZone", id=str(next(_ids)), nameServers=[NAME_SERVER])
        self.apex: str = body["dnsName"]
        self.changes: list[Json] = []
        self.rrsets: dict[tuple[str, str], Json] = {}
        self._order: list[tuple[str, str]] | None = None
        if self.holds_records:
            soa = f"{NAME_SERVER} cloud-dns-hostmaster.google.com. 1 21600 3600 259200 300"
            self.put({"name": self.apex, "type": "NS", "ttl": 21600, "rrdatas": [NAME_SERVER]})
            self.put({"name": self.apex, "type": "SOA", "ttl": 21600, "rrdatas": [soa]})

    @property
    def holds_records(self) -> bool:
        return not {"forwardingConfig", "peeringConfig", "serviceDirectoryConfig"} & self.body.keys()

    @property
    def empty(self) -> bool:
        return self.rrsets.keys() <= {(self.apex, "NS"), (self.apex, "SOA")}

    def put(self, rrset: Json) -> None:
        self.rrsets[rrset["name"], rrset["type"]] = stored(rrset)
        self._order = None

    def order(self) -> list[tuple[str, str]]:
        if self._order is None:
            self._order = sorted(self.rrsets)
        return self._order

    def apply(self, change: Json, quota: dict[str, int]) -> Json:
        """Applies all of a change or none of it."""
        additions, deletions = change.get("additions", []), change.get("deletions", [])
        if not additions and not deletions:
            raise ApiError(400, "required", "The 'entity.change' parameter is required but was missing.")
        for name, used in (
            ("rrsetAdditionsPerChange", len(additions)),
            ("rrsetDeletionsPerChange", len(deletions)),
            ("totalRrdataSizePerChange", data_size(change)),
            ("rrsetsPerManagedZone", len(self.rrsets) + len(additions) - len(deletions) if additions else 0),
        ):
            if used > quota[name]:
                raise over_quota(name)
        draft: ChainMap[tuple[str, str], Any] = ChainMap({}, self.rrsets)
        for index, rrset in enumerate(deletions):
            self._draft_deletion(draft, f"entity.change.deletions[{index}]", rrset)
        for index, rrset in enumerate(additions):
            self._draft_addition(draft, f"entity.change.additions[{index}]", rrset)
        if self.holds_records and not (draft[self.apex, "NS"] and draft[self.apex, "SOA"]):
            raise ApiError(400, "invalidZoneApex", "The zone apex must keep exactly one NS and one SOA record set.")
        for key, rrset in draft.maps[0].items():
            if rrset:
                self.rrsets[key] = rrset
            else:
                del self.rrsets[key]
        self._order = None
        self.changes.append(
            {"kind": "dns#change", "id": str(len(self.changes) + 1), "startTime": now(), "status": "pending"}
            | {"additions": [stored(r) for r in additions], "deletions": [stored(r) for r in deletions]}
        )
        return self.changes[-1]

    def _draft_deletion(self, draft: ChainMap[tuple[str, str], Any], where: str, rrset: Json) -> None:
        key = rrset.get("name", ""), rrset.get("type", "")
        if not draft.get(key):
            raise ApiError(404, "notFound", f"The '{where}' resource named '{key[0]} ({key[1]})' does not exist.")
        if draft[key] != stored(rrset):
            raise ApiError(412, "conditionNotMet", f"Precondition not met for '{where}'")
        draft[key] = None

    def _draft_addition(self, draft: ChainMap[tuple[str, str], Any], where: str, rrset: Json) -> None:
        name, kind = key = rrset.get("name", ""), rrset.get("type", "")
        if not (self.holds_records and NAME.fullmatch(name) and ("." + name).endswith("." + self.apex)):
            raise invalid(f"{where}.name", name)
        if bool(rrset.get("rrdatas")) == ("routingPolicy" in rrset):
            raise invalid(f"{where}.rrdata", rrset.get("rrdatas"))
        for value in rrset.get("rrdatas", []):
            if not _fits(kind, value):
                raise invalid(f"{where}.rrdata[0]", value)
        if draft.get(key):
            raise ApiError(409, "alreadyExists", f"The resource '{where}' named '{name} ({kind})' already exists")
        rivals = ("A", "AAAA", "MX", "NS", "SRV", "TXT") if kind == "CNAME" else ("CNAME",)
        if any(draft.get((name, rival)) for rival in rivals):
            message = f"The resource record set '{where}' is invalid because '{name}' may have a CNAME or other types."
            raise ApiError(400, "cnameResourceRecordSetConflict", message)
        draft[key] = stored(rrset)


def _fits(kind: str, value: str) -> bool:
    if kind in ("A", "AAAA"):
        try:
            return ipaddress.ip_address(value).version == (4 if kind == "A" else 6)
        except ValueError:
            return False
    if kind == "TXT":
        return all(len(piece) <= 255 for piece in value.split('"'))
    return kind != "CNAME" or bool(NAME.fullmatch(value))
