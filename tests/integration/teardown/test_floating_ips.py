"""Floating IPs, in the teardown and on their own."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.teardown.runs import delete, release, small
from tests.lab.clusters.capo import description, pool_floating_ip

pytestmark = pytest.mark.fast_tier


def deletes(project):
    return [r.status for r in project.writes() if r.method == "DELETE" and "/floatingips/" in r.path]


@pytest.mark.real_services
def test_a_single_control_plane_server_with_no_octavia_has_its_address_released(project, build, proxy):
    prod = small(build, servers=True, router=True, api_floating_ip=True)
    project.forbid_floating_ip_delete()
    proxy.drop_service("octavia")

    run = delete()

    left = project.snapshot()
    assert run.complete
    assert left.keys() == run.having("released") == {prod.api_floating_ip}
    assert not delete().changed
    assert deletes(project) == [403]


def test_the_modes_disassociate_and_delete(project, build):
    prod = small(build, router=True, api_floating_ip=True)
    ours = build.floating_ip(description="cluster-owner=prod", tags=["cluster-owner=prod", "team=a"])
    project.forbid_floating_ip_delete()

    strict = release(cluster_name="prod", floating_ip_mode="delete")

    assert strict.having("failed") == {prod.api_floating_ip, ours}
    assert deletes(project) == [403, 403]

    run = delete(floating_ip_mode="disassociate")

    left = project.snapshot()
    assert left.keys() == run.having("released") == {prod.api_floating_ip, ours}
    assert set(left[ours]["tags"]) == {"cluster-released=prod", "cluster-released-by=default:prod", "team=a"}
    assert left[ours]["description"] == ""
    assert not any(r.method == "DELETE" and r.path.endswith(tuple(left)) and r.status != 403 for r in project.writes())
    assert deletes(project).count(403) == 2


def test_supplied_pooled_and_reused_addresses_are_never_deleted(project, build):
    prod = small(build, router=True, workers=2)
    elsewhere = build.port(build.network("other", dhcp=False).network, "someone-elses")
    supplied, pooled = build.floating_ip(prod.cp_0_port), pool_floating_ip(build, "edge", prod.worker_0_port)
    from_another = build.floating_ip(prod.worker_1_port, description=description("default-other"))
    reused = build.floating_ip(elsewhere, description=description("default-prod"))
    before = project.snapshot()

    run = delete()

    after = project.snapshot()
    assert run.complete
    assert deletes(project) == []
    assert run.having("retained") == {supplied, pooled, from_another}
    assert run.outcomes[reused] == "unproven"
    assert after[reused] == before[reused]
    assert after.keys() == before.keys() - prod.ids


@pytest.mark.real_services
def test_an_address_tagged_retain_outlives_its_load_balancer(project, build):
    prod = small(build, router=True, api_load_balancer=True, api_floating_ip=True)
    build.tag("floatingips", prod.api_floating_ip, "retain")

    assert delete().complete
    left = project.snapshot()
    assert left.keys() == {prod.api_floating_ip}
    assert not delete().changed
    assert project.snapshot() == left


def test_release_alone_takes_only_what_is_chosen(project, build, playbook):
    elm = small(build, "elm", router=True, servers=True, api_floating_ip=True, bastion=True)
    unrelated_port = build.port(elm.network, "unrelated")
    build.server("unrelated", [unrelated_port])
    unrelated = build.floating_ip(unrelated_port)
    spare = build.floating_ip(description=description("default-elm"))
    kinds = ("floating_ip", "port", "network", "router")
    before = project.snapshot(*kinds)

    with pytest.raises(Refusal, match="No floating IP is chosen"):
        release()
    with pytest.raises(Refusal, match="not an IP address"):
        release(address="198.18.0")
    assert not release(cluster_name="elm", id=unrelated).changed
    assert release(check=True, server="elm-bastion").outcomes == {elm.bastion_floating_ip: "deleted"}
    assert project.writes() == []

    assert release(server="elm-bastion").outcomes == {elm.bastion_floating_ip: "deleted"}
    assert release(address=build.address(spare)).outcomes == {spare: "deleted"}
    assert not release(id=spare).changed
    task = {"clusterops.teardown.floating_ip_release": {"openstack_cloud": "lab", "cluster_name": "elm"}}
    assert playbook.tasks([task, task], env=project.env).changed == 1
    assert project.snapshot(*kinds) == before.without([elm.api_floating_ip, elm.bastion_floating_ip, spare])

    assert release(server="unrelated").outcomes == {unrelated: "retained"}
    assert project.snapshot("floating_ip")[unrelated]["port_id"] is None
    assert release(id=unrelated, claim_ids=unrelated).outcomes == {unrelated: "deleted"}
    assert project.snapshot("floating_ip") == {}
