"""CAPV's template gives the CSI driver no cluster id, so the driver generates one and keeps it in a ConfigMap."""

from __future__ import annotations

import uuid

import pytest

from tests.integration.kubernetes.runs import outcome, tear_down
from tests.lab.vsphere.clusters import marked_vm

NAMESPACE, BIOS_UUID = "vmware-system-csi", "42010203-0405-0607-0809-0a0b0c0d0e0f"


@pytest.fixture
def csi_id(vcenter, workload):
    marked_vm(vcenter, "elm-0", "elm", uuid=BIOS_UUID)
    if not workload.get("Namespace", None, NAMESPACE):
        workload.create("Namespace", None, NAMESPACE)
    generated = str(uuid.uuid4())
    config_map = workload.create("ConfigMap", NAMESPACE, "vsphere-csi-cluster-id", data={"clusterID": generated})
    yield generated
    workload.purge(config_map)


def test_detached_volumes_are_found_by_it_and_again_after_the_cluster_has_gone(vcenter, workload, csi_id):
    workload.create("Node", None, "elm-0", spec={"providerID": f"vsphere://{BIOS_UUID}"})
    detached, kept = vcenter.volume("pvc-1", csi_id), vcenter.volume("pvc-2", csi_id)
    strangers = vcenter.volume("pvc-3", str(uuid.uuid4()))
    spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "persistentVolumeReclaimPolicy": "Retain"}
    source = {"csi": {"driver": "csi.vsphere.vmware.com", "volumeHandle": kept}}
    workload.create("PersistentVolume", None, "pvc-2", spec=spec | source)
    options = vcenter.options | {"workload_kubeconfig": workload.kubeconfig()}

    preview = tear_down(options, delete_volumes=True, check=True)
    report = tear_down(options)

    assert (outcome(preview, detached), outcome(preview, kept)) == ("deleted", "retained")
    assert report.complete and outcome(report, detached) == "retained" and vcenter.vms() == {}
    writes = vcenter.front.writes()
    assert "AttachTagToVStorageObject" not in writes[writes.index("PowerOffVM_Task") :]
    assert tear_down(vcenter.options, delete_volumes=True).complete and vcenter.volumes() == {kept, strangers}


def test_the_id_of_a_cluster_that_is_not_shown_to_be_this_one_is_not_used(vcenter, workload, csi_id):
    volume = vcenter.volume("pvc-1", csi_id)

    report = tear_down(vcenter.options, workload_kubeconfig=workload.kubeconfig(), delete_volumes=True)

    assert vcenter.volumes() == {volume} and "vsphere-csi-cluster-id was not read" in " ".join(report.warnings)
