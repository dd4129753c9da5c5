"""owner_tags, owner_tag_keys and teardown_scope, as people type them."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.option_values import (
    check_scope_and_marks,
    without_blanks,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.makers.tagged.node_names import is_named_as_node
from tests.unit.frontend.test_variable_guard import DELETE, REAP, spec, verdict


def parse(**options):
    given = without_blanks({"cluster_name": "prod", **options}, spec(DELETE))
    check_scope_and_marks(given)
    return Request.parse(given)


@pytest.mark.parametrize(
    "typed", [["b=x y", "a=1"], "a=1,b=x y", "\ufeff a = 1 ,\r\nb=x y\n", "['a=1', 'b=x y']", "- a=1\n- b=x y\n- a=1"]
)
def test_every_way_to_type_the_marks_gives_the_same_ones(typed):
    assert parse(owner_tags=typed).owner_tags == (("a", "1"), ("b", "x y"))


@pytest.mark.parametrize(
    ("options", "says"),
    [
        *(({"owner_tags": blank}, "owner_tags is empty") for blank in ("", " ", None, [], [""], ",")),
        ({"owner_tags": ["cluster=prod", ""]}, "owner_tags has an empty entry"),
        ({"owner_tags": "prod"}, "has no equals sign"),
        ({"owner_tags": "cluster:prod"}, "has no equals sign"),
        ({"owner_tags": "cluster="}, "has no value"),
        ({"owner_tags": "=prod"}, "has no key"),
        *(({"owner_tags": odd}, "not one exact mark") for odd in ("a=prod*", "a=1 b=2", "a=={{ b }}")),
        *(({"owner_tags": odd}, "not a dictionary.*Write it as") for odd in ({"a": "b"}, [{"a": "b"}])),
        ({"owner_tags": "a=1,a=2"}, "the marks of two clusters"),
        *(({"owner_tags": own}, "already has a meaning") for own in ("Cluster-Owner=a", "cluster-role=b", "keep=1")),
        ({"owner_tags": "a=1", "cluster_namespace": "team"}, "cluster_namespace picks a cluster"),
        ({"owner_tags": "a=1", "cluster_key": "team/prod"}, "cluster_key picks a cluster"),
        ({"owner_tag_keys": "cluster=prod"}, "not one key"),
        ({"owner_tag_keys": "cluster-expires"}, "already has a meaning"),
        ({"teardown_scope": ""}, "teardown_scope is empty"),
        ({"teardown_scope": "workload"}, "Use all or workloads"),
    ],
)
def test_a_value_that_could_widen_the_run_is_refused(options, says):
    with pytest.raises(Refusal, match=says):
        parse(**options)


@pytest.mark.parametrize(
    ("module", "variables", "says"),
    [
        (DELETE, {"owner_tag": "a=1"}, "Did you mean owner_tags?"),
        (DELETE, {"owner_labels": "a=1"}, "Did you mean owner_tags?"),
        (DELETE, {"teardown_scop": "workloads"}, "Did you mean teardown_scope?"),
        (DELETE, {"scope": "workloads"}, "Did you mean teardown_scope?"),
        (DELETE, {"workloads_only": True}, "Did you mean teardown_scope?"),
        (REAP, {"owner_tag_key": "cluster"}, "Did you mean owner_tag_keys?"),
        (REAP, {"owner_tags": "a=1"}, "Use owner_tag_keys"),
        (REAP, {"teardown_scope": "workloads"}, "Only delete_cluster.yml"),
    ],
)
def test_a_misspelt_or_misplaced_variable_is_refused(module, variables, says):
    assert says in verdict(module, **variables)


def test_the_default_scope_and_someone_elses_scope_variable_pass():
    assert verdict(REAP, teardown_scope="all") == verdict(DELETE, scope="project") == ""


def test_a_nodes_name_has_only_the_clusters_name_roles_and_numbers():
    nodes = ["shop-1", "shop01", "Shop_Worker-12", "cp2", "k8s-controlplane-a", "shop-pool1-7c9df-b4x2z"]
    others = ["shop-db", "shopping-1", "shop-cp-1-copy", "Copy of shop-cp-1", "shop-cp-1 (1)", "shop-cp-1-20300131"]

    assert [name for name in nodes + others if is_named_as_node(name, ["shop"])] == nodes
