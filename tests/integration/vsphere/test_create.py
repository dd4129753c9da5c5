from __future__ import annotations

import base64
import itertools
import json

import pytest
from pyVmomi import vim

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault, Fault, Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.summary import summary_lines
from tests.integration.vsphere.product import entry
from tests.lab.vsphere.clusters import marked_vm
from tests.lab.vsphere.front import LOST, no_permission

NODES = {"elm-control-plane-0", "elm-worker-0"}


@pytest.fixture
def template(vcenter):
    return vcenter.vm("ubuntu", template=True)


@pytest.fixture
def create(product, template):
    base = {"image": "ubuntu", "vcenter_datacenter": "DC0", "master_count": 1, "node_count": 1}
    return lambda name="elm", **options: product.create(name, **{**base, **options})


def test_nodes_are_cloned_into_a_marked_folder_with_guestinfo_and_all_of_it_can_be_deleted(vcenter, product, create):
    vcenter.folder("k8s")
    key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIVg0fLY0aXdYCJ0pzfxVgUDiKx6Kb6yMJ3rbtSLVq0K"
    wanted = {
        "flavor": "2x4",
        "root_volume_size": 20,
        "fixed_network": "VM Network",
        "user_data": "#cloud-config\ntoken: é",
        "ssh_public_key": key,
        "vcenter_folder": "/DC0/vm/k8s",
        "vcenter_resource_pool": "/DC0/host/DC0_C0/Resources",
        "vcenter_datastore": "LocalDS_0",
    }
    preview = create(check=True, **wanted)
    assert preview.changed and vcenter.front.writes() == []
    text = " ".join(" ".join(summary_lines(preview)).split())
    assert text.count("template ubuntu, 2 vCPUs, 4 GiB RAM, 20 GiB disk, network VM Network") == 1

    made = create(**wanted)

    vms = vcenter.vms()
    assert set(vms) == {"ubuntu", *NODES} and not made.failures
    worker = vms["elm-worker-0"]
    assert (worker.parent.name, worker.parent.parent.name) == ("elm", "k8s") and vcenter.is_on(worker)
    assert vcenter.attributes(worker.parent)["cluster-owner"] == vcenter.attributes(worker)["cluster-owner"] == "elm"
    hardware = worker.config.hardware
    assert (hardware.numCPU, hardware.memoryMB, vcenter.disks(worker)[0].capacityInKB) == (2, 4096, 20 * 2**20)
    assert [network.name for network in worker.network] == ["VM Network"]
    settings = {option.key: option.value for option in worker.config.extraConfig}
    assert base64.b64decode(settings["guestinfo.userdata"]).decode() == wanted["user_data"]
    metadata = json.loads(base64.b64decode(settings["guestinfo.metadata"]))
    assert (metadata["local-hostname"], metadata["public-keys-data"]) == ("elm-worker-0", key)
    assert {host.name: host.address for host in made.cluster.hosts} == {n: vms[n].guest.ipAddress for n in NODES}
    assert made.cluster.api_address == vms["elm-control-plane-0"].guest.ipAddress

    vcenter.front.calls.clear()
    assert not create(**wanted).changed and vcenter.front.writes() == []
    assert product.delete("elm").cluster.maker == "clusterops"
    assert set(vcenter.vms()) == {"ubuntu"} and vcenter.folders() == {"k8s"} and vcenter.front.open_sessions == 0


def test_resizing_adds_and_removes_only_the_difference_and_spares_a_departing_nodes_volume(vcenter, create):
    create()
    before = vcenter.vms()
    create(node_count=3)
    file = vcenter.attach_disk(vcenter.vms()["elm-worker-1"], vcenter.volume("pvc-1", "elm"))

    create(node_count=2, nodes_to_remove=["elm-worker-1"])

    after = vcenter.vms()
    assert set(after) == {*before, "elm-worker-2"} and all(after[name] == vm for name, vm in before.items())
    assert file.exists() and len(vcenter.volumes()) == 1 and vcenter.folders() == {"elm"}


