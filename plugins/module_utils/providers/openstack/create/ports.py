"""Each node's port, with the user's own security groups and the allowed address pairs.

The cloud controller adds groups and pairs to these ports too, so a run removes only those that create added.
"""

from __future__ import annotations

import ipaddress
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ....core.errors import Refusal
from ....core.model import Ref, Resource
from ....core.text import printable, some
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.nodes import Node
from ....domain.create.spec import BASTION, CONTROL_PLANE, NodeGroup
from ....domain.openstack import kinds
from ..client.session import Record
from ..kinds.neutron import if_unchanged
from ..kinds.neutron_extensions import lacks
from . import firewall
from .lookups import Lookups
from .networking import SUBNET, Networking
from .parts import Part
from .state import CreateState
from .written import MOST_VALUES, Written

GROUPS, PAIRS = "security_groups", "allowed_address_pairs"
_WRITTEN = {GROUPS: Written("cluster-own-groups"), PAIRS: Written("cluster-own-pairs")}
_NOUNS = {GROUPS: "security group", PAIRS: "allowed address pair"}


class _PortChange(NamedTuple):
    add: list[str]
    remove: list[str]


def _present(port: Resource, field: str) -> dict[str, Any]:
    """Each group's id or each pair's range, with its value in the port's record."""
    values = port.facts.get(field) or ()
    if field == GROUPS:
        return {group_id: group_id for group_id in values}
    # A pair with another MAC address is not one of ours, and does not stand in for one.
    own_mac = (port.facts["mac_address"], None)
    return {
        str(ipaddress.ip_network(pair["ip_address"], strict=False))
        if pair.get("mac_address") in own_mac
        else str(pair): pair
        for pair in values
    }


def added_to(port: Resource, field: str) -> tuple[str, ...]:
    """The groups or pairs that an earlier run added to this port."""
    return tuple(sorted(_WRITTEN[field].among(_present(port, field), port)))


def _sent(field: str, values: Sequence[str]) -> list[Any]:
    return list(values) if field == GROUPS else [{"ip_address": cidr} for cidr in values]


def _change(port: Resource, field: str, wanted: Sequence[str]) -> _PortChange:
    add = [value for value in wanted if value not in _present(port, field)]
    return _PortChange(add, [value for value in added_to(port, field) if value not in wanted])


