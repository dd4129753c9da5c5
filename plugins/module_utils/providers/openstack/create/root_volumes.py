"""Each node's root volume, which is deleted with its server."""

from __future__ import annotations

from functools import partial

from ....core import marks
from ....core.errors import Refusal
from ....core.model import Resource
from ....core.planning.retention import retaining_mark
from ....core.text import printable
from ....domain.create.nodes import Node
from ....domain.create.spec import NodeGroup
from ....domain.openstack import kinds
from ..client.session import Record
from ..kinds.rest import metadata_value
from .lookups import Lookups
from .parts import Part, refuse_change
from .quota import need_storage
from .server_metadata import ZONE
from .state import CreateState
from .zones import ZonePlanner


def empty_disk(state: CreateState, size: int, volume_type: str, zone: str, node_zone: str) -> Record:
    """The body of a request for a root or data volume. It has the role node-disk: see `is_node_disk`."""
    own = {mark.key: metadata_value(mark) for mark in state.spec.marks_for(marks.NODE_DISK)}
    metadata = {**state.tags.as_metadata, **own, **({ZONE: node_zone} if node_zone else {})}
    body = {"size": size, "metadata": metadata, "volume_type": volume_type, "availability_zone": zone}
    return {field: value for field, value in body.items() if value}


class RootVolumePlanner:
    def __init__(self, state: CreateState, lookups: Lookups, zones: ZonePlanner) -> None:
        self.state, self.lookups, self.zones = state, lookups, zones

    def plan(self, node: Node, group: NodeGroup) -> None:
        state, key, whole = self.state, (kinds.VOLUME, node.role), (kinds.SERVER, node.role)
        if not group.root_volume_size or (whole in state.own and key not in state.own):
            return
        zone = "" if key in state.own else self.zones.for_volumes(node)
        detail = ", ".join(filter(None, (f"{group.root_volume_size} GiB", group.root_volume_type)))
        name, body = f"{node.name_in(state.spec.name)}-root", partial(self._body, node, group, zone)
        volume = state.ensure(Part(*key, name, body, detail=detail, part_of=whole))
        if volume is None:
            need_storage(state, self.lookups.type_name(group.root_volume_type), group.root_volume_size)
        else:
            self._refuse_drift(volume, group)
            if whole not in state.own:
                self._refuse_kept_disk(volume, group)

    def _refuse_drift(self, volume: Resource, group: NodeGroup) -> None:
        if "root_volume_size" in group.given and volume.facts["size"] != group.root_volume_size:
            refuse_change("root_volume_size", volume, volume.facts["size"], group.root_volume_size)
        wanted, actual = group.root_volume_type, volume.facts["volume_type"]
        if (
            "root_volume_type" in group.given
            and wanted != actual
            and self.lookups.volume_type(wanted)["name"] != actual
        ):
            refuse_change("root_volume_type", volume, actual, wanted)

    def _refuse_kept_disk(self, volume: Resource, group: NodeGroup) -> None:
        """Refuses to boot a new server from an old root volume that is retained or holds another image."""
        fix = f"Delete it, or take its {marks.ROLE} mark off so that the node gets a new one."
        if reason := retaining_mark(volume, self.state.client.context.request.now.date()):
            raise Refusal(printable(f"The root disk of an earlier node, {volume.label}, is {reason}."), fix)
        image_id = (volume.facts.get("volume_image_metadata") or {}).get("image_id")
        if image_id and image_id != self.lookups.image(group.image)["id"]:
            raise Refusal(printable(f"The root disk of an earlier node, {volume.label}, holds another image."), fix)

    def _body(self, node: Node, group: NodeGroup, zone: str) -> Record:
        body = empty_disk(self.state, group.root_volume_size, group.root_volume_type, zone, self.zones.of[node])
        return {**body, "imageRef": self.lookups.image(group.image)["id"]}
