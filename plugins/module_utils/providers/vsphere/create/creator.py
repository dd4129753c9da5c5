"""Plans a cluster on vSphere: one marked folder, and nodes cloned into it."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from ....core import marks
from ....core.errors import Refusal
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
from ..client.collector import name_of
from ..client.paths import vm_folder
from ..kinds.folders import Folders
from ..provider import VSphere
from . import protection
from .cluster_folder import ClusterFolder
from .data_volumes import DataVolumePlanner, Machine
from .node_job import NodeJob, Watches, is_finished
from .placement import KB_PER_GIB, Placement, Placer, datastore_of, size_of
from .pools import ResourcePools
from .privileges import require_privileges
from .remembered import Remembered
from .resource_tags import ResourceTags
from .settings import VSphereCreateSettings
from .tag_changes import REMEMBERING, tag_changes
from .volume_jobs import Slot, VolumeJobs, attached
from .volume_types import VolumeTypes


def address_of(vm: Resource) -> str:
    """The VM's IP address, or "" if the guest reports other text, which Ansible could evaluate as a template."""
    try:
        return str(ipaddress.ip_address(vm.facts["address"].partition("%")[0]))
    except ValueError:
        return ""


class VSphereCreator(Creator):
    def __init__(self, spec: ClusterSpec, provider: VSphere) -> None:
        self.spec, self.client, self.vms = spec, provider.client, provider.vms
        self.kinds = {kind.name: kind for kind in provider.kinds}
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
        self.pools = ResourcePools(self.client)
        vms, parent = self._listed(), vm_folder(self.client)
        self.spec = replace(self.spec, now=self.client.context.request.now)
        folders = [folder for folder in Folders(self.client).list() if not folder.outsider]
        self.folder = ClusterFolder(self.client, self.spec, parent, folders, self.watches.last_task)
        if self.folder.unfinished and any(self.spec.key in marks.values(vm, marks.OWNER) for vm in vms):
            # The new folder's expiry would hand these VMs to the reaper too.
            check_new_expiry((), self.spec)
        existing = self._nodes(vms)
        is_new = all(node.group != CONTROL_PLANE for node in existing)
        remembered = Remembered.of(self.folder.found)
        self.spec = remembered.fill_in(nodes.with_present_counts(self.spec, existing, is_new))
        self.groups = {group.name: group for group in self.spec.groups}
        self.zones = {name: self.pools.zones(group) for name, group in self.groups.items()}
        zones = {node: self.pools.zone_of(vm, self.zones.get(node.group, {})) for node, vm in existing.items()}
        handles = {node: (vm.name, vm.id, *vm.handles) for node, vm in existing.items()}
        sizing = nodes.size(self.spec, handles, zones=zones)
        self.wanted = sizing.wanted
        staying = {node: existing[node] for node in sizing.wanted if node in existing}
        new = [node for node in sizing.wanted if node not in existing]
        self._refuse_resizing(staying)
        self._refuse_taken_names(new, vms)
        self.tags = ResourceTags(self.client, self.spec.resource_tags, remembered.updated(self.spec).outdated_tags)
        warnings = [*sizing.warnings, *self.tags.check(), *self._warnings(staying, zones)]
        jobs = VolumeJobs(self.vms, self.spec, self.folder, self.tags, self.watches.task)
        self.volumes = DataVolumePlanner(jobs, VolumeTypes(self.pools), remembered, vms)
        placements = self._place(new, {node: zones[node] for node in staying}, vms)
        warnings += nodes.passed_over(sizing, new, [(slot.node, disk.name) for slot, disk in self.volumes.own.items()])
        of_nodes = list(self._node_changes(staying, placements))
        require_privileges(self.folder, (placement for _, placement in placements.values()), self.volumes)
        parts = [*filter(None, [self.folder.found]), *self.volumes.tagged]
        changes = [
            *self.folder.changes(),
            *tag_changes(self.spec, self.folder, remembered, self.tags, [*staying.values(), *self.volumes.tagged]),
            *self.volumes.all_changes(),
            *of_nodes,
        ]
        lifting = protection.lifting(self.spec, [*parts, *existing.values()], self.kinds)
        departures = [self._departure(node, existing[node]) for node in sizing.departing]
        return CreatePlan(
            changes,
            frozenset(ref for each in departures for ref in each.refs),
            [*warnings, *self.volumes.warnings],
            last_changes=[*lifting, *protection.protecting(self.spec, self.folder)],
            departures=departures,
        )

    def _warnings(self, staying: Mapping[Node, Resource], zones: Mapping[Node, str]) -> Iterator[str]:
        if stopped := [vm.name for vm in staying.values() if is_finished(vm) and vm.facts["power"] != "poweredOn"]:
            yield f"These nodes are not running, and are left as they are: {some(stopped)}. Power them on in vCenter."
        if outside := [vm.name for node, vm in staying.items() if self.zones[node.group] and not zones[node]]:
            yield (
                f"These nodes are in none of their availability_zones, and are not moved: {some(outside)}. "
                "Migrate them in vCenter, or lower the count, which removes them first."
            )

    def _place(
        self, new: Sequence[Node], staying: Mapping[Node, str], vms: Sequence[Resource]
    ) -> dict[Node, tuple[NodeGroup, Placement]]:
        """For each new node: its group, with the node's own zone as availability_zone, and its placement."""
        place, placed = cache(Placer(self.pools, self.spec, vms).place), {}
        for name in dict.fromkeys(node.group for node in new):
            group, members = self.groups[name], [node for node in new if node.group == name]
            datastores = {node: self.volumes.datastores_of(node, group) for node in members}
            fixed = {node: zone for node, zone in staying.items() if node.group == name}
            zones = self.pools.spread(self.zones[name], fixed, members, datastores)
            for node in members:
                in_zone = replace(group, availability_zone=zones[node] or group.availability_zone)
                placed[node] = in_zone, place(in_zone)
        return placed

    def _departure(self, node: Node, vm: Resource) -> Departure:
        host = Host(node.name_in(self.spec.name), node.group, vm.id, address_of(vm))
        # Scaling down never deletes data. The volumes are named so that the summary says that they stay.
        volumes = (disk.ref for disk in self.volumes.tagged if attached(vm, disk.id))
        return Departure(host, frozenset({vm.ref, *volumes}), (vm.name, vm.id, *vm.handles))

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

    def _node_changes(
        self, staying: Mapping[Node, Resource], placements: Mapping[Node, tuple[NodeGroup, Placement]]
    ) -> Iterator[PlannedChange]:
        slots = {}
        for node, vm in staying.items():
            machine = Machine(vm, vm.facts["pool"], datastore_of(vm))
            slots[node] = self.volumes.plan(node, self.groups[node.group], machine, not is_finished(vm))
        for node, (group, placement) in placements.items():
            datastore = placement.datastore._moId if placement.datastore else datastore_of(placement.template)
            machine = Machine(placement.template, placement.pool._moId, datastore)
            slots[node] = self.volumes.plan(node, group, machine, True)
        # Create the default worker before the control plane. Otherwise, if this run is interrupted, the next run
        # without node_count would see a control plane with no workers and keep it that way.
        first = [node for node in placements if node.group == DEFAULT_GROUP and not self.spec.sized_by(node.group)]
        for node, lacking in slots.items():
            job, after = self._job(node, lacking), [FOLDER, REMEMBERING, *self.volumes.ready(lacking)]
            if node in placements:
                after += first if node.group == CONTROL_PLANE else ()
                detail = self._describe(*placements[node])
                detail += f"; data volumes: {', '.join(slot.name for slot in lacking)}" if lacking else ""
                yield PlannedChange(node, "create", VM, job.name, partial(job.create, *placements[node]), after, detail)
            elif not is_finished(vm := staying[node]):
                yield PlannedChange(node, "update", VM, vm.name, partial(job.start, vm.id), after, "start it")
            elif lacking:
                yield self.volumes.attachment(lacking, vm)

    def _job(self, node: Node, slots: Sequence[Slot]) -> NodeJob:
        attach = partial(self.volumes.jobs.attach, slots)
        return NodeJob(self.vms, self.spec, node, self.folder, self.watches, self.tags, attach)

    def _describe(self, group: NodeGroup, placement: Placement) -> str:
        template, settings = placement.template, self.spec.settings.of(VSphereCreateSettings)
        cores, memory_mb = placement.size or (template.facts["cores"], template.facts["memory_mb"])
        disk = group.root_volume_size or template.facts["disks"][0].device.capacityInKB / KB_PER_GIB
        places = {
            "network": self.spec.fixed_network,
            "resource pool": group.availability_zone or settings.resource_pool,
            "datastore": placement.datastore and name_of(self.pools.datastores[placement.datastore._moId]),
        }
        hardware = f"{counted(cores, 'vCPU')}, {memory_mb / 1024:g} GiB RAM, {disk:g} GiB disk"
        return ", ".join(
            [f"template {template.name}", hardware, *(f"{k} {name}" for k, name in places.items() if name)]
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
