"""Finds and checks a node group's template, resource pool, datastore and network before anything is cloned."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ....core.errors import Refusal
from ....core.model import Resource
from ....core.text import items, printable, some
from ....domain.create.spec import ClusterSpec, NodeGroup
from ..client.collector import Records, name_of
from ..client.paths import matching, one
from ..client.sdk import vim
from ..kinds.disks import grown
from .pools import ResourcePools
from .settings import VSphereCreateSettings

Device = vim.vm.device
FLAVOR = re.compile(r"([1-9]\d{0,2})\s*[x\u00d7]\s*([1-9]\d{0,3})\s*(?:gi?b?)?", re.IGNORECASE | re.ASCII)
KB_PER_GIB = 2**20


class Size(NamedTuple):
    cores: int
    memory_mb: int


def size_of(group: NodeGroup) -> Size | None:
    """The size that the flavor gives, such as 4x16. None means the template's size."""
    match = FLAVOR.fullmatch(group.flavor)
    if group.flavor and not match:
        raise Refusal(
            printable(f"The flavor of {group.name} is '{group.flavor}', but vSphere has no flavors."),
            "Give vCPUs and GiB of memory, such as 4x16, or leave it out to keep the template's size.",
        )
    return Size(int(match[1]), int(match[2]) * 1024) if match else None


@dataclass(frozen=True)
class Placement:
    template: Resource
    size: Size | None
    pool: Any
    # A datastore or a network of None means that of the template.
    datastore: Any
    network: Any
    device_changes: Sequence[Any]

    @property
    def hardware_privileges(self) -> list[str]:
        """The privileges for the ways in which a node differs from its template."""
        operations = {change.operation for change in self.device_changes}
        needed = {
            "CPUCount": self.size,
            "Memory": self.size,
            "DiskExtend": "edit" in operations,
            "AddRemoveDevice": "add" in operations,
        }
        return [f"VirtualMachine.Config.{name}" for name, is_needed in needed.items() if is_needed]


class Placer:
    def __init__(self, pools: ResourcePools, spec: ClusterSpec, vms: Sequence[Resource]) -> None:
        self.client, self.pools, self.spec, self.vms = pools.client, pools, spec, vms

    def place(self, group: NodeGroup) -> Placement:
        if group.root_volume_type:
            raise Refusal(f"root_volume_type of {group.name} has no meaning on vSphere.", "Use vcenter_datastore.")
        template = self._template(group)
        changes = [*self._disk_changes(group, template), *self._card_changes(template)]
        option = "availability_zone" if group.availability_zone else "vcenter_resource_pool"
        pool = self.pools.find(option, group.availability_zone or self._settings.resource_pool)
        datastore = self._datastore(group, pool, template)
        return Placement(template, size_of(group), vim.ResourcePool(pool), datastore, self._network, changes)

    @property
    def _settings(self) -> VSphereCreateSettings:
        return self.spec.settings.of(VSphereCreateSettings)

    def _template(self, group: NodeGroup) -> Resource:
        vms = {vm.id: vm for vm in self.vms}
        records = {key: {"name": vm.name, "parent": vm.facts["parent"]} for key, vm in vms.items()}
        templates = {key: record for key, record in records.items() if vms[key].facts["template"]}
        if not group.image:
            raise Refusal(f"No image is set for {group.name}.", "Set image to the name of a VM template.")
        template = vms[one("image", group.image, templates, self.pools.folders)]
        if any(disk.disk_id for disk in template.facts["disks"]) or not template.facts["disks"]:
            raise Refusal(
                printable(f"The {template.label} has no disk of its own to boot from."), "Pick another image."
            )
        return template

    def _disk_changes(self, group: NodeGroup, template: Resource) -> list[Any]:
        root, wanted = template.facts["disks"][0].device, group.root_volume_size * KB_PER_GIB
        if wanted and wanted < root.capacityInKB:
            raise Refusal(
                f"root_volume_size of {group.name} is {group.root_volume_size} GiB, less than the template's disk.",
                f"Give at least {-(-root.capacityInKB // KB_PER_GIB)}.",
            )
        return [grown(root, wanted)] if wanted > root.capacityInKB else []

    def _card_changes(self, template: Resource) -> list[Any]:
        if self._network is None:
            return []
        path = "config.hardware.device"
        devices = self.client.collector.these(vim.VirtualMachine, [path], [template.id])[template.id][path]
        cards = [device for device in devices if isinstance(device, Device.VirtualEthernetCard)]
        connected = Device.VirtualDevice.ConnectInfo(startConnected=True)
        card = Device.VirtualVmxnet3(key=-1, addressType="generated", backing=self._backing, connectable=connected)
        removals = [Device.VirtualDeviceSpec(operation="remove", device=old) for old in cards]
        return [*removals, Device.VirtualDeviceSpec(operation="add", device=card)]

    @cached_property
    def _networks(self) -> Records:
        return self.pools.listed(vim.Network)

    @cached_property
    def _network(self) -> Any:
        if not self.spec.fixed_network:
            return None
        return self._networks[one("fixed_network", self.spec.fixed_network, self._networks, self.pools.folders)][
            "object"
        ]

    @cached_property
    def _backing(self) -> Any:
        network, card = self._network, Device.VirtualEthernetCard
        if isinstance(network, vim.dvs.DistributedVirtualPortgroup):
            switch = self._read(network, "config.distributedVirtualSwitch")
            port = vim.dvs.PortConnection(
                portgroupKey=self._read(network, "key"), switchUuid=self._read(switch, "uuid")
            )
            return card.DistributedVirtualPortBackingInfo(port=port)
        if isinstance(network, vim.OpaqueNetwork):
            about = self._read(network, "summary")
            return card.OpaqueNetworkBackingInfo(
                opaqueNetworkId=about.opaqueNetworkId, opaqueNetworkType=about.opaqueNetworkType
            )
        return card.NetworkBackingInfo(deviceName=name_of(self._networks[network._moId]), network=network)

    def _read(self, thing: Any, path: str) -> Any:
        return self.client.collector.these(type(thing), [path], [thing._moId])[thing._moId][path]

    def _datastore(self, group: NodeGroup, pool: str, template: Resource) -> Any:
        """The first in vcenter_datastore that the pool's hosts have. Zones often share no datastore."""
        typed, stores, folders = self._settings.datastore, self.pools.datastores, self.pools.folders
        names = [typed] if typed and matching(typed, stores, folders) else items(typed)
        listed = [one("vcenter_datastore", name, stores, folders) for name in names]
        for datastore in listed or [datastore_of(template)]:
            if not datastore or self.pools.reaches(pool, datastore):
                return vim.Datastore(datastore) if listed else None
        zone = group.availability_zone or self._settings.resource_pool or "the resource pool"
        usable = sorted(name_of(record) for key, record in stores.items() if self.pools.reaches(pool, key))
        raise Refusal(
            printable(f"The hosts of {zone} do not have {typed or f'the datastore of {template.label}'}."),
            printable(f"List one datastore for each zone in vcenter_datastore. These hosts have {some(usable, 10)}."),
        )


def datastore_of(vm: Resource) -> str:
    """The id of the datastore that holds the VM's first disk, or "" if vCenter does not say."""
    backings = (disk.device.backing for disk in vm.facts["disks"] if not disk.disk_id)
    return getattr(getattr(next(backings, None), "datastore", None), "_moId", "")
