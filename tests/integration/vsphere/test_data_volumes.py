"""data_volumes on vSphere: first-class disks that outlive their VMs."""

from __future__ import annotations

import pytest
from pyVmomi import vim

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.discover import Discoverer
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault, Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.makers.registry import MAKERS
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.cluster_summary import summaries
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.connections import connected
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.vsphere.spec import SPEC
from tests.integration.purge.product import purge_with
from tests.integration.vsphere.product import entry, outcome
from tests.lab.vsphere.front import LOST, no_permission
from tests.lab.vsphere.storage import Storage

ONE = {"master_data_volumes": [{"name": "etcd", "size": 2}]}


@pytest.fixture
def storage(vcenter):
    return Storage(vcenter)


@pytest.fixture
def create(vcenter, product, storage):
    vcenter.vm("ubuntu", template=True)
    base = {"image": "ubuntu", "vcenter_datacenter": "DC0", "master_count": 1, "node_count": 0}
    return lambda name="elm", **options: product.create(name, **{**base, **options})


def group(count, size=None):
    volumes = {"data_volumes": [{"name": "logs", "size": size}, {"name": "data", "size": 1}]} if size else {}
    return {"node_groups": [{"name": "db", "count": count, **volumes}]}


def test_volumes_outlive_a_scale_down_and_a_teardown_grow_and_come_back_to_the_node_of_that_name(
    vcenter, product, storage, create
):
    def of_node():
        vm = vcenter.vms()["elm-db-0"]
        sizes = {disk.vDiskId.id: disk.capacityInKB // 2**20 for disk in vcenter.disks(vm) if disk.vDiskId}
        return [(disk, sizes[disk]) for disk in storage.attached(vm)]

    assert create(check=True, **group(1, 2)).changed and vcenter.front.writes() == []
    at_boot = []
    vcenter.front.on("PowerOnVM_Task", lambda: at_boot.append(vcenter.front.names().count("AttachDisk_Task")))
    assert not create(**group(1, 2)).failures and at_boot[-1] == 2
    (logs, _), (data, _) = of_node()
    assert of_node() == [(logs, 2), (data, 1)] and not create(**group(1, 2)).changed

    assert not create(**group(1, 3)).failures and of_node() == [(logs, 3), (data, 1)]
    with pytest.raises(Refusal, match="has 3 GiB, and cannot shrink to 2"):
        create(**group(1, 2))

    smaller = create(**group(0), delete_volumes=True)
    assert not smaller.failures and storage.disks().keys() == {logs, data}
    assert {each.id for each in smaller.removal if each.outcome.value == "retained"} >= {logs, data}
    assert not create(**group(1, 5)).failures and of_node() == [(logs, 5), (data, 1)]

    report = product.delete("elm")
    assert report.complete and set(vcenter.vms()) == {"ubuntu"} and storage.disks().keys() == {logs, data}
    assert entry(report, logs).reason.startswith("it holds data") and outcome(report, logs) == "retained"
    context = Context.start(Request.parse(vcenter.options, True, needs_name=False))
    with connected([SPEC.build(context)]) as (provider,):
        (listed,) = summaries(Discoverer([provider], MAKERS, context).discover(), context.request, ["vm"])
    assert (listed.cluster.name, listed.remnant, listed.as_dict()["holds"]["gigabytes"]) == ("elm", True, 6)

    assert not create(**group(1)).failures and sorted(of_node()) == sorted([(logs, 5), (data, 1)])

    assert product.delete("elm", delete_volumes=True).complete
    assert storage.disks() == {} and "cluster-owner=elm" not in vcenter.tags()


@pytest.mark.long
def test_a_node_gets_its_groups_volumes_when_the_variable_is_left_out_and_keeps_one_that_is_dropped(
    vcenter, storage, create
):
    create(node_count=1)
    assert not create(node_count=1, data_volumes=[{"name": "data", "size": 1}]).failures
    assert not create(node_count=2).failures
    workers = [vcenter.vms()[f"elm-worker-{number}"] for number in (0, 1)]
    assert [len(storage.attached(vm)) for vm in workers] == [1, 1]

    dropped = create(node_count=2, data_volumes=[])

    assert "data_volumes does not list data of elm-worker-0" in str(dropped.warnings)
    assert [len(storage.attached(vm)) for vm in workers] == [1, 1]


def test_delete_volumes_spares_a_volume_that_is_marked_lent_snapshotted_or_another_clusters(
    vcenter, product, storage, create
):
    names = ("marked", "lent", "snapshotted", "plain")
    create(master_data_volumes=[{"name": name, "size": 1} for name in names])
    ids = dict(zip(names, storage.attached(vcenter.vms()["elm-control-plane-0"]), strict=True))
    create("Elm", vcenter_folder=vcenter.folder("other").name, **ONE)
    others = storage.disks().keys() - ids.values()
    product.delete("elm")
    vcenter.attach(vcenter.tag("keep"), ids["marked"])
    vcenter.attach_disk(vcenter.vm("colleagues"), ids["lent"])
    vcenter.snapshot(ids["snapshotted"], "backup")
    with pytest.raises(Refusal, match="is attached to vm colleagues"):
        create()

    report = product.delete("elm", delete_volumes=True)

    assert [outcome(report, ids[name]) for name in names] == ["retained", "unproven", "blocked", "deleted"]
    assert storage.disks().keys() == {*ids.values(), *others} - {ids["plain"]} and len(others) == 1


@pytest.mark.parametrize("then", ["create", "delete"])
def test_a_disk_that_a_stopped_run_did_not_tag_is_used_or_deleted(vcenter, product, storage, create, then):
    strangers = vcenter.first_class_disk("elm.control-plane.0.etcd.00000000")
    vcenter.front.on("AttachTagToVStorageObject", no_permission("Any.Privilege"))
    assert create(**ONE).failures
    (made,) = storage.disks().keys() - {strangers}
    vcenter.front.heal()
    if then == "create":
        assert not create(**ONE).failures and storage.attached(vcenter.vms()["elm-control-plane-0"]) == [made]
        assert storage.disks().keys() == {made, strangers} and not create(**ONE).changed
    else:
        assert product.delete("elm").complete and storage.disks().keys() == {strangers}


@pytest.mark.long
def test_a_purge_deletes_the_volumes_that_a_teardown_left_only_with_delete_volumes(vcenter, product, storage, create):
    create(**ONE)
    product.delete("elm")

    assert purge_with(product.options("elm")).complete and len(storage.disks()) == 1
    assert purge_with(product.options("elm", delete_volumes=True)).complete and storage.disks() == {}


@pytest.mark.long
def test_lost_replies_make_no_second_disk(vcenter, storage, create):
    for write in ("CreateDisk_Task", "AttachDisk_Task"):
        vcenter.front.on(write, LOST, times=1)
    assert not create(**ONE).failures
    assert list(storage.disks()) == storage.attached(vcenter.vms()["elm-control-plane-0"]) != []


def test_an_unreadable_datastore_stops_this_clusters_teardown_but_no_others(vcenter, product, storage, create):
    create(**ONE)
    vcenter.set_attribute(vcenter.vm("oak-0"), "cluster-owner", "oak")
    vcenter.front.on("^ListVStorageObject$", no_permission("Datastore.FileManagement"))

    assert product.delete("oak").complete and not product.delete("elm").complete
    assert set(vcenter.vms()) == {"ubuntu", "elm-control-plane-0"}


def test_the_type_is_a_datastore_or_a_policy_and_cannot_change(vcenter, storage, create, tmp_path):
    vcenter.front.api_version = "7.0.0.0"
    fast, gold = vcenter.new_datastore("fast", tmp_path / "fast"), vcenter.policy("gold")

    def typed(*types):
        return {"master_data_volumes": [{"name": n, "size": 1, "type": t} for n, t in zip("ab", types, strict=True)]}

    with pytest.raises(Refusal, match=r"'slow' is neither a storage policy nor a datastore.*gold.*fast"):
        create(**typed("slow", "gold"))
    with pytest.raises(Refusal, match="no datastore for data volumes of type 'gold'"):
        create(**typed("fast", "gold"))
    storage.compatible[gold] = [fast._moId]
    vcenter.front.denied = {"Datastore.FileManagement"}
    with pytest.raises(AccessFault, match=r"Datastore\.FileManagement on Datastore"):
        create(**typed("fast", "gold"))
    vcenter.front.denied = set()
    assert vcenter.front.writes() == []

    assert not create(**typed("fast", "gold")).failures

    assert [(each.backing.datastore, each.keepAfterDeleteVm) for each in storage.disks().values()] == [(fast, True)] * 2
    assert sum(gold in call.body for call in vcenter.front.calls if call.name == "CreateDisk_Task") == 1
    assert not create(**typed("", "")).changed
    with pytest.raises(Refusal, match="has fast, not LocalDS_0"):
        create(**typed("LocalDS_0", "gold"))


@pytest.mark.long
def test_a_node_returns_to_the_zone_that_has_its_volume(vcenter, product, storage, create, tmp_path):
    pools = {name: vcenter.zone(name, vcenter.new_datastore(f"ds-{name}", tmp_path / name)) for name in "ab"}
    with pytest.raises(Refusal, match=r"hosts of b do not have the datastore of vm ubuntu.*have ds-b"):
        create(availability_zones=["b", "a"], **ONE)
    assert not create(availability_zones=["b", "a"], vcenter_datastore="ds-a,ds-b", **ONE).failures
    assert [each.backing.datastore.name for each in storage.disks().values()] == ["ds-b"]
    product.delete("elm")
    with pytest.raises(Refusal, match="on datastore ds-b, which the hosts of elm-control-plane-0 do not have"):
        create(availability_zones=["a"], vcenter_datastore="ds-a,ds-b", **ONE)

    assert not create(availability_zones=["a", "b"], vcenter_datastore="ds-a,ds-b", **ONE).failures

    node = vcenter.find(vim.VirtualMachine)["elm-control-plane-0"]
    assert node.resourcePool == pools["b"] and storage.attached(node) == list(storage.disks())