class PortPlanner:
    def __init__(self, state: CreateState, lookups: Lookups, networking: Networking) -> None:
        self.state, self.spec, self.lookups, self.networking = state, state.spec, lookups, networking
        # Each change that adds address pairs, with the number of pairs that its port will have.
        self.pair_counts: dict[Hashable, int] = {}

    def check(self) -> None:
        pairs = self.spec.allowed_address_pairs
        if pairs and lacks(self.state.client, "allowed-address-pairs"):
            raise Refusal("This cloud's Neutron has no allowed address pairs.", "Leave allowed_address_pairs out.")
        if max(len(pairs), *(len(group.security_groups) for group in self.spec.groups)) > MOST_VALUES:
            raise Refusal(
                "security_groups or allowed_address_pairs is too long.", f"Give at most {MOST_VALUES} of each."
            )
        if public := [cidr for cidr in pairs if PAIRS in self.spec.given and ipaddress.ip_network(cidr).is_global]:
            self.state.warnings.append(
                f"allowed_address_pairs has the public range {some(public)}. Neutron counts a pair as one of the "
                "nodes, so that range can reach every port of every node. Use a private range if you can."
            )

    def plan(self, node: Node, group: NodeGroup) -> None:
        state, key, name = self.state, (kinds.PORT, node.role), node.name_in(self.spec.name)
        existing = state.own.get(key)
        given = {GROUPS: GROUPS in group.given, PAIRS: PAIRS in self.spec.given}
        wanted = {field: self._wanted(field, group) for field in given if given[field] or not existing}
        records = [mark for field, values in wanted.items() for mark in _WRITTEN[field].mark_for(values)]
        detail = ", ".join(f"{_NOUNS[field]} {self._name(v)}" for field, values in wanted.items() for v in values)
        after = [SUBNET, *((firewall.KIND, role) for role in firewall.groups_of(node.group))]
        body, server = partial(self._body, node, wanted), (kinds.SERVER, node.role)
        state.ensure(Part(*key, name, body, after, detail=detail, part_of=server, tags=records))
        if not existing and wanted[PAIRS]:
            self.pair_counts[key] = len(wanted[PAIRS])
        if existing and (updates := self._updates(existing, group, wanted)):
            step, run = ("port access", node.role), partial(self._update, existing, wanted)
            state.changes.append(PlannedChange(step, "update", kinds.PORT, name, run, [key], updates=updates))
            add, remove = _change(existing, PAIRS, wanted.get(PAIRS, ()))
            if add:
                self.pair_counts[step] = len(_present(existing, PAIRS)) + len(add) - len(remove)

    def _wanted(self, field: str, group: NodeGroup) -> list[str]:
        if field == PAIRS:
            return [] if group.name == BASTION else list(self.spec.allowed_address_pairs)
        ids = list(dict.fromkeys(self.lookups.security_group(entry)["id"] for entry in group.security_groups))
        for (kind, _), own in self.state.own.items():
            if kind == firewall.KIND and own.id in ids:
                raise Refusal(
                    printable(f"security_groups names {own.label}, which is one of the cluster's own groups."),
                    "Take it out. Each node gets the cluster's groups that it needs.",
                )
        return ids

    def _name(self, value: str) -> str:
        group = self.state.graph.get(Ref(firewall.KIND, value))
        return group.name if group else value

    def _updates(self, port: Resource, group: NodeGroup, wanted: dict[str, list[str]]) -> list[Update]:
        updates = []
        for field, values in wanted.items():
            add, remove = ([*map(self._name, side)] for side in _change(port, field, values))
            if remove:
                what = f"{_NOUNS[field]} {some(remove)} from {port.label}"
                self.spec.refuse_removal_by_template(self._option(field, group), what)
            updates += [Update(_NOUNS[field], "", name) for name in add]
            updates += [Update(_NOUNS[field], name, "") for name in remove]
            if not (add or remove) and _WRITTEN[field].marks_on(port) != _WRITTEN[field].mark_for(values):
                updates.append(Update("mark", "", _WRITTEN[field].key))
        return updates

    def _option(self, field: str, group: NodeGroup) -> str:
        """The option that most likely gives the group this value. A variable counts before the template."""
        own = {CONTROL_PLANE: f"master_{GROUPS}", BASTION: f"bastion_{GROUPS}"}.get(group.name, "node_groups")
        options = [option for option in ([own, GROUPS] if field == GROUPS else [PAIRS]) if option in self.spec.given]
        return min(options, key=lambda option: option not in self.spec.variables)

    def _body(self, node: Node, wanted: dict[str, list[str]]) -> Record:
        own = [self.state.id_of(firewall.KIND, role) for role in firewall.groups_of(node.group)]
        return {
            "network_id": self.networking.network_id,
            "fixed_ips": [{"subnet_id": self.networking.subnet_id}],
            GROUPS: [*own, *wanted[GROUPS]],
            **({PAIRS: _sent(PAIRS, wanted[PAIRS])} if wanted[PAIRS] else {}),
        }

    def _update(self, planned: Resource, wanted: dict[str, list[str]]) -> None:
        """The new record comes first and the old one goes last, so that a killed run forgets nothing."""
        kind = self.state.kinds[kinds.PORT]
        records = [mark for field, values in wanted.items() for mark in _WRITTEN[field].mark_for(values)]
        for record in records:
            if record not in planned.seen_tags:
                kind.add_tag(planned, record)
        for port in kind.reread([planned]):
            body: Record = {}
            for field, values in wanted.items():
                add, remove = _change(port, field, values)
                staying = [record for value, record in _present(port, field).items() if value not in remove]
                body |= {field: [*staying, *_sent(field, add)]} if add or remove else {}
            if body:
                kind.client.request("neutron", "PUT", kind.path_of(port), {"port": body}, headers=if_unchanged(port))
            old = [mark for field in wanted for mark in _WRITTEN[field].marks_on(port) if mark not in records]
            kind.drop_tags(port, old)
