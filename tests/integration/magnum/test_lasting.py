"""Create's variables for clusters that last, on Magnum, and what the diff shows."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.magnum.product import cluster, create, teardown
from tests.lab.clusters import magnum

MAGNUM = {"cluster_backend": "magnum", "magnum_template": "v1"}


@pytest.mark.long
def test_labels_taints_and_protection_converge_and_the_diff_shows_the_users_values(project, build):
    magnum.template(build, "v1"), magnum.template(build, "v2")
    gpu = {"name": "gpu", "count": 2, "node_taints": ["gpu=a100:NoSchedule"]}
    wanted = {**MAGNUM, "node_labels": {"tier": "web"}, "node_groups": [gpu], "protect": True}
    assert cluster(magnum_template="v1", check=True)["diff"]["after"]["magnum_template"] == "v1"

    made = create(**wanted)

    def group(name):
        path = f"/v1/clusters/{made.cluster.details['id']}/nodegroups/{name}"
        return project.rest.call("magnum", "GET", path, headers={"OpenStack-API-Version": "container-infra 1.14"})

    assert made.failures == [] and group("default-worker")["node_labels"] == {"tier": "web"}
    assert group("gpu")["node_taints"] == [{"key": "gpu", "value": "a100", "effect": "NoSchedule"}]
    assert not create(**wanted).changed and not create(**MAGNUM).changed
    assert cluster(magnum_template="v2", node_count=4, check=True)["diff"] == {
        "before": {"node_count": 1, "magnum_template": "v1"},
        "after": {"node_count": 4, "magnum_template": "v2"},
    }
    with pytest.raises(Refusal, match="is protected"):
        teardown()
    with pytest.raises(Refusal, match="allow_removal is false"):
        create(**MAGNUM, protect=False, allow_removal=False)
    smaller = {**MAGNUM, "node_groups": [{"name": "gpu", "count": 1}]}
    with pytest.raises(Refusal, match="is protected"):
        create(**smaller, protect=False)
    assert create(**MAGNUM, protect=False).changed
    assert not create(**smaller).failures and group("gpu")["node_count"] == 1
    assert teardown().complete
    assert project.snapshot("magnum_cluster", "security_group") == {}


@pytest.mark.fast_tier
@pytest.mark.parametrize(
    "variable",
    [
        {"resource_tags": {"team": "a"}},
        {"master_data_volumes": [{"name": "etcd", "size": 1}]},
        {"availability_zones": ["a", "b"]},
        {"api_allowed_cidrs": ["192.0.2.0/24"]},
        {"ssh_allowed_cidrs": []},
        {"security_groups": ["mine"]},
        {"allowed_address_pairs": ["10.244.0.0/16"]},
        {"master_node_taints": ["a:NoSchedule"]},
    ],
    ids=lambda variable: next(iter(variable)),
)
def test_a_variable_that_magnum_cannot_honour_is_refused_by_name(project, variable):
    with pytest.raises(Refusal, match=f"magnum backend cannot honour {next(iter(variable))}"):
        create(**MAGNUM, **variable)
