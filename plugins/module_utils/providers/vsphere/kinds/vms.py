"""Virtual machines and templates."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ....core.discovery.capabilities import AddsLinks, Detachable, Markable, Repairable, Sparing
from ....core.errors import Blocked, CloudError, Conflict, Gone, Outdated, Retryable
from ....core.executor import Pending
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.planning.plan import Step
from ....core.remedy import Busy
from ....core.resource_graph import ResourceGraph
from ....core.text import some
from ....domain.vsphere.details import VmDetails
from ....domain.vsphere.names import VM, WRITTEN_FOR
from ..client import tasks
from ..client.collector import Records
from ..client.sdk import vim
from ..client.tagging import Tag
from ..client.vcenter import VCenterClient
from . import marking
from .disks import Disk
from .task_kind import TaskKind
from .vm_records import IDENTITY, PROPERTIES, vm_resource


class VirtualMachines(TaskKind, AddsLinks, Detachable, Markable, Repairable, Sparing):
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

    def detach(self, resource: Resource, step: Step) -> None:
        """Takes persistent volumes off a VM that stays, and keeps running."""
        disks = [disk for disk in resource.facts["disks"] if not set(disk.refs).isdisjoint(step.detach_from)]
        if not disks:
            self._started.pop(resource.ref, None)
            return
        if task := self._started.get(resource.ref):
            if error := tasks.ended(self.client, [task]).get(task):
                del self._started[resource.ref]
                raise error
        else:
            self._wait_for_tasks(resource)
            self._started[resource.ref] = self._remove_disks(resource, disks)._moId
        raise Conflict(f"{disks[0].files[0]} is still attached")

    def _remove_disks(self, resource: Resource, disks: Sequence[Disk]) -> Any:
        """Without a fileOperation, vCenter detaches the disk and keeps its files."""
        vm = self.client.object(vim.VirtualMachine, resource.id)
        changes = [vim.vm.device.VirtualDeviceSpec(operation="remove", device=disk.device) for disk in disks]
        return vm.ReconfigVM_Task(vim.vm.ConfigSpec(changeVersion=resource.revision or None, deviceChange=changes))

    def repair(self, resource: Resource) -> Pending | None:
        return (
            None if resource.facts["power"] == "poweredOff" else Pending(self._watch_power, self.start(resource)._moId)
        )

    def _watch_power(self, waited: Mapping[str, float]) -> dict[str, CloudError | None]:
        return {
            task: None if isinstance(error, Gone) else error for task, error in tasks.ended(self.client, waited).items()
        }

    def start(self, resource: Resource) -> Any:
        vm = self.client.object(vim.VirtualMachine, resource.id)
        self._detaching[resource.ref] = []
        if resource.obstacle:
            raise Blocked(resource.obstacle)
        self._wait_for_tasks(resource)
        if resource.facts["power"] != "poweredOff":
            return vm.PowerOffVM_Task()
        if persistent := [disk for disk in resource.facts["disks"] if disk.persistent]:
            self._detaching[resource.ref] = persistent
            return self._remove_disks(resource, persistent)
        return vm.Destroy_Task()

    def _wait_for_tasks(self, resource: Resource) -> None:
        """vCenter may queue our task behind another, such as the CSI driver's attach of a disk that must stay."""
        recent = tasks.recent(self.client, vim.VirtualMachine, resource.id)
        if running := [name for name, has_ended in recent if not has_ended]:
            raise Busy(f"vCenter is running {some(running)} on it")
        path = "config.changeVersion"
        now = self.client.collector.these(vim.VirtualMachine, [path], [resource.id] if recent else [])
        if any(record.get(path, "") != resource.revision for record in now.values()):
            raise Outdated("a task has changed it since it was read")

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
                vm_resource(
                    key, record, tags.get(key, ()), marking.attribute_values(record, defined), key in outsiders
                ),
                record,
                defined,
            )
            for key, record in records.items()
        ]


def _files_at_home(disk: Disk) -> list[str]:
    directory = disk.files[0].rpartition("/")[0]
    return [file for file in disk.files if file.rpartition("/")[0] == directory]
