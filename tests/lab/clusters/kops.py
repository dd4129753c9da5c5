"""A cluster as kops makes it on OpenStack."""

from __future__ import annotations

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import Made, merged

FINGERPRINT = "_".join(["a1", "0f"] * 8)
GROUP = "control-plane-nova"


def kops(
    build: Build, name: str, *, network: Made | None = None, api_name: str | None = "", bastion: bool = False
) -> Made:
    """Labels: those of Build.network; masters_group, keypair, server_group, etcd, master, master_port; bastion,
    bastion_port, bastion_floating_ip; api_group, api_floating_ip, and api_ before each of Build.load_balancer's.

    `api_name` is spec.api.publicName; None leaves the load balancer out. The user's own `network` is not in the result.
    """
    dashed = name.replace(".", "-")

    def make_network() -> dict:
        if network:
            build.tag("networks", network.network, name)
            build.tag("subnets", network.subnet, name)
            return {}
        names = {"subnet_fields": {"name": f"nova.{name}"}, "router_fields": {"name": dashed, "tags": []}}
        return build.network(name, tags=[name], **names)

    etcd_marks = {"KubernetesCluster": name, "k8s.io/etcd/main": "a/a", "k8s.io/role/master": "1"}
    made = merged(
        make_network,
        lambda: {"masters_group": build.security_group(f"masters.{name}")},
        lambda: {"keypair": build.keypair(f"kubernetes-{dashed}-{FINGERPRINT}")},
        lambda: {"server_group": build.server_group(f"{name}-{GROUP}")},
        lambda: {"etcd": build.volume(f"a.etcd-main.{name}", metadata=etcd_marks)},
    )
    site = network or made

    def make_port(group: str) -> str:
        tags = [f"KubernetesCluster={name}", f"KopsInstanceGroup={group}", f"KopsName=port-{group}-1"]
        return build.port(site.network, f"port-{group}-1-x4k9zq", tags=tags, security_groups=[made.masters_group])

    def make_server(group: str, port: str, marks: dict, /, **fields: object) -> str:
        marks = {"k8s": name, "KopsInstanceGroup": group, "KopsName": f"{group}-1", "KopsNetwork": name, **marks}
        return build.server(f"{group}-h2m7wd", [port], metadata=marks, key_name=made.keypair, **fields)

    made["master_port"] = make_port(GROUP)

    def make_master() -> dict:
        marks = {"KubernetesCluster": name, "KopsRole": "ControlPlane"}
        master = make_server(GROUP, made.master_port, marks, group=made.server_group)
        build.attach(master, made.etcd)
        return {"master": master}

    def make_bastion() -> dict:
        port = make_port("bastions")
        address = build.floating_ip(port, description=f"fip-bastions-1-{dashed}")
        server = make_server("bastions", port, {"KopsRole": "Bastion"})
        return {"bastion": server, "bastion_port": port, "bastion_floating_ip": address}

    def make_api() -> dict:
        public = api_name or f"api.{name}"
        members = [build.fixed_address(made.master_port)]
        api = build.load_balancer(public, site.subnet, members=members, pool_fields={"name": f"{public}-https"})
        api["group"] = build.security_group(public)
        build.rest.put("neutron", f"/v2.0/ports/{api.vip_port}", {"port": {"security_groups": [api.group]}})
        api["floating_ip"] = build.floating_ip(api.vip_port, description=f"fip-{public}")
        return api.prefixed("api")

    made.update(merged(make_master, *[make_bastion] * bastion, *[make_api] * (api_name is not None)))
    return made
