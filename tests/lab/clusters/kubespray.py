"""A cluster as Kubespray's Terraform (contrib/terraform/openstack) makes it. Its security groups have no rules here."""

from __future__ import annotations

from collections.abc import Sequence

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made

GROUPS = {
    "k8s": "Kubernetes",
    "k8s-master": "Kubernetes Master",
    "k8s-worker": "Kubernetes worker nodes",
    "bastion": "Bastion Server",
}
EXTRA_GROUPS = {
    "k8s-master-custom": "Kubernetes Master nodes - rules not managed by terraform",
    "k8s-worker-custom": "Kubernetes worker nodes - rules not managed by terraform",
}
# By label: the name after `<cluster>-`, kubespray_groups, and the security group that it has beside `k8s`.
NODES = {
    "master": ("k8s-master-1", "etcd,kube_control_plane,,k8s_cluster", "k8s-master"),
    "master_ne": ("k8s-master-ne-1", "kube_control_plane,,k8s_cluster", "k8s-master"),
    "master_nf": ("k8s-master-nf-1", "etcd,kube_control_plane,,k8s_cluster,no_floating", "k8s-master"),
    "node": ("k8s-node-1", "kube_node,k8s_cluster,", "k8s-worker"),
    "keyed_node": ("k8s-node-k8s-a", "kube_node,k8s_cluster,no_floating,", "k8s-worker"),
    "bastion": ("bastion-1", "bastion", "bastion"),
    "etcd": ("etcd-1", "etcd,no_floating", ""),
    "gluster": ("gfs-node-nf-1", "gfs-cluster,network-storage,no_floating", ""),
}


def kubespray(
    build: Build,
    name: str,
    nodes: Sequence[str] = ("master", "node"),
    *,
    network: Made | None = None,
    router: str | None = None,
    servers: bool = True,
    root_volume: bool = False,
    server_group: bool | str = False,
    load_balancer: bool = False,
    extra_groups: bool = False,
    port_security: bool = True,
) -> Made:
    """Labels: those of Build.network; keypair; <role>_group; each of `nodes`, with _port and _floating_ip; node_root,
    server_group, gluster_volume; api_floating_ip, and api_ before each of Build.load_balancer's.

    `network` and `router` are the user's, and not in the result. `servers=False` is an apply that hit Nova's quota.
    `root_volume` is for "node", and `server_group`, which may be an existing group's id, for the masters.
    """
    made = Made()
    if not network:
        named = {"subnet_fields": {"name": f"{name}-internal-network"}, "router_fields": {"name": f"{name}-router"}}
        secured = {"port_security_enabled": port_security}
        made.update(
            build.network("internal", cidr="10.0.0.0/24", router=router or True, network_fields=secured, **named)
        )
    site = network or made
    made["keypair"] = build.keypair(f"kubernetes-{name}")
    groups = {
        role: build.security_group(f"{name}-{role}", description=f"{name} - {text}")
        for role, text in (GROUPS | EXTRA_GROUPS if extra_groups else GROUPS).items()
    }
    made.update({f"{role.replace('-', '_')}_group": group for role, group in groups.items()})
    if server_group is True:
        made["server_group"] = build.server_group("k8s-master-srvgrp")
    metadata = {
        "ssh_user": "ubuntu",
        "use_access_ip": "1",
        "depends_on": " " if network else f" {router or made.router} ",
    }

    for label in nodes:
        suffix, ansible_groups, role = NODES[label]
        node, on_volume = f"{name}-{suffix}", root_volume and label == "node"
        in_groups = [groups[each] for each in ("k8s", role, f"{role}-custom") if each in groups and port_security]
        port = made[f"{label}_port"] = build.port(site.network, node, security_groups=in_groups)
        if "no_floating" not in ansible_groups:
            # Terraform allocates an address for a node with a root volume, and never attaches it.
            made[f"{label}_floating_ip"] = build.floating_ip(None if on_volume else port)
        if not servers:
            continue
        fields = {"metadata": {**metadata, "kubespray_groups": ansible_groups}, "key_name": made.keypair}
        fields |= boot_from_a_new_volume(build) if on_volume else {"description": node}
        group = made.get("server_group", server_group) if label.startswith("master") else None
        made[label] = build.server(node, [port], group=group or None, **fields)
        if on_volume:
            server = build.rest.get("nova", f"/v2.1/servers/{made[label]}")["server"]
            made["node_root"] = server["os-extended-volumes:volumes_attached"][0]["id"]

    if "gluster" in made:
        text = "Non-ephemeral volume for GlusterFS"
        made["gluster_volume"] = build.volume(f"{name}-glusterfs_volume-1", description=text)
        build.attach(made.gluster, made.gluster_volume)
    if load_balancer:
        made.update(_api(build, name, made).prefixed("api"))
    return made


def boot_from_a_new_volume(build: Build) -> dict:
    disk = {"source_type": "image", "destination_type": "volume", "boot_index": 0, "delete_on_termination": True}
    return {
        "imageRef": "",
        "block_device_mapping_v2": [{**disk, "uuid": build.project.cloud.image_id, "volume_size": 1}],
    }


def _api(build: Build, name: str, made: Made) -> Made:
    """Only the masters without a floating IP are members."""
    members = []
    if "master_nf" in made:
        address = build.fixed_address(made.master_nf_port)
        members = [{"name": f"{name}-k8s-master-nf-1", "address": address, "protocol_port": 6443}]
    api = build.load_balancer(
        f"{name}-api-loadbalancer",
        made.subnet,
        port=6443,
        listener_fields={"name": "api-listener"},
        pool_fields={"name": "api-pool", "members": members},
        monitor_fields={"name": "Api Monitor", "max_retries": 5},
    )
    return Made(api, floating_ip=build.floating_ip(api.vip_port))
