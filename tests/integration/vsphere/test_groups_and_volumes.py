"""OpenShift's VM groups and rules, CNS snapshots, and deletes of CNS volumes that fail."""

from __future__ import annotations

import re
import uuid

import pytest
from pyVmomi import vim

from tests.integration.vsphere.product import entry, outcome
from tests.lab.vsphere import states
from tests.lab.vsphere.clusters import marked_vm, openshift
from tests.lab.vsphere.front import ENVELOPE, Reply, no_permission

ZONE = "elm-x7k2q-zone-a"


def test_openshifts_vm_group_and_rule_go_before_its_tag_and_others_stay(vcenter, product):
    elm, other = openshift(vcenter, "elm-x7k2q"), openshift(vcenter, "elm-x7k2q-b4d9z")
    vcenter.vm_group(ZONE, *elm.vms, rule=ZONE)
    theirs = {"elm-x7k2q-b4d9z-zone-a", "backup-of-elm-x7k2q-nodes"}
    for name in theirs:
        vcenter.vm_group(name, rule=name)
    vcenter.front.on("ReconfigureComputeResource_Task", no_permission("Host.Inventory.EditCluster"), times=1)

    refused = product.delete("elm")

    assert not refused.complete and set(vcenter.tags()) == {elm.infra_id, other.infra_id}
    assert any("Host.Inventory.EditCluster" in each.reason for each in refused.entries)
    assert product.delete("elm").complete
    assert (vcenter.groups(), vcenter.rules(), set(vcenter.tags())) == ({*theirs, "hosts"}, theirs, {other.infra_id})


@pytest.mark.parametrize(
    ("cause", "expected"),
    [
        ("retained node", {"vm_group": "retained", "vm_rule": "retained"}),
        ("foreign member", {"vm_group": "unproven", "vm_rule": "unproven"}),
        ("foreign rule", {"vm_group": "blocked", "vm_rule": "deleted"}),
    ],
)
def test_a_vm_group_that_something_else_needs_stays(vcenter, product, cause, expected):
    elm = openshift(vcenter, "elm-x7k2q")
    strangers = [vcenter.vm("payroll", on=False)] if cause == "foreign member" else []
    vcenter.vm_group(ZONE, *elm.vms, *strangers, rule=ZONE)
    if cause == "retained node":
        vcenter.attach(vcenter.tag("retain"), elm.vms[0])
    elif cause == "foreign rule":
        vcenter.vm_host_rule("licensing", ZONE)

    report = product.delete("elm", check=True)

    assert {each.kind: each.outcome.value for each in report.entries if each.name == ZONE} == expected


def test_a_snapshot_keeps_its_volume_until_it_is_claimed(vcenter, product):
    volume, plain = vcenter.volume("pvc-1", "elm"), vcenter.volume("pvc-2", "elm")
    snapshot = vcenter.snapshot(volume, "nightly")

    report = product.delete("elm", delete_volumes=True)

    assert [outcome(report, each) for each in (snapshot, volume, plain)] == ["unproven", "blocked", "deleted"]
    assert "nightly" in entry(report, volume).reason and vcenter.snapshots(volume) == [snapshot]
    kept = product.delete("elm", delete_volumes=True, claim_ids=snapshot, retain_ids=volume, check=True)
    assert outcome(kept, snapshot) == "retained"
    assert product.delete("elm", delete_volumes=True, claim_ids=snapshot).complete
    assert vcenter.volumes() == set() and vcenter.front.writes()[-2:] == ["DeleteSnapshot_Task", "CnsDeleteVolume"]


def test_a_snapshot_taken_after_planning_keeps_its_volume(vcenter, product):
    vcenter.snapshot(vcenter.volume("pvc-of-oak", "oak"), "other")
    volume = vcenter.volume("pvc-1", "elm")
    vcenter.attach_disk(marked_vm(vcenter, "elm-0", "elm", on=False), volume)
    vcenter.front.on("Destroy_Task", lambda: vcenter.snapshot(volume, "late"))

    assert outcome(product.delete("elm", delete_volumes=True), volume) == "blocked" and volume in vcenter.volumes()


def test_volumes_stay_while_their_snapshots_cannot_be_listed(vcenter, product):
    volume = vcenter.volume("pvc-1", "elm")
    vcenter.snapshot(volume, "nightly")
    vcenter.front.on("RetrieveSnapshotInfo", no_permission("Datastore.FileManagement"))

    report = product.delete("elm", delete_volumes=True)

    assert [gap.kind for gap in report.not_checked] == ["cns_snapshot"] and vcenter.front.writes() == []


CNS_FAULTS = {
    "CnsFault": ("<reason>The datastore is read-only</reason>", "The datastore is read-only", 1),
    "ResourceInUse": ("", "ResourceInUse", 1),
    "FileLocked": ("<file>[ds] fcd/1.vmdk</file>", "FileLocked", 3),
}


@pytest.mark.parametrize("kind", CNS_FAULTS)
def test_a_failed_volume_delete_is_blocked_with_its_fault(vcenter, product, kind):
    """CNS ends the task as a success, and puts the volume's fault in the result."""
    fields, said, deletes = CNS_FAULTS[kind]
    volume, task = vcenter.volume("pvc-1", "elm"), vcenter.bare_vm("any").ReconfigVM_Task(vim.vm.ConfigSpec())._moId
    started = f'<CnsDeleteVolumeResponse xmlns="urn:vsan"><returnval type="Task">{task}</returnval>'
    vcenter.front.on("CnsDeleteVolume", Reply(200, ENVELOPE.format(f"{started}</CnsDeleteVolumeResponse>")))
    fault = f'<fault><fault xsi:type="{kind}">{fields}</fault><localizedMessage></localizedMessage></fault>'
    result = f"<volumeResults><volumeId><id>{volume}</id></volumeId>{fault}</volumeResults>"
    states.show(vcenter, task, "info.result", "CnsVolumeOperationBatchResult", result)

    report = product.delete("elm", delete_volumes=True)

    assert outcome(report, volume) == "blocked" and said in entry(report, volume).reason
    assert vcenter.front.names().count("CnsDeleteVolume") == deletes


def test_a_reply_that_pyvmomi_cannot_read_names_the_call(vcenter, product):
    marked_vm(vcenter, "elm-0", "elm", on=False)
    vcenter.front.edits.append(lambda _, reply: re.sub("</name><type>string<", "</name><type><", reply))

    report = product.delete("elm")

    said = report.not_checked[0].reason
    assert "CustomFieldsManager" in said and "reply to RetrievePropertiesEx could not be read" in said
    assert "unexpected" not in said and vcenter.front.writes() == []


def test_a_detached_volume_with_the_generated_id_of_an_attached_one_is_unproven(vcenter, product):
    cluster_id = str(uuid.uuid4())
    vcenter.attach_disk(marked_vm(vcenter, "elm-0", "elm", on=False), vcenter.volume("attached", cluster_id))
    detached, _ = vcenter.volume("detached", cluster_id), vcenter.volume("other", str(uuid.uuid4()))

    report = product.delete("elm", delete_volumes=True, check=True)

    assert {each.name: each.outcome.value for each in report.entries if each.kind == "cns_volume"} == {
        "attached": "unproven",
        "detached": "unproven",
    }
    assert "cluster_aliases" in entry(report, detached).reason
