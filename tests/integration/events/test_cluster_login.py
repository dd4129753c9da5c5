"""openstack_credentials_from_cluster."""

from __future__ import annotations

import pytest
import yaml

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.events.tenants import OURS
from tests.integration.kubernetes.runs import outcome, tear_down
from tests.lab.clusters.workloads import csi_volume
from tests.support.processes import wait_until

pytestmark = [pytest.mark.fast_tier, pytest.mark.usefixtures("may_read_secrets")]
OWN = {"openstack_credentials_from_cluster": True, "controller_timeout": 10}


@pytest.fixture
def options(management, tenant):
    return management.options | OWN | {"cluster_namespace": tenant.namespace}


@pytest.fixture
def entry(project, monkeypatch):
    """The project's login. The run can find it only in the Secret."""
    monkeypatch.delenv("OS_CLIENT_CONFIG_FILE")
    return yaml.safe_load(project.clouds_yaml.read_text())["clouds"]["lab"]


@pytest.fixture
def volumes(tenant, build, workload):
    """A cluster with two volumes. The PersistentVolume of the first has the policy Retain."""
    _, made = tenant.cluster(servers=True)
    kept, other = (csi_volume(build, "elm") for _ in range(2))
    workload.create("Node", None, "cp-0", spec={"providerID": f"openstack:///{made.cp_0}"})
    spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "persistentVolumeReclaimPolicy": "Retain"}
    spec["csi"] = {"driver": "cinder.csi.openstack.org", "volumeHandle": kept}
    workload.create("PersistentVolume", None, "data", spec=spec)
    tenant.login()
    return kept, other


def test_a_teardown_uses_only_the_login_fields_of_the_secret(management, project, tenant, options, entry, monkeypatch):
    cluster, _ = tenant.cluster(labelled=False)
    monkeypatch.setenv("OS_PROJECT_ID", "the-operators-own")
    files = {"cacert": "/missing/ca", "cert": "/missing/cert", "key": "/missing/key", "profile": "missing"}
    tenant.login(entry | files | {"network_endpoint_override": "http://127.0.0.1:1"}, cacert="\n")

    assert tear_down(options).complete
    assert not management.exists(cluster) and project.snapshot() == {}


def test_the_keep_marks_are_read_through_the_kubeconfig_secret(project, tenant, workload, options, volumes):
    tenant.kubeconfig(workload)

    report = tear_down(options, delete_volumes=True)

    assert [outcome(report, volume) for volume in volumes] == ["retained", "deleted"]
    assert list(project.snapshot()) == [volumes[0]]


@pytest.mark.parametrize("secret", ["exec", "token file", "rejected", "missing"])
def test_data_stays_when_the_kubeconfig_cannot_be_used(project, tenant, workload, options, volumes, tmp_path, secret):
    (tmp_path / "token").write_text(workload.tokens["operator"])
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": [str(tmp_path / "ran")]}
    users = {"exec": {"exec": plugin}, "token file": {"tokenFile": str(tmp_path / "token")}, "rejected": {"token": "x"}}
    if secret in users:
        tenant.kubeconfig(workload, **users[secret])

    report = tear_down(options, delete_volumes=True)

    assert report.complete and set(project.snapshot()) == set(volumes)
    assert any("keep marks were not read" in warning for warning in report.warnings)
    assert not (tmp_path / "ran").exists()


