"""Who comes and who goes."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.creation.nodes import Node, size
from tests.unit.create.specs import spec_of


def workers(existing, **variables):
    nodes = {Node("worker", number): [f"w{number}"] for number in existing}
    sizing = size(spec_of(**variables), nodes)
    return [[node.number for node in part if node.group == "worker"] for part in (sizing.wanted, sizing.departing)]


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
    assert size(spec_of(), {Node("gpu", 0): []}).departing == (Node("gpu", 0),)


@pytest.mark.parametrize(
    ("cluster", "name"),
    [("Prod.example.test", "prod-example-test-gpu-3"), ("é", "cluster-gpu-3"), ("a" * 200, "a" * 57 + "-gpu-3")],
)
def test_a_nodes_name_is_a_host_name(cluster, name):
    assert Node("gpu", 3).name_in(cluster) == name
