"""A live Cluster whose resources are in a bad state."""

import pytest

from tests.integration.kubernetes.runs import tear_down
from tests.lab.clusters import broken
from tests.lab.clusters.made import Made
from tests.lab.kubernetes.capo import Capo

pytestmark = pytest.mark.fast_tier


def test_a_server_in_error_that_only_the_cluster_object_names_is_deleted_before_it(management, project, build):
    team, server = management.new_namespace(), build.server("unmarked-node")
    cluster = Capo(management, project).record(Made(bastion=server), team, managedSubnets=[])
    broken.server_in_error(build, server)
    options = management.options | {"openstack_cloud": project.cloud_name, "cluster_namespace": team}

    assert tear_down(options, controller_timeout=1, remove_finalizers=True, teardown_timeout=120).complete

    assert [(write.method, write.path) for write in project.writes()] == [("DELETE", f"/v2.1/servers/{server}")]
    assert not management.exists(cluster)


def test_a_load_balancer_in_error_is_deleted_before_the_cluster_and_not_tagged(management, project, build):
    team = management.new_namespace()
    balancer = build.load_balancer("unmarked", build.network("users", router=False, dhcp=False).subnet, port=None)
    cluster = Capo(management, project).record(Made(api_load_balancer=balancer.load_balancer), team, managedSubnets=[])
    broken.load_balancer_in_error(build, balancer.load_balancer)
    options = management.options | {"openstack_cloud": project.cloud_name, "cluster_namespace": team}

    assert tear_down(options, controller_timeout=1, remove_finalizers=True, teardown_timeout=120).complete

    writes = [write for write in project.writes() if balancer.load_balancer in write.path]
    assert [write.method for write in writes] == ["DELETE"]
    assert balancer.load_balancer not in project.snapshot() and not management.exists(cluster)
