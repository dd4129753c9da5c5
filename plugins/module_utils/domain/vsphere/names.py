"""Kind names and marks that the vSphere provider and its makers share."""

from __future__ import annotations

from ...core import marks

PROVIDER = "vsphere"

VM = "vm"
FOLDER = "folder"
VOLUME = "cns_volume"
DISK = "vm_disk"
POLICY = "storage_policy"
TAG = "vsphere_tag"
CATEGORY = "tag_category"
OTHER_VCENTER = "other_vcenter"
KINDS = frozenset({VM, FOLDER, VOLUME, DISK, POLICY, TAG, CATEGORY, OTHER_VCENTER})

# Cloning copies notes and custom attributes. This mark holds the instance UUID of the VM that they were written for.
WRITTEN_FOR = "cluster-vm"


def unmarked_folder_name(cluster_key: str) -> str:
    """Returns a new folder's temporary name, which identifies its cluster until the owner mark has been written."""
    return marks.hashed_name(PROVIDER, cluster_key, "new")
