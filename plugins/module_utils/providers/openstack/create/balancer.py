"""Plans the Kubernetes API's load balancer. Octavia accepts one change at a time, so each part waits for the last."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ....core.errors import Conflict, Refusal
from ....core.executor import Pending
from ....core.model import Resource
from ....core.text import printable, some
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.nodes import Node
from ....domain.create.spec import API_CIDRS
from ....domain.openstack import kinds
from ..client.session import Record
from ..kinds.rest import as_tag
from . import access
from .lookups import the_one
from .networking import SUBNET, Networking
from .parts import Key, Part, refuse_change
from .resource_tags import OLD_TAG_FIRST
from .settings import OpenStackCreateSettings
from .state import CreateState

ROLE = "api"
BALANCER, LISTENER, POOL, MONITOR = (
    (kind, ROLE) for kind in (kinds.LOAD_BALANCER, kinds.LISTENER, kinds.POOL, kinds.HEALTH_MONITOR)
)
_MEMBER_FIELDS = ("address", "protocol_port", "subnet_id", "name", "weight", "backup", "admin_state_up", "tags")


class Balancer:
    def __init__(self, state: CreateState, networking: Networking, ports: Sequence[Key]) -> None:
        self.state, self.spec, self.networking, self.ports = state, state.spec, networking, ports
        self.asked_provider = state.spec.settings.of(OpenStackCreateSettings).load_balancer_provider
        self.chain: list[Hashable] = [SUBNET]

    def plan(self) -> None:
        state, name = self.state, self.state.name(ROLE)
        self._check()
        retained = "load_balancer" in self.spec.retain
        provider = f"provider {self.asked_provider}" if self.asked_provider else ""
        if not self._link(Part(*BALANCER, name, self._balancer_body, [*self.chain], retained, detail=provider)):
            state.needs[kinds.PORT] += 1  # the load balancer's VIP port
        port = f"port {self.spec.api_port}"
        listener = self._link(Part(*LISTENER, name, self._listener_body, [*self.chain], settles=BALANCER, detail=port))
        if listener and listener.facts["protocol_port"] != self.spec.api_port:
            refuse_change("api_port", listener, listener.facts["protocol_port"], self.spec.api_port)
        admitted = sorted(listener.facts.get("allowed_cidrs") or ()) if listener else []
        option = access.option_behind(state, API_CIDRS)
        if listener and BALANCER in state.own and option and admitted != self._admitted():
            if dropped := sorted(set(admitted) - set(self._admitted())):
                self.spec.refuse_removal_by_template(option, f"{some(dropped)} from {listener.label}")
            updates = [Update("allowed_cidrs", *(", ".join(c) or "any address" for c in (admitted, self._admitted())))]
            change = PlannedChange("admit", "update", kinds.LISTENER, name, self._admit, [*self.chain], updates=updates)
            state.changes.append(change)
            self.chain.append(change.key)
        pool = self._link(Part(*POOL, name, self._pool_body, [*self.chain], settles=BALANCER))
        self._link(Part(*MONITOR, name, self._monitor_body, [*self.chain], settles=BALANCER))
        members = [m for m in state.graph.of_kind(kinds.MEMBER) if pool and m.facts["pool_id"] == pool.id]
        if any(port not in state.own for port in self.ports) or self._differ(members) or self._need_tags(members):
            state.changes.append(self._members_change(name, members, is_new=not pool))

    def _members_change(self, name: str, members: Sequence[Resource], is_new: bool) -> PlannedChange:
        wanted = [node.name_in(self.spec.name) for _, role in self.ports if (node := Node.from_role(role))]
        change = PlannedChange("members", "create", "members", name, self._set_members, [*self.chain, *self.ports])
        if is_new:
            return replace(change, detail=", ".join(wanted), part_of=BALANCER)
        present = ", ".join(sorted(member.name for member in self.state.ours(members)))
        moves = any(port not in self.state.own for port in self.ports) or self._differ(members)
        updates = [Update("nodes", present or "none", ", ".join(wanted))] if moves else []
        updates += dict.fromkeys(each for m in self.state.ours(members) for each in self.state.tags.updates(m))
        return replace(change, action="update", updates=updates)

    def _need_tags(self, members: Sequence[Resource]) -> bool:
        return any(map(self.state.tags.change, self.state.ours(members)))

    def _link(self, part: Part) -> Resource | None:
        self.chain.append(part.key)
        return self.state.ensure(part)

    def _check(self) -> None:
        if kinds.LOAD_BALANCER not in self.state.kinds:
            raise Refusal("This cloud has no load balancer service.", "Set master_lb_enabled=false.")
        balancer = self.state.own.get(BALANCER)
        if balancer is None:
            if self.asked_provider:
                offered = self.state.client.pages("octavia", "/lbaas/providers", "providers")
                the_one("load_balancer_provider", self.asked_provider, ({**p, "id": p["name"]} for p in offered))
        elif self.asked_provider not in ("", balancer.facts["provider"]):
            refuse_change("load_balancer_provider", balancer, balancer.facts["provider"], self.asked_provider)
        elif balancer.state == "ERROR":
            raise Refusal(
                printable(f"The {balancer.label} is in ERROR."),
                "Ask an admin to fail it over, or delete it and run again.",
            )

    @property
    def _is_ovn(self) -> bool:
        return bool(self.state.own[BALANCER].facts["provider"] == "ovn")

    def _admitted(self) -> list[str]:
        """The listener's allowed_cidrs.

        An amphora hides the client's address from the security groups, so the listener must filter. The subnet is
        always included, because an empty list admits everyone. OVN keeps the client's address and needs no list.
        """
        subnet = self.networking.cidr
        same_family = {cidr for cidr in self.spec.api_allowed_cidrs if (":" in cidr) == (":" in subnet)}
        return [] if self._is_ovn else sorted({subnet, *same_family})

    def _balancer_body(self) -> Record:
        provider = {"provider": self.asked_provider} if self.asked_provider else {}
        return {"vip_subnet_id": self.networking.subnet_id, **provider}

    def _listener_body(self) -> Record:
        body = {"loadbalancer_id": self.state.id_of(*BALANCER), "protocol": "TCP", "protocol_port": self.spec.api_port}
        return body if self._is_ovn else {**body, "allowed_cidrs": self._admitted()}

    def _pool_body(self) -> Record:
        algorithm = "SOURCE_IP_PORT" if self._is_ovn else "ROUND_ROBIN"
        return {"listener_id": self.state.id_of(*LISTENER), "protocol": "TCP", "lb_algorithm": algorithm}

    def _monitor_body(self) -> Record:
        return {"pool_id": self.state.id_of(*POOL), "type": "TCP", "delay": 10, "timeout": 5, "max_retries": 3}

    def _admit(self) -> Pending:
        body = {"listener": {"allowed_cidrs": self._admitted()}}
        self.state.write("octavia", "PUT", f"/lbaas/listeners/{self.state.id_of(*LISTENER)}", body)
        return self.state.settling(BALANCER)

    def _addresses(self) -> dict[str, str]:
        return {port.handles[0]: port.name for port in map(self.state.own.__getitem__, self.ports)}

    def _differ(self, members: Sequence[Resource]) -> bool:
        wanted = self._addresses().keys()
        serving = {member.facts["address"] for member in members if member.facts["protocol_port"] == self.spec.api_port}
        return bool(wanted - serving or {member.facts["address"] for member in self.state.ours(members)} - wanted)

    def _set_members(self) -> Pending:
        """Octavia replaces the whole member list, so the request includes the members that someone else added."""
        state, path = self.state, f"/lbaas/pools/{self.state.id_of(*POOL)}/members"
        members = list(state.kinds[kinds.MEMBER].under({"pool_id": state.id_of(*POOL)}))  # type: ignore[attr-defined]
        if self._differ(members) or self._need_tags(members):
            wanted, ours = self._addresses(), state.ours(members)
            staying = [member.facts for member in members if member not in ours]
            staying += [{**m.facts, "tags": state.tags.next_list(m)} for m in ours if m.facts["address"] in wanted]
            entries = [
                {field: facts[field] for field in _MEMBER_FIELDS if facts.get(field) is not None} for facts in staying
            ]
            served = {entry["address"] for entry in entries if entry["protocol_port"] == self.spec.api_port}
            tags = [*map(as_tag, self.spec.marks_for(ROLE)), *state.tags.as_tags]
            common = {"protocol_port": self.spec.api_port, "tags": tags}
            entries += [{"address": ip, "name": name, **common} for ip, name in wanted.items() if ip not in served]
            state.write("octavia", "PUT", path, {"members": entries})
            if any(state.tags.next_list(member) != state.tags.result(member) for member in ours):
                raise Conflict(OLD_TAG_FIRST)
        return state.settling(BALANCER)
