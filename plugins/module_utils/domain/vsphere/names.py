"""Kind names and marks that the vSphere provider and its makers share."""

from __future__ import annotations

import re

from ...core import marks

PROVIDER = "vsphere"

VM = "vm"
FOLDER = "folder"
VOLUME = "cns_volume"
DATA_VOLUME = "data_volume"
SNAPSHOT = "cns_snapshot"
DISK = "vm_disk"
VM_GROUP = "vm_group"
VM_RULE = "vm_rule"
POLICY = "storage_policy"
TAG = "vsphere_tag"
CATEGORY = "tag_category"
OTHER_VCENTER = "other_vcenter"
KINDS = frozenset(
    {VM, FOLDER, VOLUME, DATA_VOLUME, SNAPSHOT, DISK, VM_GROUP, VM_RULE, POLICY, TAG, CATEGORY, OTHER_VCENTER}
)
# A kind of the Kubernetes provider.
WORKLOAD_CSI_ID = "workload_csi_id"

# Default cluster ids of the CSI driver, which prove nothing (docs/safety.md, rule 2). The last two are Kubespray's.
DEFAULT_CSI_IDS = frozenset({"", "kubernetes", "default", "cluster.local", "kubernetes-cluster-id"})
# A CSI driver that is given no cluster id generates a UUID.
GENERATED_CSI_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

# Cloning copies notes and custom attributes. This mark holds the instance UUID of the VM that they were written for.
WRITTEN_FOR = "cluster-vm"
# A data volume's role mark starts with this, as in data.worker.0.logs.
DATA_ROLE = "data"
# A custom attribute of the cluster's folder, set while create has made disks and not yet tagged them.
UNTAGGED_VOLUMES = "cluster-volumes-untagged"


def unmarked_folder_name(cluster_key: str) -> str:
    """Returns a new folder's temporary name, which identifies its cluster until the owner mark has been written."""
    return marks.hashed_name(PROVIDER, cluster_key, "new")
