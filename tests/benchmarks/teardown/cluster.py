"""The cluster that every contender deletes."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.lab.clusters.build import Build
from tests.lab.clusters.made import together
from tests.lab.openstack.project import Project
from tests.lab.opentofu import Workspace

NAME = "bench"
JOINED = f"default-{NAME}"
NETWORK = f"k8s-clusterapi-cluster-{JOINED}"


@dataclass(frozen=True)
class Cluster:
    workspace: Workspace
    network: str
    subnet: str
    router: str
    groups: list[str]
    ports: list[str]
    servers: list[str]
    balancers: list[str]
    addresses: list[str]


def each(action, things, workers=8):
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(action, things))


def make(project: Project, folder: Path, servers: int, balancers: int) -> Cluster:
    """OpenTofu builds the cluster, so that its `destroy` has a state file for the very same resources."""
    cloud = project.cloud
    variables = {"name": NAME, "servers": servers, "balancers": balancers}
    variables |= {"image": cloud.image_id, "public_network": cloud.public_network_id}
    workspace = Workspace.init(folder, Path(__file__).with_name("cluster.tf"), variables)
    workspace.run("apply", "-auto-approve", clouds_yaml=project.clouds_yaml)
    return Cluster(workspace, **workspace.outputs())


def add_foreign(build: Build, count: int) -> None:
    """Adds resources of other owners. A tenth are ports, and the rest are image records, which are quickest to make."""
    network = build.rest.post("neutron", "/v2.0/networks", {"network": {"name": "foreign"}})["network"]["id"]
    ports = [{"network_id": network, "name": f"foreign-{n}", "security_groups": []} for n in range(count // 10)]

    def image(number):
        return build.rest.post("glance", "/v2/images", {"name": f"foreign-{number}"})

    together(
        lambda: build.rest.post("neutron", "/v2.0/ports", {"ports": ports}),
        lambda: each(image, range(count - len(ports) - 1), 2),
    )
