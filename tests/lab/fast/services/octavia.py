"""Octavia, with a provider that has only a VIP port."""

from __future__ import annotations

import uuid

from tests.lab.fast.services.base import Answer, Call, Collection, NotModelled, Refuse, ids


class Octavia(Collection):
    service = "octavia"
    filters = shows_admin_all = True

    def balancer_of(self, record: dict) -> dict:
        return self.store.get("load_balancer", record["loadbalancers"][0]["id"])

    def children(self, record: dict) -> list[tuple[str, dict]]:
        return []

    def check(self, record: dict, call: Call) -> None:
        balancer = self.balancer_of(record)
        state = balancer["provisioning_status"]
        if state != "ACTIVE" and not (state == "ERROR" and balancer is record and call.method == "DELETE"):
            raise Refuse(409, f"Load Balancer {balancer['id']} is immutable and cannot be updated.")

    def update(self, record: dict, fields: dict) -> None:
        """An empty list of tags changes nothing."""
        super().update(record, {name: value for name, value in fields.items() if (name, value) != ("tags", [])})

    def delete(self, record: dict, call: Call) -> None:
        self.remove(record)

    def remove(self, record: dict) -> None:
        for kind, child in self.children(record):
            self.others[kind].remove(child)
        self.store.remove(self.kind, record)


class LoadBalancers(Octavia):
    kind, singular = "load_balancer", "loadbalancer"
    path, plural = "/v2/lbaas/loadbalancers", "loadbalancers"

    def balancer_of(self, record: dict) -> dict:
        return record

    def children(self, record: dict) -> list[tuple[str, dict]]:
        return [(k, child) for k in ("listener", "pool") for child in self.store.all(k, loadbalancers=ids([record]))]

    def derived(self, record: dict) -> dict:
        return {f"{kind}s": ids(self.store.all(kind, loadbalancers=ids([record]))) for kind in ("listener", "pool")}

    def wrapped(self, record: dict, call: Call) -> dict:
        """The reply to a create holds the children whole."""
        shown = self.shown(record, call)
        for pool in shown["pools"] if call.method == "POST" else ():
            pool.update(self.others["pool"].shown(self.store.get("pool", pool["id"]), call))
            pool["healthmonitor"] = self.store.get("health_monitor", pool["healthmonitor_id"])
        return {self.singular: shown}

    def create(self, fields: dict, call: Call) -> dict:
        if fields.get("provider", "lab") != "lab":
            raise NotModelled
        key, listeners = str(uuid.uuid4()), fields.pop("listeners", ())
        if "vip_port_id" in fields:
            port = self.others["port"].need(fields["vip_port_id"])
        else:
            subnet = self.others["subnet"].need(fields["vip_subnet_id"])
            wish = {
                "subnet_id": subnet["id"],
                **({"ip_address": fields["vip_address"]} if "vip_address" in fields else {}),
            }
            device = {"name": f"octavia-lb-{key}", "device_id": f"lb-{key}", "device_owner": "Octavia"}
            place = {"network_id": subnet["network_id"], "fixed_ips": [wish], "admin_state_up": False}
            port = self.others["port"].create({**device, **place}, call)
        address = port["fixed_ips"][0]
        vip = {"vip_port_id": port["id"], "vip_network_id": port["network_id"]}
        vip |= {"vip_address": address["ip_address"], "vip_subnet_id": address["subnet_id"]}
        balancer = super().create({**fields, **vip, "id": key}, call)
        for listener in listeners:
            self.others["listener"].create({**listener, "loadbalancer_id": key}, call)
        return balancer

    def delete(self, record: dict, call: Call) -> None:
        if self.children(record) and call.one("cascade").lower() != "true":
            raise Refuse(400, f"Validation failure: Cannot delete Load Balancer {record['id']} with children")
        self.remove(record)

    def remove(self, record: dict) -> None:
        for port in self.store.all("port", id=record["vip_port_id"], device_owner="Octavia"):
            self.others["port"].remove(port)
        super().remove(record)


class Listeners(Octavia):
    kind = singular = "listener"
    path, plural = "/v2/lbaas/listeners", "listeners"

    def children(self, record: dict) -> list[tuple[str, dict]]:
        return [("l7_policy", policy) for policy in self.store.all("l7_policy", listener_id=record["id"])]

    def derived(self, record: dict) -> dict:
        return {"l7policies": ids(self.store.all("l7_policy", listener_id=record["id"]))}

    def create(self, fields: dict, call: Call) -> dict:
        balancer, pool = (
            self.others["load_balancer"].need(fields.pop("loadbalancer_id")),
            fields.pop("default_pool", None),
        )
        listener = super().create({"default_pool_id": None, **fields, "loadbalancers": ids([balancer])}, call)
        if pool:
            self.others["pool"].create({**pool, "listener_id": listener["id"]}, call)
        return listener


