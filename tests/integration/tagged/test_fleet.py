"""owner_tag_keys in the listing, the reaper and the inventory."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import SMALL, create
from tests.integration.fleet.product import EXPIRED, actions, capo, context, find, find_clusters, network, reap
from tests.integration.teardown.runs import delete
from tests.lab.clusters import workloads
from tests.lab.clusters.tagged import tagged

pytestmark = pytest.mark.fast_tier

KEYS = {"owner_tag_keys": ["cluster"]}


def test_each_value_is_a_cluster_unless_a_known_maker_has_it(build):
    tagged(build, "shop"), network(build, "blog", "cluster=blog"), network(build, "any", "cluster=default")
    capo(build, "team", "prod", "cluster=prod")

    found = find(**KEYS)
    warnings = find_clusters(context(owner_tag_keys=["cluster", "Clustr"])).as_dict()["warnings"]

    assert {key: each["maker"] for key, each in found.items()} == {
        "@tagged/blog": "tagged",
        "@tagged/shop": "tagged",
        "team/prod": "capo",
    }
    assert (
        found["@tagged/shop"]["holds"]["servers"] == 1 and found["team/prod"]["kinds"] == find()["team/prod"]["kinds"]
    )
    assert any("cluster=prod is not taken as a cluster's name" in warning for warning in warnings)
    assert "owner_tag_keys has Clustr, which is on no resource. Similar keys: cluster." in warnings


def test_the_reaper_takes_an_expired_tagged_cluster_and_refuses_a_key_that_spans_two(project, build):
    for name in ("a", "b"):
        network(build, name, "env=ci", f"cluster-name={name}", EXPIRED)
    network(build, "kept", "cluster=kept")
    others = project.snapshot()
    build.tag("networks", tagged(build, "old").network, EXPIRED)

    report = reap(owner_tag_keys=["cluster", "env"])

    assert actions(report) == {"@tagged/ci": "refused", "@tagged/kept": "left", "@tagged/old": "reaped"}
    assert project.snapshot() == others


def test_an_inventorys_host_deletes_the_tagged_cluster_and_not_its_namesake(project, build, playbook, tmp_path):
    capo(build, "team", "prod"), network(build, "similar", "cluster=prod-2")
    others = project.snapshot()
    tagged(build, "prod")
    source = tmp_path / "ci.clusters.yml"
    source.write_text("plugin: clusterops.teardown.clusters\nopenstack_cloud: lab\nowner_tag_keys: [cluster]\n")
    play = tmp_path / "play.yml"
    play.write_text("- {hosts: prod, gather_facts: false, roles: [clusterops.teardown.teardown]}\n")

    run = playbook(play, env=project.env, args=["-i", source])

    assert run.rc == 0 and project.snapshot() == others


def test_a_key_on_a_heat_node_or_on_a_known_clusters_volume_makes_no_second_cluster(fast):
    fast.load("magnum_heat")
    for server in fast.snapshot().of("server"):
        fast.edit(server["id"], metadata={**server["metadata"], "cluster": "shop"})
    capo(fast.build, "team", "blog")
    workloads.csi_volume(fast.build, "blog", metadata={"cluster": "blog"})

    def kinds(**options):
        return {key: each["kinds"] for key, each in find(**options).items()}

    assert kinds(**KEYS) == kinds()


def test_resource_tags_on_one_of_our_own_clusters_neither_split_it_nor_give_it_away(project):
    create(**SMALL, resource_tags={"cluster": "shop"})
    before = project.snapshot()

    assert find(**KEYS).keys() == find().keys() and not delete("shop", **KEYS).changed
    with pytest.raises(Refusal, match="which belongs to cluster prod"):
        delete("shop", owner_tags="cluster=shop")
    assert project.snapshot() == before
    assert delete(**KEYS).complete and project.snapshot() == {}
