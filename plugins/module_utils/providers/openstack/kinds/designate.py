"""The DNS backend for Designate. Designate has no atomic changes and no preconditions, so each edit is one request."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from ....core.errors import CloudError, Conflict, Gone, Stale
from ....core.remedy import Busy, Remedy, Stuck, Who
from ....core.text import moment
from ....domain.dns import names
from ....domain.dns.backend import DnsBackend, Done
from ....domain.dns.batches import Unit
from ....domain.dns.model import RecordSet, Zone
from ....domain.openstack.kinds import PROVIDER
from ..client.session import OpenStackClient, Record
from . import states
from .stateful import MOST_DELETES, StateWatch, for_id, stopped

SERVICE = "designate"
_LARGEST_PAGES = {"limit": "max"}  # the default page holds 20 records
# How long the name servers get to take a change, if they were already far behind.
BEHIND_SECONDS = 20.0
_UNSHARE = Remedy(
    Who.USER,
    "stop sharing it",
    "openstack zone share list {id} -f value -c id | xargs -n1 openstack zone share delete {id}",
)


class Designate(DnsBackend):
    provider = PROVIDER
    atomic = False
    nests_zones = True

    def __init__(self, client: OpenStackClient) -> None:
        self.client = client
        self._headers = {"X-Auth-Sudo-Project-ID": client.project_id} if client.visiting else {}
        self._states = StateWatch(states.ZONE, client.context.request.clock)

    def _list(self, path: str, key: str) -> list[Record]:
        return list(self.client.pages(SERVICE, path, key, _LARGEST_PAGES, headers=self._headers))

    def _find(self, path: str) -> Record | None:
        try:
            return self.client.get(SERVICE, path, headers=self._headers)
        except Gone:
            return None

    def _write(self, method: str, path: str, body: Any = None) -> None:
        self.client.request(SERVICE, method, path, body, headers=self._headers)

    def zones(self) -> list[Zone]:
        return [self._zone(raw) for raw in self._list("/zones", "zones")]

    def zone(self, zone: Zone) -> Zone | None:
        raw = self._find(f"/zones/{zone.id}")
        return self._zone(raw) if raw else None

    def records(self, zone: Zone) -> list[RecordSet]:
        try:
            return [self._record(zone, raw) for raw in self._list(f"/zones/{zone.id}/recordsets", "recordsets")]
        except Gone:
            if self.zone(zone):
                raise
            return []

    def record(self, record: RecordSet) -> RecordSet | None:
        raw = self._find(_path(record))
        return self._record(record.zone, raw) if raw else None

    def split(self, units: Sequence[Unit]) -> list[Unit]:
        return [[edit] for unit in units for edit in unit]

    def send(self, zone: Zone, edits: Unit) -> Done:
        for before, after in ((edit.before, edit.after) for edit in edits):
            if before and after:
                if self.record(before) != before:
                    raise Stale(f"{before} has changed")
                self._write("PUT", _path(before), {"records": list(after.values), "ttl": after.ttl})
            elif before:
                self._delete(before)
            elif after:
                self._create(after)
        return partial(self._served, zone, time.monotonic())

    def _delete(self, record: RecordSet) -> None:
        try:
            self._write("DELETE", _path(record))
        except CloudError as error:
            if "deleting zone" not in str(error):
                raise
            zone = self.zone(record.zone)
            if zone is None or zone.deleting:
                raise Busy(f"it goes with zone {record.zone}, which is being deleted") from None
            remedy = for_id(states.ZONE.remedy, zone.id)
            raise Stuck(f"it goes with zone {zone}, whose delete did not finish", remedy) from None

    def _create(self, record: RecordSet) -> None:
        body = {"name": f"{record.name}.", "type": record.type, "ttl": record.ttl, "records": list(record.values)}
        try:
            self._write("POST", f"/zones/{record.zone.id}/recordsets", body)
        except Conflict as error:
            raise Stale(str(error)) from None

    def _served(self, zone: Zone, sent_at: float) -> bool:
        """Whether the name servers have the change.

        The API shows a change at once, but the zone stays PENDING until the name servers have it.
        """
        status = (self._find(f"/zones/{zone.id}") or {}).get("status")
        if status == "ERROR":
            raise CloudError(f"Designate took the change, but zone {zone} is in ERROR: its name servers lag behind")
        limit = BEHIND_SECONDS if zone.id in self._states.was_stuck else states.SHORT
        if status == "PENDING" and time.monotonic() - sent_at > limit:
            remedy = Remedy(Who.ADMIN, "repair the name servers")
            raise Stuck(f"Designate took the change, but zone {zone} stays PENDING", remedy)
        return status != "PENDING"

    def delete_zone(self, zone: Zone) -> None:
        self._write("DELETE", f"/zones/{zone.id}")
        self._states.delete_accepted(zone.id)

    def _by_state(self, raw: Record) -> dict[str, Any]:
        id, changed_at = raw["id"], raw.get("updated_at") or raw.get("created_at")
        state = "deleting" if _deleting(raw) else raw.get("status", "")
        changed, now = moment(changed_at or ""), self.client.context.request.clock.now()
        if state == "PENDING" and changed and (now - changed).total_seconds() > states.SHORT:
            self._states.was_stuck.add(id)
        fields = self._states.fields(id, state, changed_at)
        if raw.get("shared"):
            return stopped("it is shared with another project", for_id(_UNSHARE, id))
        if state == "ERROR" and self._states.deletes[id] >= MOST_DELETES:
            return stopped("its name servers fail to delete it", for_id(states.ZONE.remedy, id))
        return fields

    def _zone(self, raw: Record) -> Zone:
        apex, by_state = names.canonical(raw["name"]), self._by_state(raw)
        return Zone(
            id=raw["id"],
            name=apex,
            apex=apex,
            description=_sent(raw, "description") or "",
            created=raw.get("created_at") or "",
            deleting=by_state.get("leaving", False),
            obstacle=by_state.get("obstacle", ""),
            remedy=by_state.get("remedy"),
            editable=raw.get("type", "PRIMARY") == "PRIMARY",
            outsider=raw.get("project_id") != self.client.project_id,
        )

    def _record(self, zone: Zone, raw: Record) -> RecordSet:
        return RecordSet(
            zone,
            names.canonical(raw["name"]),
            raw["type"],
            tuple(sorted(_sent(raw, "records") or ())),
            raw.get("ttl"),
            description=_sent(raw, "description") or "",
            id=raw["id"],
            created=raw.get("created_at") or "",
            outsider=raw.get("project_id") != self.client.project_id,
            deleting=_deleting(raw),
        )


def _sent(raw: Record, field: str) -> Any:
    """Reads a field that can hold marks. Designate sends null for an empty field, so a missing field is an error."""
    if field not in raw:
        raise CloudError(f"designate did not send the {field} of {raw['name']}")
    return raw[field]


def _deleting(raw: Record) -> bool:
    return raw.get("action") == "DELETE" and raw.get("status") != "ERROR"


def _path(record: RecordSet) -> str:
    return f"/zones/{record.zone.id}/recordsets/{record.id}"
