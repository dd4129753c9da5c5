"""A run's own deletes must not make an unproven resource look owned, or hide a leftover from the next run."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.kinds import servers
from tests.integration.teardown.runs import delete, small
from tests.lab.clusters import extras
from tests.lab.clusters.made import together
from tests.lab.clusters.workloads import join_load_balancer

pytestmark = pytest.mark.fast_tier

OWNER = ["cluster-owner=prod"]


def test_a_namesakes_port_on_a_users_network_outlives_the_cluster_that_told_them_apart(project, build):
    site, in_a = together(lambda: build.network("shared", router=False, dhcp=False), lambda: small(build, "elm", "a"))
    in_b = small(build, "elm", "b", network=site)
    before = project.snapshot()

    runs = [delete("elm"), delete("elm", cluster_namespace="a")]

    assert [run.outcomes[in_b.cp_0_port] for run in runs] == ["unproven"] * 2
    assert project.snapshot() == before.without(in_a.ids)


def test_a_strangers_router_on_the_subnet_stays_plugged_in(project, build):
    prod, vpn = together(
        lambda: small(build, router=True, control_planes=0), lambda: build.router("vpn", external_gateway_info=None)
    )
    path = f"/v2.0/routers/{vpn}/add_router_interface"
    project.rest.put("neutron", path, {"port_id": build.port(prod.network)})
    before = project.snapshot()

    assert not delete().complete
    assert project.snapshot() == before


@pytest.mark.real_services
def test_a_part_that_heat_spares_stays_although_it_has_the_owner_mark(project, build):
    part = {"type": "OS::Neutron::SecurityGroup", "deletion_policy": "Retain", "properties": {"description": OWNER[0]}}
    kept = extras.stack_resources(build, extras.stack(build, "ours", {"kept": part}, OWNER))["kept"]

    assert [delete().outcomes[kept] for _ in range(2)] == ["retained"] * 2
    assert set(project.snapshot()) == {kept}


def test_a_listener_that_could_not_be_listed_is_found_by_the_next_run(project, build, proxy):
    site = build.network("shared", router=False, dhcp=False)
    users_own, _ = together(
        lambda: build.load_balancer("hand-made", site.subnet, port=None), lambda: small(build, control_planes=0)
    )
    join_load_balancer(build, "prod", users_own.load_balancer)
    refusal = proxy.on("octavia", "GET", "/listeners").answer(403)
    assert not delete().complete

    refusal.remove()

    assert delete().complete
    assert set(project.snapshot()) == site.ids | users_own.ids


def test_a_secret_that_survives_is_not_taken_for_gone_when_barbican_falls_silent(project, build, proxy):
    secret = extras.secret(build, "kube_ingress_prod_default_shop_tls")
    proxy.on("barbican", where=lambda _: bool(proxy.requests("barbican", "DELETE"))).answer(403)
    proxy.on("barbican", "DELETE").answer(403)

    run = delete()

    assert (run.complete, run.outcomes[secret]) == (False, "failed")


def test_an_openshift_address_that_could_not_go_is_found_by_the_name_later(project, build):
    build.security_group("prod-x7k2q-master", tags=["openshiftClusterID=prod-x7k2q"])
    address = build.floating_ip(description="Floating IP for Kubernetes external service a/b from cluster prod-x7k2q")
    project.forbid_floating_ip_delete()

    assert [delete(floating_ip_mode="delete").outcomes[address] for _ in range(2)] == ["failed"] * 2


def test_a_proxys_404_page_is_not_taken_for_a_finished_delete(project, build, proxy):
    prod = small(build)
    proxy.on("neutron", "DELETE", "/ports/", times=1).html(404)

    assert delete().complete

    deleted = [sent.path.rpartition("/")[2] for sent in proxy.writes() if sent.method == "DELETE"]
    assert deleted == [prod.cp_0_port, prod.cp_0_port, prod.network]


def test_a_server_that_nova_still_lists_as_deleted_is_waited_for(project, build, proxy, monkeypatch):
    monkeypatch.setattr(servers, "DETAILED_POLL_SECONDS", 0)
    server = build.server("node", metadata={"cluster-owner": "prod"})
    ghost = {**project.snapshot("server")[server], "status": "DELETED"}
    listed = proxy.on("nova", "GET", r"/servers(\?|$)", times=3).answer(200, {"servers": [ghost]})
    proxy.on("nova", "GET", f"/servers/{server}$", where=lambda _: bool(proxy.writes())).answer(200, {"server": ghost})

    run = delete()

    assert run.complete and run.outcomes[server] == "deleted"
    assert listed.hits == 3 and server not in project.snapshot("server")
