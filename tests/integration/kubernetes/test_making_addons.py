from __future__ import annotations

import pytest
import yaml

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.kubernetes.runs import add_addon
from tests.lab.kubernetes.api import owner_reference
from tests.lab.kubernetes.controller import CLUSTER_LABEL
from tests.support.processes import wait_until


@pytest.fixture
def elm(management):
    return management.cluster(management.new_namespace(), "elm")


def test_the_autoscaler_outlives_the_collector_that_takes_one_owned_across_namespaces(management, elm):
    team = elm["metadata"]["namespace"]
    assert add_addon(management.options, check=True).changed
    assert management.writes() == []

    assert add_addon(management.options).changed
    naive = management.helm_autoscaler("naive", team, {"ownerReferences": [owner_reference(elm)]})
    wait_until(lambda: not management.exists(naive), "the garbage collector")

    (proxy,) = management.api.list("HelmChartProxy", management.namespace)
    assert proxy["metadata"]["annotations"] == {"cluster-owner": f"{team}/elm"}
    assert proxy["spec"]["clusterSelector"] == {"matchLabels": {CLUSTER_LABEL: "hub"}}
    assert yaml.safe_load(proxy["spec"]["valuesTemplate"])["autoDiscovery"] == {"clusterName": "elm", "namespace": team}
    assert not add_addon(management.options).changed


def test_a_changed_addon_converges_and_keeps_what_a_webhook_added(management, elm):
    add_addon(management.options, version="9.1.0", cluster_selector={"role": "hub"})
    (proxy,) = management.api.list("HelmChartProxy")
    management.api.patch(proxy, {"spec": {"options": {"wait": True}}})
    values = {"rbac": {"create": False}, "token": "hunter2 {{ .Cluster }}"}

    result = add_addon(management.options, chart_values=values)

    spec = management.api.reread(proxy)["spec"]
    assert "version" not in spec
    assert spec["options"] == {"wait": True}
    assert spec["clusterSelector"] == {"matchLabels": {CLUSTER_LABEL: "hub"}}
    assert "clusterScoped: false" in spec["valuesTemplate"]
    assert 'hunter2 {{"{{"}} .Cluster }}' in spec["valuesTemplate"]
    assert result.changed
    assert "hunter2" not in str(result)
    assert not add_addon(management.options, chart_values=values).changed


def test_the_resource_sets_manifests_are_valid_to_a_real_api_server(management, elm):
    add_addon(management.options, kind="ClusterResourceSet", version="v1.34.1")

    (resource_set,) = management.api.list("ClusterResourceSet")
    held = management.api.get("ConfigMap", management.namespace, resource_set["spec"]["resources"][0]["name"])
    documents = list(yaml.safe_load_all(held["data"]["manifests.yaml"]))
    assert [document["kind"] for document in documents] == ["ServiceAccount", "Role", "RoleBinding", "Deployment"]
    for document in documents:
        root = "api" if document["apiVersion"] == "v1" else "apis"
        path = f"{root}/{document['apiVersion']}/namespaces/{elm['metadata']['namespace']}/{document['kind'].lower()}s"
        reply = management.api.session.post(
            f"{management.api.url}/{path}?dryRun=All&fieldValidation=Strict", json=document
        )
        assert reply.ok, reply.text
        assert document["metadata"]["ownerReferences"][0]["uid"] == elm["metadata"]["uid"]
    assert not add_addon(management.options, kind="ClusterResourceSet", version="1.34.1").changed
    with pytest.raises(Refusal, match="exists as a ClusterResourceSet"):
        add_addon(management.options)


def test_the_autoscaler_keeps_its_lease_and_status_in_a_namespace_that_the_workload_cluster_has(management, elm):
    add_addon(management.options)

    (proxy,) = management.api.list("HelmChartProxy")
    assert "clusterAPIConfigMapsNamespace" not in yaml.safe_load(proxy["spec"]["valuesTemplate"])


def test_a_resource_set_with_a_new_selector_is_replaced_and_keeps_its_marks_and_manifests(management, elm):
    options = management.options | {"name": "logs", "manifests": "kind: Pod"}
    add_addon(options)
    (old,) = management.api.list("ClusterResourceSet")
    management.api.patch(old, {"metadata": {"labels": {"retain": "true"}}})
    manifests = management.api.get("ConfigMap", management.namespace, old["metadata"]["name"])
    management.api.patch(manifests, {"metadata": {"ownerReferences": [owner_reference(old)]}})
    options["cluster_selector"] = {"role": "hub"}

    assert [add_addon(options, check=check).changed for check in (True, False, False)] == [True, True, False]

    new = management.api.reread(old)
    assert new["metadata"]["uid"] != old["metadata"]["uid"] and new["metadata"]["labels"]["retain"] == "true"
    assert new["spec"]["clusterSelector"] == {"matchLabels": {"role": "hub"}}
    assert management.api.reread(manifests)["metadata"]["uid"] == manifests["metadata"]["uid"]


def test_namesakes_get_an_addon_each(management, elm):
    other = management.cluster(management.new_namespace(), "elm")
    with pytest.raises(Refusal, match="several namespaces"):
        add_addon(management.options)

    for cluster in (elm, other):
        add_addon(management.options, cluster_namespace=cluster["metadata"]["namespace"])

    assert len(management.api.list("HelmChartProxy")) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "My Addon"}, "cannot name an add-on"),
        ({"name": "logs"}, "Set repo_url"),
        ({"repo_url": "http://charts.example.test"}, "starts with https:// or oci://"),
        ({"repo_url": "OCI://charts.example.test"}, "starts with https:// or oci://"),
        ({"repo_url": "https:///charts"}, "has a host"),
        ({"kind": "ClusterResourceSet"}, "nothing to apply"),
        ({"manifests": "files/addon.yaml"}, "not its path"),
        ({"manifests": "kind: Pod", "chart": "logs"}, "chart is for a HelmChartProxy"),
        ({"cluster_name": "oak"}, "Set cluster_namespace"),
        ({"management_namespace": ""}, "own Cluster cannot be identified"),
    ],
)
def test_a_bad_addon_is_refused_before_any_write(management, elm, options, message):
    with pytest.raises(Refusal, match=message):
        add_addon(management.options | options)

    assert management.writes() == []
