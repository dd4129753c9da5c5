"""Fixtures for the Kubernetes lab. Each pytest process has a control plane of its own."""

from __future__ import annotations

from collections.abc import Iterator

import pytest

from tests.lab.kubernetes import crds
from tests.lab.kubernetes.api import ApiServer
from tests.lab.kubernetes.control_plane import ControlPlane
from tests.lab.kubernetes.world import Management


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ControlPlane]:
    plane = ControlPlane(tmp_path_factory.mktemp("kubernetes"))
    try:
        plane.start()
        yield plane
    finally:
        plane.stop()


@pytest.fixture(scope="session")
def management_server(control_plane: ControlPlane) -> ApiServer:
    return control_plane.management_cluster()


@pytest.fixture(scope="session")
def workload_server(control_plane: ControlPlane) -> ApiServer:
    return control_plane.with_kinds("workload", crds.SNAPSHOT_CONTENT)


@pytest.fixture
def management(management_server: ApiServer) -> Iterator[Management]:
    """A management cluster whose own Cluster is `hub`, with the test controller running. Emptied afterwards."""
    world = Management(management_server)
    world.controller.start()
    try:
        yield world
    finally:
        try:
            world.controller.stop()
        finally:
            _empty(management_server, [*crds.KINDS, "Node"])
            _empty(management_server, ["ConfigMap", "Deployment", "Secret"], world.namespaces)
            for binding in management_server.list("ClusterRoleBinding"):
                if binding["metadata"]["name"].startswith("limited-"):
                    management_server.delete(binding)


@pytest.fixture
def workload(workload_server: ApiServer) -> Iterator[ApiServer]:
    """A second cluster, without Cluster API's CRDs. Emptied afterwards."""
    yield workload_server
    _empty(workload_server, ["PersistentVolume", "Service", "Ingress", "Node", *crds.SNAPSHOT_CONTENT])


def _empty(server: ApiServer, kinds: list[str], namespaces: list[str] | None = None) -> None:
    for kind in kinds:
        for thing in server.list(kind):
            if namespaces is None or thing["metadata"]["namespace"] in namespaces:
                server.purge(thing)
