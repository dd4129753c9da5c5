"""What the cluster's folder remembers of earlier runs, so that a variable that is left out stays as it was."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace

from ....core import marks
from ....core.errors import Refusal
from ....core.model import Resource
from ....core.text import printable
from ....domain.create.spec import ClusterSpec, DataVolume, NodeGroup

# A custom attribute. Its value is JSON, in which no word counts as a mark.
ATTRIBUTE = "cluster-settings"


@dataclass(frozen=True)
class Remembered:
    resource_tags: Mapping[str, str] = field(default_factory=dict)
    # Earlier resource tags, as (key, value), that some resources may still carry.
    outdated_tags: tuple[tuple[str, str], ...] = ()
    # The next two are by the group's name.
    availability_zones: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    data_volumes: Mapping[str, tuple[DataVolume, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Resource | None) -> Remembered:
        if folder is None:
            return cls()
        try:
            noted = json.loads(next(iter(marks.values(folder, ATTRIBUTE)), "{}"))
            return cls(
                dict(noted.get("resource_tags", {})),
                tuple((key, value) for key, value in noted.get("outdated_tags", ())),
                {group: tuple(zones) for group, zones in noted.get("availability_zones", {}).items()},
                {group: tuple(DataVolume(*v) for v in found) for group, found in noted.get("data_volumes", {}).items()},
            )
        except (ValueError, TypeError, AttributeError):
            raise Refusal(
                printable(f"The custom attribute {ATTRIBUTE} of {folder.label} is not as this playbook wrote it."),
                "Clear it in vCenter. Then run again with the cluster's resource_tags, zones and data volumes.",
            ) from None

    def __str__(self) -> str:
        noted = {name: value for name, value in asdict(self).items() if value}
        return json.dumps(noted, separators=(",", ":"), sort_keys=True) if noted else ""

    def fill_in(self, spec: ClusterSpec) -> ClusterSpec:
        return replace(
            spec,
            control_plane=self._filled(spec.control_plane),
            node_groups=tuple(map(self._filled, spec.node_groups)),
            resource_tags=spec.resource_tags if "resource_tags" in spec.given else self.resource_tags,
        )

    def _filled(self, group: NodeGroup) -> NodeGroup:
        if group.given.isdisjoint({"availability_zone", "availability_zones"}):
            group = replace(group, availability_zones=self.availability_zones.get(group.name, ()))
        if "data_volumes" not in group.given:
            return replace(group, data_volumes=self.data_volumes.get(group.name, ()))
        typed = (v._replace(type=v.type or self.type_of(group.name, v.name) or "") for v in group.data_volumes)
        return replace(group, data_volumes=tuple(typed))

    def type_of(self, group: str, volume: str) -> str | None:
        return next((each.type for each in self.data_volumes.get(group, ()) if each.name == volume), None)

    def updated(self, spec: ClusterSpec) -> Remembered:
        """`spec` has been filled in. A group that it lacks keeps its entries, in case the group comes back."""
        zones = {**self.availability_zones, **{group.name: group.availability_zones for group in spec.groups}}
        volumes = {**self.data_volumes, **{group.name: group.data_volumes for group in spec.groups}}
        return Remembered(
            dict(spec.resource_tags),
            tuple(sorted({*self.outdated_tags, *self.resource_tags.items()} - {*spec.resource_tags.items()})),
            {group: listed for group, listed in zones.items() if listed},
            {group: listed for group, listed in volumes.items() if listed},
        )
