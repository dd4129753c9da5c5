"""The listings that `make quick` gives to the Kubernetes and vSphere makers. With RECORD=1 they are saved again."""

import os

import pytest

from tests.lab.clusters.made import Made
from tests.lab.clusters.workloads import CSI_CLUSTER
from tests.lab.fast import inventories
from tests.lab.kubernetes.capo import Capo
from tests.lab.vsphere.clusters import marked_vm, openshift
from tests.unit.makers.scenes import ELSEWHERE


def openshift_vsphere(fixture):
    vcenter = fixture("vcenter")
    for name, infra_id in (("elm", "elm-x7k2q"), ("elm-2", "elm-2-b4m9z")):
        openshift(vcenter, infra_id)
        vcenter.volume(f"pvc-of-{name}", infra_id)
    return vcenter.options


def our_own_vsphere(fixture):
    vcenter = fixture("vcenter")
    original = marked_vm(vcenter, "elm-0", "elm", on=False)
    for vm in (original, marked_vm(vcenter, "copy-of-elm-0", "elm", on=False)):
        vcenter.set_attribute(vm, "cluster-vm", original.config.instanceUuid)
    marked_vm(vcenter, "elm-2-0", "elm-2", on=False)
    return vcenter.options


def vsphere_folder(fixture):
    vcenter = fixture("vcenter")
    for name in ("elm", "elm-2"):
        vcenter.vm(f"{name}-cp-0", folder=vcenter.folder(name), on=False)
    return vcenter.options


def cluster_api(fixture):
    """Nothing in the cloud says whose the node is, or which volume must stay."""
    management, workload, fast = map(fixture, ("management", "workload", "fast"))
    team, build = management.new_namespace(), fast.build
    port = build.port(build.network("given", router=False).network, "unmarked-port")
    node = build.server("unmarked-node", [port])
    Capo(management, fast.project).record(Made(cp_0=node, cp_0_port=port), team, managedSubnets=[])
    management.cluster(team, "elm-2")
    for name in ("elm", "elm-2"):
        management.helm_autoscaler(f"cluster-autoscaler-{name}", team)
    workload.create("Node", None, "elm-0", spec={"providerID": f"openstack:///{node}"})
    for policy in ("Retain", "Delete"):
        volume = build.volume(f"pvc-{policy.lower()}", metadata={CSI_CLUSTER: "elm"})
        spec = {
            "capacity": {"storage": "1Gi"},
            "accessModes": ["ReadWriteOnce"],
            "persistentVolumeReclaimPolicy": policy,
        }
        source = {"csi": {"driver": "cinder.csi.openstack.org", "volumeHandle": volume}}
        workload.create("PersistentVolume", None, policy.lower(), spec=spec | source)
    return management.options | {"openstack_cloud": "lab", "workload_kubeconfig": workload.kubeconfig()}


def outline(listed):
    return sorted(
        {(resource.kind, type(resource.details).__name__, *sorted(resource.facts)) for resource in listed.resources}
    )


@pytest.mark.parametrize(
    "build", [openshift_vsphere, our_own_vsphere, vsphere_folder, cluster_api], ids=lambda build: build.__name__
)
def test_the_lab_gives_what_was_recorded(request, build):
    listed = inventories.list_for("elm", build(request.getfixturevalue))
    assert inventories.decisions(listed) == ELSEWHERE[build.__name__]
    if os.environ.get("RECORD"):
        inventories.save(build.__name__, listed)

    assert outline(inventories.load(build.__name__)) == outline(listed), "Run `make recordings`."
