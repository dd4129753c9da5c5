"""Shared resources, clusters of the same name, and copies are not deleted (docs/safety.md, rules 2, 13 and 16)."""

import re

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters import extras
from tests.lab.clusters.workloads import csi_volume, service

OPENSHIFT = "openshiftClusterID=ocp-x7k2p"


def keys_offered():
    with pytest.raises(Refusal, match="fits 2 clusters") as refusal:
        delete()
    return re.findall(r"cluster_key=(\S+?)[;.](?: |$)", str(refusal.value))


def key_of(made):
    return f"default/prod@@{made.network[:8]}"


def test_a_volume_that_names_kubesprays_default_is_no_clusters(fast):
    volume = csi_volume(fast.build, "cluster.local")

    delete("cluster.local", delete_volumes=True)

    assert fast.ids() == {volume}


def test_a_hand_made_server_on_a_dead_workers_port_is_unproven_and_keeps_the_port(fast):
    prod = small(fast.build)
    jumphost = fast.build.server("jumphost", [prod.cp_0_port])

    run = delete()

    assert (run.outcomes[jumphost], run.outcomes[prod.cp_0_port]) == ("unproven", "blocked")
    assert fast.writes() == []


def test_an_old_bastion_is_still_known_by_its_port(fast):
    small(fast.build, servers=True, control_planes=0, bastion=True, router=True, old_ports=True)

    assert delete(floating_ip_mode="delete").complete and not fast.ids()


def test_a_volume_restored_from_a_node_disks_backup_is_data(fast):
    marks = {"cluster-owner": "prod", "cluster-role": "node-disk"}
    disk = fast.build.volume("prod-worker-0-root", metadata=marks)
    restored = fast.build.volume("prod-worker-0-root", metadata={**marks, "src_backup_id": "7d2f"})

    assert delete().outcomes == {disk: "deleted", restored: "retained"}


def test_a_snapshot_that_inherited_the_owner_from_an_image_is_unproven(fast):
    image = fast.build.image("node", **{"cluster-owner": "prod"})
    snapshot = fast.build.image("backup", **{"cluster-owner": "prod", "instance_uuid": "5a1c", "base_image_ref": image})

    assert delete().outcomes == {image: "deleted", snapshot: "unproven"}
    assert delete(claim_ids=snapshot).outcomes == {snapshot: "deleted"}


def test_the_server_behind_a_contested_port_is_contested_and_so_are_its_disks(fast):
    prod = small(fast.build, servers=True, root_volumes=True)
    for ref in (prod.cp_0_port, prod.cp_0):
        fast.edit(ref, tags=[OPENSHIFT])

    for run in (delete("ocp-x7k2p"), delete("prod")):
        assert run.having("unproven") == {prod.cp_0, prod.cp_0_port, prod.cp_0_root}
    assert fast.writes() == []


def test_the_parts_of_an_unproven_load_balancer_are_reported(fast):
    prod = small(fast.build)
    elsewhere = fast.build.network("elsewhere")
    web = service(fast.build, "kubernetes", elsewhere.subnet)

    run = delete()

    assert run.having("unproven") >= {web.load_balancer, web.listener, web.pool}
    assert prod.network not in fast.ids()


def test_two_clusters_with_the_same_marks_are_refused_and_a_key_picks_one(fast):
    one, other = (small(fast.build, servers=True, root_volumes=True, security_groups=True) for _ in range(2))
    eithers = csi_volume(fast.build, "prod")

    assert sorted(keys_offered()) == sorted(map(key_of, (one, other)))
    assert fast.writes() == []
    before = fast.snapshot()

    run = delete(cluster_key=key_of(one), delete_volumes=True)

    assert run.complete and run.having("unproven") == {eithers}
    assert fast.snapshot() == before.without(one.ids)
    assert not delete(cluster_key=key_of(one), delete_volumes=True).changed
    assert delete(cluster_key=key_of(other), delete_volumes=True).complete and not fast.ids()


def test_namesakes_behind_one_router_of_the_users_are_still_two(fast):
    router = fast.build.router("shared")
    small(fast.build, servers=True, router=router)
    other = small(fast.build, servers=True)
    fast.insert(
        "port",
        **{**fast.record(other.dhcp_port), "id": "", "device_owner": "network:router_interface", "device_id": router},
    )

    assert len(keys_offered()) == 2


def test_a_killed_run_on_one_namesake_is_finished_by_the_same_command(fast):
    one, other = (small(fast.build, servers=True, security_groups=True) for _ in range(2))
    refusal = fast.on("neutron", "DELETE", "/security-groups").answer(403)
    assert not delete(cluster_key=key_of(one)).complete
    refusal.remove()

    assert delete(cluster_key=key_of(one)).complete
    assert fast.ids() == other.ids


def test_nodes_that_share_only_the_users_network_are_one_cluster(fast):
    site = fast.build.network("site", router=False)
    small(fast.build, servers=True, workers=2, network=site)

    assert delete().complete and fast.ids() == site.ids


def test_a_cluster_that_is_created_during_the_delete_is_not_swept(fast):
    old, new = small(fast.build, servers=True), {}
    fast.on("neutron", "DELETE", old.network).after(lambda _: new.update(small(fast.build, servers=True)))

    run = delete()

    assert not run.complete and "was created during the run" in run.report.not_checked[0].reason
    assert fast.ids() == set(new.values())


def test_a_secret_that_a_strangers_listener_serves_or_that_has_consumers_stays(fast):
    served, consumed = (extras.secret(fast.build, f"kube_ingress_prod_default_{name}_tls") for name in ("a", "b"))
    theirs = fast.build.load_balancer("theirs", fast.build.network("theirs").subnet)
    fast.edit(theirs.listener, default_tls_container_ref=f"https://barbican/v1/secrets/{served}")
    fast.edit(consumed, consumers=[{"service": "image", "resource_type": "image", "resource_id": "9b1e"}])

    run = delete()

    assert theirs.listener in run.reason(served) and "image 9b1e" in run.reason(consumed)
    assert fast.writes() == []


def test_a_preview_of_a_lone_cluster_offers_no_suffix(fast):
    fast.load("capo")

    assert preview().report.cluster.key == "default/prod"


def test_a_namesake_whose_nodes_have_gone_is_not_taken_along(fast):
    one, other = small(fast.build, servers=True), small(fast.build)

    assert delete(cluster_key=key_of(one)).complete
    assert fast.ids() == other.ids


def test_a_server_that_the_user_gave_to_the_cluster_is_no_second_cluster(fast):
    small(fast.build, servers=True)
    site = fast.build.network("site", router=False)
    tools = fast.build.server("tools", network=site.network, metadata={"cluster-owner": "default/prod"})
    (port,) = fast.build.rest.list("neutron", f"/v2.0/ports?device_id={tools}", "ports")
    fast.edit(port["id"], security_groups=[])

    assert delete().complete and fast.ids() == site.ids


def test_a_late_node_and_a_late_services_group_are_no_new_cluster(fast):
    prod = small(fast.build, servers=True)

    def arrive(_):
        fast.build.server("late", metadata={"cluster-owner": "default/prod"})
        fast.build.security_group("lb-sg", description="Security Group for a/b Service LoadBalancer in cluster prod")

    fast.on("neutron", "DELETE", prod.network).after(arrive)

    assert delete().complete and not fast.ids()
