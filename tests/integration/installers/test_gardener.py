"""Gardener's shoots, on OpenStack."""

from datetime import timedelta

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.reaping import reap_clusters
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters import workloads
from tests.lab.clusters.gardener import bastion, gardener, machine_marks, plug, share_network, subnet
from tests.support.kinds_table import kinds_of

pytestmark = pytest.mark.fast_tier

PROD = "shoot--dev--prod"


def share_networks(project):
    return {each["id"] for each in project.rest.list("manila", "/v2/share-networks/detail", "share_networks")}


def test_a_whole_shoot_goes_and_shoots_with_similar_names_do_not_change(project, build):
    for other in (f"{PROD}-2", f"{PROD}-ipv6", "shoot--dev-2--prod"):
        bastion(build, other, gardener(build, other, server_groups=True))
    neighbours = project.snapshot()
    made = gardener(build, PROD, ["worker", "2-worker"], boot_volume=True, server_groups=True)
    bastion(build, PROD, made)
    share_network(build, PROD, made.network, made.subnet)
    for number, suffix in enumerate(("-ipv6", "-ipv6-pod", "-ipv6-svc")):
        subnet(build, made.network, PROD + suffix, f"fd00:{number + 1}::/64")
    workloads.route(build, made.router, made.worker_port)
    web = workloads.service(build, PROD, made.subnet, node_ports=[made.worker_port])
    data = workloads.csi_volume(build, PROD, attached_to=made.worker)

    plan, run = preview(PROD), delete(PROD)

    assert run.complete and run.outcomes == plan.outcomes and run.report.installer == "Gardener"
    assert {entry.kind for entry in run.entries.values()} <= kinds_of("gardener") | kinds_of("workloads")
    assert any("Delete the Shoot object first" in warning for warning in run.report.warnings)
    assert project.snapshot().without([data, web.floating_ip]) == neighbours and not share_networks(project)
    last = delete("prod", cluster_namespace="dev", delete_volumes=True, floating_ip_mode="delete")
    assert last.having("deleted") == {data, web.floating_ip}


def test_a_shoot_is_found_by_its_name_its_project_or_its_technical_id(build):
    made = gardener(build, PROD, [])
    expected = preview(PROD).outcomes
    assert made.network in expected and preview("prod").outcomes == expected

    gardener(build, "shoot--ops--prod", [])

    with pytest.raises(Refusal, match=f"fits 2 clusters.*cluster_id={PROD}"):
        preview("prod")
    for picked in ({"cluster_namespace": "dev"}, {"cluster_namespace": "garden-dev"}, {"cluster_id": PROD}):
        assert preview("prod", **picked).outcomes == expected
    assert preview("prod", cluster_namespace="garden-qa").outcomes == {}


def test_the_users_network_and_router_stay_and_only_the_shoots_subnet_goes(project, build):
    site = build.network("corp")
    gardener(build, f"{PROD}-ipv6", network=site.network, router=site.router, cidr="10.251.0.0/24")
    others = project.snapshot()
    made = gardener(build, PROD, network=site.network, router=site.router)
    workloads.route(build, site.router, made.worker_port)

    run = delete()

    assert run.complete and run.having("retained") == {site.network, site.router}
    left = project.snapshot()
    assert left.keys() == others.keys() and left[site.router]["routes"] == []
    assert left.without([site.network, site.router]) == others.without([site.network, site.router])


def test_a_supplied_network_and_router_stay_in_every_run_even_with_the_shoots_name(project, build):
    site = build.network(PROD, subnet_fields={"name": "corp"})
    gardener(build, PROD, network=site.network, router=site.router)

    assert delete().having("unproven") == {site.network, site.router, site.router_port}
    assert not delete().changed and set(project.snapshot()) == site.ids


@pytest.mark.parametrize(("seconds", "description"), [(11, ""), (0, "made by the network team")])
def test_a_network_and_router_that_are_older_than_the_subnet_or_described_are_not_gardeners(fast, seconds, description):
    fields = {"name": PROD, "description": description}
    network = fast.rest.post("neutron", "/v2.0/networks", {"network": fields})["network"]["id"]
    router = fast.build.router(**fields)
    fast.store.clock_ahead += timedelta(seconds=seconds)
    gardener(fast.build, PROD, network=network, router=router)

    assert delete().complete and not delete().changed
    assert set(fast.snapshot()) == {network, router}


def test_a_later_network_and_router_with_the_name_that_the_shoot_does_not_use_stay(fast):
    site = fast.build.network("corp")
    gardener(fast.build, PROD, [], network=site.network, router=site.router)
    fast.store.clock_ahead += timedelta(minutes=5)
    network = fast.rest.post("neutron", "/v2.0/networks", {"network": {"name": PROD}})["network"]["id"]
    router = fast.build.router(PROD)

    assert delete().having("unproven") == {network, router}


