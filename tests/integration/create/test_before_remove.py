"""before_remove_tasks: no node goes until the user's tasks have run for it."""

from __future__ import annotations

import json

import pytest
import yaml
from ansible.errors import AnsibleError
from ansible.plugins.loader import lookup_loader

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.create.result import as_result
from tests.integration.create.clusters import CONNECTION, LEAST, PRIVATE, PUBLIC_KEY, attempt, create, servers, state
from tests.support.environment import ROOT
from tests.unit.operations.create.specs import spec_of

pytestmark = pytest.mark.fast_tier
SMALL = {**PRIVATE, "ssh_public_key": PUBLIC_KEY}
HELD = {**SMALL, "before_remove_tasks": "drain.yml"}
# Stands in for ssh, so that nothing connects to the nodes' addresses. It notes its arguments.
SSH = '#!/bin/sh\necho "$*" >> "$(dirname "$0")/ssh.log"\n'
DRAIN = """
- ansible.builtin.raw: >-
    drain {{ before_remove_node.name }} {{ before_remove_node.id }} {{ before_remove_node.group }}
    {{ before_remove_node.control_plane }} {{ before_remove_control_plane | join }} {{ groups.kube_node | join }}
  delegate_to: "{{ before_remove_node.name }}"
  tags: [drain]
- ansible.builtin.fail:
  when: before_remove_node.name == stuck | default('')
"""


def pending(outcome):
    return [node["name"] for node in as_result(outcome).values["pending_removals"]]


@pytest.fixture
def run(project, playbook, tmp_path):
    (tmp_path / "drain.yml").write_text(DRAIN)
    (tmp_path / "ssh").write_text(SSH)
    (tmp_path / "ssh").chmod(0o755)
    env = {**project.env, "ANSIBLE_SSH_EXECUTABLE": tmp_path / "ssh"}

    def run(plays, **variables):
        (tmp_path / "site.yml").write_text(json.dumps(plays))
        return playbook(tmp_path / "site.yml", env=env, cwd=tmp_path, **{**CONNECTION, **LEAST, **HELD, **variables})

    return run


def test_a_failed_task_keeps_that_node_and_the_rest_even_with_ignore_errors_and_a_second_run_carries_on(
    project, run, tmp_path
):
    create(**{**SMALL, "node_count": 3})
    before = servers(project)
    role = {"ansible.builtin.import_role": {"name": "clusterops.teardown.create"}, "ignore_errors": True}
    wanted = {"node_count": 0, "node_groups": [{"name": "gpu"}]}

    def in_inventory():
        return set(yaml.safe_load((tmp_path / "prod-inventory.yml").read_text())["all"]["hosts"])

    def drained():
        return [line.split(" drain ") for line in (tmp_path / "ssh.log").read_text().splitlines() if " drain " in line]

    first = run([{"hosts": "localhost", "gather_facts": False, "tasks": [role]}], stuck="prod-worker-1", **wanted)

    assert first.rc != 0 and "These nodes were not removed: prod-worker-1, prod-worker-0." in first.text
    assert servers(project).keys() == in_inventory() == {*before, "prod-gpu-0"} - {"prod-worker-2"}
    for (arguments, command), name in zip(drained(), ("prod-worker-2", "prod-worker-1"), strict=True):
        ((address,),) = before[name]["addresses"].values()
        assert arguments.endswith(f" {address['addr']}")
        assert command == f"{name} {before[name]['id']} worker False prod-control-plane-0 prod-gpu-0"

    removed = "infrastructure_result.removed | selectattr('kind', 'eq', 'server') | list | length"
    seen = "{{ [groups.kube_node, " + removed + "] }}"
    later = {"ansible.builtin.assert": {"that": "seen == [['prod-gpu-0'], 2]"}, "vars": {"seen": seen}}
    plays = [
        {"ansible.builtin.import_playbook": str(ROOT / "playbooks/create_cluster.yml")},
        {"hosts": "localhost", "gather_facts": False, "tasks": [later]},
    ]
    # This run also shows that an unrelated tag may be skipped, and that a file's tags are written as they were typed.
    (tmp_path / "vars.yml").write_text("resource_tags: {cost_center: 0471, version: 1.10, country: no}\n")
    second = run(plays, args=["--skip-tags", "slow", "-e", "@vars.yml"], **wanted)

    assert second.rc == 0
    typed = {"cost_center": "0471", "version": "1.10", "country": "no"}
    assert typed.items() <= servers(project)["prod-gpu-0"]["metadata"].items()
    assert [command.split()[0] for _, command in drained()[2:]] == ["prod-worker-1", "prod-worker-0"]
    assert servers(project).keys() == in_inventory() == {"prod-control-plane-0", "prod-gpu-0"}
    assert not create(**{**SMALL, **wanted}).changed


