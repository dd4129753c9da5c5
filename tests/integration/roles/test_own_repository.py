"""Runs the files and commands of docs/own-repository.md."""

import json
import re
import shlex
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.integration.create.clusters import LEAST, servers
from tests.integration.fleet.product import ours
from tests.support import processes
from tests.support.doc_examples import block, run_example
from tests.support.environment import BIN, ROOT, clean_environment
from tests.support.jump_host import jump_host

PAGE = "own-repository.md"
SOCKS_PORT = "1080"


@pytest.fixture
def socks_port():
    return processes.free_port()


@pytest.fixture
def run(fast, playbook, tmp_path, socks_port):
    """Saves the page's files, with this cloud's names in place of the page's. Returns a runner of its commands."""
    names = {"ubuntu-24.04": LEAST["image"], "m1.large": LEAST["flavor"], "your-password": fast.project.password}
    for path, text in re.findall(r"^```\w+\n# (\S+)\n(.*?)^```", (ROOT / "docs" / PAGE).read_text(), re.M | re.S):
        for theirs, here in {SOCKS_PORT: str(socks_port), **names}.items():
            text = text.replace(theirs, here)
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    entry = fast.project.cloud_entry
    auth = {name: value for name, value in entry["auth"].items() if name != "password"}
    (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"production": {**entry, "auth": auth}}}))
    (tmp_path / ".vault-password").write_text("opens-the-vault\n")
    command, *args = shlex.split(block(PAGE, "ansible-vault"))
    env = clean_environment(tmp_path / "home")
    subprocess.run([BIN / command, *args], cwd=tmp_path, env=env, input=b"", capture_output=True, check=True)
    return lambda holding, **variables: run_example(playbook, PAGE, holding, **variables)


@pytest.mark.long
def test_tags_and_limit_choose_what_happens_to_which_cluster_and_a_rescue_gets_the_cause(fast, run, tmp_path):
    edge = ours(fast.build, "edge")

    made = run("--tags create")

    nodes = {"prod-control-plane-0", "prod-worker-0", "prod-worker-1", "staging-control-plane-0", "staging-worker-0"}
    assert (made.rc, set(servers(fast.project))) == (0, nodes)

    writes = len(fast.writes())
    preview = run("--check")
    assert (preview.rc, len(fast.writes())) == (0, writes)
    assert "Cluster staging" in preview.output and "Cluster prod" not in preview.output

    (network,) = [each["id"] for each in fast.snapshot("network").values() if each["name"] == "prod-network"]
    port = fast.build.port(network, "billing-db-0", port_security_enabled=False)
    (tmp_path / "drain.yml").write_text("- copy: {dest: 'drained-{{ cluster_name }}', content: ''}")
    deleted = run("!behind_jump_host", before_delete_tasks="drain.yml")

    assert deleted.rc != 0 and servers(fast.project) == {} and {edge, network, port} <= fast.ids()
    assert sorted(path.name for path in tmp_path.glob("drained-*")) == ["drained-prod", "drained-staging"]
    reports = {name: (tmp_path / f"{name}-report.json").read_text() for name in ("prod", "staging")}
    assert [json.loads(text)["complete"] for text in reports.values()] == [False, True]
    (note,) = tmp_path.glob("*-todo.txt")
    assert note.name == "prod-todo.txt" and note.read_text().startswith(f"Port billing-db-0 ({port}) is not part")
    assert fast.project.password not in made.output + preview.output + deleted.output + "".join(reports.values())


def test_a_cluster_behind_a_jump_host_is_reached_only_through_it(fast, run, tmp_path, socks_port):
    edge = ours(fast.build, "edge")

    closed = run("--limit edge", teardown_timeout=5)

    assert closed.rc != 0 and fast.requests() == []
    assert "proxy" in (tmp_path / "edge-todo.txt").read_text()

    ssh, *args = shlex.split(block(PAGE, "ssh -N").replace(SOCKS_PORT, str(socks_port)))
    config, env = tmp_path / "ssh_config", clean_environment(tmp_path / "home")
    with (
        jump_host(args[-1], config) as forwarded,
        processes.running([ssh, "-F", config, *args], tmp_path / "ssh.log", lambda: processes.listens(socks_port), env),
    ):
        done = run("--limit edge")

    assert done.rc == 0 and edge not in fast.ids()
    assert {urlsplit(fast.url(service)).port for service in ("keystone", "neutron")} <= set(forwarded)
