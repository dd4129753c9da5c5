"""Other tests ask "is all of it gone?" of a builder's ids, so those must be all that it made."""

from __future__ import annotations

import pytest

from tests.lab.clusters import workloads
from tests.lab.clusters.capo import capo
from tests.lab.clusters.made import merged


@pytest.mark.long
def test_a_builders_ids_are_exactly_what_the_project_holds(project, build):
    cluster = capo(build, "prod", root_volumes=True, trunks=True)
    ports = [cluster.cp_0_port]
    service = workloads.service(build, "prod", cluster.subnet, node_ports=ports, security_group=True)
    workloads.route(build, cluster.router, cluster.cp_0_port)
    rest = merged(
        lambda: workloads.ingress(build, "prod", cluster.subnet, node_ports=ports).prefixed("ingress"),
        lambda: workloads.join_load_balancer(build, "other", service.load_balancer),
        lambda: {"volume": workloads.csi_volume(build, "prod", attached_to=cluster.cp_0)},
        lambda: {"image": build.image("x"), "keypair": build.keypair("x"), "group": build.server_group("x")},
    )
    snapshot = workloads.csi_snapshot(build, "prod", rest.volume)

    assert set(project.snapshot()) == cluster.ids | service.ids | rest.ids | {snapshot}
