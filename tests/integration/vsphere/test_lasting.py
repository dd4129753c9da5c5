"""Tags, zones, protection, labels and before_remove_tasks on vSphere."""

from __future__ import annotations

import json

import pytest
import yaml
from pyVmomi import vim

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.lab.vsphere.front import Reply
from tests.lab.vsphere.storage import Storage
from tests.released import RELEASES, saved

BASE = {"image": "ubuntu", "vcenter_datacenter": "DC0", "master_count": 1, "node_count": 0}
NODE = "elm-control-plane-0"


@pytest.fixture
def create(vcenter, product):
    vcenter.vm("ubuntu", template=True)
    return lambda name="elm", **options: product.create(name, **{**BASE, **options})


@pytest.mark.parametrize("dialect", [pytest.param("/rest", marks=pytest.mark.long), "/api"])
def test_resource_tags_are_updated_in_place_and_the_tags_of_others_stay(vcenter, product, create, dialect):
    vcenter.front.dialect, storage = dialect, Storage(vcenter)
    vcenter.category("Team", cardinality="MULTIPLE")
    create(resource_tags={"team": "payments", "env": "dev"}, master_data_volumes=[{"name": "etcd", "size": 1}])
    vm, folder, (disk,) = vcenter.vms()[NODE], vcenter.find(vim.Folder)["elm"], storage.disks()

    def tags():
        return [vcenter.tags_on(vm), vcenter.tags_on(folder), {t for t in storage.tags(disk) if "=" not in t[1]}]

    assert tags() == [{("Team", "payments"), ("env", "dev")}] * 3
    vcenter.attach(vcenter.tag("audit", "Team"), vm)

    assert not create(resource_tags={"team": "search"}).failures

    ours = {("Team", "search")}
    assert tags() == [{*ours, ("Team", "audit")}, ours, ours] and not create(resource_tags={"team": "search"}).changed
    assert not create(node_count=1).failures and vcenter.tags_on(vcenter.vms()["elm-worker-0"]) == ours
    assert not create(node_count=1, resource_tags={}).failures and tags() == [{("Team", "audit")}, set(), set()]


@pytest.mark.long
def test_a_tag_change_that_stops_halfway_is_finished_whatever_the_next_run_asks(vcenter, product, create):
    create(resource_tags={"team": "payments"})
    vcenter.front.on("action=detach", Reply(403), holding="VirtualMachine")
    assert create(resource_tags={"env": "dev"}).failures
    vcenter.front.heal()

    assert not create(resource_tags={"site": "north"}).failures

    for each in (vcenter.vms()[NODE], vcenter.find(vim.Folder)["elm"]):
        assert vcenter.tags_on(each) == {("site", "north")}
    with pytest.raises(Refusal, match=r"The mark site=north is also on .* elm"):
        product.delete("oak", owner_tags="site=north")
    assert product.delete("elm").complete and "north" in vcenter.tags()


@pytest.mark.long
def test_a_category_for_vms_only_gets_a_warning(vcenter, create):
    vcenter.category("team", associable_types=["urn:vim25:VirtualMachine"])

    made = create(resource_tags={"team": "payments"})

    assert "category team applies only to some types" in made.warnings[0]
    assert vcenter.tags_on(vcenter.vms()[NODE]) and not vcenter.tags_on(vcenter.find(vim.Folder)["elm"])
    assert not create(resource_tags={"team": "payments"}).changed


def test_bad_or_meaningless_variables_are_refused_by_name_before_any_change(vcenter, create):
    for options, said in [
        ({"resource_tags": {"backup": "keep"}}, "backup=keep' reads as a mark"),
        ({"resource_tags": {"x": "cluster-protected"}}, "reads as a mark"),
        ({"resource_tags": {"team": ""}}, "1 to 256 characters"),
        ({"availability_zones": ["DC0_C0", "nowhere"]}, "availability_zones of control-plane: 'nowhere'.*DC0_C0"),
        ({"availability_zones": ["DC0_C0", "/DC0/host/DC0_C0"]}, "one place twice"),
        ({"master_data_volumes": [{"name": f"d{n}", "size": 1} for n in range(15)]}, "room for 14 more disks"),
        ({"ssh_allowed_cidrs": ["192.0.2.0/24"]}, "cannot honour ssh_allowed_cidrs"),
        ({"master_security_groups": ["web"]}, "cannot honour master_security_groups"),
        ({"allowed_address_pairs": ["10.233.64.0/18"]}, "cannot honour allowed_address_pairs"),
    ]:
        with pytest.raises(Refusal, match=said):
            create(**options)
    assert vcenter.front.writes() == []


