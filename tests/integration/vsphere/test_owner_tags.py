"""owner_tags and teardown_scope on vSphere."""

import pytest
from pyVmomi import vim

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.vsphere.product import outcome

ELM = {"owner_tags": ["cluster=elm"]}


def connect(vcenter, vm, network):
    backing = vim.vm.device.VirtualEthernetCard.NetworkBackingInfo(deviceName=network)
    card = vim.vm.device.VirtualDeviceSpec(operation="add", device=vim.vm.device.VirtualE1000(key=-1, backing=backing))
    vcenter.finish(vm.ReconfigVM_Task(vim.vm.ConfigSpec(deviceChange=[card])))


def test_a_tag_in_its_category_and_an_attribute_are_marks_but_a_label_or_a_template_is_not(vcenter, product):
    mark = vcenter.tag("elm", "cluster")
    folder = vcenter.folder("k8s", tags=[mark])
    node, by_attribute = vcenter.vm("node", folder=folder, tags=[mark]), vcenter.vm("elm-worker-1", folder=folder)
    vcenter.set_attribute(by_attribute, "cluster", "elm")
    vcenter.attach_disk(node, vcenter.volume("pvc-1", "kubernetes"))
    labelled = vcenter.volume("pvc-2", "oak", labels={"cluster": "elm"})
    template = vcenter.vm("template", template=True, tags=[mark])
    vcenter.vm("other-category", tags=[vcenter.tag("elm", "owner")])

    report = product.delete("elm", **ELM, delete_volumes=True)

    assert report.complete and (outcome(report, template), outcome(report, mark)) == ("unproven", "retained")
    assert set(vcenter.vms()) == {"template", "other-category"}
    assert vcenter.folders() == set() and vcenter.volumes() == {labelled}


def test_a_clone_that_inherited_the_attribute_is_unproven_in_every_run_until_it_is_claimed(vcenter, product):
    folder = vcenter.folder("k8s")
    node = vcenter.vm("elm-cp-1", folder=folder, on=False)
    clone = vcenter.finish(
        node.CloneVM_Task(folder, "elm-cp-1-debug", vim.vm.CloneSpec(location=vim.vm.RelocateSpec()))
    )
    for vm in (node, clone):  # as vCenter would copy it
        vcenter.set_attribute(vm, "cluster", "elm")

    for _ in range(2):
        assert outcome(product.delete("elm", **ELM), clone) == "unproven" and set(vcenter.vms()) == {"elm-cp-1-debug"}
    product.delete("elm", **ELM, claim_ids=[clone._moId])
    assert not vcenter.vms()


def test_vms_that_share_neither_a_folder_nor_a_network_are_refused_until_they_do(vcenter, product):
    mark = vcenter.tag("elm", "cluster")
    vms = [vcenter.vm(name, folder=vcenter.folder(name), tags=[mark]) for name in ("a", "b", "c")]
    for vm in vms[:2]:
        connect(vcenter, vm, "VM Network")

    with pytest.raises(Refusal, match="fits 2 clusters, whose nodes are not connected") as raised:
        product.delete("elm", **ELM)
    assert vcenter.front.writes() == []

    key = str(raised.value).rpartition("cluster_key=")[2].rstrip(".")
    product.delete("elm", **ELM, cluster_key=key)
    left = set(vcenter.vms())
    product.delete("elm", **ELM, cluster_key=key)
    assert set(vcenter.vms()) == left and left in ({"a", "b"}, {"c"})


def test_the_workloads_scope_takes_a_volume_off_a_vm_that_keeps_running(vcenter, product):
    node = vcenter.vm("node", tags=[vcenter.tag("elm", "cluster")])
    vcenter.attach_disk(node, vcenter.volume("pvc-1", "kubernetes"))

    report = product.delete("elm", **ELM, teardown_scope="workloads", delete_volumes=True)

    assert report.complete and vcenter.volumes() == set() and set(vcenter.tags()) == {"elm"}
    assert vcenter.is_on(node) and len(vcenter.disks(node)) == 1 and vcenter.attributes(node) == {}


def test_a_volume_that_stays_is_still_found_after_the_installer_has_removed_its_vm(vcenter, product):
    node = vcenter.vm("node", on=False, tags=[vcenter.tag("elm", "cluster")])
    volume = vcenter.volume("pvc-1", "kubernetes")
    vcenter.attach_disk(node, volume)

    report = product.delete("elm", **ELM, teardown_scope="workloads")
    assert report.complete and outcome(report, volume) == "retained" and vcenter.attributes(node) == {}
    removal = vim.vm.device.VirtualDeviceSpec(operation="remove", device=vcenter.disks(node)[1])
    vcenter.finish(node.ReconfigVM_Task(vim.vm.ConfigSpec(deviceChange=[removal])))
    vcenter.finish(node.Destroy_Task())

    assert product.delete("elm", **ELM, delete_volumes=True).complete
    assert vcenter.volumes() == set() and set(vcenter.tags()) == {"elm"}