class Pools(Octavia):
    kind = singular = "pool"
    path, plural = "/v2/lbaas/pools", "pools"

    def children(self, record: dict) -> list[tuple[str, dict]]:
        members = [("member", member) for member in self.store.all("member", _parent=record["id"])]
        return [*members, *(("health_monitor", m) for m in self.store.all("health_monitor", pools=ids([record])))]

    def derived(self, record: dict) -> dict:
        monitors = self.store.all("health_monitor", pools=ids([record]))
        return {
            "listeners": ids(self.store.all("listener", default_pool_id=record["id"])),
            "members": ids(self.store.all("member", _parent=record["id"])),
            "healthmonitor_id": monitors[0]["id"] if monitors else None,
        }

    def create(self, fields: dict, call: Call) -> dict:
        members, monitor = fields.pop("members", ()), fields.pop("healthmonitor", None)
        listener = self.others["listener"].need(fields.pop("listener_id")) if "listener_id" in fields else {}
        balancers = listener.get("loadbalancers") or [{"id": fields["loadbalancer_id"]}]
        fields.pop("loadbalancer_id", None)
        pool = super().create({**fields, "loadbalancers": balancers}, call)
        listener["default_pool_id"] = pool["id"]
        for member in members:
            self.others["member"].create(member, Call(parent=pool["id"]))
        if monitor:
            self.others["health_monitor"].create({**monitor, "pool_id": pool["id"]}, call)
        return pool

    def delete(self, record: dict, call: Call) -> None:
        if policies := self.store.all("l7_policy", redirect_pool_id=record["id"]):
            raise Refuse(409, f"Pool {record['id']} is in use by L7 policy {policies[0]['id']}")
        for listener in self.store.all("listener", default_pool_id=record["id"]):
            listener["default_pool_id"] = None
        self.remove(record)


class Nested(Octavia):
    def balancer_of(self, record: dict) -> dict:
        parent = self.store.get(self.parent_kind, record["_parent"])
        return self.others[self.parent_kind].balancer_of(parent)

    def create(self, fields: dict, call: Call) -> dict:
        return super().create({**fields, "_parent": call.parent}, call)


class Members(Nested):
    kind = singular = "member"
    path, plural, parent_kind = "/v2/lbaas/pools/([^/]+)/members", "members", "pool"

    def create(self, fields: dict, call: Call) -> dict:
        return super().create({"subnet_id": None, **fields}, call)

    def answer_for_all(self, call: Call) -> Answer:
        """A PUT replaces the whole set."""
        if call.method != "PUT":
            return super().answer_for_all(call)
        old = {(m["address"], m["protocol_port"]): m for m in self.store.all(self.kind, _parent=call.parent)}
        for fields in call.body["members"]:
            if member := old.pop((fields["address"], fields["protocol_port"]), None):
                self.update(member, fields)
            else:
                self.create(fields, call)
        self.store.remove(self.kind, *old.values())
        return Answer(202)


class HealthMonitors(Octavia):
    kind, singular = "health_monitor", "healthmonitor"
    path, plural = "/v2/lbaas/healthmonitors", "healthmonitors"

    def balancer_of(self, record: dict) -> dict:
        return super().balancer_of(self.store.get("pool", record["pools"][0]["id"]))

    def create(self, fields: dict, call: Call) -> dict:
        pool = self.others["pool"].need(fields.pop("pool_id"))
        return super().create({**fields, "pools": ids([pool])}, call)


class L7Policies(Octavia):
    kind, singular = "l7_policy", "l7policy"
    path, plural = "/v2/lbaas/l7policies", "l7policies"

    def balancer_of(self, record: dict) -> dict:
        return super().balancer_of(self.store.get("listener", record["listener_id"]))

    def children(self, record: dict) -> list[tuple[str, dict]]:
        return [("l7_rule", rule) for rule in self.store.all("l7_rule", _parent=record["id"])]

    def derived(self, record: dict) -> dict:
        return {"rules": ids(self.store.all("l7_rule", _parent=record["id"]))}


class L7Rules(Nested):
    kind, singular = "l7_rule", "rule"
    path, plural, parent_kind = "/v2/lbaas/l7policies/([^/]+)/rules", "rules", "l7_policy"


COLLECTIONS = (LoadBalancers, Listeners, Members, Pools, HealthMonitors, L7Rules, L7Policies)
