from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.timing import Deadline, retrying
from tests.integration.vsphere.product import entry, outcome
from tests.lab.vsphere.clusters import marked_vm, openshift
from tests.lab.vsphere.front import ENVELOPE, Reply, fault, no_permission


def test_the_lab_destroys_an_attached_disk_with_its_vm(vcenter):
    vm = vcenter.vm("any", on=False)
    file = vcenter.attach_disk(vm, vcenter.volume("pvc-1", "elm"))
    assert file.exists()
    vcenter.finish(vm.Destroy_Task())
    assert not file.exists()


def test_persistent_disks_are_detached_and_survive_while_the_root_disk_goes(vcenter, product):
    vm = marked_vm(vcenter, "elm-0", "elm")
    root = vcenter.file(vcenter.disks(vm)[0].backing.fileName)
    disks = [
        vcenter.volume("pvc-1", "elm"),
        vcenter.volume("pvc-of-oak", "oak"),
        vcenter.first_class_disk("outside-cns"),
        vcenter.plain_disk("kubevols/in-tree.vmdk"),
    ]
    files = [vcenter.attach_disk(vm, disk) for disk in disks]

    report = product.delete("elm")

    assert report.complete and vcenter.vms() == {} and not root.exists()
    assert all(file.exists() for file in files)
    assert [outcome(report, disk) for disk in disks] == ["retained", "unproven", "retained", "retained"]
    assert vcenter.front.writes() == ["PowerOffVM_Task", "ReconfigVM_Task", "Destroy_Task"]


def test_retained_volumes_of_an_install_can_be_deleted_by_its_name_later(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q", nodes=0)
    volume = vcenter.volume("pvc-1", elm.infra_id)
    assert outcome(product.delete("elm"), volume) == "retained"
    assert outcome(product.delete("elm", delete_volumes=True), volume) == "deleted"
    assert vcenter.volumes() == set() and vcenter.categories() == {}


def test_delete_volumes_spares_marked_shared_and_borrowed_volumes(vcenter, product):
    vm = marked_vm(vcenter, "elm-0", "elm", on=False)
    gone, tagged = vcenter.volume("gone", "elm"), vcenter.volume("tagged", "elm")
    labelled = vcenter.volume("labelled", "elm", labels={"retain": "true"})
    shared, borrowed = vcenter.volume("shared", "elm", "oak"), vcenter.volume("borrowed", "elm")
    near = vcenter.volume("near", "elm2")
    vcenter.attach(vcenter.tag("retain"), tagged)
    file = vcenter.attach_disk(vm, tagged)
    vcenter.attach_disk(vcenter.vm("payroll"), borrowed)

    report = product.delete("elm", delete_volumes=True)

    assert vcenter.volumes() == {tagged, labelled, shared, borrowed, near} and file.exists()
    outcomes = [outcome(report, volume) for volume in (gone, tagged, labelled, shared, borrowed)]
    assert outcomes == ["deleted", "retained", "retained", "unproven", "unproven"]


@pytest.mark.parametrize(
    "refusal", [no_permission("VirtualMachine.Config.RemoveDisk"), fault("GenericVmConfigFault", "<reason>x</reason>")]
)
def test_a_disk_that_cannot_be_detached_blocks_its_vm(vcenter, product, refusal):
    vm = marked_vm(vcenter, "elm-0", "elm", on=False)
    file = vcenter.attach_disk(vm, vcenter.volume("pvc-1", "elm"))
    vcenter.front.on("ReconfigVM_Task", refusal)

    report = product.delete("elm")

    assert outcome(report, vm) == "blocked" and file.name in entry(report, vm).reason
    assert file.exists() and "Destroy_Task" not in vcenter.front.names()


def test_a_detach_that_only_claims_success_blocks_the_vm(vcenter, product):
    vm = marked_vm(vcenter, "elm-0", "elm")
    file = vcenter.attach_disk(vm, vcenter.volume("pvc-1", "elm"))
    done = f'<returnval type="Task">{vm.PowerOffVM_Task()._moId}</returnval>'
    answer = f'<ReconfigVM_TaskResponse xmlns="urn:vim25">{done}</ReconfigVM_TaskResponse>'
    vcenter.front.on("ReconfigVM_Task", Reply(200, ENVELOPE.format(answer)))

    report = product.delete("elm")

    assert outcome(report, vm) == "blocked" and "still attached" in entry(report, vm).reason and file.exists()


def test_a_disk_attached_after_planning_survives(vcenter, product):
    vm, volume, files = marked_vm(vcenter, "elm-0", "elm"), vcenter.volume("pvc-1", "elm"), []
    vcenter.front.on("PowerOffVM_Task", lambda: files.append(vcenter.attach_disk(vm, volume)))
    assert product.delete("elm").complete
    assert vcenter.vms() == {} and files[0].exists()


def test_a_snapshot_that_holds_a_persistent_disk_blocks_the_vm_before_it_is_stopped(vcenter, product):
    holding, plain = marked_vm(vcenter, "holding", "elm"), marked_vm(vcenter, "plain", "elm")
    vcenter.attach_disk(holding, vcenter.volume("pvc-1", "elm"))
    for vm in (holding, plain):
        vcenter.finish(vm.CreateSnapshot_Task("before", "", False, False))

    report = product.delete("elm")

    assert "snapshot" in entry(report, holding).reason
    assert set(vcenter.vms()) == {"holding"} and vcenter.is_on(holding)


def test_a_vm_whose_own_disk_a_stranger_uses_is_blocked(vcenter, product):
    vm = marked_vm(vcenter, "elm-0", "elm")
    file = vcenter.attach_disk(vcenter.vm("forensics"), vcenter.disks(vm)[0].backing.fileName)
    assert "forensics" in entry(product.delete("elm"), vm).reason
    assert file.exists() and vcenter.is_on(vm)


def test_disks_are_put_out_of_a_controllers_reach_without_destroying_the_vm(vcenter, product):
    vm = vcenter.vm("capv-node")
    file = vcenter.attach_disk(vm, vcenter.volume("pvc-1", "elm"))
    with product.provider() as provider:
        (node,) = provider.vms.list()
        provider.vms.governed = {node.ref}
        retrying(lambda: provider.vms.spare(*provider.vms.reread([node]), ()), Deadline(120))
    assert len(vcenter.disks(vm)) == 1
    vcenter.finish(vm.Destroy_Task())
    assert file.exists()
