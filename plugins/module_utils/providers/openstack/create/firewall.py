"""Plans the security groups. Only the networks in the access lists can reach the cluster from outside."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ....core.errors import Gone
from ....core.model import Resource
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.spec import BASTION, CONTROL_PLANE
from ....domain.openstack import kinds
from ..client.session import Record
from . import access
from .access import NODE_PORTS, NODES, SSH
from .networking import Networking
from .parts import Part
from .state import CreateState

KIND = kinds.SECURITY_GROUP
# The change that marks lists as separate. The rules wait for it, so that a killed run cannot narrow without the mark.
_SEPARATE = "separate lists"


class Rule(NamedTuple):
    # A CIDR, or the role of one of the cluster's groups.
    source: str
    protocol: str | None = None
    ports: tuple[int | None, int | None] = (None, None)

    def __str__(self) -> str:
        low, high = self.ports
        what = f"{self.protocol} {low}" + (f"-{high}" if high != low else "") if self.protocol else "all"
        return f"{what} from {self.source}"


def groups_of(node_group: str) -> list[str]:
    return {BASTION: [BASTION], CONTROL_PLANE: [NODES, CONTROL_PLANE]}.get(node_group, [NODES])


class Firewall:
    def __init__(self, state: CreateState, networking: Networking) -> None:
        self.state, self.spec, self.networking = state, state.spec, networking
        self.roles = [NODES, CONTROL_PLANE, *([BASTION] if state.spec.bastion else [])]

    def plan(self) -> None:
        state, retained = self.state, "security_groups" in self.spec.retain
        for role in self.roles:
            tags = access.missing_tags(state) if role == NODES else []
            part = Part(KIND, role, state.name(role), dict, retained=retained, has_expiry=role == NODES, tags=tags)
            group = state.ensure(part)
            if group and tags:
                updates, run = [Update("mark", "", tag) for tag in tags], partial(self._add_tags, group, tags)
                state.changes.append(
                    PlannedChange(_SEPARATE, "update", KIND, group.name, run, [part.key], updates=updates)
                )
            missing, surplus = self._difference(role, group)
            for rule in map(self._rule, surplus):
                self.spec.refuse_removal_by_template(self._option_behind(role, rule), f"the rule that admits {rule}")
            # Neutron adds two egress rules to each new security group.
            state.needs["security_group_rule"] += len(missing) + (0 if group else 2)
            if missing or surplus:
                state.changes.append(self._change(role, missing, surplus, is_new=not group))
        state.warnings += access.warnings(state, self.networking.cidr)

    def _add_tags(self, group: Resource, tags: list[str]) -> None:
        for tag in tags:
            self.state.kinds[KIND].add_tag(group, tag)

    def _change(self, role: str, missing: list[Rule], surplus: list[Record], is_new: bool) -> PlannedChange:
        run, after = partial(self._set_rules, role), [_SEPARATE, *((KIND, other) for other in self.roles)]
        change = PlannedChange(("rules", role), "create", "security_group_rules", self.state.name(role), run, after)
        if is_new:
            return replace(change, detail=", ".join(map(str, missing)), part_of=(KIND, role))
        updates = [Update("rule", "", str(rule)) for rule in missing]
        updates += [Update("rule", str(self._rule(record)), "") for record in surplus]
        return replace(change, action="update", updates=updates)

    def _wanted(self, role: str) -> Iterator[Rule]:
        spec, subnet = self.spec, self.networking.cidr
        if role == CONTROL_PLANE:
            # Traffic from an amphora and from the health monitor has a source address in the cluster's subnet.
            sources = [*spec.api_allowed_cidrs, *([subnet] if self.spec.master_lb_enabled else [])]
            yield from (Rule(source, "tcp", (self.spec.api_port, self.spec.api_port)) for source in sources)
            return
        through_bastion = role == NODES and self.spec.bastion
        yield from (Rule(source, "tcp", SSH) for source in ([BASTION] if through_bastion else spec.ssh_allowed_cidrs))
        if role == NODES:
            yield Rule(NODES)
            # Services' load balancers reach the node ports from the subnet. A user's subnet has other hosts, so it is
            # not admitted.
            sources = [*spec.node_port_allowed_cidrs, *([] if self.networking.user_provided else [subnet])]
            yield from (Rule(source, protocol, NODE_PORTS) for source in sources for protocol in ("tcp", "udp"))

    def _option_behind(self, role: str, unwanted: Rule) -> str:
        name = access.list_behind(role, unwanted.ports[0])
        if "/" not in unwanted.source or (unwanted.ports == SSH and unwanted.source in self.spec.ssh_allowed_cidrs):
            return "bastion_enabled"
        if role == CONTROL_PLANE and unwanted.ports[0] != self.spec.api_port:
            return "api_port"
        return access.option_behind(self.state, name)

    def _rule(self, record: Record) -> Rule:
        roles = {found.id: role for (kind, role), found in list(self.state.own.items()) if kind == KIND}
        anywhere = "::/0" if record["ethertype"] == "IPv6" else "0.0.0.0/0"
        peer = record["remote_group_id"] or record.get("remote_address_group_id")
        source = roles.get(peer or "") or peer or record["remote_ip_prefix"] or anywhere
        return Rule(source, record["protocol"], (record["port_range_min"], record["port_range_max"]))

    def _difference(self, role: str, group: Resource | None) -> tuple[list[Rule], list[Record]]:
        """The missing and the surplus rules.

        A rule is surplus only if we created it and its option was not left out.
        """
        wanted = list(dict.fromkeys(self._wanted(role)))
        records = [r for r in (group.facts["security_group_rules"] if group else ()) if r["direction"] == "ingress"]
        present = set(map(self._rule, records))
        unwanted = [record for record in filter(access.is_ours, records) if self._rule(record) not in wanted]
        surplus = [record for record in unwanted if self._option_behind(role, self._rule(record)) in self.spec.given]
        return [rule for rule in wanted if rule not in present], surplus

    def _set_rules(self, role: str) -> None:
        state = self.state
        for group in state.kinds[KIND].reread([state.own[KIND, role]]):
            missing, surplus = self._difference(role, group)
            if missing:
                body = {"security_group_rules": [self._body(rule, group) for rule in missing]}
                state.client.request("neutron", "POST", "/security-group-rules", body)
            for record in surplus:
                with suppress(Gone):
                    state.client.request("neutron", "DELETE", f"/security-group-rules/{record['id']}")

    def _body(self, rule: Rule, group: Resource) -> Record:
        is_cidr = "/" in rule.source
        source = (
            {"remote_ip_prefix": rule.source} if is_cidr else {"remote_group_id": self.state.id_of(KIND, rule.source)}
        )
        return {
            "security_group_id": group.id,
            "direction": "ingress",
            "ethertype": "IPv6" if ":" in (rule.source if is_cidr else self.networking.cidr) else "IPv4",
            "protocol": rule.protocol,
            "port_range_min": rule.ports[0],
            "port_range_max": rule.ports[1],
            "description": self.state.marking.description(access.RULE_ROLE),
            **source,
        }
