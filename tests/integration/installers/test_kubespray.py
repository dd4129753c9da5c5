"""Clusters of Kubespray's Terraform, on OpenStack."""

from datetime import timedelta

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import SMALL, create
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters import workloads
from tests.lab.clusters.gardener import plug
from tests.lab.clusters.kubespray import NODES, kubespray
from tests.support.kinds_table import kinds_of

pytestmark = pytest.mark.fast_tier

EVERY_NODE = [label for label in NODES if label != "master_ne"]


def addresses(made):
    return {key for label, key in made.items() if label.endswith("floating_ip")}


def left_of(project, made):
    present = project.snapshot()
    return {label for label, key in made.items() if key in present}


def test_a_cluster_with_every_option_goes_and_neighbours_with_similar_names_do_not_change(project, build):
    for name in ("prod-2", "prod-k8s", "k8s-prod", "pro"):
        kubespray(build, name, ["master", "etcd"] if name == "prod-k8s" else ["master"], server_group=True)
    neighbours = project.snapshot()
    options = {"root_volume": True, "server_group": True, "load_balancer": True, "extra_groups": True}
    made = kubespray(build, "prod", EVERY_NODE, **options)

    plan, run = preview(), delete()

    assert run.complete and run.outcomes == plan.outcomes and run.report.installer == "Kubespray"
    assert run.having("unproven") == addresses(made) - {made.node_floating_ip}
    assert run.having("retained") == {made.gluster_volume}
    assert {entry.kind for entry in run.entries.values()} <= kinds_of("kubespray")
    assert any("may never attach it" in warning for warning in run.report.warnings)
    left = project.snapshot()
    assert left.only(neighbours) == neighbours
    assert set(left.without(neighbours)) == {*addresses(made), made.gluster_volume}
    assert not any(left[address]["port_id"] for address in addresses(made))
    assert delete(delete_volumes=True).having("deleted") == {made.gluster_volume}


def test_an_address_stays_unproven_in_later_runs_until_it_is_claimed(project, build):
    made = kubespray(build, "prod", ["master"])
    address = made.master_floating_ip
    assert delete(floating_ip_mode="delete").outcomes[address] == "unproven"

    again = delete(floating_ip_mode="delete")

    assert again.outcomes == {address: "unproven"} and not again.changed
    assert preview("prod-2").outcomes == preview(cluster_maker="kops").outcomes == {}
    assert delete(claim_ids=[build.address(address)]).outcomes == {address: "deleted"}
    assert project.snapshot() == {}


def test_an_address_that_someone_has_reused_is_no_longer_reported(build):
    made, site = kubespray(build, "prod", ["master"]), build.network("site")
    delete()
    build.associate(made.master_floating_ip, build.port(site.network))

    assert delete().outcomes == {}


@pytest.mark.parametrize("name", ["site", "prod-internal-network"])
def test_the_users_network_and_router_stay_in_every_run_whatever_their_names(project, build, name):
    site = build.network(name, router_fields={"name": "prod-router"})
    made = kubespray(build, "prod", ["master_nf", "keyed_node"], network=site)

    first, second = delete(), delete()

    assert first.complete and second.complete and not second.changed
    assert {site.network, site.subnet, site.router} <= first.having("retained") | first.having("unproven")
    assert set(project.snapshot()) == site.ids and not left_of(project, made)


def test_the_users_router_stays_and_loses_only_the_clusters_interface(project, build):
    site = build.network("corp", cidr="10.9.0.0/24", router_fields={"name": "prod-router"})
    kubespray(build, "prod", ["master_nf"], router=site.router)

    assert delete().outcomes[site.router] == "unproven"
    assert delete().complete and set(project.snapshot()) == site.ids


@pytest.mark.parametrize(
    ("seconds", "fields"), [(3, {}), (-600, {}), (0, {"description": "by the network team"}), (0, {"tags": ["team=a"]})]
)
def test_a_router_that_is_older_newer_described_or_tagged_is_not_terraforms(fast, seconds, fields):
    router = fast.build.router("prod-router", **fields)
    fast.store.clock_ahead += timedelta(seconds=seconds)
    kubespray(fast.build, "prod", ["master_nf"], router=router)

    assert delete().outcomes[router] == "unproven"
    assert set(fast.snapshot()) == {router}


