"""What ansible-playbook prints, asks and saves."""

import json
import re
import subprocess

import pexpect
import pytest
import yaml

from ansible_collections.clusterops.teardown.plugins.module_utils.core.text import moment
from tests.integration.fleet.product import ours
from tests.integration.roles.test_roles import run_plays
from tests.integration.teardown.runs import small
from tests.lab.clusters.capo import capo
from tests.lab.clusters.workloads import service
from tests.support.environment import BIN, ROOT, clean_environment

QUESTION = r"type the cluster's name \(prod\):"
JSON_CALLBACK = """
import json
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE = 2.0, "stdout"

    def v2_playbook_on_stats(self, stats):
        self._display.display(json.dumps(stats.custom.get("_run", {})))
"""


@pytest.fixture
def terminal(fast, tmp_path):
    """Starts delete_cluster.yml with teardown_confirm on a pseudo-terminal."""
    started = []

    def start(*arguments, **environment):
        argv = [str(ROOT / "playbooks/delete_cluster.yml"), "-e", "cluster_name=prod teardown_confirm=true", *arguments]
        colour = {"ANSIBLE_NOCOLOR": None, "NO_COLOR": None, "TERM": "xterm"}
        env = clean_environment(tmp_path / "home", {**fast.project.env, **colour, **environment})
        started.append(pexpect.spawn(str(BIN / "ansible-playbook"), argv, 240, cwd=tmp_path, env=env, encoding="utf-8"))
        started[-1].delaybeforesend = 0.5  # Ansible discards what is typed before it starts to read
        return started[-1]

    yield start
    for child in started:
        child.close(force=True)


def ending(child):
    child.expect(pexpect.EOF)
    child.close()
    print(child.before)
    return child.exitstatus, " ".join(child.before.split())


def test_typing_the_name_applies_the_plan_that_was_shown_and_no_more(fast, terminal, tmp_path):
    prod = small(fast.build)
    child = terminal("-e", "report_path=report.json")

    child.expect(QUESTION)
    assert re.search(r"\x1b\[0;31m  - network .* with 1 subnet", child.before) and fast.writes() == []
    late = fast.build.image("late", tags=["cluster-owner=default:prod"])
    child.sendline("prod")

    status, text = ending(child)
    assert status != 0 and "The approved plan does not list image late" in text
    assert late in fast.ids() and not prod.ids & fast.ids()
    assert json.loads((tmp_path / "report.json").read_text())["run"]["plan_checksum"].startswith("sha256:")


@pytest.mark.parametrize("keys", ["yes\r", pytest.param("\x03", marks=pytest.mark.long)])
def test_any_other_answer_deletes_nothing_and_runs_no_task_of_the_users(fast, terminal, tmp_path, keys):
    small(fast.build)
    (tmp_path / "drain.yml").write_text("- debug: {msg: draining}")
    child = terminal("-e", "report_path=report.json before_delete_tasks=drain.yml")

    child.expect(QUESTION)
    shown = child.before
    child.send(keys)

    status, text = ending(child)
    assert status != 0 and "you did not type prod" in text and "draining" not in shown + text
    assert fast.writes() == []
    assert "no plan was confirmed" in json.loads((tmp_path / "report.json").read_text())["refused"]


@pytest.mark.long
def test_the_pseudo_terminal_of_an_awx_job_is_not_asked(fast, terminal):
    small(fast.build)

    status, text = ending(terminal("-e", "awx_job_id=7"))

    assert status != 0 and "no terminal" in text and fast.writes() == []


def test_without_a_terminal_it_refuses(fast, playbook):
    small(fast.build)

    run = playbook("delete_cluster.yml", env=fast.project.env, cluster_name="prod", teardown_confirm="Yes")

    assert run.rc != 0 and "no terminal" in run.text and fast.writes() == []


