"""Nova."""

from __future__ import annotations

import base64
import hashlib
import uuid
from datetime import timedelta
from typing import ClassVar

from tests.lab.fast.recordings import documents
from tests.lab.fast.services.base import Answer, Call, Collection, NotModelled, Refuse, WithMetadata, WithTags

VOLUMES = "os-extended-volumes:volumes_attached"
ZONE = "OS-EXT-AZ:availability_zone"
VM_STATE, TASK_STATE = "OS-EXT-STS:vm_state", "OS-EXT-STS:task_state"


class Servers(WithMetadata, WithTags):
    kind = singular = "server"
    service, path, plural, project_field = "nova", r"/v2(?:\.1)?/servers", "servers", "tenant_id"
    has_detail = True
    created, metadata_deleted, longest_tag = 202, 204, 60
    since: ClassVar = {
        f"{VOLUMES}.delete_on_termination": (2, 3),
        "locked": (2, 9),
        "description": (2, 19),
        "tags": (2, 26),
        "trusted_image_certificates": (2, 63),
        "locked_reason": (2, 73),
    }

    def answer(self, call: Call, parts: list[str]) -> Answer:
        if parts[1:] != ["os-instance-actions"]:
            return super().answer(call, parts)
        if call.microversion < (2, 21) or parts[0] not in self.store.deleted_servers:
            self.need(parts[0])
        return Answer(200, {"instanceActions": []})

    def derived(self, record: dict) -> dict:
        addresses: dict[str, list] = {}
        ports = self.store.all("port", device_id=record["id"])
        for port in ports:
            found = [("fixed", address["ip_address"]) for address in port["fixed_ips"]]
            found += [("floating", f["floating_ip_address"]) for f in self.store.all("floating_ip", port_id=port["id"])]
            shared = {"version": 4, "OS-EXT-IPS-MAC:mac_addr": port["mac_address"]}
            entries = addresses.setdefault(self.store.get("network", port["network_id"])["name"], [])
            entries += [{"addr": address, "OS-EXT-IPS:type": kind, **shared} for kind, address in found]
        groups = [self.store.get("security_group", group) for port in ports for group in port["security_groups"]]
        names = [{"name": group["name"]} for group in groups if group]
        return {"addresses": addresses, **({"security_groups": names} if names else {})}

    def shown(self, record: dict, call: Call) -> dict:
        shown = super().shown(record, call)
        if call.microversion < (2, 47) and "flavor" in shown:
            shown["flavor"] = {"id": record["flavor"]["original_name"], "links": []}
        return shown

    def listed(self, call: Call) -> list[dict]:
        named = [record for record in super().listed(call) if call.one("name") in record["name"]]
        shown = [record for record in named if record["status"] != "SOFT_DELETED" or call.one("changes-since")]
        return [record for record in shown if call.one("status") in ("", record["status"])]

    def create(self, fields: dict, call: Call) -> dict:
        flavors = documents()["nova /v2.1/flavors/detail"][1]["flavors"]
        flavor = next((flavor for flavor in flavors if flavor["id"] == fields["flavorRef"]), None)
        if flavor is None:
            raise Refuse(400, f"Flavor {fields['flavorRef']} could not be found.")
        nics = [] if fields["networks"] == "none" else fields["networks"]
        if busy := [nic["port"] for nic in nics if "port" in nic and self._port(nic["port"])["device_id"]]:
            raise Refuse(409, f"Port {busy[0]} is still in use.")
        zones = documents()["nova /v2.1/os-availability-zone"][1]["availabilityZoneInfo"]
        if fields.get("availability_zone", "nova") not in [zone["zoneName"] for zone in zones]:
            raise Refuse(400, "The requested availability zone is not available")
        # Times are whole seconds. A real server is always created later than the ports that it is given.
        self.store.clock_ahead += timedelta(seconds=1)
        given = ("name", "description", "metadata", "tags", "key_name")
        server = super().create({name: fields[name] for name in given if name in fields}, call)
        server["flavor"].update({name: flavor[name] for name in ("vcpus", "ram", "disk")}, original_name=flavor["name"])
        server[ZONE] = fields.get("availability_zone", server[ZONE])
        server["image"] = fields.get("imageRef", "") and {**server["image"], "id": fields["imageRef"]}
        for nic in nics:
            made = {"network_id": nic.get("uuid"), "_made_by_nova": True}
            port = self._port(nic["port"]) if "port" in nic else self.others["port"].create(made, call)
            self.store.change(port, device_id=server["id"], device_owner="compute:nova", status="ACTIVE")
        for disk in fields.get("block_device_mapping_v2", ()):
            if disk["destination_type"] == "volume":
                made = {"size": disk.get("volume_size"), "description": "", "imageRef": disk.get("uuid")}
                made["name"] = f"{server['id']}-blank-vol" if disk["source_type"] == "blank" else ""
                volume = (
                    disk["uuid"] if disk["source_type"] == "volume" else self.others["volume"].create(made, call)["id"]
                )
                self._attach(server, volume, disk.get("delete_on_termination", False))
        if group := call.body.get("os:scheduler_hints", {}).get("group"):
            self.others["server_group"].need(group)["members"].append(server["id"])
        server["OS-SRV-USG:launched_at"] = self.store.written_like(server["OS-SRV-USG:launched_at"])
        return server

    def _port(self, port_id: str) -> dict:
        return self.others["port"].need(port_id)

    def _attach(self, server: dict, volume_id: str, goes_with_server: bool) -> dict:
        volume = self.others["volume"].need(volume_id)
        if volume["status"] != "available" and not volume["multiattach"]:
            raise Refuse(400, f"Invalid volume: volume {volume_id} status must be available")
        attachment = {
            "id": volume_id,
            "volume_id": volume_id,
            "server_id": server["id"],
            "attachment_id": str(uuid.uuid4()),
            "device": "/dev/sd" + chr(ord("a") + len(server[VOLUMES]) + bool(server["image"])),
            "attached_at": self.store.written_like(volume["created_at"]),
            "host_name": None,
        }
        self.store.change(volume, status="in-use", attachments=[*volume["attachments"], attachment])
        server[VOLUMES].append({"id": volume_id, "delete_on_termination": goes_with_server})
        return attachment

    def _detach(self, server: dict, volume: dict) -> None:
        rest = [attachment for attachment in volume["attachments"] if attachment["server_id"] != server["id"]]
        self.store.change(volume, attachments=rest, status="in-use" if rest else "available")
        server[VOLUMES] = [disk for disk in server[VOLUMES] if disk["id"] != volume["id"]]

    def check(self, record: dict, call: Call) -> None:
        if "/tags" in call.path and call.microversion < (2, 26):
            raise Refuse(404, "The resource could not be found.")
        if (
            record["locked"]
            and "admin" not in self.store.roles
            and not ("/tags" in call.path or "/action" in call.path)
        ):
            raise Refuse(409, f"Instance {record['id']} is locked")
        is_editable = record[VM_STATE] in ("active", "paused", "stopped", "suspended") and record["status"] != "ERROR"
        if ("/tags" in call.path or "/metadata" in call.path) and not is_editable:
            raise Refuse(409, f"Cannot 'update' instance {record['id']} while it is in vm_state {record[VM_STATE]}")

    def delete(self, record: dict, call: Call) -> None:
        if record[TASK_STATE] in ("deleting", "soft-deleting"):
            return  # Nova takes it that the first delete is still at work
        if self.store.soft_delete and record["OS-SRV-USG:launched_at"]:
            record.update({"status": "SOFT_DELETED", VM_STATE: "soft-delete", TASK_STATE: None})
        else:
            self._destroy(record, call)

    def _destroy(self, record: dict, call: Call) -> None:
        ports = self.others["port"]
        for port in self.store.all("port", device_id=record["id"]):
            if port.get("_made_by_nova") and not ports.trunks_with(port):
                ports.remove(port)
            else:
                self.store.change(port, device_id="", device_owner="", status="DOWN")
        for disk in record[VOLUMES]:
            if volume := self.store.get("volume", disk["id"]):
                self._detach(record, volume)
                if disk["delete_on_termination"] and not self.others["volume"].is_in_use(volume):
                    self.store.remove("volume", volume)
        for group in self.store.all("server_group"):
            group["members"] = [member for member in group["members"] if member != record["id"]]
        super().delete(record, call)

    def post_action(self, record: dict, call: Call) -> Answer:
        if "forceDelete" in call.body:
            if record["locked"]:
                raise Refuse(409, f"Instance {record['id']} is locked")
            self._destroy(record, call)
            return Answer(202)
        if not call.body.keys() & {"lock", "unlock"}:
            raise NotModelled
        record["locked"] = "lock" in call.body
        return Answer(202)

    def _disk(self, server: dict, volume_id: str) -> dict:
        for disk in server[VOLUMES]:
            if disk["id"] == volume_id:
                return disk
        raise Refuse(404, f"Instance {server['id']} is not attached to volume {volume_id}")

    def post_os_volume_attachments(self, record: dict, call: Call) -> Answer:
        asked = call.body["volumeAttachment"]
        device = self._attach(record, asked["volumeId"], asked.get("delete_on_termination", False))["device"]
        return Answer(200, {"volumeAttachment": {**asked, "serverId": record["id"], "device": device}})

    def put_os_volume_attachments(self, record: dict, call: Call, volume_id: str) -> Answer:
        if call.microversion < (2, 85):
            raise Refuse(400, "Additional properties are not allowed ('delete_on_termination' was unexpected)")
        self._disk(record, volume_id)["delete_on_termination"] = call.body["volumeAttachment"]["delete_on_termination"]
        return Answer(202)

    def delete_os_volume_attachments(self, record: dict, call: Call, volume_id: str) -> Answer:
        volume = self.others["volume"].need(self._disk(record, volume_id)["id"])
        if any(a["server_id"] == record["id"] and a["device"] == "/dev/sda" for a in volume["attachments"]):
            raise Refuse(400, "Cannot detach a root device volume")
        self._detach(record, volume)
        return Answer(202)


