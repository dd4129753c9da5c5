"""The variables that a suggested command repeats."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.operations.purge.commands import GivenOptions


@pytest.mark.parametrize(
    ("options", "repeated"),
    [
        ({"workload_kubeconfig": "prod.yaml"}, {}),
        ({"workload_kubeconfig": "prod.yaml", "management_kubeconfig": "hub"}, {"management_kubeconfig": "hub"}),
        (
            {"management_host": "https://me:secret@hub.example.test", "management_api_key": "secret"},
            {"management_host": "https://hub.example.test"},
        ),
    ],
)
def test_a_command_has_no_secret_and_no_kubeconfig_of_the_deleted_cluster(options, repeated, monkeypatch):
    for name in ("K8S_AUTH_HOST", "K8S_AUTH_KUBECONFIG"):
        monkeypatch.delenv(name, raising=False)
    given = GivenOptions.parse({"openstack_cloud": "lab", **options})

    assert given.connecting_to(["openstack", "kubernetes"]) == {"openstack_cloud": "lab", **repeated}
