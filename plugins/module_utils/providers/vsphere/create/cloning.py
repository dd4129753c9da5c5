"""The request that clones one node."""

from __future__ import annotations

import base64
import json
from typing import Any

from ....core import marks
from ....core.model import Resource
from ....domain.create.nodes import Node
from ....domain.create.spec import ClusterSpec, NodeGroup
from ....domain.vsphere.names import WRITTEN_FOR
from ..client.sdk import vim
from .placement import Placement

INHERITED = "inherited-attributes"


def inherited_keys(vm: Resource) -> list[str]:
    noted = (word.partition("=") for word in vm.seen_description.split())
    return [key for name, _, keys in noted if name == INHERITED for key in keys.split("+") if key in marks.OUR_KEYS]


def clone_spec(spec: ClusterSpec, group: NodeGroup, node: Node, placement: Placement, instance_uuid: str) -> Any:
    """Puts the marks in the VM's notes, because a clone request cannot set tags or custom attributes."""
    notes = [*map(str, spec.marks_for(node.role)), f"{WRITTEN_FOR}={instance_uuid}"]
    # A clone inherits the template's custom attributes. Record which are our marks, so they can be cleared later.
    if inherited := {marks.parse(name).key for name in placement.template.seen_metadata} & marks.OUR_KEYS:
        notes.append(f"{INHERITED}={'+'.join(sorted(inherited))}")
    settings = {"disk.EnableUUID": "TRUE", **_guestinfo(spec, group, node.name_in(spec.name), instance_uuid)}
    config = vim.vm.ConfigSpec(
        instanceUuid=instance_uuid,
        annotation="\n".join(notes),
        extraConfig=[vim.option.OptionValue(key=key, value=value) for key, value in settings.items()],
        deviceChange=list(placement.device_changes),
        # With an OVF environment present, cloud-init reads that instead of guestinfo.
        vAppConfigRemoved=True,
    )
    if placement.size:
        config.numCPUs, config.memoryMB = placement.size
        config.numCoresPerSocket = placement.size.cores
    location = vim.vm.RelocateSpec(pool=placement.pool, datastore=placement.datastore)
    return vim.vm.CloneSpec(location=location, config=config, powerOn=False, template=False)


def _guestinfo(spec: ClusterSpec, group: NodeGroup, hostname: str, instance_uuid: str) -> dict[str, str]:
    metadata = {"instance-id": instance_uuid, "local-hostname": hostname}
    if spec.ssh_public_key:
        metadata["public-keys-data"] = spec.ssh_public_key
    settings = {}
    for name, text in (("metadata", json.dumps(metadata)), ("userdata", group.user_data)):
        if text:
            settings[f"guestinfo.{name}"] = base64.b64encode(text.encode()).decode()
            settings[f"guestinfo.{name}.encoding"] = "base64"
    return settings