def test_nodes_are_spread_evenly_and_keep_their_zones_when_the_count_or_the_list_changes(vcenter, create):
    pools = {vcenter.zone(name): name for name in "ab"}

    def zones():
        workers = {name: vm for name, vm in vcenter.vms().items() if "worker" in name}
        return {int(name[-1]): pools[vm.resourcePool] for name, vm in workers.items()}

    create(availability_zones=["a", "b"], node_count=3)
    assert zones() == {0: "a", 1: "b", 2: "a"}
    assert not create(node_count=2, nodes_to_remove="elm-worker-1").failures
    assert not create(node_count=4).failures and zones() == {0: "a", 1: "b", 2: "a", 3: "b"}

    narrowed = create(availability_zones=["b"], node_count=3)

    assert (
        zones() == {0: "a", 1: "b", 3: "b"}
        and "are not moved: elm-control-plane-0, elm-worker-0" in narrowed.warnings[0]
    )


def test_protect_refuses_a_teardown_and_a_scale_down_until_it_is_lifted(vcenter, product, create):
    create(node_count=2)
    assert not create(node_count=1, protect=True).failures and len(vcenter.vms()) == 3
    assert not create(node_count=1).changed and not create(node_count=1, protect=True).changed
    with pytest.raises(Refusal, match="protected"):
        product.delete("elm")
    with pytest.raises(Refusal, match=r"is protected.*would delete vm elm-worker-0.*Lift the protection first"):
        create(protect=False)
    with pytest.raises(Refusal, match="would lift the protection"):
        create(node_count=1, protect=False, allow_removal=False)
    vcenter.set_attribute(vcenter.vms()[NODE], "cluster-protected", "true")

    assert create(node_count=1, protect=False).changed
    assert not create().failures and len(vcenter.vms()) == 2

    assert product.delete("elm").complete and set(vcenter.vms()) == {"ubuntu"}


@pytest.mark.parametrize("release", RELEASES)
def test_a_cluster_that_a_release_made_converges_with_no_write(vcenter, create, release):
    made, folder = saved(release, "vsphere.json"), vcenter.folder("elm")
    vms = [(vcenter.vm(name, folder=folder, **vm["config"]), vm["attributes"]) for name, vm in made["vms"].items()]
    for holder, attributes in [(folder, made["folder"]), *vms]:
        for name, value in attributes.items():
            vcenter.set_attribute(holder, name, value)

    outcome = create(**made["variables"])

    assert (outcome.changed, vcenter.front.writes()) == (False, [])
    assert sorted(host.name for host in outcome.cluster.hosts) == sorted(made["vms"])


def test_labels_and_taints_are_in_the_inventory(create, tmp_path):
    group = {"name": "gpu", "node_labels": {"tier": "gpu"}, "node_taints": ["dedicated=gpu:NoSchedule"]}
    create(node_groups=[group], inventory_path=str(tmp_path / "elm.yml"))

    written = yaml.safe_load((tmp_path / "elm.yml").read_text())["all"]["children"]["node_group_gpu"]

    assert written == {"hosts": {"elm-gpu-0": {}}, "vars": {k: v for k, v in group.items() if k != "name"}}


@pytest.mark.long
def test_each_host_of_a_play_drains_its_own_cluster_and_a_rescue_lets_no_node_go(vcenter, create, playbook, tmp_path):
    for name in ("elm", "oak"):
        create(name, node_count=1)
    drained = tmp_path / "drained"
    drained.mkdir()
    note = {"content": "{{ hostvars[before_remove_node.name].ansible_host }}", "dest": f"{drained}/" + "{{ n.id }}"}
    tasks = [
        {"ansible.builtin.copy": note, "vars": {"n": "{{ before_remove_node }}"}, "run_once": True},
        {"ansible.builtin.fail": {}, "when": "cluster_name == 'elm'"},
    ]
    role = {"ansible.builtin.include_role": {"name": "clusterops.teardown.create"}}
    play = {
        "hosts": "all",
        "gather_facts": False,
        "connection": "local",
        "vars": {
            "cluster_name": "{{ inventory_hostname }}",
            "ansible_python_interpreter": "{{ ansible_playbook_python }}",
        },
        "tasks": [{"block": [role], "rescue": [{"ansible.builtin.debug": {"msg": "rescued {{ cluster_name }}"}}]}],
    }
    (tmp_path / "drain.yml").write_text(json.dumps(tasks))
    (tmp_path / "site.yml").write_text(json.dumps([play]))
    workers = {vm._moId: vm.guest.ipAddress for name, vm in vcenter.vms().items() if "worker" in name}
    variables = {**vcenter.options, **BASE, "before_remove_tasks": "drain.yml"}

    run = playbook(tmp_path / "site.yml", cwd=tmp_path, args=["-i", "elm,oak,"], **variables)

    assert "rescued elm" in run.text and "rescued oak" not in run.text
    assert {path.name: path.read_text() for path in drained.iterdir()} == workers
    assert {name for name in vcenter.vms() if "worker" in name} == {"elm-worker-0"}
