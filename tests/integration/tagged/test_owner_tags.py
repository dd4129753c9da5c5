"""owner_tags on OpenStack: what they take, and what they leave."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.retain.run import set_marks
from tests.integration.fleet.product import context
from tests.integration.teardown.runs import delete, preview, release
from tests.lab.clusters import workloads
from tests.lab.clusters.tagged import tagged

pytestmark = pytest.mark.fast_tier

PROD = {"owner_tags": ["cluster=prod"]}


def test_a_tagged_cluster_goes_with_its_workloads_and_similar_marks_stay(project, build):
    for number, marks in enumerate([{"cluster": "prod-2"}, {"cluster": "Prod"}, {"my-cluster": "prod"}]):
        tagged(build, f"other-{number}", marks)
    others = project.snapshot()
    prod = tagged(build)
    workloads.service(build, "kubernetes", prod.subnet, node_ports=[prod.node_port], security_group=True)
    workloads.csi_volume(build, "kubernetes", attached_to=prod.node)
    workloads.route(build, prod.router, prod.node_port)
    options = {**PROD, "delete_volumes": True, "floating_ip_mode": "delete"}

    planned, result = preview(**options), delete(**options)

    assert result.complete and result.outcomes == planned.outcomes
    assert result.entries[prod.node].evidence == "marked cluster=prod"
    assert project.snapshot() == others


def test_one_mark_on_the_servers_and_another_on_the_network_both_count(project, build):
    made = build.network("net", tags=["stack=prod-network"])
    port = build.port(made.network, tags=["stack=prod-network"])
    build.server("node", [port], metadata={"cluster": "prod"})
    options = {"owner_tags": "cluster=prod, stack = prod-network"}

    misspelt = preview(owner_tags="cluster=prod,stack=prod-netwrok")
    planned, result = preview(**options), delete(**options)

    assert any("on no resource. Similar marks: stack=prod-network" in each for each in misspelt.report.warnings)
    assert result.complete and result.outcomes == planned.outcomes and project.snapshot() == {}


def test_a_resource_with_two_clusters_values_is_shared_and_stays(project, build):
    prod = tagged(build)
    both = build.security_group("both", tags=["cluster=prod", "cluster=dev"])

    result = delete(**PROD)

    assert result.outcomes[prod.node] == "deleted" and result.outcomes[both] == "unproven"


def test_a_tagged_volume_is_data_unless_a_node_boots_from_it_even_after_a_stopped_run(project, build, proxy):
    marks = {"cluster": "prod"}
    root, data = build.volume("root", bootable=True, metadata=marks), build.volume("data", metadata=marks)
    node = build.server("node", root_volume=root, volumes=[data], delete_on_termination=False, metadata=marks)
    proxy.on("cinder", "DELETE", nth=1).answer(403)

    assert delete(**PROD).outcomes == {node: "deleted", root: "failed", data: "retained"}
    assert delete(**PROD).outcomes == {root: "deleted", data: "retained"}


def test_a_second_run_finds_what_only_a_deleted_server_linked_to_the_cluster(project, build):
    prod = tagged(build)
    volume = workloads.csi_volume(build, "kubernetes", attached_to=prod.node)

    assert delete(**PROD).outcomes[volume] == "retained"
    assert delete(**PROD, delete_volumes=True).outcomes == {volume: "deleted"}


def test_a_restored_volume_and_a_snapshot_image_with_copied_marks_are_unproven(project, build):
    tagged(build)
    restored = build.volume("restored", metadata={"cluster": "prod", "src_backup_id": "b"})
    image = build.image("snapshot", cluster="prod", instance_uuid="s")

    assert delete(**PROD, delete_volumes=True).having("unproven") == {restored, image}


def test_kinds_without_tags_need_two_signs_or_a_claim(project, build):
    named, unnamed, key = build.server_group("prod-masters"), build.server_group("spread"), build.keypair("deploy")
    for group in (named, unnamed):
        build.server("node", group=group, key_name=key, metadata={"cluster": "prod"})

    result = delete(**PROD)

    assert result.outcomes[named] == "deleted" and result.having("unproven") == {unnamed, key}
    assert delete(**PROD, claim_ids=[unnamed, key]).having("deleted") == {unnamed, key}


def test_a_tagged_port_without_a_name_is_in_the_plan_and_the_default_group_stays(project, build):
    made = build.network("net", tags=["cluster=prod"], router=False)
    port = build.port(made.network, tags=["cluster=prod"])
    build.server("node", [port], metadata={"cluster": "prod"})
    (default,) = build.rest.list("neutron", "/v2.0/security-groups?name=default", "security_groups")
    build.tag("security-groups", default["id"], "cluster=prod")

    planned, result = preview(**PROD), delete(**PROD)

    assert result.complete and result.outcomes == planned.outcomes
    assert (result.outcomes[port], result.outcomes[default["id"]]) == ("deleted", "retained")


def test_a_keep_mark_wins_and_an_untagged_address_is_only_disassociated(project, build):
    prod = tagged(build)
    kept = build.security_group("kept", tags=["cluster=prod", "keep"])
    build.associate(prod.floating_ip, None)
    users = build.floating_ip(prod.node_port)

    assert delete(**PROD).having("retained") == {kept, users}


def test_only_the_tagged_clusters_address_is_released(project, build):
    prod, _ = tagged(build), tagged(build, "dev")

    assert release(cluster_name="prod", **PROD).outcomes == {prod.floating_ip: "deleted"}


def test_a_mark_that_matches_nothing_says_so_and_names_similar_ones(project, build):
    tagged(build), build.security_group("colon", tags=["cluster:prod"])

    result = delete(owner_tags=["Cluster=prod"])

    assert not result.changed and not result.outcomes
    assert (
        "owner_tags has Cluster=prod, which is on no resource. Similar marks: cluster=prod, cluster:prod."
        in result.report.warnings
    )


def test_a_marked_load_balancer_that_serves_only_unmarked_servers_is_unproven(project, build):
    prod = tagged(build)
    port = build.port(prod.network, "db")
    build.server("db", [port])
    api, front = (
        build.load_balancer("lb", prod.subnet, tags=["cluster=prod"], members=[build.fixed_address(member)])
        for member in (prod.node_port, port)
    )

    result = delete(**PROD)

    assert result.outcomes[api.load_balancer] == "deleted" and result.outcomes[front.load_balancer] == "unproven"
    assert front.ids <= project.snapshot().keys()


def test_a_run_without_owner_tags_points_to_a_mark_that_names_the_cluster(project, build):
    tagged(build)

    result = delete()

    assert not result.changed and any("with owner_tags=cluster=prod" in each for each in result.report.warnings)


def test_cluster_retain_protects_only_the_tagged_cluster(project, build):
    tagged(build), tagged(build, "dev")

    set_marks(context(cluster_name="prod", **PROD, mark="cluster-protected", state="present"))

    with pytest.raises(Refusal, match="is protected"):
        delete(**PROD)
    assert delete("dev", owner_tags="cluster=dev").complete
