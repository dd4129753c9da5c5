"""Turns a VM's properties into a Resource."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ....core import marks
from ....core.model import Link, LinkType, Ref, Resource
from ....core.remedy import Repair
from ....core.unknown import Unknown
from ....domain.vsphere.details import VmDetails
from ....domain.vsphere.names import FOLDER, PROVIDER, VM, WRITTEN_FOR
from ..client.collector import name_of
from ..client.sdk import vim
from ..client.tagging import Tag
from . import marking
from .disks import disks_of
from .vm_states import stop_of

# Never `config` or `config.extraConfig`, which hold the bootstrap secrets.
PROPERTIES = (
    "name",
    "parent",
    "customValue",
    "config.annotation",
    "config.changeVersion",
    "config.createDate",
    "config.files.vmPathName",
    "config.hardware.device",
    "config.hardware.memoryMB",
    "config.hardware.numCPU",
    "config.instanceUuid",
    "config.template",
    "config.uuid",
    "guest.ipAddress",
    "layoutEx.snapshot",
    "resourcePool",
    "runtime.connectionState",
    "runtime.host",
    "runtime.powerState",
    "runtime.question",
)
# The marks that are ignored on a clone, because they describe the original VM. A clone's retain marks still count.
IDENTITY = (marks.OWNER, marks.ROLE, marks.EXPIRES, WRITTEN_FOR)
IDENTITY_IN_NOTES = re.compile(rf"(?<![\w-])({'|'.join(IDENTITY)})=([^\s,;]+)", re.IGNORECASE)


def vm_resource(
    key: str, record: dict[str, Any], tags: Sequence[Tag], attributes: dict[str, str], outsider: bool
) -> Resource:
    ref, disks, uuid = Ref(VM, key), disks_of(record), record.get("config.instanceUuid", "").lower()
    notes, copied_from = record.get("config.annotation", ""), ""
    in_notes = {name.lower(): value for name, value in IDENTITY_IN_NOTES.findall(notes)}
    if in_notes.get(WRITTEN_FOR, uuid).lower() != uuid:
        notes, copied_from = IDENTITY_IN_NOTES.sub("", notes), in_notes.get(marks.OWNER, "")
    inherited = {}
    if attributes.pop(WRITTEN_FOR, uuid).lower() != uuid:
        inherited = {name: attributes.pop(name) for name in IDENTITY if name in attributes}
    links = [Link(ref, LinkType.USES, Ref(FOLDER, record["parent"]._moId))] if record.get("parent") else []
    for target in (target for disk in disks if disk.persistent for target in disk.refs):
        links += [Link(ref, LinkType.HOLDS, target), Link(ref, LinkType.TAKES_UNLESS_SPARED, target)]
    created, power = record.get("config.createDate"), str(record.get("runtime.powerState", ""))
    stop = stop_of(record, disks)
    return Resource(
        PROVIDER,
        ref,
        name_of(record),
        notes if "config.hardware.device" in record else Unknown(f"its notes cannot be read: {stop}"),
        marking.tag_texts(tags),
        attributes,
        links=tuple(links),
        details=VmDetails(
            instance_uuid=uuid,
            bios_uuid=record.get("config.uuid", "").lower(),
            cores=record.get("config.hardware.numCPU", 0),
            copied_from=copied_from or inherited.get(marks.OWNER, ""),
            networks=_networks(record),
        ),
        facts={
            "cores": record.get("config.hardware.numCPU", 0),
            "memory_mb": record.get("config.hardware.memoryMB", 0),
            "address": record.get("guest.ipAddress", ""),
            "template": record.get("config.template", False),
            "parent": record.get("parent"),
            "pool": getattr(record.get("resourcePool"), "_moId", ""),
            "power": power,
            "scsi_controllers": tuple(
                device.key
                for device in record.get("config.hardware.device", ())
                if isinstance(device, vim.vm.device.VirtualSCSIController)
            ),
            "disks": disks,
            "tags": tuple(tags),
            "inherited": inherited,
        },
        handles=tuple(filter(None, (uuid, record.get("config.uuid"), record.get("guest.ipAddress")))),
        created_at=created.isoformat() if created else "",
        state="template" if record.get("config.template") else power,
        revision=record.get("config.changeVersion", ""),
        obstacle=str(stop or ""),
        remedy=stop.remedy if stop else None,
        # A VM that still runs may hold a controller, which would clone a replacement for each one that we delete.
        repair=None if stop or power == "poweredOff" else Repair("power it off", early=True),
        template=bool(record.get("config.template")),
        outsider=outsider,
        markable=True,
    )


def _networks(record: dict[str, Any]) -> tuple[str, ...]:
    """A card's backing names a distributed port group, an NSX network or a standard one, each in its own field."""
    devices = record.get("config.hardware.device", ())
    found = (
        getattr(getattr(card.backing, "port", None), "portgroupKey", "")
        or getattr(card.backing, "opaqueNetworkId", "")
        or getattr(card.backing, "deviceName", "")
        for card in devices
        if isinstance(card, vim.vm.device.VirtualEthernetCard)
    )
    return tuple(sorted(set(filter(None, found))))
