"""Virtual machines and templates."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ....core import marks
from ....core.discovery.capabilities import AddsLinks, Markable, Sparing
from ....core.errors import Blocked, CloudError, Gone, Retryable
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.resource_graph import ResourceGraph
from ....core.text import some
from ....core.unknown import Unknown
from ....domain.vsphere.details import VmDetails
from ....domain.vsphere.names import FOLDER, PROVIDER, VM, WRITTEN_FOR
from ..client.collector import Records, name_of
from ..client.sdk import vim
from ..client.tagging import Tag
from ..client.vcenter import VCenterClient
from . import marking
from .disks import Disk, caught_in_snapshots, disks_of
from .task_kind import TaskKind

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
    "runtime.connectionState",
    "runtime.powerState",
)
# The marks that are ignored on a clone, because they describe the original VM. A clone's retain marks still count.
IDENTITY = (marks.OWNER, marks.ROLE, marks.EXPIRES, WRITTEN_FOR)
IDENTITY_IN_NOTES = re.compile(rf"(?<![\w-])({'|'.join(IDENTITY)})=([^\s,;]+)", re.IGNORECASE)


class VirtualMachines(TaskKind, AddsLinks, Markable, Sparing):
    name = VM
    role = Role.PORTLESS_NODE
    # The owner mark is a tag or a named attribute, which we can always read. So unreadable notes on someone else's VM
    # do not stop the run.
    marks_tell_owner = False
    priority = 1

    def __init__(self, client: VCenterClient) -> None:
        super().__init__(client)
        # For each VM, the disks that its latest task was asked to detach.
        self._detaching: dict[Ref, list[Disk]] = {}
        # The VMs that a Cluster API controller may destroy before we do.
        self.governed: set[Ref] = set()
        # vCenter 6.5 refuses a query that names a property from 6.7.
        old = client.session.content.about.apiVersion.startswith("6.5")
        self._properties = [path for path in PROPERTIES if not (old and path == "config.createDate")]

    def list(self) -> Iterable[Resource]:
        records = self.client.collector.everything(vim.VirtualMachine, self._properties)
        inside = self.client.in_scope(vim.VirtualMachine)
        outsiders = set() if inside is None else records.keys() - inside.keys()
        return self._resources(records, self.client.tagging.on_everything("VirtualMachine"), outsiders)

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        records = self.client.collector.these(vim.VirtualMachine, self._properties, (each.id for each in resources))
        return self._resources(records, self.client.tagging.on("VirtualMachine", records), set())

    def existing(self, ids: Sequence[str]) -> Iterable[str]:
        return self.client.collector.these(vim.VirtualMachine, ["name"], ids)

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        """Links a VM to each VM whose disk files it uses, such as a linked clone to its source."""
        homes = defaultdict(list)
        for vm in graph.of_kind(VM):
            for disk in vm.facts["disks"]:
                for file in () if disk.persistent else _files_at_home(disk):
                    homes[file].append(vm.ref)
        for vm in graph.of_kind(VM):
            needed = {home for disk in vm.facts["disks"] for file in disk.files for home in homes.get(file, ())}
            yield from (Link(vm.ref, LinkType.USES, home) for home in needed - {vm.ref})

    def spare(self, resource: Resource, refs: Sequence[Ref]) -> None:
        """Powers off a VM and detaches its persistent disks, before a controller destroys it.

        Other VMs need nothing here, because our own delete does both steps.
        """
        if resource.ref not in self.governed or not any(disk.persistent for disk in resource.facts["disks"]):
            return
        task = self._started.get(resource.ref)
        if task:
            self.poll({}, [resource])
            error = self.stalled(resource, 0.0)
            if error is not None:
                del self._started[resource.ref]
            raise error or Retryable("its disks are being detached")
        self.delete(resource)
        raise Retryable("its disks are being detached")

    def start(self, resource: Resource) -> Any:
        vm = self.client.object(vim.VirtualMachine, resource.id)
        self._detaching[resource.ref] = []
        if resource.obstacle:
            raise Blocked(resource.obstacle)
        if resource.facts["power"] != "poweredOff":
            return vm.PowerOffVM_Task()
        if persistent := [disk for disk in resource.facts["disks"] if disk.persistent]:
            self._detaching[resource.ref] = persistent
            # Without a fileOperation, vCenter detaches the disk and keeps its files.
            changes = [vim.vm.device.VirtualDeviceSpec(operation="remove", device=disk.device) for disk in persistent]
            return vm.ReconfigVM_Task(vim.vm.ConfigSpec(changeVersion=resource.revision or None, deviceChange=changes))
        return vm.Destroy_Task()

    def still_exists_error(self, resource: Resource, task: str) -> Exception:
        if asked := {disk.files for disk in self._detaching[resource.ref]}:
            now = {disk.files for fresh in self.reread([resource]) for disk in fresh.facts["disks"]}
            if asked & now:
                return self.explained(resource, CloudError("vCenter reported success, but it is still attached"))
        return super().still_exists_error(resource, task)

    def explained(self, resource: Resource, error: CloudError) -> CloudError:
        disks = self._detaching[resource.ref]
        if not disks or isinstance(error, (Gone, Retryable)):
            return error
        files = some(disk.files[0] for disk in disks)
        return Blocked(f"its delete would destroy {files}, which could not be detached: {error}")

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        vm = self.client.object(vim.VirtualMachine, resource.id)
        if any(mark.key in IDENTITY for mark in add):
            # Clear the marks that a clone inherited. Once cluster-vm names this VM, they would count as its own.
            for name in resource.facts["inherited"]:
                marking.set_attribute(self.client, vm, name, "")
            marking.set_attribute(self.client, vm, WRITTEN_FOR, VmDetails.of(resource).instance_uuid)
        marking.write_marks(self.client, vm, resource, add, remove)

    def _resources(
        self, records: Records, tags: Mapping[str, Sequence[Tag]], outsiders: set[str]
    ) -> Sequence[Resource]:
        defined = marking.definitions(self.client) if records else {}
        return [
            marking.flag_unnamed_attributes(
                _resource(key, record, tags.get(key, ()), marking.attribute_values(record, defined), key in outsiders),
                record,
                defined,
            )
            for key, record in records.items()
        ]


def _files_at_home(disk: Disk) -> list[str]:
    directory = disk.files[0].rpartition("/")[0]
    return [file for file in disk.files if file.rpartition("/")[0] == directory]


def _resource(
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
    return Resource(
        PROVIDER,
        ref,
        name_of(record),
        notes if "config.hardware.device" in record else Unknown("vCenter cannot read its configuration and notes"),
        marking.tag_texts(tags),
        attributes,
        links=tuple(links),
        details=VmDetails(
            instance_uuid=uuid,
            bios_uuid=record.get("config.uuid", "").lower(),
            cores=record.get("config.hardware.numCPU", 0),
            copied_from=copied_from or inherited.get(marks.OWNER, ""),
        ),
        facts={
            "cores": record.get("config.hardware.numCPU", 0),
            "memory_mb": record.get("config.hardware.memoryMB", 0),
            "address": record.get("guest.ipAddress", ""),
            "template": record.get("config.template", False),
            "parent": record.get("parent"),
            "power": power,
            "disks": disks,
            "tags": tuple(tags),
            "inherited": inherited,
        },
        handles=tuple(filter(None, (uuid, record.get("config.uuid"), record.get("guest.ipAddress")))),
        created_at=created.isoformat() if created else "",
        state="template" if record.get("config.template") else power,
        revision=record.get("config.changeVersion", ""),
        obstacle=_obstacle(record, disks),
        template=bool(record.get("config.template")),
        outsider=outsider,
        markable=True,
    )


def _obstacle(record: dict[str, Any], disks: tuple[Disk, ...]) -> str:
    connection = record.get("runtime.connectionState", "unreadable")
    if connection != "connected" or "config.hardware.device" not in record:
        state = "not fully made" if connection == "connected" else connection
        return f"it is {state}, so vCenter cannot tell which disks would go with it"
    if caught_in_snapshots(record, disks):
        return "a snapshot of it holds a persistent disk, which its delete would destroy: remove its snapshots first"
    if record.get("config.template") and any(disk.persistent for disk in disks):
        return "it is a template with a persistent disk, which cannot be detached: convert it to a VM first"
    return ""
