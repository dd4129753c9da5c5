"""Which nodes create keeps, adds and removes."""

import random

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.create.nodes import (
    Node,
    size,
    with_present_counts,
)
from tests.unit.operations.create.specs import spec_of


def workers(existing, **variables):
    nodes = {Node("worker", number): [f"w{number}"] for number in existing}
    sizing = size(spec_of(**variables), nodes)
    return [[node.number for node in part if node.group == "worker"] for part in (sizing.wanted, sizing.departing)]


def run(nodes, **variables):
    spec = with_present_counts(spec_of(**variables), nodes, is_new=not nodes)
    return size(spec, {node: [node.name_in("prod")] for node in nodes})


def test_growing_fills_the_gaps():
    assert workers([0, 2], node_count=4) == [[0, 1, 2, 3], []]


def test_the_named_go_first_and_then_the_highest():
    assert workers([0, 1, 2, 10], node_count=2, nodes_to_remove="w0") == [[1, 2], [10, 0]]


def test_a_name_that_is_gone_already_changes_nothing():
    assert workers([1, 2], node_count=2, nodes_to_remove="w0") == [[1, 2], []]


def test_a_mistyped_name_does_not_cost_another_node():
    with pytest.raises(Refusal, match="prod-worker-2 would go instead"):
        workers([0, 1, 2], node_count=2, nodes_to_remove="wO")


def test_a_named_node_that_the_count_keeps_is_refused():
    with pytest.raises(Refusal, match="Lower the count"):
        workers([0, 1], node_count=2, nodes_to_remove="w0")


def test_a_group_that_is_no_longer_listed_goes():
    assert run({Node("gpu", 0)}, node_groups=[]).departing == (Node("gpu", 0),)


def test_a_node_that_has_parts_already_is_made_first():
    assert size(spec_of(node_count=1), {}, [Node("worker", 4)]).wanted[1:] == (Node("worker", 4),)


def test_a_control_plane_node_goes_only_by_name():
    three = run(set(), master_count=3).wanted
    for named in ([], ["prod-control-plane-2"]):
        with pytest.raises(Refusal, match=r"remove its etcd member first.*Name the node in nodes_to_remove"):
            run(three, master_count=1, nodes_to_remove=named)
    gone = run(three, master_count=2, nodes_to_remove=["prod-control-plane-0"]).departing
    assert gone == (Node("control-plane", 0),)


def test_a_templates_count_removes_only_nodes_that_are_named():
    template = {"node_count": 1}
    cluster = run(set(), cluster_template=template, node_count=2).wanted
    with pytest.raises(Refusal, match="node_count in cluster_template would remove prod-worker-1"):
        run(cluster, cluster_template=template)
    assert run(cluster, cluster_template=template, nodes_to_remove="prod-worker-0").departing == (Node("worker", 0),)


def random_variables(rng):
    names = rng.sample(["gpu", "edge", "db"], rng.randint(0, 3))
    variables = {
        "master_count": rng.choice([1, 3, 5]),
        "node_count": rng.randint(0, 4),
        "node_groups": [{"name": name, **rng.choice([{}, {"count": rng.randint(0, 3)}])} for name in names],
        "bastion_enabled": rng.random() < 0.7,
    }
    return {name: value for name, value in variables.items() if rng.random() < 0.8}


def test_a_second_create_with_any_subset_of_the_variables_removes_nothing():
    for seed in range(25):
        rng = random.Random(seed)
        first = random_variables(rng) | ({"cluster_template": random_variables(rng)} if seed % 2 else {})
        cluster = run(set(), **first).wanted
        for mask in range(2 ** len(first)):
            second = {name: value for bit, (name, value) in enumerate(first.items()) if mask >> bit & 1}
            try:
                sizing = run(cluster, **second)
            except Refusal as refusal:
                # A refusal is acceptable only when a template disagrees with the existing cluster.
                assert "cluster_template" in second, (seed, second, str(refusal))
            else:
                assert not sizing.departing, (seed, first, second)
                assert "cluster_template" in second or set(sizing.wanted) == set(cluster), (seed, first, second)


@pytest.mark.parametrize(
    ("cluster", "name"),
    [("Prod.example.test", "prod-example-test-gpu-3"), ("é", "cluster-gpu-3"), ("a" * 200, "a" * 57 + "-gpu-3")],
)
def test_a_nodes_name_is_a_host_name(cluster, name):
    assert Node("gpu", 3).name_in(cluster) == name
