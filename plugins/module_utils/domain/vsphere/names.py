"""Names that the provider and its makers share. Importing this needs no SDK."""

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
    """A folder cannot be marked in the request that creates it, so it bears this name until it is."""
    return marks.hashed_name(PROVIDER, cluster_key, "new")