def test_a_shoot_on_another_shoots_network_and_router_keeps_them(project, build):
    host = gardener(build, PROD)
    guest = gardener(build, f"{PROD}-2", network=host.network, router=host.router, cidr="10.251.0.0/24")
    guest.update(bastion(build, f"{PROD}-2", guest, host.network))
    before = project.snapshot().only(guest.ids)

    assert not delete(PROD).complete
    assert project.snapshot().only(guest.ids) == before
    assert delete("prod-2").complete and delete(PROD).complete and project.snapshot() == {}


def test_a_hibernated_shoot_is_not_listed_as_a_remnant_or_reaped_for_its_age(fast):
    gardener(fast.build, PROD, [])
    gardener(fast.build, "shoot--dev--awake")
    workloads.csi_volume(fast.build, "shoot--dev--gone")
    half = gardener(fast.build, "shoot--dev--half")
    fast.on("neutron", "DELETE", half.worker_port).answer(403)
    assert not delete("half").complete
    fast.store.clock_ahead += timedelta(days=3)
    options = {"openstack_cloud": "lab", "name_pattern": ["*"], "older_than": "1d", "delete_volumes": True}

    listed = reap_clusters(Context.start(Request.parse(options, True, needs_name=False)))["clusters"]

    found = {cluster["name"]: (cluster["maker"], cluster["state"], cluster["action"]) for cluster in listed}
    assert found == {
        "prod": ("gardener", "active", "left"),
        "awake": ("gardener", "active", "due"),
        "half": ("gardener", "remnant", "due"),
        "gone": ("gardener", "remnant", "due"),
    }
    assert "may only be hibernated" in next(cluster["reason"] for cluster in listed if cluster["name"] == "prod")


def test_a_hibernated_shoot_on_the_users_network_goes_when_it_is_named(project, build):
    site = build.network("corp")
    gardener(build, PROD, [], network=site.network, router=site.router)

    assert delete().complete and set(project.snapshot()) == site.ids


def test_one_name_or_half_of_a_machines_marks_is_never_enough(project, build):
    half = {f"kubernetes.io-cluster-{PROD}": "1"}
    lookalikes = {build.router(PROD), build.keypair(PROD), build.security_group(PROD), build.server("x", metadata=half)}
    before = project.snapshot()

    assert delete().outcomes == dict.fromkeys(lookalikes, "unproven")
    assert project.snapshot() == before


def test_what_a_failed_machine_left_goes_but_a_boot_volume_in_other_use_stays(project, build):
    made = gardener(build, PROD, [])
    build.port(made.network, f"{PROD}-worker-z1-6b7d9-aaaaa", security_groups=[made.group])
    _, rescued = (
        build.volume(f"{PROD}-worker-z1-6b7d9-{end}", metadata=machine_marks(PROD)) for end in ("aaaaa", "bbbbb")
    )
    rescue = build.server("rescue", volumes=[rescued], delete_on_termination=False)

    assert delete().having("unproven") == {rescued}
    assert set(project.snapshot()) == {rescue, rescued}


def test_an_empty_server_group_goes_only_if_its_name_can_be_no_other_shoots(project, build):
    made = gardener(build, PROD, ["cpu-worker"], server_groups=True)
    uid = project.snapshot()[made.cpu_worker_server_group]["name"][:18]
    for name in (f"{PROD}-gpu-Ab3dE6gH9j", f"{PROD}-cpu-worker-Ab3dE6gH9j", f"{uid}-0123abcd"):
        build.server_group(name)
    doubtful = build.server_group(f"{PROD}-2-gpu-Ab3dE6gH9j")
    foreign = build.server_group("11111111-2222-3333-0123abcd")

    assert delete().having("unproven") == {doubtful}
    assert set(project.snapshot()) == {doubtful, foreign}


def test_a_bastion_without_its_rule_goes_by_its_network(project, build):
    longer = gardener(build, f"{PROD}-2", [])
    bastion(build, f"{PROD}-2", longer, admitted=False)
    others = project.snapshot()
    bastion(build, PROD, gardener(build, PROD, []), admitted=False)

    assert delete().complete and project.snapshot() == others


def test_two_gardens_shoots_with_one_technical_id_are_refused(build):
    gardener(build, PROD)
    build.rest.delete("nova", f"/v2.1/os-keypairs/{PROD}")  # the second is another user's
    gardener(build, PROD)

    with pytest.raises(Refusal, match=f"fits 2 clusters.*cluster_key=dev/prod@{PROD}@@"):
        delete()


def test_a_cluster_api_cluster_of_the_same_namespace_and_name_is_another_cluster(project, build):
    small(build, "prod", "dev")
    other = project.snapshot()
    made = gardener(build, PROD)
    plug(build, made.router, subnet(build, made.network, f"{PROD}-ipv6", "fd00:1::/64"))

    assert delete(cluster_maker="gardener").complete and project.snapshot() == other
