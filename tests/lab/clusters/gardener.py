"""A shoot as Gardener's OpenStack extension and machine controller make it."""

from __future__ import annotations

import hashlib
import uuid
from collections.abc import Sequence

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made


def machine_marks(technical_id: str) -> dict[str, str]:
    return {f"kubernetes.io-cluster-{technical_id}": "1", "kubernetes.io-role-node": "1"}


def gardener(
    build: Build,
    technical_id: str,
    pools: Sequence[str] = ("worker",),
    *,
    network: str | None = None,
    router: str | None = None,
    cidr: str = "10.250.0.0/24",
    boot_volume: bool = False,
    server_groups: bool = False,
) -> Made:
    """Labels: those of Build.network; group, keypair; each pool's one node, with _port, _volume and _server_group.

    `network` and `router` are the user's, and not in the result. With no pools it is a hibernated shoot.
    """
    if network:
        made = Made(subnet=subnet(build, network, technical_id, cidr))
        made.update({} if router else {"router": build.router(technical_id)})
        made["router_port"] = plug(build, router or made.router, made.subnet)
    else:
        made = build.network(technical_id, cidr=cidr, router=router or True)
    made["group"] = build.security_group(technical_id, description="Cluster Nodes")
    made["keypair"] = build.keypair(technical_id)
    marks, uid = machine_marks(technical_id), str(uuid.uuid5(uuid.NAMESPACE_DNS, technical_id))
    for pool in pools:
        name, label = f"{technical_id}-{pool}-z1-6b7d9-x4k2p", pool.replace("-", "_")
        on_subnet = {"fixed_ips": [{"subnet_id": made.subnet}], "security_groups": [made.group]}
        port = made[f"{label}_port"] = build.port(network or made.network, name, tags=list(marks), **on_subnet)
        if boot_volume:
            made[f"{label}_volume"] = build.volume(name, bootable=True, metadata=marks)
        if server_groups:
            made[f"{label}_server_group"] = build.server_group(server_group_name(uid, pool))
        made[label] = build.server(
            name,
            [port],
            metadata={**marks, "worker.gardener.cloud-pool": pool},
            key_name=made.keypair,
            root_volume=made.get(f"{label}_volume"),
            delete_on_termination=False,
            group=made.get(f"{label}_server_group"),
        )
    return made


def server_group_name(shoot_uid: str, pool: str) -> str:
    return f"{shoot_uid[:18]}-{hashlib.sha256(f'pool={pool},policy=soft-anti-affinity'.encode()).hexdigest()[:8]}"


def subnet(build: Build, network: str, name: str, cidr: str) -> str:
    fields = {"network_id": network, "name": name, "cidr": cidr, "ip_version": 6 if ":" in cidr else 4}
    return build.rest.post("neutron", "/v2.0/subnets", {"subnet": {**fields, "enable_dhcp": False}})["subnet"]["id"]


def plug(build: Build, router: str, subnet_id: str) -> str:
    return build.rest.put("neutron", f"/v2.0/routers/{router}/add_router_interface", {"subnet_id": subnet_id})[
        "port_id"
    ]


def bastion(build: Build, technical_id: str, shoot: Made, network: str | None = None, *, admitted: bool = True) -> Made:
    """Labels: bastion, bastion_port, bastion_group, bastion_floating_ip. The rule that admits it is made last."""
    whole = f"{technical_id}-cli-q7x2m9kd"
    name = f"{whole[:33]}-bastion-{hashlib.sha256(whole.encode()).hexdigest()[:5]}"
    made = Made(bastion_group=build.security_group(f"{name}-sg", description=f"{name}-sg"))
    made["bastion"] = build.server(name, network=network or shoot.network)
    port = made["bastion_port"] = build.rest.list("neutron", f"/v2.0/ports?device_id={made.bastion}", "ports")[0]["id"]
    build.rest.put("neutron", f"/v2.0/ports/{port}", {"port": {"security_groups": [made.bastion_group]}})
    made["bastion_floating_ip"] = build.floating_ip(port, description=name)
    build.wait_until_nova_shows(made.bastion_floating_ip, made.bastion)
    if admitted:
        build.admit(shoot.group, made.bastion_group)
    return made


def share_network(build: Build, technical_id: str, network: str, subnet_id: str) -> str:
    body = {"name": technical_id, "neutron_net_id": network, "neutron_subnet_id": subnet_id}
    return build.rest.post("manila", "/v2/share-networks", {"share_network": body})["share_network"]["id"]
