"""The ways of deleting the cluster. Each returns when it believes that it has finished."""

from __future__ import annotations

import json
import logging
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import openstack

from tests.benchmarks.teardown.cluster import NAME, NETWORK, Cluster, each
from tests.support.environment import BIN, ROOT, clean_environment

HERE = Path(__file__).parent
# openstack.cloud comes in the `ansible` package, and needs an older openstacksdk than ours.
RIVAL = ROOT / "build/bench"
RIVAL_PACKAGES = ["ansible==12.3.0", "ansible-core==2.19.15", "openstacksdk==4.14.0"]
WORKERS = 16


@dataclass(frozen=True)
class Scene:
    cluster: Cluster | None
    clouds_yaml: Path
    home: Path

    def connect(self):
        entry = json.loads(self.clouds_yaml.read_text())["clouds"]["lab"]
        connection = openstack.connect(load_yaml_config=False, load_envvars=False, **entry)
        connection.session.session.trust_env = False
        return connection

    def play(self, programs: Path, playbook: Path, *arguments: str) -> None:
        environment = clean_environment(self.home, {"OS_CLIENT_CONFIG_FILE": self.clouds_yaml})
        argv = [programs / "ansible-playbook", playbook, *arguments]
        done = subprocess.run(argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stdout[-1500:])


def install_rival() -> None:
    uv = ROOT / "build/tools/bin/uv"
    subprocess.run([uv, "venv", "-q", "--allow-existing", "-p", sys.executable, RIVAL], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", RIVAL, *RIVAL_PACKAGES], check=True)


def ours(scene: Scene, *arguments: str) -> None:
    """Runs this collection with floating_ip_mode=delete, because the other contenders delete every address."""
    variables = f"cluster_name={NAME} openstack_cloud=lab floating_ip_mode=delete"
    scene.play(BIN, ROOT / "playbooks/delete_cluster.yml", "-e", variables, *arguments)


def preview(scene: Scene) -> None:
    ours(scene, "--check")


def playbook(scene: Scene) -> None:
    scene.play(RIVAL / "bin", HERE / "plain_playbook.yml", "-e", f"prefix={NAME} network={NETWORK}")


def info_task(scene: Scene) -> None:
    scene.play(RIVAL / "bin", HERE / "info_task.yml")


def tofu_destroy(scene: Scene) -> None:
    """Runs with as many workers as the other contenders. The built state file is kept for the next run."""
    arguments = ["-auto-approve", f"-parallelism={WORKERS}", "-state-out=destroyed.tfstate", "-backup=-"]
    scene.cluster.workspace.run("destroy", *arguments, clouds_yaml=scene.clouds_yaml)


def project_cleanup(scene: Scene) -> None:
    logging.getLogger("openstack").setLevel(logging.CRITICAL)
    scene.connect().project_cleanup(dry_run=False)


def floor(scene: Scene) -> None:
    """The lower bound: it is given every id, checks nothing, and polls with one cheap listing."""
    cloud, cluster = scene.connect(), scene.cluster
    network, compute, octavia = cloud.network, cloud.compute, cloud.load_balancer

    def until_empty(service, path, key):
        # wait_until is not used, because it polls less often over time and would raise this lower bound.
        deadline = time.monotonic() + 900
        while service.get(path).json()[key]:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{key} are still listed")
            time.sleep(0.5)

    def nodes():
        each(compute.delete_server, cluster.servers, WORKERS)
        until_empty(compute, "/servers", "servers")
        each(network.delete_port, cluster.ports, WORKERS)

    def balancers():
        each(lambda key: octavia.delete_load_balancer(key, cascade=True), cluster.balancers, WORKERS)
        until_empty(octavia, "/lbaas/loadbalancers", "loadbalancers")

    def edge():
        each(network.delete_ip, cluster.addresses, WORKERS)
        network.remove_interface_from_router(cluster.router, subnet=cluster.subnet)
        network.delete_router(cluster.router)

    each(lambda job: job(), [nodes, balancers, edge])
    last = [(network.delete_network, cluster.network), *((network.delete_security_group, g) for g in cluster.groups)]
    each(lambda job: job[0](job[1]), last)
