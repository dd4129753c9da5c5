from __future__ import annotations

import pytest

from tests.integration.kubernetes.runs import tear_down
from tests.lab.clusters import magnum
from tests.lab.kubernetes.magnum import namespace
from tests.support.doc_examples import production, run_example


@pytest.fixture
def without(tmp_path):
    """An environment in which these packages cannot be imported."""

    def environment(*packages):
        for package in packages:
            (tmp_path / f"{package}.py").write_text("raise ImportError('not installed')")
        return {"PYTHONPATH": tmp_path}

    return environment


@pytest.mark.long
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


@pytest.mark.fast_tier
def test_the_kubernetes_client_is_needed_only_when_it_takes_part(project, playbook, without):
    teardown = {"cluster_name": "elm", "openstack_cloud": project.cloud_name}
    with_kubernetes = teardown | {"management_host": "127.0.0.1:1", "management_api_key": "unused"}
    tasks = [{"clusterops.teardown.cluster_teardown": options} for options in (teardown, with_kubernetes)]

    run = playbook.tasks(tasks, env=project.env | without("kubernetes"))

    assert "ok=1 " in run.text
    assert "Failed to import the required Python library (kubernetes)" in run.text


def test_the_other_modules_see_the_management_cluster(management, playbook):
    team = management.new_namespace()
    cluster = management.cluster(team, "elm")
    management.helm_autoscaler("cluster-autoscaler-gone", team)
    orphan = f"fleet.clusters | selectattr('key', 'eq', '{team}/gone') | map(attribute='remnant') | list != [true]"
    protect = {"cluster_name": "elm", "mark": "cluster-protected"}
    tasks = [
        {"clusterops.teardown.creds_check": management.options},
        {"clusterops.teardown.cluster_info": management.options, "register": "fleet", "failed_when": orphan},
        {"clusterops.teardown.cluster_retain": management.options | protect},
    ]

    assert playbook.tasks(tasks).rc == 0
    assert "cluster-protected" in management.api.reread(cluster)["metadata"]["annotations"]


def test_the_role_takes_names_as_text_and_a_cluster_object_of_another_name(management, playbook):
    team = management.new_namespace()
    management.cluster(team, "kube-x7k2q")
    role = {"ansible.builtin.include_role": {"name": "clusterops.teardown.cluster_addons"}}
    variables = {"cluster_name": "elm", "cluster_addons_cluster": "kube-x7k2q", "addons": " cluster-autoscaler,\n"}

    assert playbook.tasks([role], **variables, **management.options).rc == 0

    (proxy,) = management.api.list("HelmChartProxy")
    assert proxy["metadata"]["annotations"] == {"cluster-owner": f"{team}/kube-x7k2q"}


@pytest.mark.long
def test_a_magnum_cluster_is_made_with_an_addon_and_goes_with_it(management, project, build, playbook):
    """Runs the command from docs/magnum.md. The test creates the Cluster that Magnum's driver would create."""
    magnum.template(build, "k8s-1.33", labels={"lab_driver": "capi", "lab_stack_id": "kube-x7k2q"})
    cluster = management.cluster(namespace(management, "capi", project.id), "kube-x7k2q")
    neighbours = management.helm_autoscaler("cluster-autoscaler-kube-b4d9z", "magnum-system")
    env = production(project, playbook)

    run = run_example(
        playbook, "magnum.md", "cluster_backend=magnum", env=env, addons=["cluster-autoscaler"], **management.options
    )

    assert run.rc == 0 and magnum.read(build, "prod")["node_count"] == 3
    assert (playbook.folder / "home/.kube/prod").exists()
    assert len(management.api.list("HelmChartProxy")) == 2

    assert tear_down(management.options, cluster_name="prod", openstack_cloud="lab").complete

    assert not magnum.read(build, "prod") and not management.exists(cluster)
    assert management.api.list("HelmChartProxy") == [neighbours]
