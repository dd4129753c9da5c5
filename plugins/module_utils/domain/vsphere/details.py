"""The typed fields of vSphere's resources, carried in `Resource.details`."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.cluster import Cluster
from ...core.details import Details
from ...core.model import Ref


@dataclass(frozen=True)
class VmDetails(Details):
    # Both UUIDs are in lower case. They are empty when vCenter cannot read the VM's configuration.
    instance_uuid: str = ""
    bios_uuid: str = ""
    cores: int = 0
    # For a clone that inherited another VM's owner mark, the cluster key in that mark.
    copied_from: str = ""
    # The port groups that its network cards are on.
    networks: tuple[str, ...] = ()


@dataclass(frozen=True)
class FolderDetails(Details):
    """A folder has these only when vcenter_folder is set."""

    is_vcenter_folder: bool = False
    in_vcenter_folder: bool = True


@dataclass(frozen=True)
class CsiClusterIdDetails(Details):
    """The cluster id that the vSphere CSI driver generated, as read from the workload cluster."""

    cluster: Cluster
    cluster_id: str = ""
    # The VMs that the workload cluster runs on. The id cannot be read once they are gone.
    machines: tuple[Ref, ...] = ()
    # Set in place of `cluster_id` when the workload cluster could not be read.
    unread_warning: str = ""


@dataclass(frozen=True)
class CnsVolumeDetails(Details):
    # The cluster ids under which vSphere CSI drivers have registered the volume.
    cluster_ids: tuple[str, ...] = ()
    gigabytes: int = 0


@dataclass(frozen=True)
class TagDetails(Details):
    # The name of the tag's category.
    category: str
