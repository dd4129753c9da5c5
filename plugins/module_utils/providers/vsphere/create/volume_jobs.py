"""Creates, tags, grows and attaches data volumes. Each step resumes where an earlier attempt stopped."""

from __future__ import annotations

import json
import re
import secrets
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from ....core import marks
from ....core.errors import CloudError, Retryable
from ....core.executor import Pending, Watch
from ....core.model import Ref, Resource
from ....domain.create.nodes import Node
from ....domain.create.spec import ClusterSpec
from ....domain.vsphere.names import DATA_ROLE, DATA_VOLUME, PROVIDER, UNTAGGED_VOLUMES, VM
from ..client.sdk import vim
from ..kinds.data_volumes import DataVolumes, Untagged
from ..kinds.disks import Disk, grown
from ..kinds.vms import VirtualMachines
from .cluster_folder import ClusterFolder
from .resource_tags import ResourceTags
from .volume_types import Storage

DISKS_PER_CONTROLLER = 15
_SLOT = r"([a-z0-9-]+)\.(\d{1,6})\.([a-z0-9-]+)"


class Slot(NamedTuple):
    """One data volume of one node."""

    node: Node
    name: str

    def __str__(self) -> str:
        return f"{self.node.group}.{self.node.number}.{self.name}"

    @classmethod
    def of(cls, disk: Resource) -> Slot | None:
        """Reads the role mark, so a disk may be renamed. A disk that is not tagged yet has only its name."""
        in_roles = (re.fullmatch(rf"{DATA_ROLE}\.{_SLOT}", role) for role in marks.values(disk, marks.ROLE))
        match = next(filter(None, in_roles), None) or re.search(rf"\.{_SLOT}\.[0-9a-f]+$", disk.name)
        return cls(Node(match[1], int(match[2])), match[3]) if match else None


def attached(vm: Resource, disk_id: str) -> Disk | None:
    return next((disk for disk in vm.facts["disks"] if disk.disk_id == disk_id), None)


