"""The typed fields of vSphere's resources, carried in `Resource.details`."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.details import Details


@dataclass(frozen=True)
class VmDetails(Details):
    # Both UUIDs are in lower case. They are empty when vCenter cannot read the VM's configuration.
    instance_uuid: str = ""
    bios_uuid: str = ""
    cores: int = 0
    # For a clone that inherited another VM's owner mark, the cluster key in that mark.
    copied_from: str = ""


@dataclass(frozen=True)
class CnsVolumeDetails(Details):
    # The cluster ids under which vSphere CSI drivers have registered the volume.
    cluster_ids: tuple[str, ...] = ()
    gigabytes: int = 0


@dataclass(frozen=True)
class TagDetails(Details):
    # The name of the tag's category.
    category: str