@pytest.mark.parametrize(("seconds", "outcome"), [(20, "deleted"), (600, "unproven")])
def test_a_router_goes_if_terraform_made_it_with_a_security_group_and_the_network_soon_after(fast, seconds, outcome):
    made = kubespray(fast.build, "prod", ["master_nf"])
    fast.edit(made.network, created_at=f"{fast.store.now() + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}")

    assert delete().outcomes[made.router] == outcome
    assert (made.router in fast.ids()) == (outcome == "unproven")


def test_without_port_security_the_keypair_tells_whose_a_node_is(project, build):
    site = build.network("site", network_fields={"port_security_enabled": False})
    # `prod-k8s-etcd-1` could also be the master `etcd-1` of `prod`.
    kubespray(build, "prod-k8s", ["etcd"], network=site, port_security=False)
    others = project.snapshot()
    kubespray(build, "prod", ["master_nf"], network=site, port_security=False)

    assert delete().complete and project.snapshot() == others


def test_one_mark_is_never_enough(project, build):
    site = build.network("prod-internal-network", router=False)
    build.security_group("prod-k8s", description="prod - Kubernetes admins")
    build.security_group("admins", description="prod - Kubernetes")
    build.server("prod-k8s-node-1", metadata={"kubespray_groups": "kube_node"})
    build.server("prod-k8s-node-2", key_name=build.keypair("kubernetes-prod"))
    build.port(site.network, "prod-k8s-master-1")
    build.volume("prod-glusterfs_volume-1")
    before = project.snapshot()

    run = delete(delete_volumes=True)

    assert set(run.outcomes.values()) == {"unproven"} and project.snapshot() == before
    assert {site.subnet, "kubernetes-prod"} <= run.having("unproven")


def test_a_router_with_a_common_name_is_not_reported_for_another_makers_cluster(build):
    router = build.router("prod-router")
    assert preview().outcomes == {router: "unproven"}

    small(build)

    assert router not in preview().outcomes


def test_a_users_server_and_port_with_the_clusters_name_key_and_group_stay(project, build):
    made = kubespray(build, "prod", ["master_nf"])
    vip, port = (
        build.port(made.network, name, security_groups=[made.k8s_group]) for name in ("prod-k8s-vip", "prod-k8s-jump")
    )
    jump = build.server("prod-k8s-jump", [port], key_name=made.keypair)

    run = delete()

    assert not run.complete and run.having("unproven") == {vip, port, jump, made.keypair}
    assert {vip, port, jump, made.keypair, made.k8s_group, made.router_port} <= set(project.snapshot())
    assert run.outcomes[made.master_nf] == "deleted"


def test_a_server_group_that_two_clusters_share_goes_with_the_last(project, build):
    group, empty = build.server_group("k8s-master-srvgrp"), build.server_group("k8s-node-srvgrp")
    for name in ("prod", "prod-2"):
        kubespray(build, name, ["master_nf"], server_group=group)

    assert delete("prod").having("unproven") == {group, empty}
    assert delete("prod-2").outcomes[group] == "deleted"
    assert set(project.snapshot()) == {empty}


def test_an_apply_that_made_no_server_goes_but_for_the_keypair_which_may_serve_another_project(project, build):
    made = kubespray(build, "prod", ["master_nf", "keyed_node"], servers=False)

    assert delete().having("unproven") == {made.keypair}
    assert left_of(project, made) == {"keypair"}


def test_the_users_new_network_with_terraforms_names_stays_after_an_apply_that_made_no_server(fast):
    site = fast.build.network("prod-internal-network", router=False)
    fast.store.clock_ahead += timedelta(seconds=3)
    site["router"] = fast.build.router("prod-router")
    site["router_port"] = plug(fast.build, site.router, site.subnet)
    made = kubespray(fast.build, "prod", ["master_nf"], network=site, servers=False)

    assert delete().complete and set(fast.snapshot()) == {*site.ids, made.keypair}


