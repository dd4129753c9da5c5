"""Plans each node's data volumes. Nothing here detaches or deletes one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ....core import marks
from ....core.errors import Refusal
from ....core.model import Resource
from ....core.text import printable, some
from ....core.wording import counted
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.nodes import Node
from ....domain.create.spec import DataVolume, NodeGroup
from ....domain.molecule import MoleculeRun
from ....domain.vsphere.names import DATA_VOLUME, FOLDER, UNTAGGED_VOLUMES, VM
from ..kinds.data_volumes import Untagged
from .remembered import Remembered
from .tag_changes import REMEMBERING
from .volume_jobs import Slot, VolumeJobs, attached, free_places
from .volume_types import VolumeTypes


class Machine(NamedTuple):
    """The VM that a node has, or the template that it is cloned from, and where the node runs."""

    vm: Resource
    pool: str
    datastore: str


class DataVolumePlanner:
    def __init__(self, jobs: VolumeJobs, types: VolumeTypes, remembered: Remembered, vms: Sequence[Resource]) -> None:
        self.jobs, self.types, self.remembered, self.spec = jobs, types, remembered, jobs.spec
        self.changes: list[PlannedChange] = []
        self.warnings: list[str] = []
        # The datastores that get a new or larger disk, and the privileges that the nodes need.
        self.datastores: set[str] = set()
        self.privileges: set[str] = set()
        self.holders = {disk.disk_id: vm for vm in vms for disk in vm.facts["disks"] if disk.disk_id}
        self.own: dict[Slot, Resource] = {}
        tagged = (disk for disk in jobs.kind.tagged() if not disk.outsider)
        self.tagged = [disk for disk in tagged if marks.values(disk, marks.OWNER) == [self.spec.key]]
        disks = [*self.tagged, *jobs.kind.untagged(jobs.folder.found)]
        for disk in sorted(disks, key=lambda disk: (disk.id not in self.holders, disk.created_at, disk.id)):
            if slot := Slot.of(disk):
                self._add_existing(slot, disk)

    def _add_existing(self, slot: Slot, disk: Resource) -> None:
        if self.own.setdefault(slot, disk) is not disk:
            twin = f"The {disk.label} is marked like {self.own[slot].label}, and is not used."
            self.warnings.append(printable(f"{twin} Delete it, or leave it for the cluster's teardown."))
            if disk.holds_data:
                return
            slot = slot._replace(name=f"{slot.name}-{disk.id[:8]}")
        self.jobs.disks[slot] = disk.id, disk.facts["datastore"]
        if not disk.holds_data:
            self.jobs.untagged.add(slot)
            run = partial(self.jobs.tag, slot)
            self.changes.append(PlannedChange(slot, "update", DATA_VOLUME, disk.name, run, [FOLDER], "mark it"))
        elif marks.values(disk, marks.MOLECULE) and not self.spec.settings.of(MoleculeRun):
            # It is a lasting cluster's now, so no scenario may delete it.
            run, detail = partial(self.jobs.kind.mark, disk, (), [marks.MOLECULE]), "remove molecule's mark"
            self.changes.append(PlannedChange(("take over", slot), "update", DATA_VOLUME, disk.name, run, (), detail))

    def slots(self, node: Node, group: NodeGroup, is_starting: bool) -> list[Slot]:
        """With data_volumes left out, a new node also gets back the volumes of an earlier cluster of this name."""
        slots = [Slot(node, volume.name) for volume in group.data_volumes]
        if is_starting and "data_volumes" not in group.given:
            slots += sorted(slot for slot in self.own if slot.node == node and slot not in slots)
        return slots

    def datastores_of(self, node: Node, group: NodeGroup) -> set[str]:
        return {self.own[slot].facts["datastore"] for slot in self.slots(node, group, True) if slot in self.own}

    def plan(self, node: Node, group: NodeGroup, machine: Machine, is_starting: bool) -> list[Slot]:
        """Returns the slots to attach to the node."""
        name, listed = node.name_in(self.spec.name), {volume.name: volume for volume in group.data_volumes}
        slots, lacking = self.slots(node, group, is_starting), []
        for slot in slots:
            disk = self.own.get(slot)
            if disk is None:
                self._plan_new(slot, listed[slot.name], machine)
            elif slot.name in listed:
                self._plan_existing(slot, listed[slot.name], group, machine)
            if disk is None or not attached(machine.vm, disk.id):
                lacking.append(slot)
                self._check_attachable(disk, name, machine)
        if len(lacking) > (free := sum(free_places(machine.vm).values())):
            raise Refusal(
                printable(f"The SCSI controllers of {machine.vm.label} have room for {counted(free, 'more disk')}.")
                + f" {name} needs {len(lacking)}.",
                "Add a SCSI controller to it, or list fewer data_volumes.",
            )
        self.privileges |= {"VirtualMachine.Config.AddExistingDisk"} if lacking else set()
        unlisted = [slot.name for slot in self.own if slot.node == node and slot not in slots]
        if unlisted and "data_volumes" in group.given:
            self.warnings.append(
                f"data_volumes does not list {some(unlisted)} of {name}, which is left as it is. "
                "To be rid of it, detach and delete it in vCenter."
            )
        return lacking

    def ready(self, slots: Sequence[Slot]) -> list[object]:
        """What an attach waits for. While the folder's note stands, a disk with its suffix must hold no data."""
        return [*self.jobs.untagged, UNTAGGED_VOLUMES, *(("grow", slot) for slot in slots)] if slots else []

    def attachment(self, slots: Sequence[Slot], vm: Resource) -> PlannedChange:
        run, updates = partial(self.jobs.attach, slots, vm.id), [Update("data volume", "", s.name) for s in slots]
        return PlannedChange(("attach", vm.id), "update", VM, vm.name, run, self.ready(slots), updates=updates)

    def all_changes(self) -> Iterator[PlannedChange]:
        yield from self.changes
        folder = self.jobs.folder
        if Untagged.of(folder.found) and not self.jobs.untagged:
            detail = "clear the note of an interrupted run"
            yield PlannedChange(UNTAGGED_VOLUMES, "update", FOLDER, folder.name, self.jobs.clear_note, detail=detail)

    def _plan_new(self, slot: Slot, volume: DataVolume, machine: Machine) -> None:
        node_name = slot.node.name_in(self.spec.name)
        storage = self.types.place(volume.type, node_name, machine.pool, machine.datastore)
        self.jobs.untagged.add(slot)
        self.datastores.add(storage.datastore)
        detail = f"{volume.size} GiB, datastore {self.types.datastore_name(storage.datastore)}"
        detail += f", storage policy {volume.type}" if storage.policy else ""
        run = partial(self.jobs.create, slot, volume.size, storage)
        name = self.jobs.disk_name(slot).removesuffix(self.jobs.note.suffix)  # a preview cannot know the suffix
        self.changes.append(PlannedChange(slot, "create", DATA_VOLUME, name, run, [FOLDER, REMEMBERING], detail))

    def _plan_existing(self, slot: Slot, volume: DataVolume, group: NodeGroup, machine: Machine) -> None:
        disk = self.own[slot]
        device = attached(machine.vm, disk.id)
        gigabytes = device.device.capacityInKB / 2**20 if device else disk.facts["megabytes"] / 1024
        if "data_volumes" in group.given:
            self._refuse_another_type(disk, volume, group)
            if gigabytes >= volume.size + 1:
                raise Refusal(
                    printable(f"The {disk.label} has {gigabytes:g} GiB, and cannot shrink to {volume.size}."),
                    f"Give {volume.name} of {group.name} a size of at least {int(gigabytes)}.",
                )
        if gigabytes < volume.size:
            self.datastores.add(disk.facts["datastore"])
            self.privileges |= {"VirtualMachine.Config.DiskExtend"} if device else set()
            run = partial(self.jobs.grow, slot, volume.size, machine.vm.id if device else "")
            update = Update("size", f"{gigabytes:g} GiB", f"{volume.size} GiB")
            self.changes.append(PlannedChange(("grow", slot), "update", DATA_VOLUME, disk.name, run, updates=[update]))

    def _refuse_another_type(self, disk: Resource, volume: DataVolume, group: NodeGroup) -> None:
        """With the same type as before, a disk that an admin has moved to another datastore is accepted."""
        before = self.remembered.type_of(group.name, volume.name)
        if volume.type in ("", before):
            return
        storage, datastore = self.types.find(volume.type), disk.facts["datastore"]
        is_same_policy = storage.policy and (before is None or self.types.is_policy(before, storage.policy))
        if not is_same_policy and storage.datastore != datastore:
            has = before or f"datastore {self.types.datastore_name(datastore)}"
            raise Refusal(
                printable(f"The type of a data volume cannot be changed: {disk.label} has {has}, not {volume.type}."),
                "Restore the type, or add a volume with another name.",
            )

    def _check_attachable(self, disk: Resource | None, node_name: str, machine: Machine) -> None:
        if disk and (holder := self.holders.get(disk.id)):
            cause = f"The {disk.label} of {node_name} is attached to {holder.label}."
            raise Refusal(printable(cause), "Detach it there, then run again.")
        if disk and not self.types.pools.reaches(machine.pool, disk.facts["datastore"]):
            datastore = self.types.datastore_name(disk.facts["datastore"])
            raise Refusal(
                printable(f"The {disk.label} is on datastore {datastore}, which the hosts of {node_name} do not have."),
                "Give the group a zone that has that datastore, or move the disk.",
            )
