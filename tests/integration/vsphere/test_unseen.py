"""Teardowns in which vCenter omits fields or objects from its replies."""

from __future__ import annotations

import json

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import limits
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.vsphere.product import entry, outcome
from tests.lab.vsphere.clusters import INSTALLER, marked_vm, openshift
from tests.lab.vsphere.front import fault, no_permission

INFRA_ID = "elm-x7k2q"


def test_a_volume_whose_disk_answers_not_found_keeps_its_retain_tag(vcenter, product):
    kept, doomed = vcenter.volume("pvc-1", "elm"), vcenter.volume("pvc-2", "elm")
    vcenter.attach(vcenter.tag("retain"), kept)
    vcenter.front.on("ListTagsAttachedToVStorageObject", fault("NotFound"))

    report = product.delete("elm", delete_volumes=True)

    assert (outcome(report, kept), outcome(report, doomed)) == ("retained", "deleted")
    assert vcenter.volumes() == {kept}


@pytest.mark.parametrize("sign", ["name", "folder", "volume"])
def test_openshift_with_an_untagged_vm_is_incomplete_and_keeps_what_the_vm_may_need(vcenter, product, sign):
    tag = vcenter.tag(INFRA_ID, f"openshift-{INFRA_ID}", INSTALLER)
    policy, detached = vcenter.policy(f"openshift-storage-policy-{INFRA_ID}"), vcenter.volume("pvc-1", INFRA_ID)
    folder = vcenter.folder(INFRA_ID if sign == "folder" else "nodes")
    node = vcenter.vm(f"{INFRA_ID}-master-0" if sign == "name" else "master-0", folder=folder)
    vcenter.vm(f"{INFRA_ID}x-master-0", on=False)
    if sign == "volume":
        vcenter.attach_disk(node, vcenter.volume("pvc-2", INFRA_ID))

    with_defaults, report = product.delete("elm"), product.delete("elm", delete_volumes=True)

    assert not with_defaults.complete and outcome(with_defaults, tag) == "blocked"
    assert not report.complete and vcenter.front.writes() == []
    assert [outcome(report, thing) for thing in (node, tag, policy, detached)] == ["unproven", *["blocked"] * 3]

    assert product.delete("elm", delete_volumes=True, claim_ids=node._moId).complete
    assert set(vcenter.vms()) == {f"{INFRA_ID}x-master-0"} and vcenter.tags() == {} and vcenter.volumes() == set()


def test_metadata_that_names_two_vcenters_keeps_the_tag_until_both_are_done(vcenter, product, tmp_path):
    elm, volume = openshift(vcenter, INFRA_ID), vcenter.volume("pvc-1", INFRA_ID)
    listed = [{"vCenter": host, "password": "hunter2"} for host in ("east.example.test", "west.example.test")]
    document = {"clusterName": "elm", "infraID": INFRA_ID, "vsphere": {"VCenters": listed}}
    (tmp_path / "metadata.json").write_text(json.dumps(document))
    options = {
        "cluster_metadata": str(tmp_path),
        "cluster_id": INFRA_ID,
        "cluster_maker": "openshift",
        "delete_volumes": True,
    }

    report = product.delete("elm", **options)

    assert not report.complete and "west.example.test" in report.not_checked[0].reason
    assert vcenter.vms() == {} and vcenter.volumes() == {volume} and set(vcenter.tags()) == {INFRA_ID}
    assert elm.policy in vcenter.policies() and "hunter2" not in str(report.as_dict())
    assert product.delete("elm", **options, skip_kinds="other_vcenter").complete and vcenter.tags() == {}


HIDDEN = {
    "notes": r"<propSet><name>config\.(?:(?!</propSet>).)*</propSet>",
    "an attribute's name": r"<CustomFieldDef[^>]*><key>\d+</key><name>note</name>.*?</CustomFieldDef>",
}


@pytest.mark.parametrize("hidden", HIDDEN.values(), ids=HIDDEN)
def test_a_node_whose_marks_cannot_all_be_read_holds_its_cluster_but_no_other(vcenter, product, hidden):
    vcenter.set_attribute(marked_vm(vcenter, "elm-0", "elm", on=False), "note", "yes")
    vcenter.volume("pvc-1", "elm")
    neighbours = vcenter.volume("pvc-2", "oak")
    vcenter.front.omitted.append(hidden)

    report = product.delete("elm", delete_volumes=True)

    assert [gap.kind for gap in report.not_checked] == ["vm"] and vcenter.front.writes() == []
    assert product.delete("oak", delete_volumes=True).complete and neighbours not in vcenter.volumes()


def test_the_usual_keep_words_work_as_tags_attributes_and_labels(vcenter, product):
    marked_vm(vcenter, "tagged", "elm", tags=[vcenter.tag("Do Not Delete")], on=False)
    marked_vm(vcenter, "by-category", "elm", tags=[vcenter.tag("forever", "Keep")], on=False)
    vcenter.set_attribute(marked_vm(vcenter, "attributed", "elm", on=False), "Protected", "yes")
    volume = vcenter.volume("pvc-1", "elm", labels={"no_delete": "true"})

    report = product.delete("elm", delete_volumes=True)

    assert report.summary["retained"] == 4 and vcenter.front.writes() == [] and vcenter.volumes() == {volume}


def test_a_keep_word_does_not_hide_a_category_from_its_installer(vcenter, product):
    category = vcenter.category(f"openshift-{INFRA_ID}", f"{INSTALLER} keep")

    assert outcome(product.delete("elm"), category) == "retained"


@pytest.mark.parametrize("fate", ["lost", "unseen"])
def test_a_detached_disk_is_looked_for_at_the_end(vcenter, product, fate):
    path = vcenter.plain_disk("kubevols/data.vmdk")
    file = vcenter.attach_disk(marked_vm(vcenter, "elm-0", "elm", on=False), path)
    if fate == "lost":
        vcenter.front.on("Destroy_Task", file.unlink)
    else:
        vcenter.front.on("SearchDatastore_Task", no_permission("Datastore.Browse"))

    report = product.delete("elm")

    disk = entry(report, path)
    assert (disk.lost, report.complete) == (fate == "lost", fate != "lost")
    assert ("Datastore.Browse" in disk.reason) == (fate == "unseen")


def test_a_listing_stops_as_it_passes_the_limit(vcenter, product, monkeypatch):
    for number in range(8):
        vcenter.bare_vm(f"other-{number}")
    vcenter.front.page_size = 1
    with product.provider() as provider:
        monkeypatch.setattr(limits, "MOST_RESOURCES", 2)
        vcenter.front.calls.clear()
        with pytest.raises(Refusal, match="more than 2 resources"):
            provider.vms.list()

    assert vcenter.front.names().count("ContinueRetrievePropertiesEx") == 2


def test_a_retention_date_goes_by_vcenters_clock(vcenter, product):
    vm = marked_vm(vcenter, "elm-0", "elm", tags=[vcenter.tag("retain-until=2001-01-02")], on=False)
    vcenter.front.date = "Mon, 01 Jan 2001 12:00:00 GMT"

    assert outcome(product.delete("elm"), vm) == "retained"
