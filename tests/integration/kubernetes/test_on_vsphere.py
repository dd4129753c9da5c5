"""CAPV writes no mark on a VM: only the management cluster knows whose it is."""

from __future__ import annotations

import uuid

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.kubernetes.runs import entry, outcome, tear_down
from tests.lab.kubernetes.controller import KCP_HOOK, OK_TO_DELETE
from tests.lab.vsphere.clusters import marked_vm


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


BIOS_UUID = "42010203-0405-0607-0809-0a0b0c0d0e0f"
OUR_NODES = {
    "a providerID": {"spec": {"providerID": f"vsphere://{BIOS_UUID.upper()}"}},
    "no cloud controller": {"status": {"nodeInfo": {"systemUUID": "03020142-0504-0706-0809-0a0b0c0d0e0f"}}},
}


@pytest.fixture
def with_workload(vcenter, workload):
    return vcenter.options | {"workload_kubeconfig": workload.kubeconfig(), "delete_volumes": True}


@pytest.mark.parametrize("node", OUR_NODES.values(), ids=OUR_NODES)
def test_a_retained_snapshot_content_keeps_its_volume(vcenter, workload, with_workload, node):
    marked_vm(vcenter, "elm-0", "elm", uuid=BIOS_UUID, on=False)
    workload.create("Node", None, "elm-0", **node)
    kept, _ = vcenter.volume("pvc-1", "elm"), vcenter.volume("pvc-2", "elm")
    body = {"spec": {"deletionPolicy": "Retain"}, "status": {"snapshotHandle": f"{kept}+{uuid.uuid4()}"}}
    workload.create("VolumeSnapshotContent", None, "nightly", **body)

    report = tear_down(with_workload)

    assert report.complete and "VolumeSnapshotContent nightly" in entry(report, kept).reason
    assert vcenter.volumes() == {kept}


def test_a_kubeconfig_whose_nodes_run_elsewhere_is_refused(vcenter, workload, with_workload):
    marked_vm(vcenter, "elm-0", "elm", on=False)
    vcenter.volume("pvc-1", "elm")
    workload.create("Node", None, "far-0", spec={"providerID": "aws:///eu-west-1a/i-0123"})

    with pytest.raises(Refusal, match=r"none of its Nodes \(far-0\)"):
        tear_down(with_workload)
    assert vcenter.front.writes() == []


@pytest.mark.parametrize("nodes", [[], ["stale-0"]], ids=["no Nodes", "the machines are gone"])
def test_a_kubeconfig_that_nothing_ties_to_the_cluster_is_no_empty_listing(vcenter, workload, with_workload, nodes):
    volume = vcenter.volume("pvc-1", "elm")
    for name in nodes:
        workload.create("Node", None, name, spec={"providerID": f"vsphere://{BIOS_UUID}"})

    report = tear_down(with_workload)

    assert (outcome(report, volume), [gap.kind for gap in report.not_checked]) == ("blocked", ["workload_volume"])
    assert vcenter.volumes() == {volume}

    spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "persistentVolumeReclaimPolicy": "Delete"}
    source = {"driver": "csi.vsphere.vmware.com", "volumeHandle": volume}
    workload.create("PersistentVolume", None, "pvc-1", spec=spec | {"csi": source})
    assert tear_down(with_workload).complete and vcenter.volumes() == set()


BACKUP_HOOK = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/backup"


def annotate(management, thing, annotations):
    management.api.patch(thing, {"metadata": {"annotations": annotations}})


def test_a_machines_hook_blocks_the_sweep_and_is_named(management, vcenter, elm, node):
    machine = management.part(elm, "Machine", "elm-cp-0")
    annotate(management, machine, {BACKUP_HOOK: "", KCP_HOOK: ""})
    management.controller.cleanup["VSphereVM"] = lambda _: False
    options = management.options | vcenter.options | {"controller_timeout": 1, "remove_finalizers": True}

    assert BACKUP_HOOK in " ".join(tear_down(options, check=True).warnings)
    report = tear_down(options)

    assert (outcome(report, elm), outcome(report, node._moId)) == ("blocked", "blocked")
    assert f"{BACKUP_HOOK} on Machine elm-cp-0" in entry(report, elm).reason
    assert KCP_HOOK not in entry(report, elm).reason
    assert vcenter.is_on(node) and management.exists(machine)

    annotate(management, machine, {BACKUP_HOOK: None})
    assert tear_down(options).complete and "elm-cp-0" not in vcenter.vms()


def test_a_cluster_at_its_before_delete_hook_keeps_its_machines(management, vcenter, elm, node):
    waiting = {"type": "Deleting", "status": "True", "reason": "WaitingForBeforeDeleteHook"}
    management.api.patch(elm, {"spec": {"topology": {"class": "a"}}, "status": {"v1beta2": {"conditions": [waiting]}}})
    management.api.delete(elm)
    options = management.options | vcenter.options | {"controller_timeout": 1}

    report = tear_down(options)

    assert outcome(report, elm) == "blocked" and "BeforeClusterDelete hook" in entry(report, elm).reason
    assert vcenter.is_on(node)

    management.controller.cleanup["VSphereVM"] = lambda _: False  # the record must last until the preview has read it
    annotate(management, elm, {OK_TO_DELETE: ""})
    assert outcome(tear_down(options, check=True), node._moId) == "deleted"


def test_a_hook_that_lets_go_in_time_does_not_stop_the_run(management, vcenter, elm, node):
    machine = management.part(elm, "Machine", "elm-cp-0")
    annotate(management, machine, {BACKUP_HOOK: ""})
    running_at_the_hook = []

    def back_up(_):
        running_at_the_hook.append(vcenter.is_on(node))
        annotate(management, machine, {BACKUP_HOOK: None})
        return True

    management.controller.cleanup["VSphereVM"] = back_up

    assert tear_down(management.options | vcenter.options).complete
    assert running_at_the_hook[0] and "elm-cp-0" not in vcenter.vms()


def test_a_machine_whose_vm_cannot_be_read_keeps_its_cluster(management, vcenter, elm, node):
    vcenter.front.omitted.append(r"<propSet><name>config\.(?:(?!</propSet>).)*</propSet>")

    report = tear_down(management.options | vcenter.options)

    assert outcome(report, elm) == "blocked" and "vm elm-cp-0" in entry(report, elm).reason
    assert management.writes() == []
