"""The names that Kubespray's Terraform (contrib/terraform/openstack) gives a cluster's resources."""

from __future__ import annotations

import re

from ...core.cluster import Cluster
from ...core.model import Resource
from ...core.text import stems
from ...domain.openstack.by_name import is_described

MAKER = "kubespray"
# The metadata key from which Kubespray's inventory script reads a server's Ansible groups.
GROUPS_KEY = "kubespray_groups"
KEYPAIR_PREFIX = "kubernetes-"
SUBNET_SUFFIX = "-internal-network"
ROUTER_SUFFIX = "-router"
BALANCER_SUFFIX = "-api-loadbalancer"
SERVER_GROUP = re.compile(r"k8s-.+-srvgrp")

# What follows `<cluster>-` in a security group's name, and what follows `<cluster> - ` in its description.
SECURITY_GROUPS = {
    "k8s": "Kubernetes",
    "k8s-master": "Kubernetes Master",
    "k8s-worker": "Kubernetes worker nodes",
    "bastion": "Bastion Server",
}
# With extra_sec_groups, the names go on with a word of the user's choice.
_EXTRA_GROUPS = {
    "k8s-master-": "Kubernetes Master nodes - rules not managed by terraform",
    "k8s-worker-": "Kubernetes worker nodes - rules not managed by terraform",
}
# What follows `<cluster>-` in the name of a server and of its port. A key of k8s_masters or k8s_nodes is free text.
_NUMBERED_NODE = re.compile(r"(?:bastion|etcd|gfs-node-nf|k8s-master(?:-ne)?(?:-nf)?|k8s-node(?:-nf)?)-\d+")
_KEYED_NODE = re.compile(r"k8s-.+")
_GLUSTER_VOLUME = re.compile(r"(.+)-glusterfs_volume-\d+")


def cluster(name: str) -> Cluster:
    return Cluster(name, maker=MAKER, origin=MAKER)


def _splits(name: str) -> list[tuple[str, str]]:
    return [(stem, name[len(stem) + 1 :]) for stem in stems(name)]


def node_readings(name: str) -> list[str]:
    """The clusters that could have a node of this name. `a-k8s-etcd-1` fits both `a-k8s` and `a`."""
    return [stem for stem, rest in _splits(name) if _NUMBERED_NODE.fullmatch(rest) or _KEYED_NODE.fullmatch(rest)]


def is_numbered_node(name: str, cluster_name: str) -> bool:
    return bool(_NUMBERED_NODE.fullmatch(name.removeprefix(f"{cluster_name}-")))


def cluster_of_group(group: Resource) -> str:
    """The cluster on which a security group's name and description agree, or an empty string."""
    for stem, rest in _splits(group.name):
        extra = (text for start, text in _EXTRA_GROUPS.items() if rest.startswith(start))
        if (text := SECURITY_GROUPS.get(rest) or next(extra, "")) and is_described(group, f"{stem} - {text}"):
            return stem
    return ""


def cluster_of_volume(volume: Resource) -> str:
    match = _GLUSTER_VOLUME.fullmatch(volume.name)
    return match[1] if match and is_described(volume, "Non-ephemeral volume for GlusterFS") else ""
