"""Plans a cluster on vSphere: one marked folder, and nodes cloned into it."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ....core import marks
from ....core.errors import AccessFault, Fault, Refusal
from ....core.model import Resource
from ....core.text import printable, some
from ....core.timing import retrying
from ....core.wording import counted
from ....domain.create import nodes
from ....domain.create.backend import CreatedCluster, CreatePlan, Creator, Departure, Host, PlannedChange
from ....domain.create.expiry import check_new_expiry
from ....domain.create.nodes import Node
from ....domain.create.spec import CONTROL_PLANE, DEFAULT_GROUP, ClusterSpec, NodeGroup
from ....domain.vsphere.names import FOLDER, VM
from ..client.paths import the_datacenter, vm_folder
from ..client.privileges import lacking
from ..client.sdk import vim
from ..kinds.folders import Folders
from ..provider import VSphere
from .cluster_folder import ClusterFolder
from .node_job import NodeJob, Watches, is_finished
from .placement import KB_PER_GIB, Placement, Placer, size_of
from .settings import VSphereCreateSettings

TO_MAKE_THE_FOLDER = ("Folder.Create", "Folder.Rename")
TO_MAKE_A_NODE = (
    "VirtualMachine.Inventory.CreateFromExisting",
    "VirtualMachine.Config.AdvancedConfig",
    "VirtualMachine.Config.Annotation",
    "VirtualMachine.Config.Settings",  # for instanceUuid
    "VApp.ApplicationConfig",  # for vAppConfigRemoved
    "VirtualMachine.Interact.PowerOn",
    "Global.SetCustomField",
)


def address_of(vm: Resource) -> str:
    """The VM's IP address, or "" if the guest reports other text, which Ansible could evaluate as a template."""
    try:
        return str(ipaddress.ip_address(vm.facts["address"].partition("%")[0]))
    except ValueError:
        return ""


