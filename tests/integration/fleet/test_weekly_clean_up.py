"""From the listing to an empty project, with the commands that the listing prints."""

from __future__ import annotations

import csv
import shlex
from urllib.parse import quote

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.fleet.product import account, by_key, find, having, ours, rows
from tests.integration.teardown.runs import delete
from tests.lab.clusters.build import Build
from tests.lab.clusters.kubespray import kubespray


def run_printed(playbook, command, env):
    start, _, rest = command.partition(".teardown.")
    name, *args = shlex.split(rest)
    assert start == "ansible-playbook clusterops"
    return playbook(f"{name}.yml", args=args, env=env)


def test_the_command_that_the_playbook_prints_removes_the_leftovers_and_nothing_idle(fast, playbook, tmp_path):
    prod, idle = fast.load("capo"), fast.build.floating_ip()
    address = fast.build.address(prod.web_floating_ip)
    delete("prod")
    both = f"{tmp_path / 'account.csv'},{tmp_path / 'account.html'}"

    listed = playbook("find_clusters.yml", env=fast.env, openstack_cloud="lab", report_path=both)

    assert listed.rc == 0 and address in listed.output.partition("From prod")[2]
    assert "Needs your attention" not in listed.output  # a second teardown would do nothing
    with (tmp_path / "account.csv").open(encoding="utf-8-sig", newline="") as file:
        statuses = {row["id"]: row["status"] for row in csv.DictReader(file) if row["name"] != "default"}
    assert statuses == {**dict.fromkeys((prod.volume, prod.snapshot, prod.web_floating_ip), "leftover"), idle: "idle"}
    assert address in (tmp_path / "account.html").read_text()
    command = listed.output.partition("To remove, data included: ")[2].splitlines()[0]
    assert run_printed(playbook, command, fast.env).rc == 0
    assert fast.ids() == {idle}


def test_a_clusters_name_stays_text_in_the_printed_command(fast, playbook):
    hostile = fast.build.floating_ip(tags=[f"cluster-released={quote('{{ 7+7 }} $(id)', safe='{}+$()')}"])
    other = fast.build.floating_ip(tags=["cluster-released=14"])

    run_printed(playbook, rows(account())[hostile]["command"], fast.env)

    assert fast.ids() == {other}


def test_an_address_that_kubespray_had_is_an_unproven_leftover_with_a_command_of_its_own(fast, playbook):
    made = kubespray(fast.build, "spray")
    addresses = {made.master_floating_ip, made.node_floating_ip}
    delete("spray")

    found = rows(account())

    assert {(found[id]["status"], found[id]["cluster"], found[id]["why"]) for id in addresses} == {
        ("leftover", "@kubespray/spray", "unproven")
    }
    assert run_printed(playbook, found[made.node_floating_ip]["command"], fast.env).rc == 0
    assert addresses & fast.ids() == {made.master_floating_ip}


@pytest.mark.long
def test_a_tagged_clusters_command_names_the_keys_that_found_it(fast, playbook):
    data = fast.build.volume("data", metadata={"cluster": "own"})

    run_printed(playbook, rows(account(owner_tag_keys="cluster"))[data]["command"], fast.env)

    assert fast.ids() == set()


def test_a_member_lists_its_own_projects_by_name_or_id_and_an_admin_also_a_deleted_one(project, build, new_project):
    second, strangers, admin = new_project(), new_project(), new_project(roles=["admin"])
    role = project.cloud.roles["member"]
    project.cloud.admin.put("keystone", f"/v3/projects/{second.id}/users/{project.user_id}/roles/{role}")
    ours(build, "first"), ours(Build(second), "second"), ours(Build(strangers), "third")
    released = Build(second).floating_ip(tags=["cluster-released=gone"])
    stranded = Build(strangers).floating_ip()
    project.cloud.admin.delete("keystone", f"/v3/projects/{strangers.id}")

    mine = account(openstack_projects=[project.name, second.id, second.name])
    admins = account(openstack_cloud=admin.cloud_entry, openstack_projects=f"{second.name}, {strangers.id}")

    assert {key: each["project_id"] for key, each in by_key(mine).items()} == {"first": project.id, "second": second.id}
    assert set(by_key(admins)) == {"second", "third"}
    assert having(admins, "idle") == {stranded}
    unseen = [warning.partition(" are not shown")[0] for warning in admins["warnings"]]
    assert (mine["warnings"], unseen) == ([], ["Leftovers of kind container", "Leftovers of kind secret"])
    for report in (mine, admins):
        assert having(report, "leftover") == {released}
        assert f"-e openstack_project={second.id} " in rows(report)[released]["command"]
        used = {(each["project_id"], each["name"]): each["used"] for each in report["account"]["quotas"]}
        assert (used[second.id, "addresses"], used[second.id, "networks"]) == (1, 1)
    with pytest.raises(Refusal, match=f"openstack_projects.*'{admin.name}' is not a project that this login can"):
        find(openstack_projects=[project.name, admin.name])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"openstack_projects": []}, "openstack_projects is empty"),
        ({"openstack_projects": "a", "all_projects": True}, "and all_projects are both set"),
        ({"openstack_projects": "a", "openstack_project": "b"}, "and openstack_project are both set"),
        ({"openstack_projects": "a", "cluster_providers": "vsphere"}, "works only on OpenStack"),
    ],
)
def test_a_list_of_projects_that_cannot_be_honoured_is_refused_before_any_request(fast, options, message):
    with pytest.raises(Refusal, match=message):
        find(**options)

    assert fast.requests() == []
