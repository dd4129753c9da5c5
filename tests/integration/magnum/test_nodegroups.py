"""magnum_nodegroup on the real API and conductor."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.magnum.product import nodegroup, once
from tests.lab.clusters import magnum


def stored(project) -> dict:
    version = {"OpenStack-API-Version": "container-infra 1.14"}
    reply = project.rest.request("magnum", "GET", "/v1/clusters/prod/nodegroups/extra", headers=version)
    return reply.json() if reply.status_code != 404 else {}


def size(project) -> tuple:
    return tuple(stored(project)[field] for field in ("min_node_count", "node_count", "max_node_count"))


def test_a_group_is_created_bounded_resized_emptied_and_deleted(project, build):
    magnum.record(build, "prod", labels={"a": "1"})
    fixed = {"flavor": "medium", "role": "gpu", "labels": {"b": 2}, "merge_labels": True}

    once(project, nodegroup, min_node_count=2, max_node_count=3, node_labels={"example.com/x": "y"}, **fixed)
    made = stored(project)
    assert (made["status"], made["flavor_id"], made["role"]) == ("CREATE_COMPLETE", "medium", "gpu")
    assert (made["labels"], made["node_labels"]) == ({"a": "1", "b": "2"}, {"example.com/x": "y"})
    assert size(project) == (2, 2, 3)

    once(project, nodegroup, min_node_count=5, node_count=6, max_node_count=7, **fixed)
    assert size(project) == (5, 6, 7)

    taint = {"key": "gpu", "effect": "NoSchedule"}
    once(project, nodegroup, min_node_count=0, node_count=0, max_node_count=0, node_taints=[{**taint, "value": None}])
    assert size(project) == (0, 0, None)
    assert [(found["key"], found["effect"]) for found in stored(project)["node_taints"]] == [("gpu", "NoSchedule")]

    once(project, nodegroup, state="absent")
    assert stored(project) == {}
    assert magnum.read(build, "prod")["node_count"] == 1


@pytest.mark.fast_tier
def test_what_magnum_would_fail_on_or_must_not_take_is_refused(project, build):
    made = magnum.record(build, "prod", labels={"lab_stack_id": "kube-abcde"})
    nodegroup(max_node_count=2)
    server = build.server("kube-abcde-extra-x", metadata={"retain": "true", "cluster-owner": f"prod@{made}"})
    writes = len(project.writes())

    for name, options, message in [
        ("extra", {"node_count": 3}, "takes 0 to 2 nodes, not 3"),
        ("extra", {"labels": {"a": "b"}}, "label a is not set"),
        ("extra", {"state": "absent"}, f"could delete server .*{server}"),
        ("default-worker", {"state": "absent"}, "never deletes a default"),
        ("Upper", {}, "lower-case"),
        ("more", {"role": "master"}, "no second group of masters"),
        ("more", {"cluster_name": "other"}, "no Magnum cluster other"),
    ]:
        with pytest.raises(Refusal, match=message):
            nodegroup(name, **options)
    project.rest.post("nova", f"/v2.1/servers/{server}/metadata", {"metadata": {"cluster-protected": "true"}})
    with pytest.raises(Refusal, match="is protected"):
        nodegroup(state="absent")

    assert len(project.writes()) == writes
    assert not nodegroup(cluster_name="other", state="absent")["changed"]
