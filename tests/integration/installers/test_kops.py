"""Clusters of kops, on OpenStack."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, create
from tests.integration.teardown.runs import delete, preview
from tests.lab.clusters.kops import FINGERPRINT, kops
from tests.lab.clusters.made import together

pytestmark = pytest.mark.fast_tier


def names_alone(build, name):
    """Builds a network with kops's mark, and the resources that kops names but does not mark."""
    dashed = name.replace(".", "-")
    made = build.network(name, tags=[name], router=False, dhcp=False, subnet_fields={"name": f"nova.{name}"})
    made["port"] = build.port(
        made.network, "port-nodes-1", tags=[f"KubernetesCluster={name}", "KopsInstanceGroup=nodes"]
    )
    made["group"] = build.security_group(f"nodes.{name}")
    made["server_group"] = build.server_group(f"{name}-nodes")
    made["keypair"] = build.keypair(f"kubernetes-{dashed}-{FINGERPRINT}")
    return made


def test_a_cluster_goes_whole_and_names_that_end_or_begin_like_its_own_stay(project, build):
    cluster, *_ = together(
        lambda: kops(build, "example.com", bastion=True),
        lambda: names_alone(build, "dev.example.com"),
        lambda: names_alone(build, "example.com-2"),
    )
    before = project.snapshot()

    result = delete("example.com")

    assert project.snapshot() == before.without(cluster.ids)
    assert result.complete
    assert set(result.outcomes.values()) == {"deleted"}


def test_the_users_network_stays_untagged_and_a_load_balancer_of_any_name_goes(project, build):
    site = build.network("site")
    kops(build, "prod.example.com", network=site, api_name="k8s.example.org")
    theirs = build.load_balancer("shop.example.org", site.subnet, port=None)

    result = delete("prod.example.com")

    after = project.snapshot()
    assert set(after) == site.ids | theirs.ids
    assert (after[site.network]["tags"], after[site.subnet]["tags"]) == ([], [])
    assert result.complete


def test_names_that_read_the_same_with_dashes_prove_nothing(project, build):
    ours = names_alone(build, "a.b-c")
    build.network("a-b.c", tags=["a-b.c"], router=False, dhcp=False, subnet_fields={"name": "nova.a-b.c"})
    doubtful = {
        ours.keypair,
        build.router("a-b-c", external_gateway_info=None),
        build.floating_ip(description="fip-nodes-1-a-b-c"),
    }
    before = project.snapshot()

    result = delete("a.b-c")

    assert result.having("unproven") == doubtful
    assert project.snapshot() == before.without(ours.ids - doubtful)


def test_our_own_cluster_of_the_very_same_name_is_another_cluster(project, build):
    create(cluster_name="example.com", **PRIVATE)
    theirs = names_alone(build, "example.com")
    before = project.snapshot()

    with pytest.raises(Refusal, match="fits 2 clusters"):
        delete("example.com")
    assert preview("example.com", cluster_maker="clusterops").having("deleted").isdisjoint(theirs.ids)
    assert delete("example.com", cluster_maker="kops").complete

    assert project.snapshot() == before.without(theirs.ids)


def test_a_name_with_no_mark_beside_it_is_unproven(build):
    group = build.security_group("nodes.example.com")

    assert preview("example.com").outcomes == {group: "unproven"}


def test_what_only_a_name_shows_is_stamped_or_gone_before_the_marks_are(project, build, proxy):
    made = names_alone(build, "example.com")
    refusal = proxy.on("neutron", "DELETE", "/security-groups/").answer(403)
    assert not delete("example.com").complete

    refusal.remove()

    assert delete("example.com").complete
    assert project.snapshot().names() == []
    deleted = [sent.path.rpartition("/")[2] for sent in proxy.requests(method="DELETE")]
    assert deleted.index(made.server_group) < deleted.index(made.port)
    assert deleted.index(made.keypair) < deleted.index(made.network)


def test_a_load_balancer_with_only_a_group_of_its_own_name_is_unproven(project, build):
    made = names_alone(build, "example.com")
    web = build.load_balancer("web", made.subnet, port=None)
    groups = {"security_groups": [build.security_group("web")]}
    project.rest.put("neutron", f"/v2.0/ports/{web.vip_port}", {"port": groups})

    assert preview("example.com").outcomes[web.load_balancer] == "unproven"