class VSphereCreator(Creator):
    def __init__(self, spec: ClusterSpec, provider: VSphere) -> None:
        self.spec, self.client, self.vms = spec, provider.client, provider.vms
        self.watches = Watches(self.vms)
        self.wanted: Sequence[Node] = ()

    def plan(self) -> CreatePlan:
        switches = {
            "master_lb_enabled": self.spec.master_lb_enabled,
            "floating_ip_enabled": self.spec.floating_ip_enabled,
        }
        for option, is_on in switches.items():
            if is_on and option in self.spec.given:
                fix = "Leave it out. For a virtual IP or a load balancer of your own, set vcenter_api_address."
                raise Refusal(f"{option} is true, but vSphere has no load balancers or floating IPs.", fix)
        return retrying(self._plan, self.client.context.deadline)

    def finish(self) -> CreatedCluster:
        existing = retrying(lambda: self._nodes(self._listed()), self.client.context.deadline)
        hosts = []
        for node in self.wanted:
            vm = existing.get(node)
            hosts.append(Host(node.name_in(self.spec.name), node.group, *((vm.id, address_of(vm)) if vm else ())))
        first = next((host.address for host in hosts if host.group == CONTROL_PLANE), "")
        settings = self.spec.settings.of(VSphereCreateSettings)
        api = settings.api_address or first
        is_pending = self.client.context.request.check_mode and settings.wait_for_addresses and not api
        pending = ["api", "internal"] if is_pending else []
        return CreatedCluster(hosts, api, api, {"folder_id": self.folder.id}, pending_addresses=pending)

    def _plan(self) -> CreatePlan:
        the_datacenter(self.client)
        vms, parent = self._listed(), vm_folder(self.client)
        self.spec = replace(self.spec, now=self.client.context.request.now)
        folders = [folder for folder in Folders(self.client).list() if not folder.outsider]
        self.folder = ClusterFolder(self.client, self.spec, parent, folders, self.watches.last_task)
        if self.folder.unfinished and any(self.spec.key in marks.values(vm, marks.OWNER) for vm in vms):
            # The new folder's expiry would hand these VMs to the reaper too.
            check_new_expiry((), self.spec)
        existing = self._nodes(vms)
        is_new = all(node.group != CONTROL_PLANE for node in existing)
        self.spec = nodes.with_present_counts(self.spec, existing, is_new)
        self.groups = {group.name: group for group in self.spec.groups}
        sizing = nodes.size(self.spec, {node: (vm.name, vm.id, *vm.handles) for node, vm in existing.items()})
        self.wanted = sizing.wanted
        staying = {node: existing[node] for node in sizing.wanted if node in existing}
        new = [node for node in sizing.wanted if node not in existing]
        self._refuse_resizing(staying)
        self._refuse_taken_names(new, vms)
        placer = Placer(self.client, self.spec, vms)
        placements = {name: placer.place(self.groups[name]) for name in dict.fromkeys(node.group for node in new)}
        self._refuse_without_privileges(parent, list(placements.values()))
        changes = [*self.folder.changes(), *self._clones(new, placements), *self._resumptions(staying)]
        stopped = [vm.name for vm in staying.values() if is_finished(vm) and vm.facts["power"] != "poweredOn"]
        warnings = (
            [f"These nodes are not running, and are left as they are: {some(stopped)}. Power them on in vCenter."]
            if stopped
            else []
        )
        departures = [self._departure(node, existing[node]) for node in sizing.departing]
        departing = frozenset(ref for each in departures for ref in each.refs)
        return CreatePlan(changes, departing, (*sizing.warnings, *warnings), departures=departures)

    def _departure(self, node: Node, vm: Resource) -> Departure:
        host = Host(node.name_in(self.spec.name), node.group, vm.id, address_of(vm))
        return Departure(host, frozenset({vm.ref}), (vm.name, vm.id, *vm.handles))

    def _listed(self) -> list[Resource]:
        return [vm for vm in self.vms.list() if not vm.outsider]

    def _nodes(self, vms: Sequence[Resource]) -> dict[Node, Resource]:
        found: dict[Node, Resource] = {}
        for vm in vms:
            if marks.values(vm, marks.OWNER) == [self.spec.key] and not vm.facts["template"]:
                for node in filter(None, map(Node.from_role, marks.values(vm, marks.ROLE))):
                    if found.setdefault(node, vm) is not vm:
                        raise Refusal(
                            printable(f"Both {found[node].label} and {vm.label} are marked as {node.role}."),
                            f"Take the {marks.ROLE} mark off one of them.",
                        )
        return found

    def _job(self, node: Node) -> NodeJob:
        return NodeJob(self.vms, self.spec, node, self.folder, self.watches)

    def _clones(self, new: Sequence[Node], placements: Mapping[str, Placement]) -> Iterator[PlannedChange]:
        # Create the default worker before the control plane. Otherwise, if this run is interrupted, the next run
        # without node_count would see a control plane with no workers and keep it that way.
        default_workers = [node for node in new if node.group == DEFAULT_GROUP and not self.spec.sized_by(node.group)]
        for node in new:
            job, placement = self._job(node), placements[node.group]
            run = partial(job.create, self.groups[node.group], placement)
            after = (FOLDER, *(default_workers if node.group == CONTROL_PLANE else ()))
            yield PlannedChange(
                node, "create", VM, job.name, run, after, self._describe(self.groups[node.group], placement)
            )

    def _describe(self, group: NodeGroup, placement: Placement) -> str:
        template, settings = placement.template, self.spec.settings.of(VSphereCreateSettings)
        cores, memory_mb = placement.size or (template.facts["cores"], template.facts["memory_mb"])
        disk = group.root_volume_size or template.facts["disks"][0].device.capacityInKB / KB_PER_GIB
        places = {
            "network": self.spec.fixed_network,
            "resource pool": group.availability_zone or settings.resource_pool,
            "datastore": settings.datastore,
        }
        hardware = f"{counted(cores, 'vCPU')}, {memory_mb / 1024:g} GiB RAM, {disk:g} GiB disk"
        return ", ".join(
            [f"template {template.name}", hardware, *(f"{k} {name}" for k, name in places.items() if name)]
        )

    def _resumptions(self, staying: Mapping[Node, Resource]) -> Iterator[PlannedChange]:
        for node, vm in staying.items():
            if not is_finished(vm):
                yield PlannedChange(
                    node, "update", VM, vm.name, partial(self._job(node).start, vm.id), detail="start it"
                )

    def _refuse_resizing(self, staying: Mapping[Node, Resource]) -> None:
        for node, vm in staying.items():
            size, actual = size_of(self.groups[node.group]), (vm.facts["cores"], vm.facts["memory_mb"])
            if size and size != actual:
                raise Refusal(
                    printable(
                        f"The {vm.label} is {actual[0]}x{actual[1] / 1024:g}, not {self.groups[node.group].flavor}."
                    ),
                    "A running node is not resized. Add a node group of the new size, then scale this one down.",
                )

    def _refuse_taken_names(self, new: Sequence[Node], vms: Sequence[Resource]) -> None:
        names = {node.name_in(self.spec.name) for node in new}
        inside = self.folder.found.facts["children"] if self.folder.found else ()
        if taken := [vm.label for vm in vms if vm.id in inside and vm.name.lower() in names]:
            raise Refusal(
                printable(f"A new node's name is taken by {some(taken)}, which is no node of this cluster."),
                "Rename or move it. If an interrupted run is still cloning it, run again when that has ended.",
            )

    def _refuse_without_privileges(self, parent: str, placements: Sequence[Placement]) -> None:
        needs: dict[Any, tuple[str, ...]] = {vim.Folder(parent): TO_MAKE_THE_FOLDER} if self.folder.unfinished else {}
        for placement in placements:
            folder = vim.Folder(self.folder.id or parent)
            needs[folder] = (*needs.get(folder, ()), *TO_MAKE_A_NODE, *placement.hardware_privileges)
            needs[vim.VirtualMachine(placement.template.id)] = ("VirtualMachine.Provisioning.DeployTemplate",)
            needs[placement.pool] = ("Resource.AssignVMToPool",)
            needs[placement.datastore] = ("Datastore.AllocateSpace",)
            needs[placement.network] = ("Network.Assign",)
        missing = [
            f"{privilege} on {thing._wsdlName} {thing._moId}"
            for thing, privileges in needs.items()
            if thing is not None
            for privilege in lacking(self.client, [thing], dict.fromkeys(privileges))
        ]
        if missing:
            cause = f"The vCenter user lacks {', '.join(missing)}."
            raise AccessFault(Fault.MISSING_RIGHT, cause, "Add what is missing to the user's role.")
