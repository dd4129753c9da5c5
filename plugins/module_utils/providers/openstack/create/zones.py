"""Chooses each new node's availability zone, and the zone of its volumes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ....core.errors import Refusal
from ....core.model import Resource
from ....core.text import printable, some
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.nodes import Node, spread
from ....domain.create.spec import BASTION, NodeGroup
from ....domain.openstack import kinds
from .lookups import Lookups
from .resource_tags import LONGEST_TAG, write_metadata
from .server_metadata import ZONE, ZONES, listed_zones
from .state import CreateState

OPTIONS = frozenset({"availability_zone", "availability_zones"})


def _allowed(group: NodeGroup) -> tuple[str, ...]:
    return group.availability_zones or tuple(filter(None, [group.availability_zone]))


class ZonePlanner:
    def __init__(self, state: CreateState, lookups: Lookups) -> None:
        self.state, self.lookups = state, lookups
        # The zone of each node that exists or is planned. Empty lets Nova choose.
        self.of: dict[Node, str] = {
            node: server.facts.get("OS-EXT-AZ:availability_zone") or server.seen_metadata.get(ZONE, "")
            for node, server in state.node_parts(kinds.SERVER)
        }

    def place(self, group: NodeGroup, disks: dict[Node, Sequence[Resource]]) -> None:
        """`disks` has every wanted node of the group, with the existing volumes that a new one gets."""
        self._check(group, [node for node in disks if node in self.of])
        new = [node for node in disks if node not in self.of]
        held = {node: zone for node in new if (zone := self._zone_of_disks(node, group, disks[node]))}
        self.of |= spread(list(disks), _allowed(group), {**self.of, **held})
        for zone in filter(None, {self.of[node] for node in new}):
            self.lookups.check_zone(zone, "availability_zones" if group.availability_zones else "availability_zone")

    def _check(self, group: NodeGroup, existing: Sequence[Node]) -> None:
        if "availability_zones" not in group.given or not group.availability_zones:
            return
        for zone in group.availability_zones:
            self.lookups.check_zone(zone, "availability_zones")
        if len(listed_zones(group)) > LONGEST_TAG:
            raise Refusal(f"The zones of {group.name} have more than {LONGEST_TAG} characters.", "List fewer zones.")
        outside = [node for node in existing if self.of[node] not in ("", *group.availability_zones)]
        if outside and group.name != BASTION:
            names = some(f"{node.name_in(self.state.spec.name)} in {self.of[node]}" for node in outside)
            self.state.warnings.append(
                f"A node keeps its zone, even one that availability_zones does not list: {names}. "
                "To move it, raise the count, and then lower it again."
            )

    def _zone_of_disks(self, node: Node, group: NodeGroup, disks: Sequence[Resource]) -> str:
        """A node returns to the zone of its volumes. If Cinder's zones are not Nova's, that is only a preference."""
        allowed = _allowed(group)
        for disk in disks:
            zone = disk.facts.get("availability_zone")
            if len(self.lookups.volume_zones) > 1 and zone in self.lookups.compute_zones:
                if allowed and zone not in allowed and OPTIONS & group.given:
                    raise Refusal(
                        printable(
                            f"The {disk.label} is in zone {zone}, but {node.name_in(self.state.spec.name)} "
                            f"may be only in {some(allowed)}."
                        ),
                        printable(f"Add {zone} to availability_zones, or delete the volume if you do not need it."),
                    )
                return str(zone)
        earlier = (disk.seen_metadata[ZONE] for disk in disks if ZONE in disk.seen_metadata)
        return next((zone for zone in earlier if zone in (allowed or self.lookups.compute_zones)), "")

    def for_volumes(self, node: Node) -> str:
        """The node's zone if Cinder has one of that name. Many clouds have one Cinder zone for all of Nova's."""
        return self.of[node] if self.of[node] and self.of[node] in self.lookups.volume_zones else ""

    def plan_record(self, node: Node, group: NodeGroup, server: Resource) -> None:
        """Keeps the group's zones on its servers, for a later run that leaves availability_zones out."""
        old, new = server.seen_metadata.get(ZONES, ""), listed_zones(group)
        if old != new and OPTIONS & group.given and self.state.is_editable(server):
            kind, values = self.state.kinds[kinds.SERVER], {ZONES: new} if new else {}
            run = partial(write_metadata, kind, server, values, () if new else [ZONES])
            updates, after = [Update("zones for new nodes", old, new)], [(kinds.SERVER, node.role)]
            self.state.changes.append(
                PlannedChange(("zones", node.role), "update", kinds.SERVER, server.name, run, after, updates=updates)
            )