class VolumeJobs:
    def __init__(
        self, vms: VirtualMachines, spec: ClusterSpec, folder: ClusterFolder, tags: ResourceTags, watch: Watch
    ) -> None:
        self.vms, self.client, self.spec = vms, vms.client, spec
        self.folder, self.tags, self.watch = folder, tags, watch
        self.kind = DataVolumes(self.client)
        self.note = Untagged.of(folder.found) or Untagged(f".{secrets.token_hex(4)}", [])
        # Each slot's disk, as its id and its datastore.
        self.disks: dict[Slot, tuple[str, str]] = {}
        # The slots that this run has yet to tag. The note on the folder stays until none is left.
        self.untagged: set[Slot] = set()
        self._tasks: dict[Slot, str] = {}
        self._lost: set[Slot] = set()
        self._lock = threading.Lock()

    def disk_name(self, slot: Slot) -> str:
        return f"{re.sub(r'[^A-Za-z0-9_-]', '-', self.spec.name)[:40]}.{slot}{self.note.suffix}"

    def create(self, slot: Slot, gigabytes: int, storage: Storage) -> Pending | None:
        if slot not in self.disks and (disk_id := self._made(slot)):
            self.disks[slot] = disk_id, storage.datastore
        if slot in self.disks:
            self.tag(slot)
            return None
        self._note_datastore(storage.datastore)
        request = vim.vslm.CreateSpec(
            name=self.disk_name(slot),
            capacityInMB=gigabytes * 1024,
            keepAfterDeleteVm=True,
            backingSpec=vim.vslm.CreateSpec.DiskFileBackingSpec(datastore=vim.Datastore(storage.datastore)),
            profile=[vim.vm.DefinedProfileSpec(profileId=storage.policy)] if storage.policy else [],
        )
        try:
            self._tasks[slot] = self._manager.CreateDisk_Task(request)._moId
        except Retryable:
            self._lost.add(slot)
            raise
        return Pending(self.watch, self._tasks[slot])

    def tag(self, slot: Slot) -> None:
        self._tag(self.disks[slot][0], slot)
        with self._lock:
            self.untagged.discard(slot)
            if not self.untagged:
                self.clear_note()

    def clear_note(self) -> None:
        # A request whose reply was lost may have made a second disk since. With its tags, a teardown finds it.
        for disk in self.kind.named_like(self.note) if self._lost else ():
            if slot := Slot.of(disk):
                self._tag(disk.id, slot)
        self.folder.set_attribute(UNTAGGED_VOLUMES, "")

    def grow(self, slot: Slot, gigabytes: int, vm_id: str) -> Pending | None:
        """A running VM locks its disks, so an attached one grows through its VM."""
        (disk_id, datastore), megabytes = self.disks[slot], gigabytes * 1024
        if vm_id and (disk := attached(self._vm(vm_id), disk_id)):
            if disk.device.capacityInKB >= megabytes * 1024:
                return None
            request = vim.vm.ConfigSpec(deviceChange=[grown(disk.device, megabytes * 1024)])
            return Pending(self.watch, self.client.object(vim.VirtualMachine, vm_id).ReconfigVM_Task(request)._moId)
        place = vim.vslm.ID(id=disk_id), vim.Datastore(datastore)
        if self._manager.RetrieveVStorageObject(*place).config.capacityInMB >= megabytes:
            return None
        return Pending(self.watch, self._manager.ExtendDisk_Task(*place, megabytes)._moId)

    def attach(self, slots: Sequence[Slot], vm_id: str) -> Pending | None:
        """Attaches one at a time, so that the guest sees them in the listed order."""
        vm = self._vm(vm_id) if slots else None
        for disk_id, datastore in (self.disks[slot] for slot in slots):
            if vm and not attached(vm, disk_id):
                machine, disk = self.client.object(vim.VirtualMachine, vm_id), vim.vslm.ID(id=disk_id)
                task = machine.AttachDisk_Task(disk, vim.Datastore(datastore), _controller(vm))
                return Pending(self.watch, task._moId)
        return None

    @property
    def _manager(self) -> Any:
        return self.client.session.content.vStorageObjectManager

    def _vm(self, vm_id: str) -> Resource:
        for vm in self.vms.reread([Resource(PROVIDER, Ref(VM, vm_id))]):
            return vm
        raise CloudError("its VM was deleted")

    def _tag(self, disk_id: str, slot: Slot) -> None:
        self.tags.write(Ref(DATA_VOLUME, disk_id))
        # The owner comes last: a listing takes a disk with an owner for finished.
        wanted = sorted(self.spec.marks_for(f"{DATA_ROLE}.{slot}"), key=lambda mark: mark.key == marks.OWNER)
        # Each value becomes a tag that stays in vCenter, so molecule's mark does not name the job here.
        wanted = [marks.Mark(mark.key) if mark.key == marks.MOLECULE else mark for mark in wanted]
        self.kind.tags.mark(disk_id, self.kind.tags.on(disk_id), wanted)

    def _note_datastore(self, datastore: str) -> None:
        with self._lock:
            if datastore not in self.note.datastores:
                note = self.note._replace(datastores=[*self.note.datastores, datastore])
                self.folder.set_attribute(UNTAGGED_VOLUMES, json.dumps(note._asdict()))
                self.note = note

    def _made(self, slot: Slot) -> str:
        if task := self._tasks.get(slot):
            record = self.client.collector.these(vim.Task, ["info.result"], [task]).get(task)
            if record and record.get("info.result"):
                return str(record["info.result"].config.id.id)
            if record is None:
                self._lost.add(slot)
        found = self.kind.named_like(self.note) if slot in self._lost else ()
        return next((disk.id for disk in found if disk.name == self.disk_name(slot)), "")


def free_places(vm: Resource) -> dict[int, int]:
    """How many more disks each of the VM's SCSI controllers takes."""
    used = Counter(disk.device.controllerKey for disk in vm.facts["disks"])
    return {key: max(0, DISKS_PER_CONTROLLER - used[key]) for key in vm.facts["scsi_controllers"]}


def _controller(vm: Resource) -> int:
    for key, free in free_places(vm).items():
        if free:
            return key
    raise CloudError("no SCSI controller of the VM has room for another disk")