def test_a_second_create_with_any_subset_of_the_variables_changes_nothing(vcenter, create):
    first = {"master_count": 2, "node_count": 0, "node_groups": [{"name": "gpu", "count": 2}], "bastion_enabled": True}
    create(**first)
    before = vcenter.vms()
    vcenter.front.calls.clear()
    for size in range(len(first)):
        for kept in itertools.combinations(first, size):
            assert not create(**{name: first[name] if name in kept else None for name in first}).changed, kept
    with pytest.raises(Refusal, match="remove its etcd member first"):
        create(**{**first, "master_count": 1})
    assert vcenter.vms() == before and len(before) == 6 and vcenter.front.writes() == []


def test_the_default_worker_is_still_made_after_its_clone_failed(vcenter, create):
    vcenter.front.on("CloneVM_Task", no_permission("Any.Privilege"), times=1)
    assert create(node_count=None).failures
    assert not create(node_count=None).failures and set(vcenter.vms()) == {"ubuntu", *NODES}


def test_a_lost_node_is_replaced_and_a_stopped_one_is_left_stopped(vcenter, create):
    create()
    vms = vcenter.vms()
    for name in NODES:
        vcenter.finish(vms[name].PowerOffVM_Task())
    vcenter.finish(vms["elm-worker-0"].Destroy_Task())

    again = create()

    assert vcenter.is_on(vcenter.vms()["elm-worker-0"]) and not vcenter.is_on(vms["elm-control-plane-0"])
    assert "elm-control-plane-0" in again.warnings[0]


def test_a_distributed_port_group_takes_the_place_of_the_templates_network(vcenter, create):
    group = next(each for each in vcenter.datacenter.network if each.name == "DC0_DVPG0")
    create(fixed_network="DC0_DVPG0", node_count=0)
    devices = vcenter.vms()["elm-control-plane-0"].config.hardware.device
    cards = [each for each in devices if isinstance(each, vim.vm.device.VirtualEthernetCard)]
    assert [card.backing.port.portgroupKey for card in cards] == [group.key]


def test_lost_replies_make_nothing_twice(vcenter, create):
    for write in ("CreateFolder", "Rename_Task", "CloneVM_Task", "PowerOnVM_Task"):
        vcenter.front.on(write, LOST, times=1)
    assert not create().failures
    assert vcenter.front.names().count("CloneVM_Task") == 2 and vcenter.front.names().count("CreateFolder") == 1
    assert vcenter.folders() == {"elm"} and all(vcenter.is_on(vcenter.vms()[name]) for name in NODES)


@pytest.mark.parametrize("then", ["create", "delete"])
@pytest.mark.parametrize("write", ["SetField", "PowerOnVM_Task"])
def test_a_create_that_stops_halfway_can_be_finished_or_deleted(vcenter, product, create, write, then):
    vcenter.front.on(write, no_permission("Any.Privilege"))
    assert create().failures and len(vcenter.folders()) == 1
    vcenter.front.heal()
    if then == "create":
        assert not create().failures
        assert vcenter.folders() == {"elm"} and all(vcenter.is_on(vcenter.vms()[name]) for name in NODES)
    else:
        assert product.delete("elm").complete
        assert vcenter.folders() == set() and set(vcenter.vms()) == {"ubuntu"}


def test_a_create_that_failed_on_another_clusters_vm_leaves_that_vm_running_when_deleted(vcenter, product, create):
    create(node_count=0)
    oaks = marked_vm(vcenter, "elm-worker-0", "oak", folder=vcenter.find(vim.Folder)["elm"])
    with pytest.raises(Refusal, match="name is taken by vm elm-worker-0"):
        create()

    report = product.delete("elm")

    assert set(vcenter.vms()) == {"ubuntu", "elm-worker-0"} and vcenter.is_on(oaks)
    assert "elm-worker-0" in entry(report, oaks.parent).reason


def test_a_strangers_folder_of_the_clusters_name_is_not_adopted(vcenter, product, create):
    vcenter.folder("elm")
    with pytest.raises(Refusal, match="not this cluster's"):
        create()
    assert not product.delete("elm").changed and vcenter.front.writes() == []


def test_namesakes_in_two_namespaces_are_two_clusters(vcenter, product, create):
    for namespace in "ab":
        create(cluster_namespace=namespace, node_count=0)
    assert product.delete("elm", cluster_namespace="a").summary["deleted"] == 2
    assert vcenter.folders() == {"b-elm"} and vcenter.vms()["elm-control-plane-0"].parent.name == "b-elm"


