"""Which fields the options send to Magnum, on the in-process OpenStack."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.magnum.product import cluster, cluster_info, create, nodegroup, once, template
from tests.lab.clusters import magnum


def test_a_template_gets_only_the_options_that_were_set(fast):
    once(fast.project, template, image="lab-image", tls_disabled=False, no_proxy=["a", "b"], flavor=None)

    assert [write.json for write in fast.writes()] == [
        {"name": "kubernetes", "coe": "kubernetes", "image_id": "lab-image", "tls_disabled": False, "no_proxy": "a,b"}
    ]


@pytest.mark.parametrize("options", [{}, {"floating_ip_enabled": False, "node_count": 0, "master_count": 1}])
def test_create_leaves_to_magnums_template_what_was_left_out(fast, options):
    made = magnum.template(fast.build)

    outcome = create(cluster_backend="magnum", magnum_template="kubernetes", **options)

    assert outcome.failures == []
    assert [write.json for write in fast.writes()] == [
        {"name": "prod", "cluster_template_id": made, "merge_labels": True, **options}
    ]


def test_a_node_group_keeps_its_size_when_the_count_is_left_out(fast):
    magnum.record(fast.build, "prod")
    once(fast.project, nodegroup, node_count=2, flavor="small", max_node_count=4)

    assert not nodegroup(node_count=None, flavor=None)["changed"]
    groups = {group["name"]: group for group in cluster_info()["clusters"][0]["nodegroups"]}
    assert [groups["extra"][field] for field in ("node_count", "flavor_id", "max_node_count")] == [2, "small", 4]


@pytest.mark.parametrize(
    ("module", "option", "value"),
    [(cluster, "master_count", 0), (cluster, "wait_timeout", 0), (nodegroup, "min_node_count", -1)],
)
def test_a_number_that_is_too_low_is_refused(fast, module, option, value):
    with pytest.raises(Refusal, match=f"{option} is {value}"):
        module(**{option: value})
