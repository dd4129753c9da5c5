from __future__ import annotations

import threading
import time

import pytest
from pyVmomi import vim

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.integration.vsphere.product import entry, outcome
from tests.lab.vsphere.clusters import marked_vm, openshift
from tests.lab.vsphere.front import LOST, Reply, fault, no_permission


@pytest.mark.parametrize("dialect", ["/rest", "/api"])
def test_openshift_goes_whole_with_its_tag_last_and_the_neighbour_stays(vcenter, product, dialect):
    vcenter.front.dialect, vcenter.front.page_size = dialect, 2
    elm, elm2 = openshift(vcenter, "elm-x7k2q", nodes=2), openshift(vcenter, "elm2-b4d9z")
    disks = [vcenter.volume(f"pvc-{n}", elm.infra_id) for n in range(3)]
    theirs = vcenter.volume("pvc-theirs", elm2.infra_id)
    vcenter.attach_disk(elm.vms[0], disks[0])

    report = product.delete("elm", delete_volumes=True)

    assert report.not_checked == ()
    assert report.complete and report.summary["deleted"] == 10 and report.cluster.maker == "openshift"
    assert set(vcenter.vms()) == {"elm2-b4d9z-master-0", "elm2-b4d9z-rhcos"} and vcenter.is_on(elm2.vms[0])
    assert vcenter.folders() == set(vcenter.tags()) == {"elm2-b4d9z"}
    assert set(vcenter.categories()) == {"openshift-elm2-b4d9z"}
    assert vcenter.volumes() == {theirs}
    assert vcenter.policies() & {elm.policy, elm2.policy} == {elm2.policy}
    assert vcenter.datastore._moId in {each._moId for each in vcenter.datacenter.datastore}
    assert "tagging/category" in vcenter.front.writes()[-1]
    assert not product.delete("elm", delete_volumes=True).changed
    assert vcenter.front.open_sessions == 0


