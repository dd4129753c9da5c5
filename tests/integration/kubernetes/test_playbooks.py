from __future__ import annotations

import pytest


@pytest.fixture
def without(tmp_path):
    """An environment in which these packages cannot be imported."""

    def environment(*packages):
        for package in packages:
            (tmp_path / f"{package}.py").write_text("raise ImportError('not installed')")
        return {"PYTHONPATH": tmp_path}

    return environment


def test_the_molecule_scenario_needs_only_the_kubernetes_client(management, molecule, without):
    cluster, server = management.cluster(management.new_namespace(), "elm"), management.api
    lab = {
        "K8S_AUTH_HOST": server.url,
        "K8S_AUTH_API_KEY": server.tokens["operator"],
        "K8S_AUTH_VERIFY_SSL": "True",
        "K8S_AUTH_SSL_CA_CERT": server.ca_file,
        "LAB_MANAGEMENT_NAMESPACE": management.namespace,
    }

    run = molecule("cluster_api", env=lab | without("openstack", "keystoneauth1", "pyVmomi", "pyVim", "google"))

    assert run.rc == 0
    assert {resource for verb, resource, _ in management.writes() if verb == "create"} == {
        "helmchartproxies",
        "clusterresourcesets",
        "configmaps",
    }
    assert server.list("HelmChartProxy") == server.list("ClusterResourceSet") == []
    assert not management.exists(cluster)
    assert management.untouched(management.itself)


def test_the_kubernetes_client_is_needed_only_when_it_takes_part(project, playbook, without):
    teardown = {"cluster_name": "elm", "openstack_cloud": project.cloud_name}
    with_kubernetes = teardown | {"management_host": "127.0.0.1:1", "management_api_key": "unused"}
    tasks = [{"clusterops.teardown.cluster_teardown": options} for options in (teardown, with_kubernetes)]

    run = playbook.tasks(tasks, env=project.env | without("kubernetes"))

    assert "ok=1 " in run.text
    assert "The Python library kubernetes is needed" in run.text
