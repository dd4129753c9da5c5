"""CAPV writes no mark on a VM: only the management cluster knows whose it is."""

from __future__ import annotations

import uuid

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.kubernetes.runs import outcome, tear_down


@pytest.fixture
def elm(management):
    cluster = management.cluster(management.new_namespace(), "elm")
    management.infrastructure(cluster, "VSphereCluster", "elm")
    return cluster


def test_vms_are_found_by_uuid_and_never_by_name(management, vcenter, elm):
    others, bios = set(vcenter.vms()), str(uuid.uuid4())
    record = management.part(elm, "VSphereVM", "elm-cp-0")
    vcenter.vm("elm-cp-0", instanceUuid=record["metadata"]["uid"])
    management.part(elm, "VSphereVM", "elm-moved", spec={"biosUUID": bios})
    vcenter.vm("elm-moved", uuid=bios)
    vcenter.vm("copy-of-moved", uuid=bios)
    management.part(elm, "VSphereVM", "elm-never-cloned")
    vcenter.vm("elm-never-cloned")

    assert tear_down(management.options | vcenter.options).complete

    assert set(vcenter.vms()) == others | {"copy-of-moved", "elm-never-cloned"}
    assert not management.exists(elm)


def test_a_vm_is_stamped_and_its_disk_detached_before_the_controllers_start(management, vcenter, elm):
    record = management.part(elm, "VSphereVM", "elm-cp-0")
    vm = vcenter.vm("elm-cp-0", instanceUuid=record["metadata"]["uid"])
    volume = vcenter.volume("pvc-1", f"{elm['metadata']['namespace']}/elm")
    file = vcenter.attach_disk(vm, volume)
    preview_without_management = []

    def destroy(_):
        preview_without_management.append(tear_down(vcenter.options, check=True))
        if vcenter.is_on(vm):
            vcenter.finish(vm.PowerOffVM_Task())
        vcenter.finish(vm.Destroy_Task())
        return True

    management.controller.cleanup["VSphereVM"] = lambda thing: bool(preview_without_management) or destroy(thing)

    report = tear_down(management.options | vcenter.options)

    assert report.complete
    assert outcome(report, volume) == "retained"
    assert file.exists()
    assert "elm-cp-0" not in vcenter.vms()
    assert [line.name for line in preview_without_management[0].entries if line.kind == "vm"] == ["elm-cp-0"]


@pytest.fixture
def node(management, vcenter, elm):
    record = management.part(elm, "VSphereVM", "elm-cp-0")
    return vcenter.vm("elm-cp-0", instanceUuid=record["metadata"]["uid"])


def test_the_cluster_stays_while_the_marks_of_its_machines_are_unseen(management, vcenter, elm, node):
    options = management.options | vcenter.options

    assert outcome(tear_down(options, skip_kinds="vm"), elm) == "blocked"
    with pytest.raises(Refusal, match="skip_kinds names capi_part"):
        tear_down(options, skip_kinds="capi_part")
    assert management.writes() == []


def test_a_cluster_whose_machines_are_in_another_vcenter_is_refused(management, vcenter, elm):
    management.part(elm, "VSphereVM", "elm-cp-0", spec={"biosUUID": str(uuid.uuid4())})

    with pytest.raises(Refusal, match="another project or vCenter"):
        tear_down(management.options | vcenter.options)


def test_a_cluster_object_that_is_in_doubt_keeps_its_machines(management, vcenter, elm, node):
    management.api.patch(elm, {"metadata": {"labels": {"cluster-owner": "oak"}}})

    assert not tear_down(management.options | vcenter.options).complete
    assert vcenter.is_on(node) and management.exists(elm)


def test_a_retained_in_tree_volume_is_known_by_its_name(vcenter, workload):
    kept = vcenter.volume("pv-migrated", "elm")
    vcenter.volume("pv-other", "elm")
    spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "persistentVolumeReclaimPolicy": "Retain"}
    workload.create(
        "PersistentVolume", None, "pv-migrated", spec=spec | {"vsphereVolume": {"volumePath": "[a] b.vmdk"}}
    )

    tear_down(vcenter.options, workload_kubeconfig=workload.kubeconfig(), delete_volumes=True)

    assert vcenter.volumes() == {kept}