def test_check_mode_plans_the_real_run_and_writes_nothing(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q")
    vcenter.attach_disk(elm.vms[0], vcenter.volume("pvc-1", elm.infra_id))

    preview = product.delete("elm", check=True)

    assert preview.changed and vcenter.front.writes() == []
    assert [(e.id, e.outcome) for e in preview.entries] == [(e.id, e.outcome) for e in product.delete("elm").entries]


def test_two_installs_of_one_name_are_refused_until_one_is_picked(vcenter, product):
    openshift(vcenter, "elm-x7k2q", nodes=0), openshift(vcenter, "elm-b4d9z", nodes=0)
    with pytest.raises(Refusal, match=r"cluster_id=elm-b4d9z.*cluster_id=elm-x7k2q"):
        product.delete("elm")
    assert product.delete("elm", cluster_id="elm-x7k2q").complete
    assert set(vcenter.vms()) == {"elm-b4d9z-rhcos"}


def test_a_folder_that_was_there_before_the_cluster_stays(vcenter, product):
    openshift(vcenter, "elm-x7k2q", folder=vcenter.folder("elm-x7k2q"))
    assert product.delete("elm").complete
    assert vcenter.vms() == {} and vcenter.folders() == {"elm-x7k2q"}


def test_an_owned_folder_with_a_strangers_vm_is_blocked_and_names_it(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q")
    stranger = vcenter.vm("payroll", folder=elm.folder)

    report = product.delete("elm")

    assert not report.complete and outcome(report, elm.folder) == "blocked"
    assert "payroll" in entry(report, elm.folder).reason
    assert set(vcenter.vms()) == {"payroll"} and vcenter.is_on(stranger)
    assert set(vcenter.tags()) == {elm.infra_id}, "only the tag can tell the next run whose folder it is"


def test_a_vm_that_arrives_in_the_folder_during_the_run_is_safe(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q")
    vcenter.front.on("PowerOffVM_Task", lambda: vcenter.vm("late", folder=elm.folder, on=False), times=1)

    report = product.delete("elm")

    assert set(vcenter.vms()) == {"late"} and vcenter.folders() == {elm.infra_id}
    assert "late" in entry(report, elm.folder).reason


def test_a_strangers_tag_keeps_the_category(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q", nodes=0)
    vcenter.tag("billing", f"openshift-{elm.infra_id}")
    report = product.delete("elm")
    assert set(vcenter.tags()) == {"billing"}
    assert "billing" in entry(report, vcenter.categories()[f"openshift-{elm.infra_id}"]).reason


def test_retain_marks_are_tags_or_custom_attributes(vcenter, product):
    tags = {
        "by-name": vcenter.tag("Retain"),
        "by-category": vcenter.tag("true", "retain"),
        "by-date": vcenter.tag("retain-until=2999-01-01"),
        "by-retain-tags": vcenter.tag("gold", "backup"),
        "switched-off": vcenter.tag("false", "retain"),
    }
    for name, tag in tags.items():
        marked_vm(vcenter, name, "elm", tags=[tag])
    vcenter.set_attribute(marked_vm(vcenter, "by-attribute", "elm"), "RETAIN", "yes")
    vcenter.set_attribute(marked_vm(vcenter, "emptied", "elm"), "RETAIN", "")

    assert product.delete("elm", retain_tags=["backup=gold"]).complete

    left = vcenter.vms()
    assert set(left) == {"by-name", "by-category", "by-date", "by-retain-tags", "by-attribute"}
    assert all(map(vcenter.is_on, left.values()))


def test_a_retained_vm_keeps_its_folder_volume_and_tag(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q", nodes=2)
    volume = vcenter.volume("pvc-1", elm.infra_id)
    vcenter.attach_disk(elm.vms[0], volume)
    vcenter.set_attribute(elm.vms[0], "retain", "true")

    assert product.delete("elm", delete_volumes=True).complete

    assert set(vcenter.vms()) == {"elm-x7k2q-master-0"} and len(vcenter.disks(elm.vms[0])) == 2
    assert vcenter.volumes() == {volume} and vcenter.folders() == set(vcenter.tags()) == {elm.infra_id}


def test_a_retain_tag_added_after_planning_wins(vcenter, product):
    vm, retain = marked_vm(vcenter, "elm-0", "elm"), vcenter.tag("retain")
    vcenter.front.on("PowerOffVM_Task", lambda: vcenter.attach(retain, vm))
    assert outcome(product.delete("elm"), vm) == "retained"
    assert set(vcenter.vms()) == {"elm-0"}


def test_a_protected_cluster_is_refused_before_any_write(vcenter, product):
    vcenter.attach(vcenter.tag("cluster-protected"), openshift(vcenter, "elm-x7k2q").folder)
    with pytest.raises(Refusal, match="protected"):
        product.delete("elm")
    assert vcenter.front.writes() == [] and vcenter.front.open_sessions == 0


def test_a_copy_of_a_node_is_unproven_although_it_inherits_the_marks(vcenter, product):
    original = "52000000-0000-0000-0000-000000000001"
    notes = f"cluster-owner=elm cluster-vm={original}"
    node = vcenter.vm("elm-0", annotation=notes, instanceUuid=original)
    copies = [vcenter.vm("noted", annotation=notes), marked_vm(vcenter, "attributed", "elm")]
    vcenter.set_attribute(copies[1], "cluster-vm", original)

    report = product.delete("elm")

    assert [outcome(report, vm) for vm in (node, *copies)] == ["deleted", "unproven", "unproven"]
    assert set(vcenter.vms()) == {"noted", "attributed"}


def test_another_datacenter_is_not_touched(vcenter, product):
    marked_vm(vcenter, "elm-0", "elm")
    vcenter.placed_volume("pvc-1", "elm")
    assert not product.delete("elm", vcenter_datacenter="DC1", delete_volumes=True).changed
    assert product.delete("elm", vcenter_datacenter="DC0", delete_volumes=True).summary["deleted"] == 2
    assert vcenter.vms() == {} and vcenter.volumes() == set()


def test_a_cluster_outside_vcenter_folder_is_refused(vcenter, product):
    vcenter.folder("dev")
    marked_vm(vcenter, "elm-0", "elm", folder=vcenter.folder("nodes", parent=vcenter.folder("prod")), on=False)

    with pytest.raises(Refusal, match=r"vm elm-0 .* outside vcenter_folder 'dev'"):
        product.delete("elm", vcenter_folder="dev")
    assert vcenter.front.writes() == []
    assert product.delete("elm", vcenter_folder="/DC0/vm/prod").complete and vcenter.vms() == {}


def test_skipped_vms_hold_back_their_folder_and_tag(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q")
    report = product.delete("elm", skip_kinds=["vm"])
    assert outcome(report, elm.folder) == outcome(report, elm.tag) == "blocked"
    assert len(vcenter.vms()) == 2 and vcenter.folders() == set(vcenter.tags()) == {elm.infra_id}


def test_when_tags_cannot_be_listed_no_vm_goes(vcenter, product):
    marked_vm(vcenter, "elm-0", "elm", tags=[vcenter.tag("retain")])
    vcenter.front.on("tag-association", Reply(403))
    report = product.delete("elm")
    assert not report.complete and "vm" in {gap.kind for gap in report.not_checked}
    assert vcenter.front.writes() == []


def test_a_failed_page_is_not_the_end_of_the_listing(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q", nodes=3)
    vcenter.front.page_size = 3
    vcenter.front.on("ContinueRetrievePropertiesEx", no_permission("System.View"))
    assert not product.delete("elm").complete
    assert set(vcenter.tags()) == {elm.infra_id} and len(vcenter.vms()) == 4


def test_volumes_that_cannot_be_listed_hold_the_cluster_and_a_second_run_finishes(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q")
    file = vcenter.attach_disk(elm.vms[0], vcenter.volume("pvc-1", elm.infra_id))
    vcenter.front.on("CnsQueryVolume", no_permission("Cns.Searchable"))

    report = product.delete("elm", delete_volumes=True)

    assert not report.complete and "Cns.Searchable" in report.not_checked[0].reason
    assert vcenter.front.writes() == [] and file.exists()
    vcenter.front.heal()
    assert product.delete("elm", delete_volumes=True).complete
    assert vcenter.volumes() == set() and vcenter.tags() == {}


def test_a_vcenter_without_cns_has_no_volumes_to_list(vcenter, product):
    marked_vm(vcenter, "elm-0", "elm", on=False)
    vcenter.front.on("CnsQueryVolume", Reply(404))
    assert product.delete("elm").complete and vcenter.vms() == {}


@pytest.mark.parametrize(("call", "kind"), [("CnsQueryVolume", "cns_volume"), ("Pbm", "storage_policy")])
def test_a_404_from_a_service_that_this_vcenter_must_have_is_no_empty_listing(vcenter, product, call, kind):
    vcenter.front.api_version = "8.0.3.0"
    vcenter.front.on(call, Reply(404, "<html>Not Found</html>"))

    report = product.delete("elm", teardown_timeout=25)

    assert not report.complete and [gap.kind for gap in report.not_checked] == [kind]


def test_a_vcenter_that_stops_answering_is_given_up_at_the_deadline(vcenter, product):
    marked_vm(vcenter, "elm-0", "elm", on=False)
    context, ended, outwaited = product.context(teardown_timeout=1800), threading.Event(), []

    def time_flies():
        """Moves the deadline closer while a connection with a one-minute timeout is in use, and so not in the pool."""
        context.deadline.__init__(15)
        time.sleep(1)

    def hang():
        vcenter.front.on("", hang)
        outwaited.append(not ended.wait(50))

    vcenter.front.on("RetrievePropertiesEx", time_flies, times=1)
    vcenter.front.on("Destroy_Task", hang)
    try:
        report = tear_down(context)
    finally:
        vcenter.front.heal()
        ended.set()

    assert not report.complete and "Destroy_Task" in vcenter.front.names() and not any(outwaited)


def test_a_missing_privilege_is_named_not_retried_and_stops_only_what_depends_on_it(vcenter, product):
    elm = openshift(vcenter, "elm-x7k2q")
    vcenter.front.on("PowerOffVM_Task", no_permission("VirtualMachine.Interact.PowerOff"))

    report = product.delete("elm")

    assert outcome(report, elm.vms[0]) == "failed"
    assert "VirtualMachine.Interact.PowerOff" in entry(report, elm.vms[0]).reason
    assert vcenter.front.names().count("PowerOffVM_Task") == 1
    assert set(vcenter.vms()) == {"elm-x7k2q-master-0"}
    vcenter.front.heal()
    assert product.delete("elm").complete and vcenter.categories() == {}


def test_expired_sessions_busy_vms_and_lost_replies_are_ridden_out(vcenter, product):
    openshift(vcenter, "elm-x7k2q")
    front = vcenter.front
    front.on("PowerOffVM_Task", no_permission("System.View", "NotAuthenticated"), times=1)
    front.on("PowerOffVM_Task", fault("TaskInProgress", '<task type="Task">task-1</task>'), times=1)
    front.on("PowerOffVM_Task", LOST, times=1)
    front.on("Destroy_Task", Reply(503), times=1)
    front.on("Destroy_Task", LOST, times=1)
    front.on("DELETE .*category", Reply(401), times=1)

    assert product.delete("elm").complete

    assert vcenter.vms() == {} and vcenter.categories() == {} and front.names().count("Login") == 2


def test_bootstrap_secrets_are_never_even_asked_for(vcenter, product):
    secret = vim.option.OptionValue(key="guestinfo.userdata", value="join-token-abcdef")
    marked_vm(vcenter, "elm-0", "elm", extraConfig=[secret], on=False)

    report = product.delete("elm")

    asked = "".join(call.body for call in vcenter.front.calls)
    assert "<pathSet>config.uuid<" in asked and "extraConfig" not in asked and "<pathSet>config<" not in asked
    assert report.summary["deleted"] == 1 and "join-token" not in str(report.as_dict())


@pytest.mark.long
def test_finding_20_vms_among_1000_takes_no_more_requests_than_among_100(vcenter, product):
    openshift(vcenter, "elm-x7k2q", nodes=19)
    vcenter.front.page_size = 500
    shared = vcenter.tag("production")
    counts = []
    for start, end in ((20, 100), (100, 1000)):
        for number in range(start, end):
            vcenter.attach(shared, vcenter.bare_vm(f"other-{number}"))
        vcenter.front.calls.clear()
        report = product.delete("elm", check=True)
        assert sum(each.kind == "vm" for each in report.entries) == 20
        pages = vcenter.front.names().count("ContinueRetrievePropertiesEx")
        counts.append((len(vcenter.front.calls) - pages, pages))
    assert counts[1][0] <= counts[0][0] < 50 and (counts[0][1], counts[1][1]) == (0, 1)


def test_a_task_that_fails_because_the_vm_was_started_again_is_repeated(vcenter, product):
    vm = marked_vm(vcenter, "elm-0", "elm", on=False)
    vcenter.front.on("Destroy_Task", vm.PowerOnVM_Task, times=1)
    assert product.delete("elm").complete and vcenter.vms() == {}
    assert vcenter.front.writes() == ["Destroy_Task", "PowerOffVM_Task", "Destroy_Task"]
