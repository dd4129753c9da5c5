"""Arrange and observe a simulated vCenter through a session of its own, which bypasses the front."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import requests
from pyVmomi import SoapStubAdapter, pbm, vim, vmodl

from tests.lab.vsphere.front import Front
from tests.lab.vsphere.simulator import PASSWORD, USER

DATASTORE = "LocalDS_0"
Device = vim.vm.device


class VCenter:
    def __init__(self, front: Front, ca_file: Path) -> None:
        self.front = front
        self.options = {
            "vcenter_hostname": "127.0.0.1",
            "vcenter_port": front.server_port,
            "vcenter_username": USER,
            "vcenter_password": PASSWORD,
            "vcenter_ca_cert": str(ca_file),
        }
        self._stub = self._connect("/sdk", "vim.version.version11")
        self.content = vim.ServiceInstance("ServiceInstance", self._stub).RetrieveContent()
        self.content.sessionManager.Login(USER, PASSWORD)
        self._cns = vim.cns.VolumeManager("cns-volume-manager", self._connect("/vsanHealth", "vsan.version.version12"))
        self._pbm = pbm.profile.ProfileManager("ProfileManager", self._connect("/pbm", "pbm.version.version11"))
        self._cns._stub.cookie = self._pbm._stub.cookie = self._stub.cookie
        self._http = requests.Session()
        self._http.trust_env = False
        self._rest("POST", "session", auth=(USER, "any"))
        self.datacenter = self.content.rootFolder.childEntity[0]
        self.vm_folder = self.datacenter.vmFolder
        self.compute = self.datacenter.hostFolder.childEntity[0]
        self.pool = self.compute.resourcePool
        self.datastore = self.datacenter.datastore[0]

    def _connect(self, path: str, version: str) -> SoapStubAdapter:
        return SoapStubAdapter(url=f"http://127.0.0.1:{self.front.simulator_port}{path}", version=version)

    def _rest(self, verb: str, path: str, body: object = None, **more: Any) -> Any:
        url = f"http://127.0.0.1:{self.front.simulator_port}/rest/com/vmware/cis/{path}"
        response = self._http.request(verb, url, json=body, **more)
        response.raise_for_status()
        return response.json().get("value") if response.content else None

    def _read(self, obj: Any, path: str) -> Any:
        query = vmodl.query.PropertyCollector
        spec = query.FilterSpec(
            objectSet=[query.ObjectSpec(obj=obj)], propSet=[query.PropertySpec(type=type(obj), pathSet=[path])]
        )
        found = self.content.propertyCollector.RetrievePropertiesEx([spec], query.RetrieveOptions()).objects[0].propSet
        return found[0].val if found else None

    def finish(self, task: Any) -> Any:
        """The result of a task; the simulator runs each before it answers."""
        assert self._read(task, "info.state") == "success", self._read(task, "info.error")
        return self._read(task, "info.result")

    def managed(self, kind: type, object_id: str) -> Any:
        return kind(object_id, self._stub)

    # Arranging

    def zone(self, name: str, *datastores: Any) -> Any:
        """A compute cluster whose hosts have these datastores, or else the default one. Returns its resource pool."""
        cluster = self.datacenter.hostFolder.CreateClusterEx(name, vim.cluster.ConfigSpecEx())
        # The simulator runs a clone on its template's host, so only the list of datastores is the zone's own.
        listed = "".join(
            f'<ManagedObjectReference type="Datastore">{each._moId}</ManagedObjectReference>'
            for each in datastores or [self.datastore]
        )
        start = f'<obj type="ClusterComputeResource">{cluster._moId}</obj>'
        value = f'<propSet><name>datastore</name><val xsi:type="ArrayOfManagedObjectReference">{listed}</val></propSet>'
        empty = re.escape(start) + r"((?:(?!</objects>).)*?)(?:<propSet><name>datastore<.*?</propSet>|(?=</objects>))"
        self.front.edits.append(
            lambda call, reply: re.sub(empty, rf"{start}\1{value}", reply) if ">datastore<" in call.body else reply
        )
        return self._read(cluster, "resourcePool")

    def new_datastore(self, name: str, directory: Path) -> Any:
        directory.mkdir()
        system = self._read(self._read(self.compute, "host")[0], "configManager.datastoreSystem")
        return system.CreateLocalDatastore(name, str(directory))

    def folder(self, name: str, *, parent: Any = None, tags: Iterable[str] = ()) -> Any:
        folder = (parent or self.vm_folder).CreateFolder(name)
        for tag in tags:
            self.attach(tag, folder)
        return folder

    def vm(
        self,
        name: str,
        *,
        folder: Any = None,
        tags: Iterable[str] = (),
        on: bool = True,
        template: bool = False,
        **config: Any,
    ) -> Any:
        """A VM with a 1 GiB root disk. `config` takes fields of a ConfigSpec, such as `instanceUuid` and `uuid`."""
        controller = Device.ParaVirtualSCSIController(key=1000, busNumber=0, sharedBus="noSharing")
        backing = Device.VirtualDisk.FlatVer2BackingInfo(fileName="", diskMode="persistent")
        disk = Device.VirtualDisk(key=2000, controllerKey=1000, unitNumber=0, capacityInKB=2**20, backing=backing)
        devices = [
            Device.VirtualDeviceSpec(operation="add", device=controller),
            Device.VirtualDeviceSpec(operation="add", device=disk, fileOperation="create"),
        ]
        files = vim.vm.FileInfo(vmPathName=f"[{DATASTORE}]")
        spec = vim.vm.ConfigSpec(name=name, guestId="otherGuest", files=files, deviceChange=devices, **config)
        vm = self.finish((folder or self.vm_folder).CreateVM_Task(spec, self.pool))
        if template:
            vm.MarkAsTemplate()
        elif on:
            self.finish(vm.PowerOnVM_Task())
        for tag in tags:
            self.attach(tag, vm)
        return vm

    def bare_vm(self, name: str) -> Any:
        """The quickest VM to make: no disk, and off."""
        spec = vim.vm.ConfigSpec(name=name, files=vim.vm.FileInfo(vmPathName=f"[{DATASTORE}]"))
        return self._read(self.vm_folder.CreateVM_Task(spec, self.pool), "info.result")

    def category(self, name: str, description: str = "", **more: Any) -> str:
        spec = {"name": name, "description": description, "cardinality": "SINGLE", "associable_types": [], **more}
        return self.categories().get(name) or self._rest("POST", "tagging/category", {"create_spec": spec})

    def tag(self, name: str, category: str = "general", description: str = "") -> str:
        spec = {"name": name, "description": description, "category_id": self.category(category, description)}
        return self._rest("POST", "tagging/tag", {"create_spec": spec})

    def attach(self, tag: str, obj: Any) -> None:
        target = {"type": "fcd", "id": obj} if isinstance(obj, str) else {"type": obj._wsdlName, "id": obj._moId}
        self._rest("POST", f"tagging/tag-association/id:{tag}?~action=attach", {"object_id": target})

    def set_attribute(self, obj: Any, name: str, value: str) -> None:
        manager = self.content.customFieldsManager
        known = {definition.name: definition for definition in manager.field}
        manager.SetField(obj, (known.get(name) or manager.AddCustomFieldDef(name)).key, value)

    def first_class_disk(self, name: str, gigabytes: int = 1) -> str:
        backing = vim.vslm.CreateSpec.DiskFileBackingSpec(datastore=self.datastore)
        spec = vim.vslm.CreateSpec(name=name, capacityInMB=gigabytes * 1024, backingSpec=backing)
        return self.finish(self.content.vStorageObjectManager.CreateDisk_Task(spec)).config.id.id

    def volume(self, name: str, *cluster_ids: str, gigabytes: int = 1, labels: dict[str, str] | None = None) -> str:
        """A CNS volume as the CSI driver registers it. Returns its id."""
        disk = self.first_class_disk(name, gigabytes)
        clusters = [
            vim.cns.ContainerCluster(clusterType="KUBERNETES", clusterId=cluster, vSphereUser=USER)
            for cluster in cluster_ids
        ]
        pairs = [vim.KeyValue(key=key, value=value) for key, value in (labels or {}).items()]
        entity = vim.cns.KubernetesEntityMetadata(entityName=name, entityType="PERSISTENT_VOLUME", labels=pairs)
        spec = vim.cns.VolumeCreateSpec(
            name=name,
            volumeType="BLOCK",
            metadata=vim.cns.VolumeMetadata(
                containerCluster=clusters[0], containerClusterArray=clusters, entityMetadata=[entity]
            ),
            backingObjectDetails=vim.cns.BlockBackingDetails(capacityInMb=gigabytes * 1024, backingDiskId=disk),
        )
        self._cns.Create([spec])
        return disk

    def placed_volume(self, name: str, cluster_id: str) -> None:
        """Creates a volume in DC0, with no disk. The simulator puts other volumes on any datastore."""
        cluster = vim.cns.ContainerCluster(clusterType="KUBERNETES", clusterId=cluster_id, vSphereUser=USER)
        spec = vim.cns.VolumeCreateSpec(
            name=name,
            volumeType="FILE",
            datastores=[self.datastore],
            metadata=vim.cns.VolumeMetadata(containerCluster=cluster),
            backingObjectDetails=vim.cns.BackingObjectDetails(capacityInMb=1024),
        )
        self._cns.Create([spec])

    def attach_disk(self, vm: Any, disk: str) -> Path:
        """Attach a first-class disk by id, or a plain one by datastore path. Returns its file."""
        plain = disk.startswith("[")
        name = disk if plain else f"[{DATASTORE}] fcd/{disk}.vmdk"
        unit = len(self.disks(vm))
        device = Device.VirtualDisk(
            key=2000 + unit,
            controllerKey=1000,
            unitNumber=unit,
            capacityInKB=2**20,
            vDiskId=None if plain else vim.vslm.ID(id=disk),
            backing=Device.VirtualDisk.FlatVer2BackingInfo(fileName=name, diskMode="persistent"),
        )
        change = Device.VirtualDeviceSpec(operation="add", device=device)
        self.finish(vm.ReconfigVM_Task(vim.vm.ConfigSpec(deviceChange=[change])))
        return self.file(name)

    def plain_disk(self, path: str) -> str:
        name = f"[{DATASTORE}] {path}"
        self.file(name).parent.mkdir(exist_ok=True)
        spec = vim.VirtualDiskManager.FileBackedVirtualDiskSpec(diskType="thin", adapterType="lsiLogic", capacityKb=1)
        self.finish(self.content.virtualDiskManager.CreateVirtualDisk_Task(name, self.datacenter, spec))
        return name

    def snapshot(self, volume: str, description: str) -> str:
        """A snapshot of a volume, which the product sees from vCenter 6.7 on. Returns the CSI driver's handle."""
        # The simulator says that a volume is on any datastore.
        url = f"<datastoreUrl>{self._read(self.datastore, 'summary.url')}<"
        self.front.edits.append(lambda _, reply: re.sub(r"<datastoreUrl>.*?<", url, reply))
        self.front.api_version = "7.0.0.0"
        task = self._disks().VStorageObjectCreateSnapshot_Task(vim.vslm.ID(id=volume), self.datastore, description)
        assert self._read(task, "info.state") == "success"
        return self.snapshots(volume)[-1]

    def _disks(self) -> Any:
        stub = self._connect("/sdk", "vim.version.version12")
        stub.cookie = self._stub.cookie
        return vim.vslm.vcenter.VStorageObjectManager(self.content.vStorageObjectManager._moId, stub)

    def vm_group(self, name: str, *vms: Any, rule: str = "") -> None:
        """A VM group and, with `rule`, a VM-host rule that places it on the user's host group."""
        group = vim.cluster.GroupSpec(operation="add", info=vim.cluster.VmGroup(name=name, vm=list(vms)))
        self._reconfigure(groupSpec=[group])
        if rule:
            self.vm_host_rule(rule, name)

    def vm_host_rule(self, name: str, vm_group: str) -> None:
        if "hosts" not in self.groups():
            hosts = vim.cluster.HostGroup(name="hosts", host=list(self._read(self.compute, "host")))
            self._reconfigure(groupSpec=[vim.cluster.GroupSpec(operation="add", info=hosts)])
        rule = vim.cluster.VmHostRuleInfo(name=name, vmGroupName=vm_group, affineHostGroupName="hosts")
        self._reconfigure(rulesSpec=[vim.cluster.RuleSpec(operation="add", info=rule)])

    def _reconfigure(self, **changes: Any) -> None:
        self.finish(self.compute.ReconfigureComputeResource_Task(vim.cluster.ConfigSpecEx(**changes), True))

    def policy(self, name: str) -> str:
        spec = pbm.profile.CapabilityBasedProfileCreateSpec(
            name=name,
            category="REQUIREMENT",
            resourceType=pbm.profile.ResourceType(resourceType="STORAGE"),
            constraints=pbm.profile.CapabilityConstraints(),
        )
        return self._pbm.PbmCreate(spec).uniqueId

    # Observing

    def find(self, kind: type) -> dict[str, Any]:
        view = self.content.viewManager.CreateContainerView(self.content.rootFolder, [kind], True)
        query = vmodl.query.PropertyCollector
        inside = query.TraversalSpec(type=vim.view.ContainerView, path="view", skip=False)
        spec = query.FilterSpec(
            objectSet=[query.ObjectSpec(obj=view, skip=True, selectSet=[inside])],
            propSet=[query.PropertySpec(type=kind, pathSet=["name"])],
        )
        found = self.content.propertyCollector.RetrievePropertiesEx([spec], query.RetrieveOptions())
        return {each.propSet[0].val: each.obj for each in (found.objects if found else ())}

    def vms(self) -> dict[str, Any]:
        return self.find(vim.VirtualMachine)

    def folders(self) -> set[str]:
        return set(self.find(vim.Folder)) - {"vm", "host", "datastore", "network"}

    def attributes(self, obj: Any) -> dict[str, str]:
        names = {definition.key: definition.name for definition in self.content.customFieldsManager.field}
        return {names[value.key]: value.value for value in self._read(obj, "customValue")}

    def tags_on(self, obj: Any) -> set[tuple[str, str]]:
        """Each tag as its category's name and its own."""
        target = {"object_id": {"type": obj._wsdlName, "id": obj._moId}}
        ids = self._rest("POST", "tagging/tag-association?~action=list-attached-tags", target) or ()
        tags = (self._rest("GET", f"tagging/tag/id:{each}") for each in ids)
        return {(self._rest("GET", f"tagging/category/id:{tag['category_id']}")["name"], tag["name"]) for tag in tags}

    def datastores(self) -> dict[str, Any]:
        return {self._read(each, "name"): each for each in self._read(self.datacenter.datastoreFolder, "childEntity")}

    def is_on(self, vm: Any) -> bool:
        return self._read(vm, "runtime.powerState") == "poweredOn"

    def disks(self, vm: Any) -> list[Any]:
        return [each for each in self._read(vm, "config.hardware.device") if isinstance(each, Device.VirtualDisk)]

    def file(self, datastore_path: str) -> Path:
        return Path(self._read(self.datastore, "summary.url")) / datastore_path.split("] ", 1)[1]

    def _named(self, kind: str) -> dict[str, str]:
        ids = self._rest("GET", f"tagging/{kind}") or []
        return {self._rest("GET", f"tagging/{kind}/id:{each}")["name"]: each for each in ids}

    def tags(self) -> dict[str, str]:
        return self._named("tag")

    def categories(self) -> dict[str, str]:
        return self._named("category")

    def volumes(self) -> set[str]:
        return {volume.volumeId.id for volume in self._cns.Query(vim.cns.QueryFilter()).volumes}

    def snapshots(self, volume: str) -> list[str]:
        found = self._disks().RetrieveSnapshotInfo(vim.vslm.ID(id=volume), self.datastore)
        return [f"{volume}+{each.id.id}" for each in found.snapshots]

    def groups(self) -> set[str]:
        return {group.name for group in self._read(self.compute, "configurationEx").group}

    def rules(self) -> set[str]:
        return {rule.name for rule in self._read(self.compute, "configurationEx").rule}

    def policies(self) -> set[str]:
        return {each.uniqueId for each in self._pbm.PbmQueryProfile(pbm.profile.ResourceType(resourceType="STORAGE"))}
