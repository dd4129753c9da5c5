"""The typed fields of OpenStack resources, for makers and operations. Read them with `PortDetails.of(port)`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ...core.details import Details
from ...core.model import Ref
from ..magnum.drivers import Driver
from . import kinds


@dataclass(frozen=True)
class ServerDetails(Details):
    key_name: str = ""
    # False for a server that boots from a volume.
    boots_from_image: bool = False
    launched_at: str = ""
    cores: int = 0
    # Fixed and floating.
    addresses: tuple[str, ...] = ()


@dataclass(frozen=True)
class ProjectDetails(Details):
    """For a keypair or a server group. These hold no marks, so we put a hash of the project's id in their names."""

    project_id: str


class FixedIp(NamedTuple):
    subnet_id: str
    address: str


@dataclass(frozen=True)
class PortDetails(Details):
    """For a port or a router interface."""

    network_id: str
    fixed_ips: tuple[FixedIp, ...] = ()
    security_group_ids: tuple[str, ...] = ()
    device_owner: str = ""
    device_id: str = ""
    updated_at: str = ""
    # The addresses and ranges of its allowed address pairs.
    allowed_addresses: tuple[str, ...] = ()

    @property
    def subnets(self) -> list[Ref]:
        return [Ref(kinds.SUBNET, fixed_ip.subnet_id) for fixed_ip in self.fixed_ips]

    @property
    def is_dhcp(self) -> bool:
        """True for a DHCP port and for OVN's metadata port. Neutron deletes both together with their network."""
        return self.device_owner in ("network:dhcp", "network:distributed")


@dataclass(frozen=True)
class SubnetDetails(Details):
    network_id: str
    ip_version: int = 4


@dataclass(frozen=True)
class TrunkDetails(Details):
    parent_port_id: str


@dataclass(frozen=True)
class RouteDetails(Details):
    router_id: str
    destination: str = ""


@dataclass(frozen=True)
class PortForwardingDetails(Details):
    floating_ip_id: str
    internal_port_id: str


@dataclass(frozen=True)
class LoadBalancerDetails(Details):
    vip_subnet_id: str = ""
    vip_network_id: str = ""


@dataclass(frozen=True)
class MemberDetails(Details):
    address: str
    # Empty when the member is on the load balancer's own network.
    subnet_id: str = ""


@dataclass(frozen=True)
class StorageDetails(Details):
    """For a share, and the base for the other kinds that have a size."""

    gigabytes: int = 0


class VolumeAttachment(NamedTuple):
    server_id: str
    # Such as /dev/vda.
    device: str


@dataclass(frozen=True)
class VolumeDetails(StorageDetails):
    attachments: tuple[VolumeAttachment, ...] = ()


@dataclass(frozen=True)
class VolumeCopyDetails(StorageDetails):
    """For a snapshot or a backup."""

    volume_id: str = ""


@dataclass(frozen=True)
class ShareSnapshotDetails(StorageDetails):
    share_id: str = ""


class StackMember(NamedTuple):
    # For a Heat type that is none of our kinds, `ref.kind` is the type, such as "OS::Trove::Instance".
    ref: Ref
    # True when Heat leaves it in place: the template gives it an `external_id` or a deletion policy.
    spared: bool


@dataclass(frozen=True)
class StackDetails(Details):
    # The members are read only for a stack that may belong to the cluster.
    members_read: bool = False
    members: tuple[StackMember, ...] = ()


class NodeGroupStack(NamedTuple):
    name: str
    stack_id: str


@dataclass(frozen=True)
class MagnumClusterDetails(Details):
    project_id: str
    driver: Driver
    # A Heat stack's id, or the name that a Cluster API driver gave the cluster, such as "kube-a1b2c".
    stack_id: str = ""
    # Read only for the cluster that the user named.
    node_groups: tuple[NodeGroupStack, ...] = ()
