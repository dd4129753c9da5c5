"""Kubespray and Gardener mark by name, so each delete removes evidence. Rule 12 must hold all the same."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.lab.clusters import workloads
from tests.lab.clusters.gardener import bastion, gardener
from tests.lab.clusters.kubespray import kubespray

SHOOT = "shoot--dev--prod"


def kubespray_with_its_own_network(build):
    made = kubespray(build, "prod", ["master"], server_group=True, load_balancer=True)
    workloads.csi_volume(build, "cluster.local", attached_to=made.master)
    return {made.master_floating_ip, made.api_floating_ip}


def kubespray_on_a_network_with_its_names(build):
    site = build.network("prod-internal-network", router_fields={"name": "prod-router"})
    kubespray(build, "prod", ["master_nf"], network=site, port_security=False)
    return site.ids


def shoot_with_its_own_network(build):
    bastion(build, SHOOT, gardener(build, SHOOT, boot_volume=True, server_groups=True))
    return set()


def shoot_on_the_users_network(build):
    site = build.network("corp")
    gardener(build, SHOOT, network=site.network, router=site.router)
    return site.ids


@pytest.mark.parametrize(
    "make",
    [
        kubespray_with_its_own_network,
        kubespray_on_a_network_with_its_names,
        shoot_with_its_own_network,
        shoot_on_the_users_network,
    ],
    ids=lambda make: make.__name__,
)
def test_runs_that_are_each_killed_after_one_write_finish_the_teardown(fast, make):
    staying = make(fast.build)
    options = {"openstack_cloud": "lab", "cluster_name": "prod", "delete_volumes": True, "teardown_concurrency": 1}

    for runs in range(1, 40):  # noqa: B007
        before = len(fast.writes())
        report = tear_down(Context.start(Request.parse(options), lambda sent=before: len(fast.writes()) > sent))
        if len(fast.writes()) == before:
            break

    assert report.complete and runs > 5
    assert set(fast.snapshot()) == staying
    assert {each["id"] for each in fast.snapshot().of("floating_ip")} <= {entry.id for entry in report.entries}
