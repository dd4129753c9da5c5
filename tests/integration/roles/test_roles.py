"""The roles teardown and create, in a user's own plays and inventory."""

import json

import pytest

from tests.integration.create.clusters import LEAST, PRIVATE, servers
from tests.integration.fleet.product import ours

# Nothing can run on these hosts: a role that used their connection, Python or sudo would fail.
UNUSABLE = {
    "ansible_connection": "ssh",
    "ansible_ssh_executable": "/bin/false",
    "ansible_python_interpreter": "/no/such/python",
    "ansible_become": True,
    "ansible_become_exe": "/bin/false",
}


def run_plays(playbook, project, hosts, *plays, **options):
    (playbook.folder / "plays").mkdir()
    inventory, site = playbook.folder / "hosts.json", playbook.folder / "plays/site.yml"
    inventory.write_text(json.dumps({"all": {"vars": UNUSABLE, "hosts": hosts}}))
    site.write_text(json.dumps([{"gather_facts": False, **play} for play in plays]))
    return playbook(site, env=project.env, args=["-i", inventory], cwd=playbook.folder, **options)


def rescued(role, **keywords):
    note = {"debug": {"msg": "rescued {{ inventory_hostname }}: {{ ansible_failed_result.msg }}"}}
    return {"block": [{"include_role": {"name": f"clusterops.teardown.{role}"}, **keywords}], "rescue": [note]}


def test_teardown_runs_in_a_loop_runs_the_users_tasks_and_fails_into_a_rescue(fast, playbook, tmp_path):
    project, build = fast.project, fast.build
    ours(build, "a"), ours(build, "b")
    staying = {ours(build, "safe", "cluster-protected"), ours(build, "later"), stuck := ours(build, "stuck")}
    staying.add(build.port(stuck, "theirs", port_security_enabled=False))
    (tmp_path / "drain.yml").write_text("- debug: {msg: 'draining {{ cluster_name }}'}")
    each = {"cluster_name": "{{ item }}", "report_path": "{{ item }}.json", "before_delete_tasks": "drain.yml"}
    tasks = [
        rescued("teardown", loop="{{ cluster_names }}", vars=each),
        rescued("teardown", vars={"cluster_name": "stuck"}),
        rescued("teardown", vars={"cluster_name": "later", "retian_ids": "x"}),
    ]
    hosts = {"jump": {"cluster_names": ["a", "b", "safe", "later"]}}

    run = run_plays(playbook, project, hosts, {"hosts": "jump", "tasks": tasks})

    assert (run.rc, set(project.snapshot())) == (0, staying)
    assert [run.output.count(f"draining {name}") for name in ("a", "b", "safe")] == [1, 1, 0]
    assert all(json.loads((tmp_path / f"{name}.json").read_text())["complete"] for name in "ab")
    protected, incomplete, misspelt = run.text.split("rescued jump: ")[1:]
    assert "cluster-protected" in protected.partition("TASK")[0]
    assert "Port theirs" in protected and "cluster stuck is incomplete" in incomplete.partition("TASK")[0]
    assert "Did you mean retain_ids?" in misspelt


def test_the_roles_that_used_to_surround_teardown_repeat_nothing(fast, playbook, tmp_path):
    project, build = fast.project, fast.build
    ours(build, "a")
    protected = ours(build, "safe", "cluster-protected")
    (tmp_path / "drain.yml").write_text("- debug: {msg: 'draining {{ cluster_name }}'}")
    roles = [f"clusterops.teardown.{name}" for name in ("before_delete", "teardown", "report")]
    hosts = {"a": {"cluster_name": "a", "before_delete_tasks": "drain.yml"}, "safe": {"cluster_name": "safe"}}

    run = run_plays(playbook, project, hosts, {"hosts": "a", "roles": roles}, {"hosts": "safe", "roles": roles[1:2]})

    assert (run.output.count("draining a"), run.output.count("Cluster a")) == (1, 1)
    assert run.rc != 0 and "fatal: [safe]" in run.output
    assert set(project.snapshot()) == {protected}


@pytest.mark.long
def test_create_builds_each_hosts_cluster_and_fails_into_a_rescue(fast, playbook, tmp_path):
    project = fast.project
    hosts = {"first": {"names": ["a"]}, "second": {"names": ["a", "b"]}}
    tasks = [
        rescued("create", loop="{{ names }}", vars={"cluster_name": "{{ item }}"}),
        rescued("create", vars={"cluster_name": "c", "master_cout": 3}),
        {"debug": {"msg": "nodes: {{ groups.kube_control_plane | sort | join(' ') }}."}},
    ]

    run = run_plays(playbook, project, hosts, {"hosts": "all", "tasks": tasks}, **{**LEAST, **PRIVATE})

    assert (run.rc, len(project.snapshot("server"))) == (0, 2)
    assert f"nodes: {' '.join(sorted(servers(project)))}." in run.output
    assert "Did you mean master_count?" in run.text.partition("rescued first: ")[2]
    assert sorted(path.name for path in tmp_path.glob("*-inventory.yml")) == ["a-inventory.yml", "b-inventory.yml"]
