"""A cluster as Cluster API Provider OpenStack makes it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made, merged


def description(cluster: str) -> str:
    return f"Created by cluster-api-provider-openstack cluster {cluster}"


def capo(
    build: Build,
    name: str,
    namespace: str = "default",
    *,
    old_ports: bool = False,
    api_load_balancer: bool = True,
    api_floating_ip: bool | str = True,
    control_planes: int = 1,
    workers: int = 0,
    bastion: bool = False,
    servers: bool = True,
    root_volumes: bool = False,
    trunks: bool = False,
    security_groups: bool = True,
    network: Made | None = None,
    router: bool | str = True,
    tags: Sequence[str] = (),
    provider: str = "lab",
) -> Made:
    """Labels: those of Build.network; controlplane_group, worker_group, bastion_group; api_floating_ip; api_ before
    each of Build.load_balancer's; and for each machine (cp_0, worker_0, bastion) itself, and with _port, _trunk, _root.

    `old_ports` describes ports as up to v0.10. `servers=False` leaves only the machines' ports. The user's own
    `network`, `router` (an id) or `api_floating_ip` (an id) is used, and is not in the result.
    """
    full_name = f"{namespace}-{name}"
    base, described = f"k8s-clusterapi-cluster-{full_name}", description(full_name)
    machines = {f"cp_{n}": (f"{name}-cp-{n}", "controlplane") for n in range(control_planes)}
    machines |= {f"worker_{n}": (f"{name}-md-0-{n}", "worker") for n in range(workers)}
    machines |= {"bastion": (f"{name}-bastion", "bastion")} if bastion else {}

    def make_network() -> dict:
        if network:
            return {}
        return build.network(base, description=described, tags=tags, router=router, network_fields={"description": ""})

    def make_group(role: str) -> dict:
        group = f"k8s-cluster-{full_name}-secgroup-{role}"
        return {f"{role}_group": build.security_group(group, description="Cluster API managed group", tags=tags)}

    roles = ["controlplane", "worker", *["bastion"] * bastion] if security_groups else []
    made = merged(make_network, *(partial(make_group, role) for role in roles))
    site = network or made
    if security_groups:
        build.admit(made.controlplane_group, made.worker_group)
        build.admit(made.worker_group, made.controlplane_group)

    def make_port(label: str) -> dict:
        server, role = machines[label]
        stem = f"{full_name}-bastion" if old_ports and role == "bastion" else server
        fields = {"name": f"{stem}-0", "description": description(full_name if old_ports else name), "tags": tags}
        groups = {"security_groups": [made[f"{role}_group"]]} if security_groups else {}
        port = build.port(site.network, **fields, **groups)
        return {f"{label}_port": port, **({f"{label}_trunk": build.trunk(port, **fields)} if trunks else {})}

    made.update(merged(*(partial(make_port, label) for label in machines)))

    def make_server(label: str) -> dict:
        server, root = machines[label][0], None
        if root_volumes:
            root = build.volume(f"{server}-root", description=f"Root volume for {server}", bootable=True)
        made_server = build.server(server, [made[f"{label}_port"]], root_volume=root, tags=list(tags))
        return {label: made_server, **({f"{label}_root": root} if root else {})}

    def make_api() -> dict:
        api = Made()
        if api_load_balancer:
            members = [build.fixed_address(made[f"cp_{n}_port"]) for n in range(control_planes)]
            child = {"name": f"{base}-kubeapi-6443", "tags": list(tags)}
            fields = {"description": described, "tags": list(tags), "provider": provider}
            children = {"members": members, "port": 6443, "listener_fields": child, "pool_fields": child}
            api = build.load_balancer(f"{base}-kubeapi", site.subnet, **children, **fields).prefixed("api")
        port = api.get("api_vip_port") or made.get("cp_0_port")
        if isinstance(api_floating_ip, str):
            build.associate(api_floating_ip, port)
        elif api_floating_ip:
            api["api_floating_ip"] = build.floating_ip(port if router else None, description=described, tags=tags)
        return api

    def make_bastion_address() -> dict:
        if not bastion:
            return {}
        return {"bastion_floating_ip": build.floating_ip(made.bastion_port, description=described, tags=tags)}

    boots = [partial(make_server, label) for label in machines] if servers else []
    made.update(merged(make_api, make_bastion_address, *boots))
    return made


def pool_floating_ip(build: Build, pool: str, port: str | None = None) -> str:
    """An address of an OpenStackFloatingIPPool."""
    text = f"Created by cluster-api-provider-openstack OpenStackFloatingIPPool {pool}"
    return build.floating_ip(port, description=text, tags=[f"cluster-api-provider-openstack-fip-pool-{pool}"])