class ServerGroups(Collection):
    kind = singular = "server_group"
    service, path, plural = "nova", r"/v2(?:\.1)?/os-server-groups", "server_groups"
    created = 200
    since: ClassVar = {"project_id": (2, 13), "user_id": (2, 13), "policy": (2, 64), "rules": (2, 64)}

    def shown(self, record: dict, call: Call) -> dict:
        older = {"policies": [record["policy"]], "metadata": {}} if call.microversion < (2, 64) else {}
        return {**super().shown(record, call), **older}

    def with_next(self, link: str) -> dict:
        return {}

    def create(self, fields: dict, call: Call) -> dict:
        return super().create({"name": fields["name"], "policy": fields.get("policy") or fields["policies"][0]}, call)


class Keypairs(Collection):
    kind = singular = "keypair"
    service, path, plural = "nova", r"/v2(?:\.1)?/os-keypairs", "keypairs"
    since: ClassVar = {"type": (2, 2)}

    def shown(self, record: dict, call: Call) -> dict:
        return {name: value for name, value in super().shown(record, call).items() if name != "id"}

    def index(self, call: Call, detail: bool) -> Answer:
        body = super().index(call, detail).body
        return Answer(200, {**body, "keypairs": [{"keypair": record} for record in body["keypairs"]]})

    def create(self, fields: dict, call: Call) -> dict:
        if self.store.get(self.kind, fields["name"]):
            raise Refuse(409, f"Key pair '{fields['name']}' already exists.")
        fingerprint = hashlib.md5(base64.b64decode(fields["public_key"].split()[1])).digest().hex(":")
        return super().create({**fields, "id": fields["name"], "fingerprint": fingerprint}, call)


COLLECTIONS = (Servers, ServerGroups, Keypairs)
