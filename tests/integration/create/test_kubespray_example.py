"""The example of before_remove_tasks, with a real kubectl, API server and etcd. No kubelet runs, and no SSH."""

from __future__ import annotations

import json
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from tests.lab.kubernetes.api import ADMIN
from tests.lab.kubernetes.fixtures import control_plane, workload, workload_server  # noqa: F401
from tests.lab.kubernetes.install import kubectl, program
from tests.support import processes
from tests.support.environment import ROOT

# The last address starts like the second, which a loose match would confuse.
MASTERS = {
    "prod-control-plane-0": "127.0.0.1",
    "prod-control-plane-1": "127.0.0.2",
    "prod-control-plane-2": "127.0.0.21",
}


@pytest.fixture
def etcdctl(tmp_path):
    """Starts one member for each control-plane node, and returns a script in the place of Kubespray's etcdctl.sh."""
    peers = {f"etcd{n}": f"http://{ip}:{processes.free_port()}" for n, ip in enumerate(MASTERS.values(), 1)}
    clients = [f"http://127.0.0.1:{processes.free_port()}" for _ in peers]
    script = tmp_path / "etcdctl.sh"
    script.write_text(f'#!/bin/sh\nexec etcdctl --endpoints={clients[0]} "$@"\n')
    script.chmod(0o755)
    (tmp_path / "etcdctl").symlink_to(program("etcdctl"))

    def run(*arguments):
        return subprocess.run([script, *arguments], env={"PATH": str(tmp_path)}, capture_output=True, text=True)

    with ExitStack() as stack:
        for (name, peer), client in zip(peers.items(), clients, strict=True):
            flags = {"name": name, "data-dir": tmp_path / name, "unsafe-no-fsync": "true"}
            flags |= dict.fromkeys(("listen-client-urls", "advertise-client-urls"), client)
            flags |= dict.fromkeys(("listen-peer-urls", "initial-advertise-peer-urls"), peer)
            flags["initial-cluster"] = ",".join(map("=".join, peers.items()))
            argv = [program("etcd"), *(f"--{flag}={value}" for flag, value in flags.items())]
            member = processes.start(argv, tmp_path / f"{name}.log", {})
            stack.callback(member.wait)
            stack.callback(member.kill)
        processes.wait_until(lambda: run("endpoint", "health").returncode == 0, "etcd")
        yield run


def test_the_example_drains_a_node_removes_its_etcd_member_and_can_be_repeated(workload, etcdctl, playbook, tmp_path):  # noqa: F811
    (tmp_path / "kubectl").symlink_to(kubectl())
    shutil.copy(workload.kubeconfig(ADMIN), tmp_path / "admin.conf")

    def ask(*arguments):
        command = [kubectl(), "--kubeconfig", tmp_path / "admin.conf", "--cache-dir", tmp_path / "cache", *arguments]
        return subprocess.check_output(command, text=True, env={}).split()

    ask("create", "namespace", "drained")
    ask("-n", "drained", "create", "serviceaccount", "default")
    for name in MASTERS:
        workload.create("Node", None, name)
        ask("-n", "drained", "run", name, "--image=none", "--overrides", json.dumps({"spec": {"nodeName": name}}))
    nodes = [
        {"name": n, "id": n, "address": a, "group": "control-plane", "control_plane": True} for n, a in MASTERS.items()
    ]
    example = {"ansible.builtin.include_tasks": str(ROOT / "playbooks/tasks/kubespray_before_remove.yml")}

    def refused(node, message):
        said = {"ansible.builtin.assert": {"that": f"'{message}' in ansible_failed_result.msg"}}
        return {"block": [{**example, "vars": {"before_remove_node": node}}, {"fail": {}}], "rescue": [said]}

    twice = {**example, "loop": [nodes[1]] * 2, "loop_control": {"loop_var": "before_remove_node"}}
    unknown = {**nodes[1], "name": "never-joined", "address": ""}
    run = playbook.tasks(
        [refused(nodes[0], "first control-plane node"), refused(unknown, "not clear which etcd member"), twice],
        infrastructure_result={"cluster": {"nodes": nodes}},
        before_remove_control_plane=["prod-control-plane-0"],
        bin_dir=tmp_path,
        kube_config_dir=tmp_path,
        drain_grace_period=0,  # no kubelet confirms that a pod has ended
        ansible_connection="local",
        ansible_become=False,
        ansible_pipelining=True,
        ansible_python_interpreter="{{ ansible_playbook_python }}",
    )

    assert run.rc == 0
    left = ["prod-control-plane-0", "prod-control-plane-2"]
    assert [node["metadata"]["name"] for node in workload.list("Node")] == left
    assert ask("-n", "drained", "get", "pods", "--output=name") == [f"pod/{name}" for name in left]
    assert sorted(line.split(", ")[2] for line in etcdctl("member", "list").stdout.splitlines()) == ["etcd1", "etcd3"]
