"""Separates a VM's own disks, which are deleted with it, from persistent disks, which must survive it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ....core.model import Ref
from ....domain.vsphere.names import DATA_VOLUME, DISK, VOLUME
from ..client.collector import name_of
from ..client.sdk import vim


class Disk(NamedTuple):
    key: int
    # The disk's own file, followed by the parent files that it is a delta of.
    files: tuple[str, ...]
    # The id of a first-class disk, which is also that of its CNS volume.
    disk_id: str
    persistent: bool
    device: Any

    @property
    def refs(self) -> tuple[Ref, ...]:
        """The refs that the disk may have in the graph. It is a vm_disk only if it is listed as nothing else."""
        if not self.disk_id:
            return (Ref(DISK, self.files[0]),)
        return tuple(Ref(kind, self.disk_id) for kind in (VOLUME, DATA_VOLUME, DISK))


def grown(device: Any, kilobytes: int) -> Any:
    """The change that gives a VM's disk a larger size."""
    larger = vim.vm.device.VirtualDisk(
        key=device.key,
        deviceInfo=device.deviceInfo,
        backing=device.backing,
        controllerKey=device.controllerKey,
        unitNumber=device.unitNumber,
        vDiskId=device.vDiskId,
        capacityInKB=kilobytes,
        capacityInBytes=kilobytes * 1024,
    )
    return vim.vm.device.VirtualDeviceSpec(operation="edit", device=larger)


def disks_of(vm: Mapping[str, Any]) -> tuple[Disk, ...]:
    homes = {_directory(vm.get("config.files.vmPathName", "")), name_of(dict(vm))}
    devices = vm.get("config.hardware.device", ())
    return tuple(_disk(device, homes) for device in devices if isinstance(device, vim.vm.device.VirtualDisk))


def _disk(device: Any, homes: set[str]) -> Disk:
    files, backing = [], device.backing
    while backing is not None:
        files.append(getattr(backing, "fileName", "") or f"disk {device.key}")
        backing = getattr(backing, "parent", None)
    files = files or [f"disk {device.key}"]
    disk_id = device.vDiskId.id if device.vDiskId else ""
    independent = getattr(device.backing, "diskMode", "") == "independent_persistent"
    persistent = bool(disk_id) or independent or _directory(files[0]) not in homes
    return Disk(device.key, tuple(files), disk_id, persistent, device)


def _directory(path: str) -> str:
    """Returns a file's directory without the datastore, since a VM uses the same directory name on every datastore."""
    return re.sub(r"^\[.*?\] ?", "", path).rpartition("/")[0]


def caught_in_snapshots(vm: Mapping[str, Any], disks: tuple[Disk, ...]) -> bool:
    """Whether a snapshot refers to a persistent or detached disk, which destroying the VM would delete too."""
    own = {disk.key for disk in disks if not disk.persistent}
    remembered = {disk.key for snapshot in vm.get("layoutEx.snapshot", ()) for disk in snapshot.disk}
    return bool(remembered - own)
