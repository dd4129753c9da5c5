"""A CAPV or user-provisioned cluster has no marks, so the user names it by its folder."""

from __future__ import annotations

import uuid

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.vsphere.product import entry, outcome
from tests.lab.vsphere.clusters import marked_vm, openshift


def outcomes(report):
    return {each.name: each.outcome.value for each in report.entries if each.kind in ("vm", "folder")}


def test_a_claim_on_the_folder_takes_its_nodes_and_nothing_else(vcenter, product):
    folder = vcenter.folder("elm")
    nodes = [vcenter.vm(name, folder=folder) for name in ("elm-cp-x8k2p", "worker-0")]
    file = vcenter.attach_disk(nodes[0], vcenter.volume("pvc-1", "team/elm"))
    vcenter.vm("ubuntu", folder=folder, template=True)
    vcenter.vm("kept", folder=folder, tags=[vcenter.tag("retain")])
    marked_vm(vcenter, "marked-for-oak", "oak", folder=folder)
    vcenter.vm("oak-md-0", folder=folder)
    vcenter.attach_disk(vcenter.vm("has-ashs-volume", folder=folder), vcenter.volume("pvc-2", "team/ash"))
    vcenter.vm("inner", folder=vcenter.folder("below", parent=folder))
    vcenter.vm("elm-elsewhere")
    before = set(vcenter.vms())

    unclaimed = product.delete("elm")

    left = dict.fromkeys(["oak-md-0", "has-ashs-volume", "below", "inner"], "unproven") | {"kept": "retained"}
    assert outcomes(unclaimed) == left | dict.fromkeys(["elm", "elm-cp-x8k2p", "worker-0"], "unproven")
    assert f"claim_ids={folder._moId}" in entry(unclaimed, nodes[0]).reason and vcenter.front.writes() == []

    preview, report = (product.delete("elm", claim_ids=folder._moId, check=check) for check in (True, False))

    assert outcomes(report) == left | {"elm": "retained", "elm-cp-x8k2p": "deleted", "worker-0": "deleted"}
    assert report.complete and outcomes(preview) == outcomes(report) and file.exists()
    assert before - set(vcenter.vms()) == {"elm-cp-x8k2p", "worker-0"}
    assert all(vcenter.is_on(vm) for name, vm in vcenter.vms().items() if name != "ubuntu")
    again = product.delete("elm", claim_ids=folder._moId)
    assert again.complete and not again.changed


def test_vcenter_folder_names_a_folder_that_several_clusters_share(vcenter, product):
    folder = vcenter.folder("kubernetes")
    for name in ("elm-cp-0", "oak-cp-0"):
        vcenter.vm(name, folder=folder, on=False)
    vcenter.vm("elm-in-another-folder", folder=vcenter.folder("elm"), on=False)

    with pytest.raises(Refusal, match="claim_ids"):
        product.delete("elm", claim_ids=folder._moId)
    report = product.delete("elm", vcenter_folder="DC0/vm/kubernetes", claim_ids=folder._moId)

    assert outcomes(report) == {"kubernetes": "retained", "elm-cp-0": "deleted", "oak-cp-0": "unproven"}
    assert set(vcenter.vms()) == {"oak-cp-0", "elm-in-another-folder"}
    again = product.delete("elm", vcenter_folder="DC0/vm/kubernetes", claim_ids=folder._moId)
    assert not again.changed and "oak-cp-0" in vcenter.vms(), "the same command took the neighbour"


def test_a_marked_cluster_is_not_offered_the_vms_in_vcenter_folder(vcenter, product):
    folder = vcenter.folder("kubernetes")
    marked_vm(vcenter, "elm-0", "elm", folder=folder, on=False)
    vcenter.vm("payroll", folder=folder, on=False)

    assert outcomes(product.delete("elm", vcenter_folder="kubernetes", check=True)) == {"elm-0": "deleted"}


@pytest.mark.parametrize("tagged", [False, True], ids=["no tag at all", "only the folder is tagged"])
def test_a_user_provisioned_install_is_found_in_the_folder_of_its_infra_id(vcenter, product, tagged):
    folder = openshift(vcenter, "elm-x7k2q", nodes=0).folder if tagged else vcenter.folder("elm-x7k2q")
    node = vcenter.vm("control-plane-0", folder=folder, on=False)

    assert outcome(product.delete("elm", check=True), node) == "unproven"
    assert product.delete("elm", claim_ids=folder._moId).complete

    assert vcenter.vms() == {} and vcenter.tags() == {} and vcenter.folders() == (set() if tagged else {"elm-x7k2q"})


def test_two_generated_csi_ids_in_one_folder_are_two_clusters(vcenter, product):
    folder, ids = vcenter.folder("elm"), [str(uuid.uuid4()) for _ in range(2)]
    for name, cluster_id in zip("ab", ids, strict=True):
        vcenter.attach_disk(vcenter.vm(name, folder=folder, on=False), vcenter.volume(f"pvc-{name}", cluster_id))

    assert not product.delete("elm", claim_ids=folder._moId).changed
    picked = product.delete("elm", claim_ids=folder._moId, cluster_aliases=ids[0], check=True)

    assert outcomes(picked) == {"elm": "retained", "a": "deleted", "b": "unproven"}


def test_a_lone_generated_csi_id_is_the_clusters_only_on_vms_that_are_named_for_it(vcenter, product):
    for name, vm_name, expected in (("elm", "elm-cp-0", "deleted"), ("oak", "ash-cp-0", "unproven")):
        folder = vcenter.folder(name)
        vm = vcenter.vm(vm_name, folder=folder, on=False)
        vcenter.attach_disk(vm, vcenter.volume(f"pvc-{name}", str(uuid.uuid4())))

        assert outcome(product.delete(name, claim_ids=folder._moId, check=True), vm) == expected


def test_a_protected_folder_or_node_refuses_the_claim(vcenter, product):
    protected = [vcenter.tag("cluster-protected")]
    for name, on_folder, on_vm in (("elm", protected, []), ("oak", [], protected)):
        folder = vcenter.folder(name, tags=on_folder)
        vcenter.vm(f"{name}-0", folder=folder, tags=on_vm, on=False)
        with pytest.raises(Refusal, match="protected"):
            product.delete(name, claim_ids=folder._moId)
    assert vcenter.front.writes() == []


@pytest.mark.parametrize("folder_name", ["kubernetes", "elm"])
def test_a_claim_for_elm_does_not_take_the_nodes_of_elm_2(vcenter, product, folder_name):
    folder = vcenter.folder(folder_name)
    ours = ["elm-x8k2p", "elm-md-0-q2w4z-7c9df-b4x2z", *(["elm-q2w4z-x8k2p"] if folder_name == "elm" else [])]
    theirs = ["elm-2-x8k2p", "elm-2-md-0-7c9df-b4x2z", "elm-eu-west-control-plane-x8k2p", "elm-stage-master-0"]
    for name in ours + theirs:
        vcenter.vm(name, folder=folder, on=False)

    report = product.delete("elm", vcenter_folder=folder_name, claim_ids=folder._moId)

    assert set(vcenter.vms()) == set(theirs) and {outcomes(report)[name] for name in theirs} == {"unproven"}