@pytest.mark.parametrize("unplugged", [False, True])
def test_a_subnet_and_router_that_a_destroy_left_go_with_the_load_balancer_that_held_them(project, build, unplugged):
    names = {"subnet_fields": {"name": "prod-internal-network"}, "router_fields": {"name": "prod-router"}}
    made = build.network("internal", **names)
    workloads.service(build, "cluster.local", made.subnet, floating_ip=False)
    if unplugged:
        build.rest.put("neutron", f"/v2.0/routers/{made.router}/remove_router_interface", {"subnet_id": made.subnet})

    assert delete().complete and project.snapshot() == {}


def test_a_lone_subnet_is_unproven_and_claiming_it_takes_its_network_and_load_balancer(project, build):
    made = build.network("internal", subnet_fields={"name": "prod-internal-network"}, router=False)
    web = workloads.service(build, "cluster.local", made.subnet, floating_ip=False)

    run = delete()

    assert not run.changed and {made.network, made.subnet, web.load_balancer} <= run.having("unproven")
    assert delete(claim_ids=[made.subnet]).complete and project.snapshot() == {}


@pytest.mark.parametrize("sign", ["a tag", "a description", "a server"])
def test_someone_elses_subnet_and_router_with_the_same_names_stay(project, build, sign):
    names = {"subnet_fields": {"name": "prod-internal-network"}, "router_fields": {"name": "prod-router"}}
    marks = {"a tag": {"tags": ["team=web"]}, "a description": {"description": "for the shop"}}.get(sign, {})
    made = build.network("internal", **names, **marks)
    if sign == "a server":
        build.server("shop", network=made.network)
    before = project.snapshot()

    assert set(delete().outcomes.values()) == {"unproven"} and project.snapshot() == before


def test_what_names_cluster_local_needs_a_link_to_the_nodes(project, build):
    site, made = build.network("site"), {}
    for name in ("prod-2", "prod"):
        others = project.snapshot()
        made = kubespray(build, name, ["keyed_node"], network=site)
        workloads.service(build, "cluster.local", site.subnet, node_ports=[made.keyed_node_port])
        made["volume"] = workloads.csi_volume(build, "cluster.local", attached_to=made.keyed_node)
    detached = workloads.csi_volume(build, "cluster.local")

    run = delete(delete_volumes=True, floating_ip_mode="delete")

    assert run.complete and run.having("unproven") == {detached}
    assert project.snapshot().without([detached]) == others


def test_two_clusters_of_one_name_are_refused(build):
    kubespray(build, "prod", ["master_nf"])
    build.rest.delete("nova", "/v2.1/os-keypairs/kubernetes-prod")  # the second is another user's
    kubespray(build, "prod", ["master_nf"])

    with pytest.raises(Refusal, match=r"fits 2 clusters.*cluster_key=@kubespray/prod@@"):
        delete()


def test_marks_in_a_security_groups_description_count(build):
    made = kubespray(build, "prod", [])
    change = {"security_group": {"description": "prod - Bastion Server (cluster-protected)"}}
    build.rest.put("neutron", f"/v2.0/security-groups/{made.bastion_group}", change)

    with pytest.raises(Refusal, match="is protected"):
        delete()


def test_our_own_cluster_is_still_ours_after_kubespray_has_installed_it(project, build):
    create(**SMALL)
    snapshot = project.snapshot()
    server, (subnet,) = snapshot.of("server")[0], snapshot.of("subnet")
    port = next(port["id"] for port in snapshot.of("port") if port["device_id"] == server["id"])
    build.rest.post("nova", f"/v2.1/servers/{server['id']}/metadata", {"metadata": {"kubespray_groups": "kube_node"}})
    workloads.service(build, "cluster.local", subnet["id"], node_ports=[port])
    workloads.csi_volume(build, "cluster.local", attached_to=server["id"])

    run = delete(delete_volumes=True, floating_ip_mode="delete")

    assert run.complete and run.report.cluster.maker == "clusterops" and project.snapshot() == {}
