"""The API's load balancer. Octavia takes one change at a time, so its parts form a chain."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ....core.errors import Refusal
from ....core.executor import Pending
from ....core.model import Resource
from ....core.text import printable, some
from ....domain.create.builder import Change
from ..client.session import Record
from ..kinds.rest import as_tag
from .build_state import BuildState, Key, Part, refuse_change
from .lookups import the_one
from .networking import SUBNET, Networking

ROLE = "api"
BALANCER, LISTENER, POOL, MONITOR = ((kind, ROLE) for kind in ("load_balancer", "listener", "pool", "health_monitor"))
_MEMBER_FIELDS = ("address", "protocol_port", "subnet_id", "name", "weight", "backup", "admin_state_up", "tags")


class Balancer:
    def __init__(self, site: BuildState, networking: Networking, ports: Sequence[Key]) -> None:
        self.site, self.spec, self.networking, self.ports = site, site.spec, networking, ports
        self.asked_provider = site.spec.options.get("load_balancer_provider", "")
        self.chain: list[Hashable] = [SUBNET]

    def plan(self) -> None:
        site, name = self.site, self.site.name(ROLE)
        self._check()
        retained = "load_balancer" in self.spec.retain
        if not self._link(Part(*BALANCER, name, self._balancer_body, [*self.chain], retained)):
            site.needs["port"] += 1  # the VIP's
        listener = self._link(Part(*LISTENER, name, self._listener_body, [*self.chain], settles=BALANCER))
        if listener and listener.facts["protocol_port"] != self.spec.api_port:
            refuse_change("api_port", listener, listener.facts["protocol_port"], self.spec.api_port)
        admitted = sorted(listener.facts.get("allowed_cidrs") or ()) if listener else []
        if listener and BALANCER in site.own and "allowed_cidrs" in self.spec.options and admitted != self._admitted():
            if dropped := sorted(set(admitted) - set(self._admitted())):
                self.spec.refuse_removal_by_template("allowed_cidrs", f"{some(dropped)} from {listener.label}")
            change = Change("admit", "update", "listener", name, self._admit, [*self.chain], "allowed_cidrs")
            site.changes.append(change)
            self.chain.append(change.key)
        pool = self._link(Part(*POOL, name, self._pool_body, [*self.chain], settles=BALANCER))
        self._link(Part(*MONITOR, name, self._monitor_body, [*self.chain], settles=BALANCER))
        members = [m for m in site.graph.of_kind("member") if pool and m.facts["pool_id"] == pool.id]
        if any(port not in site.own for port in self.ports) or self._differ(members):
            action, after = "update" if pool else "create", [*self.chain, *self.ports]
            site.changes.append(Change("members", action, "members", name, self._set_members, after))

    def _link(self, part: Part) -> Resource | None:
        self.chain.append(part.key)
        return self.site.ensure(part)

    def _check(self) -> None:
        if "load_balancer" not in self.site.kinds:
            raise Refusal("This cloud has no load balancer service.", "Set master_lb_enabled=false.")
        balancer = self.site.own.get(BALANCER)
        if balancer is None:
            if self.asked_provider:
                offered = self.site.client.pages("octavia", "/lbaas/providers", "providers")
                the_one("load_balancer_provider", self.asked_provider, ({**p, "id": p["name"]} for p in offered))
        elif self.asked_provider not in ("", balancer.facts["provider"]):
            refuse_change("load_balancer_provider", balancer, balancer.facts["provider"], self.asked_provider)
        elif balancer.state == "ERROR":
            raise Refusal(
                printable(f"{balancer.label} is in ERROR."), "Have it failed over, or delete it and run again."
            )

    @property
    def _is_ovn(self) -> bool:
        return self.site.own[BALANCER].facts["provider"] == "ovn"

    def _admitted(self) -> list[str]:
        """An amphora hides the client from the security groups, and an empty list admits all. OVN hides nothing."""
        subnet = self.networking.cidr
        same_family = {cidr for cidr in self.spec.allowed_cidrs if (":" in cidr) == (":" in subnet)}
        return [] if self._is_ovn else sorted({subnet, *same_family})

    def _balancer_body(self) -> Record:
        provider = {"provider": self.asked_provider} if self.asked_provider else {}
        return {"vip_subnet_id": self.networking.subnet_id, **provider}

    def _listener_body(self) -> Record:
        body = {"loadbalancer_id": self.site.id_of(*BALANCER), "protocol": "TCP", "protocol_port": self.spec.api_port}
        return body if self._is_ovn else {**body, "allowed_cidrs": self._admitted()}

    def _pool_body(self) -> Record:
        algorithm = "SOURCE_IP_PORT" if self._is_ovn else "ROUND_ROBIN"
        return {"listener_id": self.site.id_of(*LISTENER), "protocol": "TCP", "lb_algorithm": algorithm}

    def _monitor_body(self) -> Record:
        return {"pool_id": self.site.id_of(*POOL), "type": "TCP", "delay": 10, "timeout": 5, "max_retries": 3}

    def _admit(self) -> Pending:
        body = {"listener": {"allowed_cidrs": self._admitted()}}
        self.site.write("octavia", "PUT", f"/lbaas/listeners/{self.site.id_of(*LISTENER)}", body)
        return self.site.settling(BALANCER)

    def _addresses(self) -> dict[str, str]:
        return {port.handles[0]: port.name for port in map(self.site.own.__getitem__, self.ports)}

    def _differ(self, members: Sequence[Resource]) -> bool:
        wanted = self._addresses().keys()
        serving = {member.facts["address"] for member in members if member.facts["protocol_port"] == self.spec.api_port}
        return bool(wanted - serving or {member.facts["address"] for member in self.site.ours(members)} - wanted)

    def _set_members(self) -> Pending:
        """One request replaces the whole list, so members that someone else has added are sent along."""
        site, path = self.site, f"/lbaas/pools/{self.site.id_of(*POOL)}/members"
        members = list(site.kinds["member"].under({"pool_id": site.id_of(*POOL)}))  # type: ignore[attr-defined]
        if self._differ(members):
            wanted, ours = self._addresses(), site.ours(members)
            staying = [member.facts for member in members if member not in ours or member.facts["address"] in wanted]
            entries = [
                {field: facts[field] for field in _MEMBER_FIELDS if facts.get(field) is not None} for facts in staying
            ]
            served = {entry["address"] for entry in entries if entry["protocol_port"] == self.spec.api_port}
            common = {"protocol_port": self.spec.api_port, "tags": [as_tag(mark) for mark in self.spec.marks_for(ROLE)]}
            entries += [{"address": ip, "name": name, **common} for ip, name in wanted.items() if ip not in served]
            site.write("octavia", "PUT", path, {"members": entries})
        return site.settling(BALANCER)
