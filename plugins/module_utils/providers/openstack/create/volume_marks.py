"""The marks that tie a data volume to a node's name, and that tell the volume from a copy of it."""

from __future__ import annotations

from ....core.model import Resource
from ....domain.create.nodes import Node
from ....makers.clusterops.owner_marks import is_node_disk
from .marking import role_of

# Holds the volume's own id. A restore or a clone copies it, and then it no longer matches.
VOLUME_ID = "cluster-volume-id"


def data_role(node: Node, name: str) -> str:
    return f"data.{node.group}.{node.number}.{name}"


def holder_of(role: str) -> tuple[Node, str] | None:
    """The node and the entry of data_volumes that a role such as data.storage.0.logs stands for."""
    prefix, _, name = role.rpartition(".")
    node = Node.from_role("node." + prefix.removeprefix("data.")) if prefix.startswith("data.") else None
    return (node, name) if node else None


def is_data(volume: Resource) -> bool:
    return bool(holder_of(role_of(volume))) and not is_node_disk(volume)


def is_copy(volume: Resource) -> bool:
    """Whether the marks came from another volume (docs/safety.md, rule 16)."""
    if VOLUME_ID in volume.seen_metadata:
        return volume.seen_metadata[VOLUME_ID] != volume.id
    has_source = volume.copy_of or volume.facts.get("snapshot_id") or volume.facts.get("source_volid")
    return bool(has_source and (holder_of(role_of(volume)) or not volume.facts["attachments"]))
