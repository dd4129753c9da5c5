"""The states that are recorded. Each is a function of a Build, so it can be built on either tier."""

from __future__ import annotations

from tests.lab.clusters import extras, magnum, workloads
from tests.lab.clusters.build import Build
from tests.lab.clusters.capo import capo
from tests.lab.clusters.kops import kops
from tests.lab.clusters.made import Made
from tests.lab.clusters.openshift import openshift


def plain(build: Build) -> Made:
    """One unmarked resource of each kind, labelled by its kind. New records start as copies of these."""
    made = build.network("plain")
    made["port"] = build.port(made.network)
    made["trunk"] = build.trunk(build.port(made.network))
    made["security_group"] = build.security_group("plain")
    made["security_group_rule"] = build.admit(made.security_group, made.security_group)
    made["floating_ip"] = build.floating_ip()
    made["port_forwarding"] = build.port_forwarding(build.floating_ip(), made.port)
    made.update(server=build.server("plain"), server_group=build.server_group("plain"), keypair=build.keypair("plain"))
    made["volume"] = build.volume("plain")
    made["snapshot"] = build.snapshot(made.volume, "plain")
    made["backup"] = extras.backup(build, made.volume, "plain")
    made["share"] = extras.share(build, "plain")
    made["share_snapshot"] = extras.share_snapshot(build, made.share, "plain")
    made["image"] = build.image("plain")
    made.update(build.load_balancer("plain", made.subnet, members=["10.6.0.9"]))
    made.update(health_monitor=made.pop("monitor"), member=made.pop("member_0"))
    made.update(extras.l7_policy(build, made.load_balancer))
    made["container"] = extras.container(build, "plain-container")
    made["secret"] = extras.secret(build, "plain")
    made["secret_container"] = extras.secret_container(build, "plain")
    made["stack"] = extras.stack(build, "plain")
    made["application_credential"] = extras.application_credential(build, "plain")["id"]
    made["magnum_template"] = magnum.template(build, "plain")
    made["magnum_cluster"] = magnum.record(build, "plain", made.magnum_template)
    made["zone"] = extras.zone(build, "plain")
    made["recordset"] = extras.recordset(build, made.zone, "www", "A", "192.0.2.10")
    return made


def cluster_api(build: Build) -> Made:
    """The cluster `prod`, with one of every kind that Cluster API and a running cluster make."""
    made = capo(build, "prod", workers=1, bastion=True, root_volumes=True, trunks=True)
    nodes = [made.cp_0_port, made.worker_0_port]
    made.update(workloads.service(build, "prod", made.subnet, node_ports=nodes, security_group=True).prefixed("web"))
    workloads.route(build, made.router, made.worker_0_port)
    made["volume"] = workloads.csi_volume(build, "prod", attached_to=made.worker_0)
    made["snapshot"] = workloads.csi_snapshot(build, "prod", made.volume)
    made["image"] = build.image("prod-node", tags=["cluster-owner=prod"])
    return made


def neighbour(build: Build) -> Made:
    """The cluster `prod-2`, whose name begins as that of `prod` does."""
    made = capo(build, "prod-2")
    made.update(workloads.service(build, "prod-2", made.subnet, node_ports=[made.cp_0_port]).prefixed("web"))
    made["volume"] = workloads.csi_volume(build, "prod-2", attached_to=made.cp_0)
    return made


def add_ons(build: Build) -> Made:
    """The cluster `shop`: one port, and what its add-ons and its users made in the other services."""
    made = capo(build, "shop", servers=False, api_load_balancer=False, api_floating_ip=False, security_groups=False)
    owner = {"cluster-owner": "shop"}
    made.update(workloads.ingress(build, "shop", made.subnet, "web", node_ports=[made.cp_0_port]).prefixed("ingress"))
    made["secret"] = extras.secret(build, "kube_ingress_shop_default_web_tls")
    made["share"] = extras.share(build, "pvc-files", metadata={"manila.csi.openstack.org/cluster": "shop"})
    made["share_snapshot"] = extras.share_snapshot(build, made.share, "files", metadata=owner)
    made["volume"] = workloads.csi_volume(build, "shop")
    made["backup"] = extras.backup(build, made.volume, "nightly", metadata=owner)
    made["container"] = extras.container(build, "shop-registry", owner, ["layer"])
    made["disk"] = build.volume("shop-tools-disk", bootable=True)
    made["server"] = build.server("shop-tools", network=made.network, root_volume=made.disk, metadata=owner)
    made["server_port"] = build.rest.list("neutron", f"/v2.0/ports?device_id={made.server}", "ports")[0]["id"]
    made["forwarding_address"] = build.floating_ip(tags=["cluster-owner=shop"])
    made["forwarding"] = build.port_forwarding(made.forwarding_address, made.cp_0_port)
    return made


def magnum_capi(build: Build) -> Made:
    made = magnum.magnum(build, "coe", "capi")
    return Made(made, credential=magnum.credential(build, made.magnum_cluster))


# By state: the name of its cluster, and its builder.
STATES = {
    "plain": ("", plain),
    "capo": ("prod", cluster_api),
    "neighbour": ("prod-2", neighbour),
    "add_ons": ("shop", add_ons),
    "kops": ("dev.k8s.local", lambda build: kops(build, "dev.k8s.local", bastion=True)),
    "openshift": ("ocp-x7k2p", lambda build: openshift(build, "ocp-x7k2p", bootstrap=True, root_volume=True)),
    "magnum_capi": ("coe", magnum_capi),
    "magnum_helm": ("helm", lambda build: magnum.magnum(build, "helm", "helm")),
    "magnum_heat": ("heat", lambda build: magnum.magnum(build, "heat", "heat")),
}
