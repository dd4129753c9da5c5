"""Clones a node, powers it on, waits for its address and marks it. It resumes where an earlier attempt stopped."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping

from ....core import marks
from ....core.errors import Blocked, CloudError, Conflict, Retryable
from ....core.executor import Pending
from ....core.model import Ref, Resource
from ....domain.create.nodes import Node
from ....domain.create.spec import ClusterSpec, NodeGroup
from ....domain.vsphere.names import PROVIDER, VM
from ..client import tasks
from ..client.collector import name_of
from ..client.sdk import vim
from ..kinds.vms import VirtualMachines
from .cloning import clone_spec, inherited_keys
from .cluster_folder import ClusterFolder
from .placement import Placement
from .resource_tags import ResourceTags
from .settings import VSphereCreateSettings


class Watches:
    """The executor's polling functions. Each sends one request for all the jobs that wait on it."""

    def __init__(self, vms: VirtualMachines) -> None:
        self.client = vms.client

    def last_task(self, waited: Mapping[str, float]) -> Mapping[str, Exception | None]:
        return tasks.ended(self.client, waited)

    def task(self, waited: Mapping[str, float]) -> Mapping[str, Exception | None]:
        """Reports a successful task as Retryable, so that the executor runs the job again for its next step."""
        return {task: error or Retryable("under way") for task, error in tasks.ended(self.client, waited).items()}

    def address(self, waited: Mapping[str, float]) -> Mapping[str, Exception | None]:
        records = self.client.collector.these(vim.VirtualMachine, ["guest.ipAddress"], waited)
        gone = {key: CloudError("it was deleted while it started") for key in waited if key not in records}
        return {
            **gone,
            **{key: Retryable("under way") for key, record in records.items() if record.get("guest.ipAddress")},
        }


def is_finished(vm: Resource) -> bool:
    """Whether create finished this node. The role attribute is written last, so a node stopped later stays stopped."""
    return marks.ROLE in vm.seen_metadata


class NodeJob:
    def __init__(
        self,
        vms: VirtualMachines,
        spec: ClusterSpec,
        node: Node,
        folder: ClusterFolder,
        watches: Watches,
        tags: ResourceTags,
        attach_volumes: Callable[[str], Pending | None],
    ) -> None:
        self.tags, self.attach_volumes = tags, attach_volumes
        self.vms, self.client, self.spec, self.node = vms, vms.client, spec, node
        self.folder, self.watches = folder, watches
        self.name, self.uuid = node.name_in(spec.name), str(uuid.uuid4())
        self.cloned = False

    def create(self, group: NodeGroup, placement: Placement) -> Pending | None:
        if self.cloned and (vm_id := self._made()):
            return self.start(vm_id)
        self.cloned = True
        template = self.client.object(vim.VirtualMachine, placement.template.id)
        request = clone_spec(self.spec, group, self.node, placement, self.uuid)
        return Pending(self.watches.task, template.CloneVM_Task(self.folder.object, self.name, request)._moId)

    def start(self, vm_id: str) -> Pending | None:
        vm = next(iter(self.vms.reread([Resource(PROVIDER, Ref(VM, vm_id))])), None)
        if vm is None:
            raise CloudError("it was deleted before it started")
        self.tags.write(vm.ref)
        # Before the first boot, so that cloud-init can format and mount them.
        if pending := self.attach_volumes(vm_id):
            return pending
        if vm.facts["power"] != "poweredOn":
            return Pending(self.watches.task, self.client.object(vim.VirtualMachine, vm_id).PowerOnVM_Task()._moId)
        if self.spec.settings.of(VSphereCreateSettings).wait_for_addresses and not vm.facts["address"]:
            return Pending(self.watches.address, vm_id)
        self.vms.mark(vm, self.spec.marks_for(self.node.role), inherited_keys(vm))
        return None

    def _made(self) -> str:
        records = self.client.collector.everything(
            vim.VirtualMachine, ["name", "config.instanceUuid"], under=self.folder.object
        )
        namesakes = {
            key: record.get("config.instanceUuid") for key, record in records.items() if name_of(record) == self.name
        }
        for key, instance_uuid in namesakes.items():
            if instance_uuid == self.uuid:
                return key
        if not all(namesakes.values()):
            raise Conflict("it is still being cloned")
        if namesakes:
            raise Blocked("another VM has taken its name")
        return ""
