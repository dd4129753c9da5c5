"""Magnum's real drivers make a cluster whose record is then lost. One run removes all of it."""

from __future__ import annotations

import pytest

from tests.integration.kubernetes.runs import tear_down
from tests.lab.clusters import magnum
from tests.lab.clusters.capo import capo
from tests.lab.kubernetes import crds
from tests.lab.kubernetes import magnum as driver_objects
from tests.lab.magnum_drivers import run
from tests.support.processes import wait_until

pytestmark = pytest.mark.long

# magnum-cluster-api first writes a ClusterClass, which all its clusters share.
SHARED_KINDS = {
    "ClusterClass": (crds.CORE, "clusterclasses"),
    "OpenStackClusterTemplate": (crds.INFRASTRUCTURE, "openstackclustertemplates"),
    "OpenStackMachineTemplate": (crds.INFRASTRUCTURE, "openstackmachinetemplates"),
    "KubeadmControlPlaneTemplate": (f"controlplane.{crds.CORE}", "kubeadmcontrolplanetemplates"),
    "KubeadmConfigTemplate": (f"bootstrap.{crds.CORE}", "kubeadmconfigtemplates"),
}


@pytest.fixture
def shared_kinds(management):
    api, made = management.api, []
    for kind, (group, plural) in SHARED_KINDS.items():
        spec = crds.definition("Cluster")["spec"] | {"group": group, "names": {"kind": kind, "plural": plural}}
        approval = {"annotations": {"api-approved.kubernetes.io": "unapproved, for tests"}}
        made.append(api.create("CustomResourceDefinition", None, f"{plural}.{group}", approval, spec=spec))
        wait_until(lambda: "Established" in str(api.reread(made[-1])["status"]), f"the CRD of {kind}")
    yield
    for definition in made:
        api.delete(definition)
        wait_until(lambda: not api.reread(definition), "a CRD to go")  # noqa: B023


def objects_in(management, where):
    return [each for kind in ("Secret", "ClusterResourceSet") for each in management.api.list(kind, where)]


def shapes(objects):
    """All that the product reads of each object."""
    read = ("cluster-uuid", "magnum.openstack.org/cluster-uuid", "cluster.x-k8s.io/cluster-name")
    return {
        (each["kind"], each["metadata"]["name"]): (
            [(each["metadata"].get("labels") or {}).get(key) for key in read],
            [each.get("spec", {}).get(field) for field in ("clusterSelector", "resources")],
        )
        for each in objects
    }


@pytest.mark.parametrize("driver", ["capi", "helm"])
def test_a_cluster_api_drivers_cluster_goes_and_our_builders_match(
    project, build, management, shared_kinds, tmp_path, driver
):
    where = driver_objects.namespace(management, driver, project.id)
    before = shapes(objects_in(management, where))
    made = run.create(driver, project, "My_Prod", tmp_path, management.api.kubeconfig("admin"))
    real = {key: shape for key, shape in shapes(objects_in(management, where)).items() if key not in before}
    ours = driver_objects.objects(management, driver, management.new_namespace(), made.magnum_cluster, made.stack_id)
    assert real == shapes(ours)
    groups = {group["name"] for group in project.snapshot("server_group").values()}
    assert groups == ({made.stack_id, f"{made.stack_id}-default-worker"} if driver == "capi" else set())
    magnum.credential(build, made.magnum_cluster.replace("-4", "-5"), driver, "other")
    (other,) = [
        key
        for key, each in project.snapshot("application_credential").items()
        if made.magnum_cluster not in each["name"]
    ]
    # CAPO and Helm do not run here, so our builders make what they would.
    if driver == "helm":
        management.cluster(where, made.stack_id)
    capo(build, made.stack_id, where, router=False, api_load_balancer=False, api_floating_ip=False)

    name = made.stack_id if driver == "capi" else "My_Prod"
    report = tear_down(management.options, openstack_cloud="lab", cluster_name=name)

    assert report.complete and report.cluster.id == made.magnum_cluster and project.snapshot().keys() == {other}
    assert shapes(objects_in(management, where)) == before and not management.api.get("Cluster", where, made.stack_id)


def test_the_heat_drivers_cluster_and_its_added_node_group_go(project, tmp_path):
    made = run.create("heat", project, "My_Prod", tmp_path)
    assert len(project.snapshot("server")) == 3 and project.snapshot("volume")

    report = tear_down({}, openstack_cloud="lab", cluster_name="My_Prod")

    assert report.complete and report.cluster.id == made.magnum_cluster
    assert {made.stack_id, made.node_group_stack} <= {entry.id for entry in report.entries}
    assert project.snapshot().names() == []
