"""The typed fields of vSphere's resources, carried in `Resource.details`."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.model import Resource


@dataclass(frozen=True)
class VmDetails:
    # Both UUIDs are in lower case. They are empty when vCenter cannot read the VM's configuration.
    instance_uuid: str = ""
    bios_uuid: str = ""
    cores: int = 0
    template: bool = False
    # For a clone that inherited another VM's owner mark, the cluster key in that mark.
    copied_from: str = ""

    @staticmethod
    def of(resource: Resource) -> VmDetails:
        assert isinstance(resource.details, VmDetails), resource.ref
        return resource.details


@dataclass(frozen=True)
class CnsVolumeDetails:
    # The cluster ids under which vSphere CSI drivers have registered the volume.
    cluster_ids: tuple[str, ...] = ()
    gigabytes: int = 0

    @staticmethod
    def of(resource: Resource) -> CnsVolumeDetails:
        assert isinstance(resource.details, CnsVolumeDetails), resource.ref
        return resource.details


@dataclass(frozen=True)
class TagDetails:
    # The name of the tag's category.
    category: str

    @staticmethod
    def of(resource: Resource) -> TagDetails:
        assert isinstance(resource.details, TagDetails), resource.ref
        return resource.details
