"""Marks that could take more than one cluster are refused before any change."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.delete.run import delete_cluster
from tests.integration.fleet import product
from tests.integration.teardown.runs import delete, release
from tests.lab.clusters import workloads
from tests.lab.clusters.tagged import tagged

ENV = {"env": "prod"}


@pytest.fixture
def build(fast):
    return fast.build


@pytest.fixture
def refusal(fast):
    def run(name="prod", **options):
        before = fast.snapshot()
        with pytest.raises(Refusal) as raised:
            delete(name, **options)
        assert fast.snapshot() == before
        return str(raised.value)

    return run


@pytest.mark.parametrize("state", ["capo", "kops", "openshift", "magnum_capi", "magnum_heat"])
def test_a_mark_that_is_also_on_a_known_makers_server_is_refused(fast, build, refusal, state):
    tagged(build, "shop", ENV)
    ours = fast.ids()
    fast.load(state)
    servers = fast.rest.list("nova", "/v2.1/servers/detail", "servers")
    server = next(server for server in servers if server["id"] not in ours)
    fast.edit(server["id"], metadata={**server["metadata"], **ENV})

    assert f"The mark env=prod is also on server {server['name']}" in refusal("shop", owner_tags="env=prod")


def test_a_mark_that_is_also_on_one_of_our_own_clusters_is_refused(build, refusal):
    product.ours(build, "prod", "env=prod")
    product.ours(build, "prod")

    assert "is also on network prod" in refusal(owner_tags="env=prod")


def test_a_mark_beside_another_value_of_another_given_key_is_refused(build, refusal):
    prod = tagged(build, "prod", {"stack": "a", **ENV})
    tagged(build, "dev", {"stack": "b", **ENV}, beside=prod)

    assert "marked stack=b and so is another cluster's" in refusal(owner_tags="stack=a,env=prod")


def test_marks_that_may_be_meant_together_are_refused_while_a_resource_has_only_one(fast, build, refusal):
    prod = tagged(build, marks={"cluster": "prod", "team": "a"})
    teams = build.security_group("teams-own", tags=["team=a"])

    assert "is marked team=a but not cluster=prod" in refusal(owner_tags="cluster=prod,team=a")
    fast.remove(teams)
    assert delete(owner_tags="cluster=prod,team=a").complete and prod.ids.isdisjoint(fast.ids())


def test_a_mark_on_resources_that_name_another_cluster_is_refused_on_one_network_too(build, refusal):
    prod = tagged(build, "prod", {"ClusterName": "prod", **ENV})
    tagged(build, "dev", {"ClusterName": "dev", **ENV}, beside=prod)

    assert "marked ClusterName=dev and so may be another cluster's" in refusal(owner_tags="env=prod")


def test_nodes_on_one_network_whose_services_name_two_clusters_are_refused(build, refusal):
    prod = tagged(build, "prod", ENV)
    dev = tagged(build, "dev", ENV, beside=prod)
    for name, cluster in {"prod": prod, "dev": dev}.items():
        workloads.service(build, name, prod.subnet, node_ports=[cluster.node_port])

    assert "The marks are on the nodes of two clusters" in refusal(owner_tags="env=prod")


def test_a_marked_volume_of_another_clusters_csi_driver_is_refused(build, refusal):
    tagged(build, "prod", ENV)
    volume = workloads.csi_volume(build, "dev", metadata=ENV)

    assert volume in refusal(owner_tags="env=prod", delete_volumes=True)


def test_nodes_that_share_only_the_default_group_are_two_clusters_and_a_key_picks_one(fast, build, refusal):
    networks = [build.network(name, tags=["cluster=prod"], router=False) for name in ("a", "b")]
    first, second = (build.server("node", network=each.network, metadata={"cluster": "prod"}) for each in networks)
    key = f"@tagged/prod@@{networks[0].network[:8]}"

    message = refusal(owner_tags="cluster=prod")

    assert "fits 2 clusters, whose nodes are not connected" in message and f"cluster_key={key}" in message
    for _ in range(2):
        assert delete(owner_tags="cluster=prod", cluster_key=key).complete
        assert first not in fast.ids() and {second, *networks[1].ids} <= fast.ids()


def test_marks_that_were_left_from_another_clusters_run_are_refused(fast, build, refusal):
    for name in ("shop", "dev"):
        tagged(build, name)
    fast.load("capo")

    assert "is marked cluster=dev, but owner_tags has cluster=shop" in refusal("dev", owner_tags="cluster=shop")
    assert "cluster_name fits cluster default/prod" in refusal("prod", owner_tags="cluster=shop")


def test_a_misspelt_mark_is_refused_while_the_named_cluster_runs(build, refusal):
    prod = tagged(build, marks={"cluster": "prod-eu"})
    workloads.service(build, "prod", prod.subnet, node_ports=[prod.node_port])
    workloads.csi_volume(build, "prod")

    message = refusal(owner_tags="cluster=prod-ue", delete_volumes=True)

    assert "Similar marks: cluster=prod-eu. Yet the cluster seems to be running" in message


def test_a_default_name_and_skipped_ports_are_refused(build, refusal):
    tagged(build, marks={"cluster": "prod", "workspace": "default"})

    assert "a default that any cluster may use" in refusal(owner_tags="workspace=default")
    assert "Take port out of skip_kinds" in refusal(owner_tags="cluster=prod", skip_kinds=["port"])


def test_a_known_makers_cluster_of_the_same_name_is_left_and_named(fast, build):
    fast.load("capo")
    others = fast.snapshot()
    tagged(build)

    result = delete(owner_tags="cluster=prod", delete_volumes=True)

    assert result.complete and fast.snapshot() == others
    assert any("default/prod has the same name" in warning for warning in result.report.warnings)


def test_an_approved_plan_is_bound_to_the_marks_and_the_scope(fast, build, refusal):
    prod = tagged(build, marks={"cluster": "prod", "stack": "007"})
    plan = product.preview(cluster_name="prod", owner_tags="stack=007,cluster=prod")
    narrow = product.preview(cluster_name="prod", owner_tags="cluster=prod", teardown_scope="workloads")

    assert "is for owner_tags cluster=prod, stack=007, but" in refusal(owner_tags="cluster=prod", approved_plan=plan)
    assert "but this run is for a cluster without owner_tags" in refusal(approved_plan=plan)
    assert "is for teardown_scope workloads, but" in refusal(owner_tags="cluster=prod", approved_plan=narrow)
    assert "is for teardown_scope all, but" in refusal(teardown_scope="workloads", approved_plan=plan)
    for _ in range(2):
        assert delete(owner_tags=["cluster=prod", "stack=007"], approved_plan=plan).complete
    assert prod.ids.isdisjoint(fast.ids())


def test_a_mark_of_a_whole_environment_deletes_only_what_a_plan_has_shown(fast, build):
    prod = tagged(build, marks=ENV)

    def run(**options):
        return delete_cluster(product.context(cluster_name="prod", owner_tags="env=prod", **options), print, bool)

    with pytest.raises(Refusal, match="env=prod may be on more than this cluster's resources"):
        run()
    assert prod.ids <= fast.ids()
    run(approved_plan=run(check=True).values["plan"])
    assert prod.ids.isdisjoint(fast.ids())


@pytest.mark.parametrize("mark", ["env=uat", "team=shop", "colour=blue"])
def test_a_mark_that_does_not_name_the_cluster_takes_no_database_unattended(build, refusal, mark):
    marks = dict([mark.split("=")])
    build.server("db", network=tagged(build, marks=marks).network, metadata=marks)

    assert "may be on more than this cluster's resources" in refusal(owner_tags=mark)


def test_no_other_way_in_deletes_by_a_mark_of_a_whole_environment(fast, build, refusal):
    prod = tagged(build, marks=ENV)
    workloads.csi_volume(build, "kubernetes", attached_to=prod.node)

    assert "may be on more" in refusal(owner_tags="env=prod", teardown_scope="workloads")
    with pytest.raises(Refusal, match="may be on more"):
        release(cluster_name="prod", owner_tags="env=prod")
    assert not delete(owner_tag_keys="env").changed
    product.reap(owner_tag_keys=["env"], name_pattern=["*"], older_than="1s")
    assert prod.ids <= fast.ids()


@pytest.mark.parametrize(
    ("mark", "node"),
    [("run=7f3a91c2", "x-ray"), ("owner=x7k2q", "box"), ("app=prod-k8s", "box"), ("colour=blue", "prod-1")],
)
def test_a_random_value_or_the_name_in_the_mark_or_the_servers_needs_no_plan(fast, build, mark, node):
    build.server(node, metadata=dict([mark.split("=")]))

    assert delete(owner_tags=mark).complete and fast.snapshot() == {}