def test_skipping_a_tag_of_the_users_tasks_removes_no_node(project, run):
    create(**{**SMALL, "node_count": 1})
    before = state(project)

    skipped = run([{"import_playbook": str(ROOT / "playbooks/create_cluster.yml")}], args=["--skip-tags", "drain"])

    assert skipped.rc != 0 and "No node was removed, because --skip-tags" in skipped.text
    assert state(project) == before


@pytest.mark.parametrize(
    ("task", "skipped", "is_listed"),
    [
        ({"debug": None, "tags": "drain"}, ["slow"], False),
        ({"debug": None, "tags": "drain"}, [], False),
        ({"debug": None}, ["tagged"], False),
        ({"debug": None, "tags": "drain"}, ["tagged"], True),
        ({"block": [], "always": [{"debug": None, "tags": "a, slow"}]}, ["slow"], True),
        ({"debug": None, "tags": ["{{ tag }}"]}, ["slow"], True),
        ({"import_tasks": "etcd.yml"}, ["slow"], False),
        ({"import_tasks": "etcd.yml"}, ["etcd"], True),
        ({"include_tasks": {"file": "etcd.yml", "apply": {"tags": ["slow"]}}}, ["slow"], True),
        ({"include_tasks": "{{ name }}.yml"}, ["slow"], True),
        ({"ansible.builtin.include_role": {"name": "drain"}}, ["slow"], True),
    ],
)
def test_a_skipped_tag_counts_only_if_the_users_tasks_could_have_it(tmp_path, task, skipped, is_listed):
    (tmp_path / "etcd.yml").write_text(json.dumps([{"debug": None, "tags": ["etcd"]}, {"include_tasks": "etcd.yml"}]))
    (tmp_path / "drain.yml").write_text(json.dumps([task]))
    lookup = lookup_loader.get("clusterops.teardown.task_files")
    assert bool(lookup.run([str(tmp_path / "drain.yml")], variable="tasks", skipped_tags=skipped)) == is_listed


@pytest.mark.long
@pytest.mark.parametrize("trouble", ["fails", "is unreachable"])
def test_trouble_on_one_host_stops_the_other_hosts_of_the_play_that_name_the_cluster(project, run, tmp_path, trouble):
    create(**{**SMALL, "node_count": 1})
    (tmp_path / "ssh").write_text("#!/bin/sh\nexit 255\n")
    unreachable = {"ansible.builtin.raw": "drain", "delegate_to": "{{ before_remove_node.name }}"}
    task = {"ansible.builtin.fail": {}} if trouble == "fails" else unreachable
    (tmp_path / "drain.yml").write_text(json.dumps([{**task, "when": "inventory_hostname == 'one'"}]))
    play = {"hosts": "all", "gather_facts": False, "ignore_unreachable": True, "roles": ["clusterops.teardown.create"]}

    failed = run([play], args=["-i", "one,two,"])

    assert failed.rc != 0 and "Another host of the play" in failed.text and "prod-worker-0" in servers(project)


def test_a_missing_file_is_refused_before_any_change(project, run):
    refused = run([{"import_playbook": str(ROOT / "playbooks/create_cluster.yml")}], before_remove_tasks="drian.yml")

    assert refused.rc != 0 and "drian.yml, which is not a file" in refused.text and project.writes() == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("---\n# - ansible.builtin.command: drain\n", "holds no list of tasks"),
        ("ansible.builtin.command: drain\n", "holds no list of tasks"),
        ("- hosts: all\n  tasks: []\n", "is a playbook"),
        ("- name: [unclosed\n", "cannot be read"),
    ],
)
def test_a_file_that_would_drain_nothing_is_refused(tmp_path, text, problem):
    (tmp_path / "drain.yml").write_text(text)
    with pytest.raises(AnsibleError, match=f"before_remove_tasks names .*drain.yml, which {problem}"):
        lookup_loader.get("clusterops.teardown.task_files").run(
            [str(tmp_path / "drain.yml")], variable="before_remove_tasks"
        )


