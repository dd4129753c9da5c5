from __future__ import annotations

import json
import subprocess

import pytest

from tests.integration.fleet.product import EXPIRED, UNEXPIRED, capo, network, ours
from tests.support.doc_examples import block, run_example
from tests.support.environment import BIN, clean_environment

pytestmark = pytest.mark.fast_tier


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "ci.clusters.yml"
    path.write_text(block("fleet.md", "plugin: clusterops"))
    return path


def listed(source, project):
    env = clean_environment(source.parent / "home", {**project.env, "ANSIBLE_INVENTORY_UNPARSED_FAILED": "true"})
    argv = [BIN / "ansible-inventory", "--list", "--inventory", source]
    return subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def with_cache(source):
    cache = f"cache: true\ncache_plugin: ansible.builtin.jsonfile\ncache_connection: {source.parent / 'cache'}\n"
    source.write_text(source.read_text() + cache)


def test_each_cluster_is_a_host_in_its_groups_with_no_secret(project, build, source):
    capo(build, "team", "prod", EXPIRED), ours(build, "ci-1"), ours(build, "localhost")
    build.floating_ip(tags=["cluster-owner=ci-1"])
    source.write_text(f"{source.read_text()}openstack_cloud: {json.dumps(project.cloud_entry)}\n")
    with_cache(source)

    ran = listed(source, project)

    inventory = json.loads(ran.stdout)
    hosts = inventory["_meta"]["hostvars"]
    assert len(hosts) == 3 and "localhost" not in hosts
    assert inventory["maker_capo"]["hosts"] == inventory["state_expired"]["hosts"] == ["team.prod"]
    assert inventory["with_addresses"]["hosts"] == ["ci-1"]
    assert set(inventory[f"project_{project.name.replace('-', '_')}"]["hosts"]) == set(hosts)
    assert (hosts["ci-1"]["delete_volumes"], hosts["team.prod"]["delete_volumes"]) == (True, False)
    (cached,) = (source.parent / "cache").iterdir()
    assert project.password not in ran.stdout + cached.read_text()


def test_with_a_list_of_projects_a_host_is_named_for_its_project_and_gets_only_that_one(project, build, source):
    ours(build, "ci-1")
    source.write_text(f"{source.read_text()}openstack_projects: [{project.name}]\n")
    if hasattr(project, "fast"):
        only = {"projects": [{"id": project.id, "name": project.name}]}
        project.fast.on("keystone", "GET", "/auth/projects").answer(200, only)

    hosts = json.loads(listed(source, project).stdout)["_meta"]["hostvars"]

    host = hosts[f"{project.name}.ci-1"]
    assert project.id in json.dumps(host["openstack_project"])
    assert "openstack_projects" not in host and "gives_back" not in host["cluster_facts"]
    assert not [request for request in project.requests() if "quota" in request.path or "/pools" in request.path]


def test_a_misspelt_option_is_refused(project, source):
    source.write_text(source.read_text() + "openstack_clod: other\n")

    ran = listed(source, project)

    assert ran.returncode != 0 and "openstack_clod" in ran.stderr
    assert project.requests() == []


def test_reaping_an_inventory_fails_when_a_source_does_and_says_when_nothing_is_due(project, build, playbook, source):
    made = [ours(build, "old", EXPIRED), ours(build, "leased", UNEXPIRED)]
    entry = {**project.cloud_entry, "auth": {**project.cloud_entry["auth"], "password": "wrong"}}
    wrong = source.with_name("wrong.clusters.yml")
    wrong.write_text(json.dumps({"plugin": "clusterops.teardown.clusters", "openstack_cloud": entry}))
    arguments = [["-i", wrong], ["-i", wrong, "-i", source], ["-i", source, "--limit", "leased"]]
    arguments.append(["-i", source, "-e", "report_path=all.json"])

    runs = [playbook.start("reap_inventory.yml", env=project.env, reap=True, args=args) for args in arguments]

    *failed, idle, one_file = [run.wait() for run in runs]
    assert all(run.rc != 0 and "could not be listed" in run.text for run in failed)
    assert one_file.rc != 0 and "would overwrite the others' report" in one_file.text
    assert idle.rc == 0 and "No cluster of the inventory within --limit has expired" in idle.text
    assert set(project.snapshot()) == set(made)


def test_two_slices_at_the_same_time_take_exactly_the_expired_ones(project, build, playbook, source):
    capo(build, "b", "prod"), ours(build, "leased", UNEXPIRED), ours(build, "safe", EXPIRED, "cluster-protected")
    staying = project.snapshot()
    capo(build, "a", "prod", EXPIRED), ours(build, "old", EXPIRED), ours(build, "older", EXPIRED)
    hosts = sorted(json.loads(listed(source, project).stdout)["_meta"]["hostvars"])

    # AWX sorts the hosts by name and assigns them to job slices in turn.
    limits = [["--inventory", source, "--limit", ",".join(hosts[number::2])] for number in (0, 1)]
    slices = [playbook.start("reap_inventory.yml", env=project.env, reap=True, args=limit) for limit in limits]

    assert [run.wait().rc for run in slices] == [0, 0]
    assert sorted(run.changed for run in slices) == [1, 2]
    assert project.snapshot() == staying


def test_a_cached_inventory_asks_nothing_and_cannot_cost_a_renewed_cluster(project, build, playbook, source):
    renewed = ours(build, "renewed", EXPIRED)
    ours(build, "old", EXPIRED)
    with_cache(source)
    first = listed(source, project)
    build.tag("networks", renewed, UNEXPIRED)
    asked = len(project.requests())
    assert json.loads(listed(source, project).stdout) == json.loads(first.stdout)
    assert len(project.requests()) == asked

    run = run_example(playbook, "fleet.md", "--forks", env=project.env)

    assert run.rc == 0 and "does not expire until 2999" in run.text
    assert set(project.snapshot()) == {renewed}


def test_the_manuals_play_deletes_the_remnants_and_a_name_is_never_a_template(project, build, playbook, source):
    kept = ours(build, "kept", "retain")
    capo(build, "team", "prod"), network(build, "odd", "cluster-owner={{1+1}}")
    # Deleting a remnant's inventory host must not delete a running cluster of the same name.
    live = build.server("shop-master-0", metadata={"openshiftClusterID": "shop-x7k2p"})
    build.floating_ip(description="Floating IP for Kubernetes external service default/web from cluster shop")
    play = source.with_name("play.yml")
    play.write_text(block("fleet.md", "hosts: state_remnant"))

    assert playbook(play, env=project.env, args=["--inventory", source], floating_ip_mode="delete").rc == 0
    assert set(project.snapshot()) == {kept, live}
