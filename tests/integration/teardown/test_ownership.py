"""Tells a cluster's resources from those with similar names or marks (docs/safety.md, rules 1, 2, 6 and 7)."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.teardown.runs import delete, hashed, preview, small
from tests.lab.clusters.build import Build
from tests.lab.clusters.capo import capo
from tests.lab.clusters.made import together
from tests.lab.clusters.workloads import csi_snapshot, csi_volume, join_load_balancer, route, service

pytestmark = pytest.mark.fast_tier


def test_namesakes_in_two_namespaces_are_refused_until_one_is_picked(project, build):
    in_a, _ = together(lambda: small(build, "elm", "a"), lambda: small(build, "elm", "b"))
    before = project.snapshot()

    with pytest.raises(Refusal, match=r"a/elm .*cluster_namespace=a; b/elm .*cluster_namespace=b"):
        delete("elm")
    assert project.writes() == []

    assert delete("elm", cluster_namespace="a").complete
    assert not delete("elm", cluster_namespace="a").changed
    assert project.snapshot() == before.without(in_a.ids)


def test_service_load_balancers_of_look_alike_names_stay_whole(project, build):
    site = build.network("shared", router=False, dhcp=False)
    names = ("dev", "dev2", "my-dev", "dev_2")
    dev, *_ = together(*(lambda name=name: service(build, name, site.subnet, floating_ip=False) for name in names))
    before = project.snapshot()

    assert delete("dev").complete
    assert project.snapshot() == before.without(dev.ids)


def test_leaked_service_resources_go_and_then_the_network(project, build):
    prod = capo(build, "my-prod", control_planes=0, api_load_balancer=False, api_floating_ip=False)
    service(build, "my-prod", prod.subnet, security_group=True)

    assert not delete("prod").changed
    assert delete("my-prod", floating_ip_mode="delete").complete
    assert project.snapshot().names() == []


def test_a_name_that_splits_in_two_ways_is_unproven_until_the_namespace_settles_it(project, build):
    remnant = small(build, "prod", "team-a", control_planes=0)

    unsure = delete()

    assert (unsure.complete, unsure.changed) == (True, False)
    assert unsure.having("unproven") == {remnant.network, remnant.subnet}
    assert "cluster_namespace" in unsure.reason(remnant.network)
    assert delete(cluster_namespace="team-a").complete
    assert project.snapshot().names() == []


def test_a_new_style_port_is_not_taken_for_the_namespace_and_name_that_it_spells(project, build):
    site = build.network("shared", router=False, dhcp=False)
    ours = small(build, "prod", "team", network=site, old_ports=True)
    small(build, "team-prod", "default", network=site)
    before = project.snapshot()

    assert delete(cluster_namespace="team").complete
    assert project.snapshot() == before.without(ours.ids)


def test_the_default_name_needs_a_second_link(project, build):
    site = build.network("shared")
    prod, other = together(*(lambda n=name: small(build, n, network=site, servers=True) for name in ("prod", "other")))
    ours, theirs, orphan = together(
        lambda: service(build, "kubernetes", site.subnet, "a", node_ports=[prod.cp_0_port], security_group=True),
        lambda: service(build, "kubernetes", site.subnet, "b", node_ports=[other.cp_0_port]),
        lambda: service(build, "kubernetes", site.subnet, "c", floating_ip=False),
    )
    attached, loose = csi_volume(build, "kubernetes", attached_to=prod.cp_0), csi_volume(build, "kubernetes")
    before = project.snapshot()

    first = delete(floating_ip_mode="delete")

    assert first.complete
    assert project.snapshot().without([attached]) == before.without({*prod.ids, *ours.ids, attached})
    assert {orphan.load_balancer, loose} <= first.having("unproven")
    assert not theirs.ids & first.outcomes.keys()
    assert first.outcomes[attached] == "retained"

    # The volume's server is gone, but the owner mark from the first run still identifies the volume.
    assert delete(delete_volumes=True, claim_ids=orphan.load_balancer).complete
    assert project.snapshot() == before.without({*prod.ids, *ours.ids, *orphan.ids, attached})


def test_a_load_balancer_that_serves_an_unmarked_namesake_is_unproven(project, build):
    site = build.network("hand-built", router=False, dhcp=False)
    node = build.port(site.network, "node")
    build.server("node", [node])
    theirs = service(build, "prod", site.subnet, node_ports=[node], floating_ip=False)

    assert delete().outcomes[theirs.load_balancer] == "unproven"
    assert project.writes() == []


@pytest.mark.real_services
def test_a_stranger_blocks_its_network_keeps_its_way_out_and_is_named(project, build):
    prod = small(build, router=True, security_groups=True)
    stranger = build.port(prod.network, "someone-elses")
    build.floating_ip(stranger)
    before = project.snapshot()

    run = delete()

    assert not run.complete
    assert project.snapshot() == before.without([prod.cp_0_port, prod.controlplane_group, prod.worker_group])
    assert run.having("blocked") == {prod.network, prod.subnet, prod.router, prod.router_port}
    assert f"someone-elses ({stranger})" in run.reason(prod.network)
    with pytest.raises(Refusal, match="nothing ties"):
        delete(claim_ids=[build.security_group("unrelated")])


def test_another_projects_port_on_the_network_blocks_it(project, build, new_project):
    prod, other = small(build), new_project()
    share = {"object_type": "network", "object_id": prod.network, "action": "access_as_shared"}
    project.rest.post("neutron", "/v2.0/rbac-policies", {"rbac_policy": {**share, "target_tenant": other.id}})
    stranger = Build(other).port(prod.network, "prod-cp-1-0", tags=["cluster-owner=prod"])

    run = delete()

    assert stranger in other.snapshot("port")
    assert stranger in run.reason(prod.network)
    assert run.having("deleted") == {prod.cp_0_port}


@pytest.mark.real_services
def test_the_users_own_router_loses_only_the_clusters_interface_and_routes(project, build):
    site = build.network("office", cidr="10.9.0.0/24", dhcp=False)
    route(build, site.router, build.port(site.network, "vpn"), "10.200.0.0/24")
    before = project.snapshot()
    prod = small(build, router=site.router)
    route(build, site.router, prod.cp_0_port)

    assert delete().complete

    after = project.snapshot()
    assert after.without([site.router]) == before.without([site.router])
    assert after[site.router]["routes"] == before[site.router]["routes"]


@pytest.mark.real_services
def test_a_shared_load_balancer_loses_only_the_clusters_listener(project, build):
    site = build.network("shared", router=False, dhcp=False)
    users_own, made_by_us = together(
        lambda: build.load_balancer("hand-made", site.subnet),
        lambda: service(build, "prod", site.subnet, floating_ip=False),
    )
    ours, theirs = together(
        lambda: join_load_balancer(build, "prod", users_own.load_balancer),
        lambda: join_load_balancer(build, "other", made_by_us.load_balancer),
    )
    before = project.snapshot()

    run = delete()

    after = project.snapshot()
    assert run.complete
    assert before.keys() - after.keys() == {*ours.ids, made_by_us.listener, made_by_us.pool, made_by_us.monitor}
    assert after.only(theirs.ids) == before.only(theirs.ids)
    assert not any(after[users_own.load_balancer]["tags"])
    assert after[made_by_us.load_balancer]["tags"] == ["kube_service_other_default_web"]
    assert "other claims or uses it too" in run.reason(made_by_us.load_balancer)


@pytest.mark.real_services
def test_a_neighbours_rule_that_admits_only_our_group_goes_and_the_report_says_so(project, build):
    prod = small(build, security_groups=True)
    database = build.security_group("database")
    rule = build.admit(database, prod.worker_group)

    run = delete()

    assert project.snapshot().keys() == {database}
    assert f"rule {rule} of security group database" in run.reason(prod.worker_group)


def test_a_hand_made_snapshot_is_unproven_and_keeps_its_volume(project, build):
    first, second = together(lambda: csi_volume(build, "prod"), lambda: csi_volume(build, "prod"))
    _, by_hand = together(lambda: csi_snapshot(build, None, first), lambda: build.snapshot(second, "before-upgrade"))

    run = delete(delete_volumes=True)

    assert project.snapshot().keys() == {second, by_hand}
    assert (run.outcomes[by_hand], run.outcomes[second]) == ("unproven", "blocked")
    assert delete(delete_volumes=True, claim_ids=f" {by_hand.upper()} ").complete
    assert project.snapshot().names() == []


@pytest.mark.real_services
def test_our_own_marks_on_every_kind_and_what_nova_made_for_the_server(project, build):
    mark = ["cluster-owner=prod"]
    site = build.network("net", description="cluster-owner=prod")
    group, key = build.server_group(hashed(project, "prod", "nodes")), build.keypair(hashed(project, "prod", "key"))
    spared = {build.server_group("prod-nodes"), build.keypair(hashed(project, "prod-2", "key"))}
    image = build.image("node", tags=mark)
    blank = {"source_type": "blank", "destination_type": "volume", "volume_size": 1, "delete_on_termination": True}
    boot = {"source_type": "image", "destination_type": "local", "uuid": image, "boot_index": 0}
    disks = {"block_device_mapping_v2": [boot, blank], "imageRef": image}
    build.server("node", network=site.network, group=group, key_name=key, tags=mark, **disks)
    build.trunk(build.port(site.network, tags=mark), subports=[build.port(site.network, tags=mark)], tags=mark)
    build.load_balancer("api", site.subnet, tags=mark)
    build.security_group("nodes", tags=["Cluster-Owner=prod"])

    run = delete()

    assert run.complete
    assert run.report.cluster.maker == "clusterops"
    assert project.snapshot().keys() == spared


@pytest.mark.real_services
def test_a_colleague_finishes_and_is_told_of_the_creators_keypair(project, build):
    creator = project.new_user()
    key = Build(creator).keypair(hashed(project, "prod", "key"))
    Build(creator).server("node", key_name=key, metadata={"cluster-owner": "prod"})

    run = delete()

    assert run.complete
    assert creator.snapshot().keys() == {key}
    assert run.outcomes[key] == "retained"
    assert creator.user_id in run.reason(key)


def test_an_admins_token_reaches_another_project_only_by_naming_it(project, build, new_project):
    admin = new_project(roles=["admin", "member"])
    small(build, servers=True, api_load_balancer=True, root_volumes=True)
    small(Build(admin), "prod")
    theirs = project.snapshot()

    assert delete(openstack_cloud=admin.cloud_entry).complete
    assert admin.snapshot("network", "port").names() == []
    assert project.snapshot() == theirs

    assert delete(openstack_cloud=admin.cloud_entry, openstack_project=project.name).complete
    assert project.snapshot().names() == []
    with pytest.raises(Refusal, match="not a project that this login can reach"):
        preview(openstack_project=admin.name)


def test_a_member_of_two_projects_moves_with_openstack_project(project, new_project):
    other = new_project()
    small(Build(other))
    grant = f"/v3/projects/{other.id}/users/{project.user_id}/roles/{project.cloud.roles['member']}"
    project.cloud.admin.put("keystone", grant)

    assert not delete().changed
    assert delete(openstack_project=other.name).complete
    assert other.snapshot().names() == []