def test_only_the_node_with_the_drained_id_goes_and_named_nodes_go_last(project):
    create(**{**SMALL, "node_count": 3})
    ids = {name: server["id"] for name, server in servers(project).items()}
    smaller = {**HELD, "node_count": 1, "nodes_to_remove": "prod-worker-0"}

    preview = as_result(create(check_mode=True, **smaller)).values
    assert preview["pending_removals"] == []
    assert "before_remove_tasks would run for: prod-worker-2, prod-worker-0" in preview["summary"]
    for not_surplus in (None, "prod-worker-2", ids["prod-worker-1"]):
        held = create(**smaller, drained_node_id=not_surplus)
        assert not held.changed and pending(held) == ["prod-worker-2", "prod-worker-0"]

    assert pending(create(**smaller, drained_node_id=ids["prod-worker-2"])) == ["prod-worker-0"]
    assert pending(create(**smaller, drained_node_id=ids["prod-worker-0"])) == []
    assert servers(project).keys() == {"prod-control-plane-0", "prod-worker-1"}


def test_a_control_plane_node_stays_behind_the_load_balancer_and_first_in_the_inventory_until_it_is_drained(project):
    balanced = {**SMALL, "master_lb_enabled": True}
    create(**balanced, master_count=2)
    smaller = {**HELD, **balanced, "master_count": 1, "nodes_to_remove": "prod-control-plane-0"}

    def members():
        (pool,) = project.snapshot("pool").of("pool")
        return len(pool["members"])

    held = create(**smaller)

    assert not held.changed and "etcd" not in str(held.warnings) and members() == 2
    assert [host["name"] for host in held.hosts] == ["prod-control-plane-0", "prod-control-plane-1"]
    (node,) = as_result(held).values["pending_removals"]
    assert node["control_plane"]

    done = create(**smaller, drained_node_id=node["id"])

    assert members() == 1 and [host["name"] for host in done.hosts] == list(servers(project)) == [
        "prod-control-plane-1"
    ]


def test_no_node_is_offered_for_draining_when_one_of_them_must_stay(project):
    create(**{**SMALL, "node_count": 2})
    last = servers(project)["prod-worker-0"]["id"]
    project.rest.post("nova", f"/v2.1/servers/{last}/metadata", {"metadata": {"retain": "yes"}})

    with pytest.raises(Refusal, match=r"prod-worker-0 \S+ must stay"):
        attempt(**HELD)


def test_the_bastion_goes_without_the_tasks_but_not_in_the_same_run_as_a_node(project):
    public = {**HELD, "external_network": "public"}
    create(**{**public, "node_count": 1}, bastion_enabled=True)

    with pytest.raises(Refusal, match="bastion, through which before_remove_tasks reach prod-worker-0"):
        attempt(**public, bastion_enabled=False)
    done = create(**{**public, "node_count": 1}, bastion_enabled=False)

    assert pending(done) == []
    assert {host["name"] for host in done.hosts} == servers(project).keys() == {"prod-control-plane-0", "prod-worker-0"}


def test_magnum_refuses_the_tasks_by_name():
    with pytest.raises(Refusal, match="magnum backend cannot honour before_remove_tasks"):
        spec_of(cluster_backend="magnum", before_remove_tasks="drain.yml")


def test_a_server_that_never_came_up_is_replaced_without_the_tasks_and_one_that_failed_later_waits_for_them(fast):
    create(**{**SMALL, "node_count": 2})
    never, later = (servers(fast.project)[f"prod-worker-{number}"]["id"] for number in (0, 1))
    for server, launched in (
        (never, {"OS-SRV-USG:launched_at": None}),
        (later, {"OS-SRV-USG:launched_at": "2026-01-01"}),
    ):
        fast.edit(server, status="ERROR", **launched)

    outcome = create(**{**HELD, "node_count": 2})

    assert pending(outcome) == [] and never not in fast.ids() and len(servers(fast.project)) == 3
    assert pending(create(**{**HELD, "node_count": 1})) == ["prod-worker-1"] and later in fast.ids()


def test_a_drained_node_that_cannot_be_deleted_stays_in_the_inventory_and_no_other_is_offered(fast):
    create(**{**SMALL, "node_count": 2})
    before = servers(fast.project)
    fast.on("nova", "DELETE").answer(403)

    outcome = attempt(**HELD, drained_node_id=before["prod-worker-1"]["id"])

    assert outcome.failures and pending(outcome) == []
    assert {host["name"] for host in outcome.hosts} == servers(fast.project).keys() == before.keys()