@pytest.mark.long
def test_a_confirmation_does_not_replace_a_required_plan(fast, terminal):
    small(fast.build)

    status, text = ending(terminal("-e", "require_approved_plan=true"))

    assert status != 0 and "There is no approved_plan" in text and fast.writes() == []


def test_an_auditor_can_tell_who_deleted_what_when_where_how_and_under_which_plan(fast, playbook, tmp_path):
    prod, project = small(fast.build), fast.project
    hostile = "{{ 7*7 }} \x1b[2J"
    image = fast.build.image(hostile, tags=["cluster-owner=default:prod"])
    given = {"openstack_cloud": project.cloud_entry, "cluster_name": "prod", "change_reference": "CHG-4711"}
    (tmp_path / "callbacks").mkdir()
    (tmp_path / "callbacks/as_json.py").write_text(JSON_CALLBACK)
    as_json = {"ANSIBLE_CALLBACK_PLUGINS": tmp_path / "callbacks", "ANSIBLE_STDOUT_CALLBACK": "as_json"}
    (tmp_path / "variables.json").write_text(json.dumps({**given, "plan_path": "plan.json", "awx_job_id": 11}))
    argv = [BIN / "ansible-playbook", ROOT / "playbooks/delete_cluster.yml", "--check", "-e", "@variables.json"]

    preview = subprocess.run(
        argv, cwd=tmp_path, env=clean_environment(tmp_path, as_json), input="", capture_output=True, text=True
    )

    published, plan = json.loads(preview.stdout), json.loads((tmp_path / "plan.json").read_text())
    assert published["approved_plan"] == plan and "\nWill be deleted (4)\n" in preview.stderr
    (kept_by_awx,) = published["teardown_reports"].values()
    assert kept_by_awx["run"]["plan_checksum"] == plan["checksum"]
    assert hostile in [resource["name"] for resource in kept_by_awx["resources"]]

    awx = {"awx_job_id": 12, "awx_workflow_job_id": 10, "awx_user_name": "requester", "awx_job_launch_type": "workflow"}
    both = f"{tmp_path}/r.json, {tmp_path}/r.html"
    done = playbook("delete_cluster.yml", verbosity=1, approved_plan=plan, report_path=both, **given, **awx)

    text, page = (tmp_path / "r.json").read_text(), (tmp_path / "r.html").read_text()
    report = json.loads(text)
    run = report["run"]
    assert {each["id"] for each in report["resources"]} == {image, prod.network, prod.subnet, prod.cp_0_port}
    assert (done.rc, report["summary"]["deleted"], image in fast.ids()) == (0, 4, False)
    assert (run["user"], run["project_name"]) == (project.cloud_entry["auth"]["username"], project.name)
    assert run["local_user"] and (run["awx"]["job_id"], run["awx"]["launched_by"]) == ("12", "requester")
    assert moment(plan["created_at"]) <= moment(run["started_at"]) <= moment(run["ended_at"])
    assert (run["plan_checksum"], run["change_reference"]) == (plan["checksum"], "CHG-4711")
    assert run["version"] == yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
    assert run["options"].items() >= {"delete_volumes": False, "floating_ip_mode": "auto"}.items()
    assert report["places"]["openstack"]["project"] == project.id
    assert all(fact in page for fact in ("requester, in AWX job 12 of workflow job 10", plan["checksum"], "CHG-4711"))
    assert project.password not in text + page + done.output + preview.stdout + preview.stderr
    assert "{{ 7*7 }} \\x1b[2J" in done.output and "\x1b" not in done.output + preview.stderr
    assert f"({prod.network})" in done.output and "evidence: " in done.output and '"evidence"' not in done.output


