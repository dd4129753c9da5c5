"""Runs the playbook as users install it, with input as they type it."""

import json
import os
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from tests.integration.teardown.runs import small
from tests.support.environment import BIN, ROOT, clean_environment
from tests.support.processes import wait_until

pytestmark = pytest.mark.fast_tier

ARGUMENTS = ["-e", "cluster_name=prod", "-e", "openstack_cloud=lab"]
ALONE = {"ANSIBLE_COLLECTIONS_PATH": None}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a fresh git repository, with nothing built."""
    folder = tmp_path_factory.mktemp("repository")
    listed = subprocess.check_output(["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in filter(None, listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "test"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


def galaxy(tmp_path, *arguments):
    environment = clean_environment(tmp_path / "home", ALONE)
    argv = [BIN / "ansible-galaxy", "collection", *arguments]
    subprocess.run(argv, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, check=True)


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_installed_it_runs_by_name_from_a_folder_with_only_a_clouds_yaml(
    project, build, playbook, repository, tmp_path, source
):
    small(build)
    if source == "tarball":
        galaxy(tmp_path, "build", repository)
    galaxy(tmp_path, "install", next(tmp_path.glob("*.tar.gz"), f"git+file://{repository}"))
    shutil.copy(project.clouds_yaml, tmp_path / "clouds.yaml")

    run = playbook(
        "clusterops.teardown.delete_cluster", args=ARGUMENTS, env=ALONE, cwd=tmp_path, report_path="out.json"
    )

    assert (run.rc, run.report["complete"]) == (0, True)
    assert project.snapshot().names() == []


def test_it_runs_in_a_checkouts_playbooks_folder_with_survey_answers_and_the_users_tasks(
    project, build, playbook, repository, tmp_path
):
    prod = small(build)
    tasks = [
        {"ansible.builtin.copy": {"dest": str(tmp_path / "seen"), "content": "{{ before_delete_preview.report }}"}}
    ]
    (tmp_path / "drain.yml").write_text(json.dumps(tasks))
    answers = {"delete_volumes": "", "teardown_timeout": " 600 ", "floating_ip_mode": "Auto", "retain_tags": ""}
    answers |= {"retain_ids": f"{prod.network}\r\n", "before_delete_tasks": str(tmp_path / "drain.yml")}
    place = {"env": {**project.env, **ALONE}, "cwd": repository / "playbooks"}

    run = playbook("delete_cluster.yml", args=ARGUMENTS, **place, **answers)

    assert run.rc == 0
    assert prod.cp_0_port in (tmp_path / "seen").read_text()
    assert project.snapshot().keys() == prod.ids - {prod.cp_0_port}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"retain_id": "a"}, "Did you mean retain_ids?"),
        ({"dry_run": "true"}, "Did you mean --check"),
        ({"ansible_check_mode": True}, "Did you mean --check"),
        ({"args": ["--limit", "dev"]}, "runs on localhost, which --limit dev leaves out"),
        ({"args": ["-e", '{"cluster_name": 1.10}']}, "cluster_name was read as the number 1.1"),
        ({"args": ["-e", "retain_ids=a, b"]}, "contains a space"),
        ({"retain_ids": "{{ no_such_variable }}"}, "no_such_variable"),
        ({"before_delete_tasks": "missing.yml"}, "missing.yml, which is not a file"),
    ],
    ids=["misspelt", "dry_run", "ansible_check_mode", "limit", "number", "cut at a space", "undefined", "no task file"],
)
def test_a_slip_that_would_drop_a_protection_stops_the_run(fast, playbook, given, cause):
    fast.build.floating_ip(description="cluster-owner=prod")

    run = playbook("delete_cluster.yml", env=fast.env, cluster_name="prod", **given)

    assert run.rc != 0
    assert cause in run.text
    assert fast.writes() == []
    assert "no_such_variable" in cause or run.report["refused"]


def test_names_from_the_cloud_stay_text_in_a_run_that_fails_after_writing_its_report(project, build, playbook):
    prod, names = small(build, control_planes=0), ["{{ 7*7 }}", "\x1b[2Jwiped", "<b>bold</b>"]
    for name in names:
        build.image(name, tags=["cluster-owner=prod"])
    build.port(prod.network, names[0])

    run = playbook("delete_cluster.yml", env=project.env, cluster_name="prod", diff=True)

    assert run.rc != 0
    assert {e["name"] for e in run.report["resources"] if e["outcome"] == "deleted"} == set(names)
    assert "\x1b" not in run.output
    assert r"deleted image \x1b[2Jwiped" in run.output
    assert "Port {{ 7*7 }} (" in run.text.partition("Needs your action")[2]
    assert "port 49" not in run.text.lower()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_progress_is_live_and_nothing_goes_on_deleting_once_the_playbook_is_stopped(
    project, build, playbook, proxy, how
):
    prod, resume = small(build), threading.Event()
    held = proxy.on("neutron", "GET", f"/networks/{prod.network}").before(lambda _: resume.wait(300))

    run = playbook.start("delete_cluster.yml", env=proxy.env, cluster_name="prod")
    wait_until(lambda: held.hits and "deleted port prod-cp-0-0" in run.output, "live progress", timeout=120)
    family = descendants(run.process.pid)
    run.process.send_signal(how)
    run.process.wait(60)
    threading.Timer(2, resume.set).start()
    wait_until(lambda: not any(map(is_running, family)), "the module to end", timeout=120)

    assert family
    assert prod.network in project.snapshot("network")
    outcomes = {resource["name"]: resource["outcome"] for resource in run.report["resources"]}
    assert run.report["interrupted"] and outcomes["prod-cp-0-0"] == "deleted"
    assert [each["outcome"] != "deleted" for each in run.report["resources"] if each["id"] == prod.network] == [True]


def process_fields(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()
    except OSError:
        return ["Z", "0"]


def is_running(pid):
    return process_fields(pid)[0] != "Z"


def descendants(pid):
    children = [int(p.name) for p in Path("/proc").glob("[0-9]*") if process_fields(p.name)[1] == str(pid)]
    return [*children, *(grandchild for child in children for grandchild in descendants(child))]


@pytest.mark.parametrize("where", ["fast", pytest.param("lab", marks=[pytest.mark.real_services, pytest.mark.long])])
def test_the_molecule_scenario(project, molecule, where):
    project.forbid_floating_ip_delete()

    assert molecule("delete_cluster", env={**project.env, "OS_CLOUD": "lab"}).rc == 0

    assert any(write.method == "POST" and write.path.endswith("/servers") for write in project.writes())
    (address,) = project.snapshot().values()
    assert address["kind"] == "floating_ip" and "cluster-released=prod" in address["tags"]


def test_the_module_through_pytest_ansible(project, build, ansible_adhoc, monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}:{os.defpath}")
    small(build)
    localhost = ansible_adhoc(inventory="localhost,", host_pattern="localhost", connection="local").localhost
    teardown = getattr(localhost, "clusterops.teardown.cluster_teardown")

    results = [teardown(cluster_name="prod", openstack_cloud=project.cloud_entry)["localhost"] for _ in range(2)]

    assert [result["changed"] for result in results] == [True, False]
    assert project.snapshot().names() == []