def test_the_login_outlives_its_secret_and_the_openstack_cluster(management, project, tenant, source, entry):
    """Removal from Git deletes the Secret and the Cluster together."""
    (elm, _), (oak, _), secret = tenant.cluster(), tenant.cluster("oak"), tenant.login()
    source.start()
    for cluster in (elm, oak):
        source.wait_for(cluster, "save")
        assert not source.run(cluster, **OWN).failure
        wait_until(lambda c=cluster: "clusterops.io/held-secret" in tenant.lease(c)["metadata"]["annotations"])
    wait_until(lambda: tenant.is_held(secret), "the Secret's finalizer")
    for thing in (secret, elm, oak):
        management.api.delete(thing)
    wait_until(lambda: management.api.list("OpenStackCluster") == [], "the controllers")

    assert not source.run(elm, **OWN).failure
    wait_until(lambda: not tenant.lease(elm), "the first Lease to go")
    assert management.exists(secret), "the other Cluster still needs it"
    source.stop()
    assert not source.run(oak, **OWN).failure
    source.start()

    wait_until(lambda: not management.exists(secret), "the Secret to go")
    assert management.api.list("Cluster", tenant.namespace) == [] and project.snapshot() == {}


@pytest.mark.real_services
@pytest.mark.parametrize("seen_earlier", [pytest.param(True, marks=pytest.mark.long), False])
def test_a_secret_for_another_project_does_not_let_the_cluster_go(
    management, project, new_project, tenant, source, seen_earlier
):
    cluster, _ = tenant.cluster(api_load_balancer=False, api_floating_ip=False, router=False)
    tenant.management.hold(cluster)
    if seen_earlier:
        secret = tenant.login()
        assert not source.run(cluster, **OWN).failure
        management.api.delete(secret)
    other = new_project()
    tenant.login(other.cloud_entry)
    assert source.run(cluster, **OWN).failure
    management.api.delete(cluster)
    wait_until(lambda: management.api.reread(cluster)["metadata"]["finalizers"] == [OURS], "the controllers")

    result = source.run(cluster, **OWN)

    assert other.id in result.failure and "Correct the login" in result.failure
    assert tenant.is_held(cluster) and other.writes() == []


def test_jinja_in_the_secret_stays_text(management, tenant, entry, playbook, service_account):
    cluster, _ = tenant.cluster(identity={"cloudName": "{{ 6 * 7 }}"})
    tenant.login(entry | {"auth": entry["auth"] | {"password": "{{ 111 * 3 }}"}})
    reference = "/".join(cluster["metadata"][key] for key in ("namespace", "name", "uid"))

    run = playbook(
        "reconcile_cluster.yml",
        env={"K8S_AUTH_KUBECONFIG": service_account},
        cluster_ref=reference,
        **OWN,
    )

    assert run.rc != 0 and "has no cloud '{{ 6 * 7 }}'" in run.text and "111 * 3" not in run.text
    assert "{{ 6 * 7 }}" in tenant.events(cluster)["RetainedNotSaved"]["message"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"openstack_cloud": "lab"}, "cannot be combined with openstack_cloud"),
        ({"cluster_namespace": ""}, "Set cluster_namespace"),
        ({"cluster_name": "oak"}, "does not exist, so it has no login"),
        ({"cluster_providers": ["kubernetes"]}, "leaves out openstack"),
    ],
)
def test_options_that_cannot_work_are_refused(project, tenant, options, more, message):
    tenant.cluster()
    tenant.login()

    with pytest.raises(Refusal, match=message):
        tear_down(options, **more)
    assert project.writes() == []


@pytest.mark.parametrize("more", [{}, {"cluster_providers": ["kubernetes", "openstack"]}])
def test_a_cluster_that_is_not_on_openstack_never_gets_the_operators_login(
    management, project, build, tenant, source, monkeypatch, more
):
    """A tenant may give an empty Cluster the name of a cluster in the operator's project."""
    monkeypatch.setenv("OS_CLOUD", project.cloud_name)
    csi_volume(build, "elm")
    before = project.snapshot()
    cluster = management.cluster(tenant.namespace, "elm")
    management.api.patch(cluster, {"metadata": {"labels": {OURS: "true"}}})
    management.hold(cluster)
    management.api.delete(cluster)

    result = source.run(cluster, **OWN, **more)

    assert not result.failure and not management.exists(cluster)
    assert result.report["providers"] == ["kubernetes"] and project.snapshot() == before
    assert not any("is not enabled" in warning for warning in result.report["warnings"])
