"""The real topology controller, with our hook served by the real ansible-rulebook under the shipped RBAC."""

from __future__ import annotations

import base64

import pytest

from tests.controllers.cluster import LOAD_BALANCER
from tests.controllers.managers import post
from tests.integration.kubernetes.runs import add_addon
from tests.lab.clusters.workloads import service
from tests.lab.rulebook import access
from tests.lab.rulebook.fixtures import built_collection, may_read_secrets, rulebook, service_account  # noqa: F401


@pytest.fixture(scope="session")
def management_server(api):
    return api


@pytest.mark.usefixtures("may_read_secrets")
def test_the_topology_controller_discovers_our_hook_waits_for_it_and_goes_on(api, elm, project, build, rulebook):  # noqa: F811
    elm.log_in(project)
    elm.create_from_class({"clusterops.io/teardown": "true"}, **LOAD_BALANCER)
    (address,) = project.snapshot("floating_ip")
    build.tag("floatingips", address, "retain")
    service(build, "elm", elm.infrastructure["status"]["network"]["subnets"][0]["id"], floating_ip=False)
    addon = {"name": "logs", "manifests": "kind: Pod", "cluster_selector": {"role": "hub"}}
    add_addon(elm.options | addon, management_namespace=elm.namespace)
    api.patch(elm.cluster, {"metadata": {"annotations": {"cluster-protected": "true"}}})
    rulebook.start(openstack_credentials_from_cluster=True)
    (config,) = access.manifests("extension-config.yml")
    assert api.session.post(access.collection_url(api, config), json=config, params={"dryRun": "All"}).ok
    del config["metadata"]["annotations"]
    authority = base64.b64encode(rulebook.hook.ca_file.read_bytes()).decode()
    config["spec"]["clientConfig"] = {"url": rulebook.hook.url, "caBundle": authority}
    config["spec"]["namespaceSelector"] = {"matchLabels": {"kubernetes.io/metadata.name": elm.namespace}}
    post(api, "extensionconfigs", config)

    (handler,) = rulebook.wait_until(lambda: api.reread(config).get("status", {}).get("handlers"), "the discovery")
    assert handler["name"] == "clusterops-teardown.clusterops-teardown"
    rulebook.wait_until(lambda: elm.infrastructure["spec"].get("apiServerFloatingIP"), "the address to be saved")
    api.delete(elm.cluster)

    rulebook.wait_until(lambda: "protected" in str(api.reread(elm.cluster)["status"]), "the hook's reason")
    assert "WaitingForBeforeDeleteHook" in str(api.reread(elm.cluster)["status"])
    assert "deletionTimestamp" not in elm.infrastructure["metadata"]
    assert api.list("ClusterResourceSet", elm.namespace)

    api.patch(elm.cluster, {"metadata": {"annotations": {"cluster-protected": None}}})
    rulebook.wait_until(lambda: "deletionTimestamp" in elm.infrastructure["metadata"], "Cluster API to go on")
    assert api.list("ClusterResourceSet", elm.namespace) == []
    rulebook.wait_until(lambda: not elm.objects, "the Cluster to go")
    assert list(project.snapshot()) == [address]
