"""Stand-ins for the calls on first-class disks that this version of the simulator lacks or gets wrong.

They follow the API reference in govmomi's vim25/types. Each refuses what that says vCenter refuses.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from pyVmomi import vim

from tests.lab.vsphere.front import ENVELOPE, Call, Reply, fault

if TYPE_CHECKING:
    from tests.lab.vsphere.vcenter import VCenter

Device = vim.vm.device


def _field(call: Call, name: str) -> str:
    found = re.search(rf"<{name}(?: [^>]*)?>(?:<id>)?([^<]*)<", call.body)
    return found[1] if found else ""


def _reply(call: Call, content: str) -> Reply:
    return Reply(200, ENVELOPE.format(f'<{call.name}Response xmlns="urn:vim25">{content}</{call.name}Response>'))


def _started(call: Call, task: Any) -> Reply:
    return _reply(call, f'<returnval type="Task">{task._moId}</returnval>')


class Storage:
    def __init__(self, vcenter: VCenter) -> None:
        self.vcenter, self.manager = vcenter, vcenter.content.vStorageObjectManager
        # The size in MiB of each disk that has grown, and the ids of the datastores that satisfy each policy.
        self.grown: dict[str, int] = {}
        self.compatible: dict[str, list[str]] = {}
        vcenter.front.stand_ins |= {
            "AttachDisk_Task": self._attach,
            "ExtendDisk_Task": self._extend,
            "DeleteVStorageObject_Task": self._refuse_if_attached,
            "ReconfigVM_Task": self._note_growth,
            "PbmQueryMatchingHub": self._matching_hubs,
        }
        vcenter.front.edits.append(self._with_size)

    def disks(self) -> dict[str, Any]:
        """The configuration of every first-class disk in DC0, by id."""
        found = (
            self.manager.RetrieveVStorageObject(disk, datastore).config
            for datastore in self.vcenter.datastores().values()
            for disk in self.manager.ListVStorageObject(datastore)
        )
        return {config.id.id: config for config in found}

    def tags(self, disk: str) -> set[tuple[str, str]]:
        entries = self.manager.ListTagsAttachedToVStorageObject(vim.vslm.ID(id=disk))
        return {(entry.parentCategoryName, entry.tagName) for entry in entries}

    def attached(self, vm: Any) -> list[str]:
        disks = sorted(self.vcenter.disks(vm), key=lambda disk: disk.unitNumber)
        return [disk.vDiskId.id for disk in disks if disk.vDiskId]

    def _refuse_if_attached(self, call: Call) -> Reply | None:
        disk = _field(call, "diskId") or _field(call, "id")
        return fault("InvalidState") if any(disk in self.attached(vm) for vm in self.vcenter.vms().values()) else None

    def _attach(self, call: Call) -> Reply:
        disk, vm = _field(call, "diskId"), self.vcenter.managed(vim.VirtualMachine, _field(call, "_this"))
        config, controller = self.disks().get(disk), int(_field(call, "controllerKey"))
        if config is None or config.backing.datastore._moId != _field(call, "datastore"):
            return fault("NotFound")
        taken = {each.unitNumber for each in self.vcenter.disks(vm) if each.controllerKey == controller}
        unit = min(set(range(16)) - {7} - taken)
        device = Device.VirtualDisk(
            key=2000 + unit,
            controllerKey=controller,
            unitNumber=unit,
            capacityInKB=self.grown.get(disk, config.capacityInMB) * 1024,
            vDiskId=config.id,
            backing=Device.VirtualDisk.FlatVer2BackingInfo(fileName=config.backing.filePath, diskMode="persistent"),
        )
        change = vim.vm.ConfigSpec(deviceChange=[Device.VirtualDeviceSpec(operation="add", device=device)])
        return self._refuse_if_attached(call) or _started(call, vm.ReconfigVM_Task(change))

    def _extend(self, call: Call) -> Reply:
        if refusal := self._refuse_if_attached(call):
            return refusal
        self.grown[_field(call, "id")] = int(_field(call, "newCapacityInMB"))
        return _started(call, self.manager.ReconcileDatastoreInventory_Task(self.vcenter.datastore))

    def _note_growth(self, call: Call) -> None:
        if _field(call, "operation") == "edit" and (disk := _field(call, "vDiskId")):
            self.grown[disk] = int(_field(call, "capacityInKB")) // 1024

    def _with_size(self, call: Call, reply: str) -> str:
        size = self.grown.get(_field(call, "id")) if call.name == "RetrieveVStorageObject" else None
        return re.sub(r"<capacityInMB>\d+", f"<capacityInMB>{size}", reply) if size else reply

    def _matching_hubs(self, call: Call) -> Reply:
        hubs = self.compatible.get(_field(call, "uniqueId"), ())
        found = "".join(f"<returnval><hubType>Datastore</hubType><hubId>{hub}</hubId></returnval>" for hub in hubs)
        return Reply(200, ENVELOPE.format(f'<{call.name}Response xmlns="urn:pbm">{found}</{call.name}Response>'))
