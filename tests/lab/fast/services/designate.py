"""Designate, whose name servers follow at once, except for a record that has `_stuck`."""

from __future__ import annotations

from tests.lab.fast.services.base import Call, Collection, Refuse

SETTLED = {"status": "ACTIVE", "action": "NONE"}


class Designate(Collection):
    service, singular = "designate", ""
    filters = True
    created = updated = deleted = 202

    def with_next(self, link: str) -> dict:
        return {"links": {"next": link}}

    def shown(self, record: dict, call: Call) -> dict:
        """A recording may have caught a change on its way to the name servers."""
        settles = record["status"] == "PENDING" and not record.get("_stuck")
        return {**super().shown(record, call), **(SETTLED if settles else {})}


class Zones(Designate):
    kind, path, plural = "zone", "/v2/zones", "zones"

    def create(self, fields: dict, call: Call) -> dict:
        if self.store.all(self.kind, name=fields["name"]):
            raise Refuse(409, "Duplicate Zone")
        zone = super().create(fields, call)
        server = "ns.lab.example."
        for kind, value in (("NS", server), ("SOA", f"{server} hostmaster.example.test. 1 3600 600 86400 3600")):
            own = {"name": zone["name"], "type": kind, "records": [value]}
            self.others["recordset"].create(own, Call(parent=zone["id"]))
        return zone

    def delete(self, record: dict, call: Call) -> None:
        if record["shared"]:
            raise Refuse(400, "This zone is shared with other projects, please remove these shares before deletion")
        if any(zone["name"].endswith("." + record["name"]) for zone in self.store.all(self.kind)):
            raise Refuse(400, "Please delete any subzones before deleting this zone")
        if record.get("_stuck"):
            record["action"] = "DELETE"
            return
        self.store.remove("recordset", *self.store.all("recordset", zone_id=record["id"]))
        super().delete(record, call)


class RecordSets(Designate):
    kind, path, plural = "recordset", "/v2(?:/zones/([^/]+))?/recordsets", "recordsets"

    def listed(self, call: Call) -> list[dict]:
        if call.parent:
            call.query["zone_id"], call.parent = [self.others["zone"].need(call.parent)["id"]], ""
        return super().listed(call)

    def create(self, fields: dict, call: Call) -> dict:
        zone = self.others["zone"].need(call.parent)
        if not f".{fields['name']}".endswith(f".{zone['name']}"):
            raise Refuse(400, "RecordSet is not contained within it's parent zone")
        types = [other["type"] for other in self.store.all(self.kind, zone_id=zone["id"], name=fields["name"])]
        if fields["type"] in types:
            raise Refuse(409, "Duplicate RecordSet")
        if types and "CNAME" in (*types, fields["type"]):
            raise Refuse(400, "CNAME recordsets may not share a name with any other records")
        return super().create({**fields, "zone_id": zone["id"], "zone_name": zone["name"]}, call)

    def check(self, record: dict, call: Call) -> None:
        if self.store.get("zone", record["zone_id"])["action"] == "DELETE":
            raise Refuse(400, "Can not update a deleting zone")
        if record["type"] in ("SOA", "NS") and record["name"] == record["zone_name"]:
            raise Refuse(400, "Managed records may not be changed")


COLLECTIONS = (RecordSets, Zones)
