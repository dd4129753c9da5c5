"""Each node's data volumes. Create makes, grows and attaches them, and never deletes or detaches one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ....core import marks
from ....core.errors import CloudError, Refusal
from ....core.executor import Pending
from ....core.model import Ref, Resource
from ....core.text import printable, some
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.nodes import Node, Sizing, passed_over
from ....domain.create.spec import DataVolume, NodeGroup
from ....domain.openstack import kinds
from ..client.session import nova_version, segment
from .lookups import Lookups
from .parts import Key, Part, refuse_change
from .quota import need_storage
from .resource_tags import write_metadata
from .root_volumes import empty_disk
from .server_metadata import ZONE
from .state import CreateState
from .volume_marks import VOLUME_ID, data_role, holder_of
from .zones import ZonePlanner

# The first versions that attach a multiattach volume, and that grow an attached one (Queens and Pike).
ATTACHING_NOVA = "2.60"
_GROWING_CINDER = {"OpenStack-API-Version": "volume 3.42"}
_GROW, _ATTACH, _MARK = "grow", "attach", "mark"
_UNUSABLE = ("error", "maintenance", "awaiting-transfer")


def _servers(volume: Resource) -> set[str]:
    """The servers that the volume is attached to, or is being attached to."""
    return {link.source.id for link in volume.links if link.source.kind == kinds.SERVER}


def _as_entry(name: str, volume: Resource) -> DataVolume:
    return DataVolume(name, volume.facts["size"], volume.facts["volume_type"] or "")


def _require_attachable(server: Resource, entry: DataVolume) -> None:
    if server.facts.get("locked") or server.state not in ("ACTIVE", "BUILD", "PAUSED", "SHUTOFF"):
        state = "locked" if server.facts.get("locked") else server.state
        raise Refusal(
            printable(f"The data volume {entry.name} cannot be attached to {server.label}, which is {state}."),
            "Unlock, start or repair that server, and run again.",
        )


def existing_of(state: CreateState, node: Node) -> dict[str, Resource]:
    holders = ((holder_of(role), found) for (kind, role), found in list(state.own.items()) if kind == kinds.VOLUME)
    return {holder[1]: found for holder, found in holders if holder and holder[0] == node}


def attached_entries(state: CreateState, node: Node, server: Resource) -> tuple[DataVolume, ...]:
    return tuple(
        _as_entry(name, found) for name, found in existing_of(state, node).items() if server.id in _servers(found)
    )


class CinderDataVolumes:
    def __init__(self, state: CreateState, lookups: Lookups, zones: ZonePlanner) -> None:
        self.state, self.lookups, self.zones = state, lookups, zones
        self._planned: set[Key] = set()

    def _entries(self, node: Node, group: NodeGroup) -> Sequence[DataVolume]:
        """With data_volumes left out, a node stays as it is, and a new one gets its own back and the group's."""
        if "data_volumes" in group.given:
            return group.data_volumes
        if (kinds.SERVER, node.role) in self.state.own:
            return ()
        own = {name: _as_entry(name, found) for name, found in existing_of(self.state, node).items()}
        return list(({entry.name: entry for entry in group.data_volumes} | own).values())

    def keys(self, node: Node, group: NodeGroup) -> list[Key]:
        return [(kinds.VOLUME, data_role(node, entry.name)) for entry in self._entries(node, group)]

    def steps(self, node: Node, group: NodeGroup) -> list[Key]:
        """What a new server must wait for."""
        return [step for key in self.keys(node, group) for step in (key, (_GROW, key[1]))]

    def plan(self, node: Node, group: NodeGroup) -> None:
        entries, server = self._entries(node, group), self.state.own.get((kinds.SERVER, node.role))
        if entries and kinds.VOLUME not in self.state.kinds:
            raise Refusal("This cloud has no volume service.", "Leave data_volumes out.")
        for entry in entries:
            self._plan_volume(node, entry, server)
        listed = {entry.name for entry in entries}
        for name, volume in existing_of(self.state, node).items() if "data_volumes" in group.given else ():
            if name not in listed and (not server or server.id in _servers(volume)):
                self.state.warnings.append(
                    f"data_volumes of {group.name} does not list {name}, so the {volume.label} "
                    f"{'stays attached' if server else 'is not attached to the new node'}. "
                    "If you no longer need its data, delete the volume yourself."
                )

    def plan_rest(self, sizing: Sizing, new: Sequence[Node]) -> None:
        """Keeps the tags of the other data volumes current, since they still cost money."""
        state = self.state
        holders = ((holder_of(role), found) for (kind, role), found in state.own.items() if kind == kinds.VOLUME)
        state.warnings += passed_over(sizing, new, [(holder[0], found.name) for holder, found in holders if holder])
        ours = {server.id for _, server in state.node_parts(kinds.SERVER)}
        for key, volume in list(state.own.items()):
            is_idle = key[0] == kinds.VOLUME and holder_of(key[1]) and key not in self._planned
            if (
                is_idle
                and _servers(volume) <= ours
                and not volume.state.startswith(_UNUSABLE)
                and (state.tags.change(volume) or state.marking.takes_over(volume))
            ):
                state.ensure(Part(*key, volume.name, dict))
        if staying := [volume.name for node in sizing.departing for volume in existing_of(state, node).values()]:
            state.warnings.append(
                f"The data volumes of the nodes that go will stay: {some(staying, 10)}. "
                "The next node of the same name gets them back."
            )

    def _plan_volume(self, node: Node, entry: DataVolume, server: Resource | None) -> None:
        state, role = self.state, data_role(node, entry.name)
        key, name = (kinds.VOLUME, role), f"{node.name_in(state.spec.name)}-{entry.name}"
        self._planned.add(key)
        volume = state.own.get(key)
        is_attached = bool(volume and server and server.id in _servers(volume))
        if volume:
            self._check(volume, node, entry, is_attached)
        else:
            need_storage(state, self.lookups.type_name(entry.type, "The type in data_volumes"), entry.size)
        zone = "" if volume else self.zones.for_volumes(node)
        body = partial(empty_disk, state, entry.size, entry.type, zone, self.zones.of[node])
        facts = (f"data volume {entry.name}", f"{entry.size} GiB", entry.type, zone and f"zone {zone}")
        whole = None if server else (kinds.SERVER, node.role)
        state.ensure(Part(*key, name, body, detail=", ".join(filter(None, facts)), part_of=whole))

        def update(step: str, run: Callable[[], Pending | None], after: list[Key], change: Update) -> None:
            shown = volume.name if volume else name
            state.changes.append(PlannedChange((step, role), "update", key[0], shown, run, after, updates=[change]))

        if volume and (volume.facts["size"] < entry.size):
            need_storage(state, volume.facts["volume_type"], entry.size, grown_from=volume.facts["size"])
            sizes = Update("size", f"{volume.facts['size']} GiB", f"{entry.size} GiB")
            update(_GROW, partial(self._grow, key, entry.size), [key], sizes)
        if server and not (volume and is_attached and volume.state not in ("reserved", "attaching")):
            _require_attachable(server, entry)
            after = [key, (_GROW, role), (kinds.SERVER, node.role)]
            update(_ATTACH, partial(self._attach, key, node), after, Update("attachment to", "", server.name))
        elif volume and is_attached and VOLUME_ID not in volume.seen_metadata:  # someone attached it by hand
            update(_MARK, partial(self.mark_as_data, node, [key]), [key], Update("mark", "", VOLUME_ID))

    def _check(self, volume: Resource, node: Node, entry: DataVolume, is_attached: bool) -> None:
        size, actual = volume.facts["size"], volume.facts["volume_type"]
        if entry.size < size:
            fix = f"A volume cannot shrink. Give {entry.name} a size of {size} or more."
            refuse_change("A size in data_volumes", volume, f"{size} GiB", entry.size, fix)
        if entry.type not in ("", actual) and self.lookups.type_name(entry.type, "The type in data_volumes") != actual:
            fix = (
                "Restore the type, or first move the data with `openstack volume set --type --retype-policy on-demand`."
            )
            refuse_change("A type in data_volumes", volume, actual, entry.type, fix)
        if is_attached and entry.size == size:
            return
        wanted_by = f"The {volume.label} is the data volume {entry.name} of {node.name_in(self.state.spec.name)}"
        fix = f"or take its {marks.ROLE} mark out of its metadata and description, so that the node gets a new one."
        # A server that never came up is deleted before anything is attached.
        others = [Ref(kinds.SERVER, id) for id in sorted(_servers(volume)) if not is_attached]
        holders = [self.state.graph.label(ref) for ref in others if ref not in self.state.broken]
        if holders or (volume.facts["attachments"] and not _servers(volume)):
            where = some(holders) or "a host outside Nova"
            raise Refusal(printable(f"{wanted_by}, but it is attached to {where}."), f"Detach it there, {fix}")
        if volume.state.startswith(_UNUSABLE):
            raise Refusal(printable(f"{wanted_by}, but its status is {volume.state}."), f"Have it repaired, {fix}")

    def mark_as_data(self, node: Node, keys: Sequence[Key]) -> None:
        """Runs before a server can write to the volumes."""
        for key in keys:
            volume, zone = self.state.own[key], self.zones.of[node]
            values = {marks.ROLE: key[1], VOLUME_ID: volume.id, **({ZONE: zone} if zone else {})}
            if not values.items() <= volume.seen_metadata.items():
                write_metadata(self.state.kinds[kinds.VOLUME], volume, values)

    def _fresh(self, key: Key) -> Resource:
        for volume in self.state.kinds[kinds.VOLUME].reread([self.state.own[key]]):
            return volume
        raise CloudError("it was deleted during this run")

    def _grow(self, key: Key, size: int) -> Pending:
        volume = self._fresh(key)
        if volume.facts["size"] < size and volume.state != "extending":
            path, headers = f"/volumes/{segment(volume.id)}/action", _GROWING_CINDER if _servers(volume) else {}
            self.state.write("cinder", "POST", path, {"os-extend": {"new_size": size}}, headers)
        return Pending(self._watch, (key, size))

    def _attach(self, key: Key, node: Node) -> Pending:
        server_id = self.state.id_of(kinds.SERVER, node.role)
        volume = self._fresh(key)
        if server_id not in _servers(volume):
            self.mark_as_data(node, [key])
            path, body = f"/servers/{segment(server_id)}/os-volume_attachments", {"volumeId": volume.id}
            headers = nova_version(ATTACHING_NOVA) if volume.facts.get("multiattach") else {}
            self.state.write("nova", "POST", path, {"volumeAttachment": body}, headers)
        return Pending(self._watch, (key, 0))

    def _watch(self, waited: Mapping[tuple[Key, int], float]) -> dict[tuple[Key, int], Exception | None]:
        """Each token is a volume, with the size that it grows to, or 0 if it is being attached."""
        own = self.state.own
        fresh = {found.id: found for found in self.state.kinds[kinds.VOLUME].reread([own[key] for key, _ in waited])}
        settled: dict[tuple[Key, int], Exception | None] = {}
        for key, size in waited:
            volume = fresh.get(own[key].id)
            if volume is None:
                settled[key, size] = CloudError("it was deleted during this run")
            elif volume.state not in ("extending", "reserved", "attaching"):
                is_done = volume.facts["size"] >= size if size else volume.state == "in-use"
                problem = f"it is {volume.state} with {volume.facts['size']} GiB; see `openstack volume message list`"
                settled[key, size] = None if is_done else CloudError(problem)
        return settled
