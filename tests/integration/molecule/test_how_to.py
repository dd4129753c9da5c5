"""Runs the real molecule on the files and commands of docs/molecule.md, in a repository outside this one."""

import re
import shlex
import subprocess
from datetime import timedelta

import pytest

from tests.integration.create.clusters import PRIVATE, SMALL, create, servers
from tests.integration.molecule.clocks import move_clock
from tests.integration.molecule.role import CI_JOBS, Role, commit_all, git
from tests.lab.awx.jobs import copy_repository
from tests.support import processes
from tests.support.doc_examples import installed_in
from tests.support.processes import wait_until

pytestmark = pytest.mark.fast_tier

GITLAB = {"CI_JOB_ID": "11", "CI_PIPELINE_ID": "7", "CI_PROJECT_NAME": "ansible-role-nginx"}


@pytest.fixture(scope="module")
def collection_url(tmp_path_factory):
    folder = copy_repository(tmp_path_factory.mktemp("collection") / "teardown")
    commit_all(folder)
    return f"git+file://{folder}"


@pytest.fixture
def new_role(project, ssh, tmp_path):
    """Makes a checkout on a machine of its own, where the collection is installed already."""
    installed = installed_in(tmp_path / "installed")
    return lambda machine, **env: Role(tmp_path / machine, project.cloud_entry, **ssh.env, **installed, **env)


def configured(ssh):
    """The groups of each host on which the role ran."""
    found = (re.match(r"\w+: configure (\S+) (\S+)", command) for command in ssh.commands)
    return {each[1]: set(each[2].split(",")) for each in found if each}


def test_molecule_test_converges_on_the_nodes_and_leaves_nothing(project, ssh, collection_url, tmp_path):
    role = Role(tmp_path / "runner", project.cloud_entry, collection_url, **ssh.env, **GITLAB)
    before, ssh.refusals = project.snapshot(), 1

    (command,) = CI_JOBS["molecule"]["script"]
    run = role.run(command)

    assert run.rc == 0
    (name,) = set(re.findall(r"Cluster (molecule-nginx-default-[0-9a-f]{10})\b", run.output))
    assert configured(ssh) == {
        f"{name}-control-plane-0": {"kube_control_plane", "etcd", "k8s_cluster", "molecule_cluster"},
        f"{name}-worker-0": {"kube_node", "node_group_worker", "k8s_cluster", "molecule_cluster"},
    }
    assert ssh.commands[:2] == ["node: exit 0"] * 2 and ssh.hops >= len(ssh.commands) == 6
    assert project.snapshot() == before
    assert git(role.path, "status", "--porcelain", "--ignored") == ""
    assert role.private_keys() == [] and list(role.home.rglob("inventory/cluster.yml")) == []


@pytest.mark.long
def test_the_reaper_job_deletes_the_cluster_of_a_killed_job_once_it_expires(
    project, proxy, ssh, collection_url, tmp_path
):
    cloud = proxy.cloud_entry
    job, reaper = (Role(tmp_path / name, cloud, collection_url, **ssh.env, **GITLAB) for name in ("job", "reaper"))
    before, run = project.snapshot(), job.start("molecule test")
    wait_until(lambda: configured(ssh) or run.rc is not None, "converge to begin", timeout=600)
    processes.stop(run.process)
    install, reap = CI_JOBS["reap"]["script"]

    assert reaper.run(install).rc == reaper.run(reap).rc == 0 and len(servers(project)) == 3
    move_clock(proxy, timedelta(hours=4, minutes=1))
    assert reaper.run(reap).rc == 0 and project.snapshot() == before


@pytest.mark.long
def test_platforms_name_the_nodes_login_reaches_them_and_another_machine_destroys(project, ssh, new_role):
    first, second, before = new_role("first machine", **GITLAB), new_role("second", **GITLAB), project.snapshot()
    platforms = [{"name": "web", "groups": ["kube_node", "mine"]}, {"name": "instance"}]
    first.configure({"master_lb_enabled": False}, platforms=platforms)

    assert first.run("molecule converge").rc == 0

    assert configured(ssh).keys() == {"web", "instance"} and len(servers(project)) == 2
    assert {"mine", "kube_node"} <= configured(ssh)["web"] and "etcd" in configured(ssh)["instance"]
    hops = ssh.hops
    # `script` gives molecule the terminal that it asks for.
    login = ["script", "-qec", shlex.join(["molecule", "login", "--host", "web"]), "/dev/null"]
    subprocess.run(login, cwd=first.path, env=first.env, input=b"", check=True)
    assert (ssh.commands[-1], ssh.hops) == ("node: a shell", hops + 1)
    assert second.run(*CI_JOBS["molecule"]["after_script"]).rc == 0 and project.snapshot() == before


@pytest.mark.long
def test_molecule_test_stops_before_it_touches_a_real_cluster_of_that_name(project, new_role):
    create(**PRIVATE)
    role, before = new_role("laptop"), project.snapshot()
    role.configure({"cluster_name": "prod"})

    run = role.run("molecule test")

    assert run.rc != 0 and "Cluster prod exists, and molecule did not make its" in run.text
    assert project.snapshot() == before


@pytest.mark.long
def test_a_login_that_fails_is_explained_and_the_cluster_still_goes(project, ssh, new_role):
    role, before = new_role("laptop"), project.snapshot()
    role.configure({**SMALL, "ssh_user": "centos", "wait_for_ssh_timeout": 1})

    run = role.run("molecule test")

    assert run.rc != 0 and re.search(r"did not accept an SSH login.*Permission denied.*Set ssh_user", run.text)
    assert ssh.commands == [] and project.snapshot() == before and role.private_keys() == []


@pytest.mark.long
def test_a_second_job_does_not_use_the_ephemeral_folder_of_one_that_runs(project, ssh, new_role, tmp_path):
    role, gate = new_role("shared-runner", CI_PIPELINE_ID="7"), tmp_path / "gate"
    role.configure(SMALL, scenario={"test_sequence": ["destroy", "create", "prepare", "converge", "destroy"]})
    role.write("molecule/default/prepare.yml", f"- {{hosts: localhost, tasks: [wait_for: {{path: {gate}}}]}}")
    first = role.start("molecule test", CI_JOB_ID="1")
    wait_until(lambda: ssh.commands or first.rc is not None, "the first job's create", timeout=600)

    second = role.run("molecule test", CI_JOB_ID="2")

    gate.touch()
    assert second.rc != 0 and "give each job its own MOLECULE_EPHEMERAL_DIRECTORY" in second.text
    assert first.wait().rc == 0 and len(configured(ssh)) == 1 and servers(project) == {}


@pytest.mark.long
def test_of_two_jobs_with_one_name_neither_deletes_the_others_cluster_and_a_later_stage_does(project, ssh, new_role):
    first, second, later = (new_role(f"runner {id}", **{**GITLAB, "CI_JOB_ID": id}) for id in "123")
    for role in (first, second, later):
        role.configure({**SMALL, "cluster_name": "nginx-7"})
    empty = project.snapshot()

    assert first.run("molecule create").rc == 0

    before = project.snapshot()
    for command in (*CI_JOBS["molecule"]["script"], *CI_JOBS["molecule"]["after_script"]):
        run = second.run(command)
        assert run.rc != 0 and "belongs to another job" in run.text and project.snapshot() == before
    assert later.run("molecule destroy").rc == 0 and project.snapshot() == empty


@pytest.mark.long
def test_the_pages_verify_fails_when_there_is_no_cluster(new_role):
    run = new_role("laptop").run("molecule verify")
    assert run.rc != 0 and "The scenario has no host in molecule_cluster" in run.text