def test_two_clusters_never_share_a_report_or_a_plan(fast, playbook, tmp_path):
    ours(fast.build, "a"), ours(fast.build, "b")

    def previewing(name, **paths):
        role = {"include_role": {"name": "clusterops.teardown.teardown"}, "vars": {"cluster_name": name, **paths}}
        return {"block": [role], "rescue": [{"debug": {"msg": "refused: {{ ansible_failed_result.msg }}"}}]}

    tasks = [
        previewing("a", report_path="r.json", plan_path="plan.json"),
        previewing("b", report_path=["b.html", "./r.json"]),
        previewing("b", plan_path="plan.json"),
        previewing("b", report_path="r.json", retian_ids="x"),
        previewing("b"),
    ]
    fast.project.env["ANSIBLE_SHOW_CUSTOM_STATS"] = "1"

    run = run_plays(playbook, fast.project, {"jump": {}}, {"hosts": "jump", "tasks": tasks}, check=True)

    assert [json.loads((tmp_path / name).read_text())["cluster"]["name"] for name in ("r.json", "plan.json")] == [
        "a"
    ] * 2
    for option in ("report_path", "plan_path"):
        assert re.search(rf"refused: {option}: this run has already used \S+ for cluster a of host jump", run.text)
    plans = json.loads(run.output.partition("RUN:")[2])["approved_plan_by_cluster"]
    assert {key: plan["cluster"]["name"] for key, plan in plans.items()} == {"jump:a": "a", "jump:b": "b"}


@pytest.mark.long
def test_each_host_applies_its_own_published_plan(fast, playbook, tmp_path):
    networks = {ours(fast.build, "a"), ours(fast.build, "b")}
    hosts = {name: {"cluster_name": name} for name in "ab"}
    play = {"hosts": "all", "roles": ["clusterops.teardown.teardown"]}
    fast.project.env["ANSIBLE_SHOW_CUSTOM_STATS"] = "1"
    published = json.loads(run_plays(playbook, fast.project, hosts, play, check=True).output.partition("RUN:")[2])
    site, inventory = playbook.folder / "plays/site.yml", playbook.folder / "hosts.json"

    run = playbook(site, env=fast.project.env, args=["-i", inventory], require_approved_plan=True, **published)

    assert run.rc == 0 and not networks & fast.ids()


def test_a_failing_preview_fits_one_screen_from_its_plan_on_and_names_the_cause_once(fast, playbook):
    prod = capo(fast.build, "prod", control_planes=3, workers=7, root_volumes=True)
    service(fast.build, "prod", prod.subnet, node_ports=[prod.worker_0_port], security_group=True)
    port = fast.build.port(prod.network, "billing-db-0", port_security_enabled=False)

    run = playbook("delete_cluster.yml", env=fast.project.env, cluster_name="prod", check=True)

    lines = run.output[run.output.index("Cluster default/prod") :].splitlines()
    assert run.rc != 0 and (run.output.count("billing-db-0"), run.output.count(port)) == (1, 1)
    assert sum(len(line) // 121 + 1 for line in lines) < 40
    assert run.output.count("would be incomplete") == 1


def test_the_question_leaves_a_json_callbacks_output_whole(fast, tmp_path):
    prod = small(fast.build)
    (tmp_path / "as_json.py").write_text(JSON_CALLBACK)
    as_json = {"ANSIBLE_CALLBACK_PLUGINS": tmp_path, "ANSIBLE_STDOUT_CALLBACK": "as_json"}
    command = f"ansible-playbook {ROOT}/playbooks/delete_cluster.yml -e cluster_name=prod -e teardown_confirm=true"
    env = clean_environment(tmp_path / "home", {**fast.project.env, **as_json})

    with pexpect.spawn(
        "/bin/sh", ["-c", f"{command} > out.json"], 240, cwd=tmp_path, env=env, encoding="utf-8"
    ) as child:
        child.expect(QUESTION)
        assert "Will be deleted" in child.before and fast.writes() == []
        child.sendline("prod")
        status, _ = ending(child)

    assert status == 0 and not prod.ids & fast.ids()
    assert json.loads((tmp_path / "out.json").read_text()) == {}