def test_the_expiry_is_kept_on_the_folder_and_can_be_moved_or_lifted(vcenter, create):
    dates = []
    for life in ("2h", "3d", None):
        create(node_count=0, expires_in=life)
        dates.append(vcenter.attributes(vcenter.find(vim.Folder)["elm"])["cluster-expires"])
    assert "" == dates[2] < dates[0] < dates[1]


def test_without_allow_removal_a_cluster_loses_no_node_and_gets_no_expiry(vcenter, create):
    create(node_count=1)
    for variables in ({"node_count": 0}, {"node_count": 1, "expires_in": "1m"}):
        with pytest.raises(Refusal, match="allow_removal is false"):
            create(allow_removal=False, **variables)
    assert "elm-worker-0" in vcenter.vms()


def test_a_template_without_tools_needs_no_wait_for_addresses(vcenter, create):
    made = create("toolless", node_count=0, vcenter_wait_for_addresses=False, vcenter_api_address="192.0.2.250")
    assert not made.failures and (made.cluster.hosts[0].address, made.cluster.api_address) == ("", "192.0.2.250")


def test_a_new_flavor_for_existing_nodes_is_refused(create):
    create(flavor="2x4", node_count=0)
    with pytest.raises(Refusal, match="is 2x4, not 4x8"):
        create(flavor="4x8", node_count=0)


def test_create_does_not_begin_without_its_privileges(vcenter, create):
    vcenter.front.denied = {"Resource.AssignVMToPool"}
    with pytest.raises(AccessFault, match=r"Resource\.AssignVMToPool on ResourcePool") as raised:
        create()
    assert raised.value.fault is Fault.MISSING_RIGHT and vcenter.front.writes() == []


def test_create_checks_the_privileges_for_what_its_clone_request_sets(vcenter, create):
    always = {"VirtualMachine.Config.Settings", "VApp.ApplicationConfig"}
    for_hardware = {f"VirtualMachine.Config.{name}" for name in ("CPUCount", "Memory", "DiskExtend")}
    vcenter.front.denied = always | for_hardware
    for options, needed in (
        ({"flavor": None}, always),
        ({"flavor": "4x8", "root_volume_size": 9}, vcenter.front.denied),
    ):
        with pytest.raises(AccessFault) as raised:
            create(**options)
        assert {name for name in vcenter.front.denied if f"{name} on Folder" in str(raised.value)} == needed
    assert vcenter.front.writes() == []


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"image": "ubunut"}, "image 'ubunut' matches nothing.*DC0/vm/ubuntu"),
        ({"image": None}, "image"),
        ({"flavor": "m1.large"}, "such as 4x16"),
        ({"vcenter_datacenter": None}, "DC0, DC1.*vcenter_datacenter"),
        ({"vcenter_folder": "nowhere"}, "vcenter_folder 'nowhere'"),
        ({"vcenter_datastore": "nowhere"}, "vcenter_datastore 'nowhere'.*LocalDS_0"),
        ({"availability_zone": "nowhere"}, "availability_zone 'nowhere'.*DC0_C0"),
        ({"fixed_network": "nowhere"}, "fixed_network 'nowhere'.*VM Network"),
        ({"external_network": "public"}, "external_network"),
        ({"master_lb_enabled": True}, "vcenter_api_address"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(vcenter, create, options, said):
    with pytest.raises(Refusal, match=said):
        create(**options)
    assert vcenter.front.writes() == []


def test_a_templates_retain_attribute_comes_off_a_node_that_a_later_run_finishes(vcenter, product, create, template):
    vcenter.set_attribute(template, "retain", "true")
    vcenter.front.on("PowerOnVM_Task", no_permission("Any.Privilege"))
    assert create(node_count=0).failures
    vcenter.front.heal()
    # The simulator does not copy custom attributes to a clone.
    vcenter.set_attribute(vcenter.vms()["elm-control-plane-0"], "retain", "true")

    assert not create(node_count=0).failures

    assert product.delete("elm").complete and set(vcenter.vms()) == {"ubuntu"}


def test_without_allow_removal_a_cluster_that_was_marked_by_hand_gets_no_expiry(vcenter, create):
    marked_vm(vcenter, "db", "elm")

    with pytest.raises(Refusal, match="would let the reaper delete it sooner"):
        create(check=True, allow_removal=False, expires_in="1m")
