"""Finds the cloud resources that a Cluster's objects record.

A status lists every resource in use, so the spec decides which ones the controllers created and which the user
provided.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...core.model import Link, LinkType, Ref, Resource
from ...core.resource_graph import ResourceGraph
from ..openstack import kinds as openstack
from ..vsphere.details import VmDetails
from ..vsphere.names import VM
from . import names
from .details import ObjectDetails
from .fields import Object, dig, each


class Pin(NamedTuple):
    """An address that CAPO would delete, and the field of the spec that makes it leave the address alone."""

    address: str
    infrastructure: Resource
    path: str


@dataclass
class Footprint:
    cluster: Resource
    parts: list[Resource]
    # The resources that the controllers created and will delete, each with the evidence.
    made: dict[Ref, str] = field(default_factory=dict)
    user_provided: dict[Ref, str] = field(default_factory=dict)
    pins: list[Pin] = field(default_factory=list)
    # API addresses attached directly to a machine. Detaching does not save one: CAPO attaches it again, and deletes it
    # with the machine.
    clinging: list[Ref] = field(default_factory=list)
    # Every address that CAPO deletes with the machine that it is attached to, whoever attached it.
    exposed: list[Ref] = field(default_factory=list)
    # Those among them whose machine is being deleted. CAPO cannot go on while it may not delete one.
    in_the_way: list[Ref] = field(default_factory=list)
    # Addresses that the spec names, or will. CAPO does not delete them, but attaches them again while the Cluster runs.
    reattached: list[Ref] = field(default_factory=list)
    # Once a machine's server is gone, CAPO deletes the volumes with these names, whatever they were attached to.
    volume_names: set[str] = field(default_factory=set)
    # VMs with a machine's name whose UUIDs vCenter cannot read. CAPV may still destroy them.
    unidentified: list[Ref] = field(default_factory=list)
    # Before v0.12.2, CAPO deletes the bastion's address even when the spec names it.
    bastion_address: Ref | None = None


def footprints(graph: ResourceGraph) -> Iterator[Footprint]:
    by_namespace = defaultdict(list)
    for part in graph.of_kind(names.PART):
        by_namespace[ObjectDetails.of(part).namespace].append(part)
    reader = _Reader(graph)
    for cluster in graph.of_kind(names.CLUSTER):
        neighbours = by_namespace[ObjectDetails.of(cluster).namespace]
        pools = [part for part in neighbours if ObjectDetails.of(part).kind == "OpenStackFloatingIPPool"]
        parts = parts_of(cluster, neighbours)
        yield reader.read(Footprint(cluster, parts), pools)


def parts_of(cluster: Resource, parts: Iterable[Resource]) -> list[Resource]:
    neighbours = (part for part in parts if ObjectDetails.of(part).namespace == ObjectDetails.of(cluster).namespace)
    return [
        part
        for part in neighbours
        if ObjectDetails.of(part).kind != "OpenStackFloatingIPPool" and _belongs(part, cluster)
    ]


def infrastructure_of(cluster: Resource) -> str:
    """Returns the kind of a Cluster's infrastructure.

    CAPV's supervisor mode gets its own name, because it also uses VSphereCluster but records no VMs that we can read.
    """
    reference = ObjectDetails.of(cluster).field("spec.infrastructureRef") or {}
    group = reference.get("apiGroup") or (reference.get("apiVersion") or "").partition("/")[0]
    return names.SUPERVISOR_CLUSTER if group == names.SUPERVISOR_GROUP else reference.get("kind") or ""


def _belongs(part: Resource, cluster: Resource) -> bool:
    reference, details = ObjectDetails.of(cluster).field("spec.infrastructureRef") or {}, ObjectDetails.of(part)
    named = (reference.get("kind"), reference.get("name")) == (details.kind, details.name)
    return named or part.seen_metadata.get(names.CLUSTER_LABEL) == ObjectDetails.of(cluster).name


def addresses(graph: ResourceGraph) -> dict[str, Ref]:
    return {handle: resource.ref for resource in graph.of_kind(openstack.FLOATING_IP) for handle in resource.handles}


def _volume_names(machine: str, spec: Object) -> list[str]:
    root = ["root"] if spec.get("rootVolume") else []
    return [f"{machine}-{device}" for device in (*root, *each(spec, "additionalBlockDevices", "name"))]


class _Reader:
    def __init__(self, graph: ResourceGraph) -> None:
        self.graph = graph
        self.addresses = addresses(graph)
        self.vms: dict[tuple[str, str], list[Resource]] = defaultdict(list)
        for vm in graph.of_kind(VM):
            details = VmDetails.of(vm)
            if details.bios_uuid:
                self.vms["bios_uuid", details.bios_uuid].append(vm)
            self.vms[("instance_uuid", details.instance_uuid) if details.instance_uuid else ("name", vm.name)].append(
                vm
            )

    def read(self, found: Footprint, pools: list[Resource]) -> Footprint:
        for part in found.parts:
            kind = ObjectDetails.of(part).kind
            if kind == "OpenStackCluster":
                self._network(found, part)
                self._api_addresses(found, part)
                self._bastion(found, part)
            elif kind in ("OpenStackMachine", "OpenStackServer"):
                self._machine(found, part, "status", "instanceID")
                found.volume_names.update(_volume_names(ObjectDetails.of(part).name, ObjectDetails.of(part).spec))
            elif kind == "VSphereVM":
                self._vm(found, part)
        for pool in pools:
            self._pool(found, pool)
        return found

    @staticmethod
    def _note(found: Footprint, part: Resource, made: object, kind: str, *ids: str | None) -> None:
        for ref in (Ref(kind, id) for id in ids if id):
            if made and "cluster.x-k8s.io/managed-by" not in part.seen_metadata:
                found.made[ref] = f"its id is in the status of {part.name}"
            else:
                found.user_provided[ref] = f"{part.name} was given it to use"

    def _network(self, found: Footprint, part: Resource) -> None:
        details = ObjectDetails.of(part)
        spec, status = details.spec, details.status
        managed = spec.get("managedSubnets") or spec.get("nodeCidr")
        self._note(found, part, managed, openstack.NETWORK, dig(status, "network.id"))
        self._note(found, part, managed, openstack.SUBNET, *each(status, "network.subnets", "id"))
        self._note(found, part, managed and not spec.get("router"), openstack.ROUTER, dig(status, "router.id"))
        groups = (dig(status, f"{role}SecurityGroup.id") for role in ("controlPlane", "worker", "bastion"))
        self._note(found, part, True, openstack.SECURITY_GROUP, *groups)
        balancers = (dig(status, f"{name}.id") for name in ("apiServerLoadBalancer", "apiServerManagedLoadBalancer"))
        self._note(found, part, True, openstack.LOAD_BALANCER, *balancers)
        self._machine(found, part, "status.bastion", "id")

    def _machine(self, found: Footprint, part: Resource, status: str, id_field: str) -> None:
        self._note(found, part, True, openstack.SERVER, ObjectDetails.of(part).field(f"{status}.{id_field}"))
        self._note(
            found, part, True, openstack.PORT, *each(ObjectDetails.of(part).field(status), "resources.ports", "id")
        )

    def _bastion(self, found: Footprint, part: Resource) -> None:
        found.bastion_address = self.addresses.get(ObjectDetails.of(part).field("status.bastion.floatingIP"))
        # Up to v0.10 a bastion has no OpenStackServer of its own.
        spec = (
            ObjectDetails.of(part).field("spec.bastion.spec")
            or ObjectDetails.of(part).field("spec.bastion.instance")
            or {}
        )
        found.volume_names.update(_volume_names(f"{ObjectDetails.of(found.cluster).name}-bastion", spec))

    def _api_addresses(self, found: Footprint, part: Resource) -> None:
        details = ObjectDetails.of(part)
        spec, status = details.spec, details.status
        newer = details.api_version.endswith("/v1beta2")
        api_field = "apiServer.floatingIP" if newer else "apiServerFloatingIP"
        balancer = status.get("apiServerManagedLoadBalancer") or status.get("apiServerLoadBalancer") or {}
        pinned_by_us = part.seen_metadata.get(names.PINNED_ANNOTATION, "").split(",")
        in_use = {api_field: balancer.get("ip"), "bastion.floatingIP": dig(status, "bastion.floatingIP")}
        for path, used in in_use.items():
            given = dig(spec, path)
            if given in self.addresses and given not in pinned_by_us:
                found.user_provided[self.addresses[given]] = f"{part.name} was given it in spec.{path}"
            if used in self.addresses and not given:
                found.pins.append(Pin(used, part, path))
            if used in self.addresses and (not given or given == used):
                found.reattached.append(self.addresses[used])
        endpoint = dig(spec, "controlPlaneEndpoint.host")
        if endpoint in self.addresses and not balancer.get("id") and not dig(spec, api_field):
            found.clinging.append(self.addresses[endpoint])
        if not balancer.get("id") and not dig(spec, api_field):
            self._control_plane_addresses(found)

    def _control_plane_addresses(self, found: Footprint) -> None:
        # CAPO goes by the Machine's label, which its OpenStackMachine need not have.
        labelled = {part.id for part in found.parts if "cluster.x-k8s.io/control-plane" in part.seen_metadata}
        for machine in found.parts:
            server = ObjectDetails.of(machine).field("status.instanceID")
            if server and labelled & {machine.id, *ObjectDetails.of(machine).owners}:
                held = self.graph.targets(Ref(openstack.SERVER, server), LinkType.HOLDS, openstack.FLOATING_IP)
                found.exposed += [address.ref for address in held]
                found.in_the_way += [address.ref for address in held if machine.leaving]

    def _pool(self, found: Footprint, pool: Resource) -> None:
        """Classifies the addresses that machines took from an OpenStackFloatingIPPool, by the pool's reclaimPolicy."""
        spec = ObjectDetails.of(pool).spec
        for address in ObjectDetails.of(pool).field("status.claimedIPs") or ():
            ref = self.addresses.get(address)
            if not ref or not any(link.source in found.made for link in self._holders(ref)):
                continue
            if spec.get("reclaimPolicy") == "Delete" and address not in (spec.get("preAllocatedFloatingIPs") or ()):
                found.made[ref] = f"a machine took it from {pool.name}, whose reclaimPolicy is Delete"
            else:
                found.user_provided[ref] = f"it returns to {pool.name}"

    def _holders(self, ref: Ref) -> list[Link]:
        return [link for link in self.graph.links_to(ref) if link.link_type is LinkType.HOLDS]

    def _vm(self, found: Footprint, part: Resource) -> None:
        for vm in self.vms.get(("instance_uuid", part.id.lower()), ()):
            found.made[vm.ref] = f"its instance UUID is the UID of {part.name}"
            return
        found.unidentified += [vm.ref for vm in self.vms.get(("name", ObjectDetails.of(part).name), ())]
        # clusterctl move gives the VSphereVM a new UID, so fall back to the BIOS UUID. A copied VM can have the same
        # BIOS UUID, so the name must match too.
        twins = self.vms.get(("bios_uuid", str(ObjectDetails.of(part).field("spec.biosUUID") or "").lower()), [])
        named = [vm for vm in twins if vm.name == ObjectDetails.of(part).name]
        if len(named) == 1:
            found.made[named[0].ref] = f"its BIOS UUID is recorded in {part.name}"
