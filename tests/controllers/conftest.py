"""A management cluster on which the real controllers run. `make controllers` runs these tests."""

from __future__ import annotations

import pytest

from tests.controllers.cluster import RealCluster
from tests.controllers.managers import Manager, define, require_paths
from tests.integration.kubernetes.conftest import no_ambient_cluster  # noqa: F401
from tests.lab.kubernetes.fixtures import control_plane, workload, workload_server  # noqa: F401


def pytest_configure():
    require_paths()


@pytest.fixture(scope="session")
def api(control_plane):  # noqa: F811
    server = control_plane.api_server("real")
    core, capo = (Manager(prefix, server, control_plane.directory) for prefix in ("CAPI", "CAPO"))
    core.install({})
    capo.install({"cluster.x-k8s.io/v1beta1": "v1beta1"})
    define(server, "openstack.k-orc.cloud", "v1alpha1", "Image")
    for kind in ("IdleControlPlane", "IdleControlPlaneTemplate"):
        define(server, "controlplane.cluster.x-k8s.io", "v1beta2", kind)
    with core.running("--feature-gates=ClusterTopology=true,RuntimeSDK=true"), capo.running():
        control_plane.collect_garbage(server)
        yield server


@pytest.fixture
def elm(api, project):
    cluster = RealCluster(api, project)
    with cluster.proxies:
        yield cluster
