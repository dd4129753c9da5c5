"""teardown_scope: workloads takes what the running cluster made, and writes nothing to the installer's resources."""

import uuid

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.teardown.runs import delete, preview
from tests.lab.clusters import extras, ovn, workloads
from tests.lab.clusters.tagged import tagged
from tests.lab.fast.states import STATES

SCOPE = {"teardown_scope": "workloads"}
PROD = {**SCOPE, "owner_tags": "cluster=prod"}
EVERYTHING = {"delete_volumes": True, "floating_ip_mode": "delete"}


@pytest.fixture
def build(fast):
    return fast.build


def comparable(snapshot):
    """Without what changes whenever a controller adds something to a resource and it is removed again."""
    passing = ("revision_number", "updated_at", "updated", "allowed_address_pairs")
    return {key: {name: each[name] for name in each if name not in passing} for key, each in snapshot.items()}


@pytest.mark.parametrize("state", ["capo", "kops", "openshift", "magnum_capi", "magnum_heat"])
def test_for_each_maker_a_service_and_a_volume_go_and_nothing_of_the_installer_is_written(fast, build, state):
    name = STATES[state][0]
    fast.load(state)
    first = delete(name, **SCOPE, **EVERYTHING)
    installers = fast.snapshot()
    ports = installers.only(first.having("retained")).of("port")
    port = next(port for port in ports if port["device_owner"].startswith("compute:"))
    made = workloads.service(build, "kubernetes", port["fixed_ips"][0]["subnet_id"], node_ports=[port["id"]])
    made["volume"] = workloads.csi_volume(build, "kubernetes", attached_to=port["device_id"])

    result = delete(name, **SCOPE, **EVERYTHING)

    assert first.complete and result.complete and result.having("deleted") <= made.ids
    assert {"server", "network", "subnet", "router", "magnum_cluster", "stack"}.isdisjoint(
        entry.kind for entry in first.report.entries if entry.outcome.value == "deleted"
    )
    assert result.reason(port["device_id"]).startswith("left to the installer, since teardown_scope is workloads")
    assert fast.snapshot() == installers


def test_everything_that_the_controllers_made_goes_as_previewed(fast, build):
    prod, zone = tagged(build), extras.zone(build, "public")
    prod.update(build.load_balancer("api", prod.subnet, tags=["cluster=prod"]).prefixed("api"))
    api = extras.recordset(build, zone, "api", "A", build.address(prod.floating_ip))
    fast.edit(api, description="cluster-owner=prod")
    installers = fast.snapshot()
    web = workloads.service(build, "prod", prod.subnet, node_ports=[prod.node_port], security_group=True)
    workloads.ingress(build, "prod", prod.subnet, node_ports=[prod.node_port], floating_ip=False)
    workloads.route(build, prod.router, prod.node_port)
    workloads.csi_snapshot(build, None, workloads.csi_volume(build, "prod", attached_to=prod.node))
    extras.recordset(build, zone, "shop", "A", build.address(web.floating_ip))
    extras.recordset(build, zone, "a-shop", "TXT", '"heritage=external-dns,external-dns/owner=prod"')

    planned, result = preview(**PROD, **EVERYTHING), delete(**PROD, **EVERYTHING)

    assert result.complete and result.outcomes == planned.outcomes
    assert comparable(fast.snapshot()) == comparable(installers)
    assert any("1 running node, so its controllers may make" in warning for warning in result.report.warnings)


def test_only_a_services_listener_goes_from_the_installers_load_balancer(fast, build):
    prod = tagged(build)
    api = build.load_balancer("api", prod.subnet, tags=["cluster=prod"])
    joined = workloads.join_load_balancer(build, "prod", api.load_balancer)

    assert delete(**PROD).having("deleted") == joined.ids
    assert api.ids <= fast.ids()


def test_a_volume_that_stays_is_still_found_after_the_installer_has_removed_its_server(fast, build):
    prod = tagged(build)
    volume = workloads.csi_volume(build, "kubernetes", attached_to=prod.node)

    assert "gets the mark cluster-owner" in delete(**PROD).reason(volume)
    assert fast.record(volume)["attachments"] and not delete(**PROD).changed
    build.rest.delete("nova", f"/v2.1/servers/{prod.node}")
    assert delete(**PROD, delete_volumes=True).having("deleted") == {volume}


def test_the_installers_own_route_is_left_and_a_dead_route_goes_only_with_the_nodes(fast, build):
    prod = tagged(build)
    hops = {"192.168.0.0/16": build.fixed_address(prod.node_port), "10.244.7.0/24": "10.6.0.200"}
    routes = [{"destination": destination, "nexthop": hop} for destination, hop in hops.items()]
    build.rest.put("neutron", f"/v2.0/routers/{prod.router}/add_extraroutes", {"router": {"routes": routes}})

    result = delete(**PROD)

    assert len(result.having("unproven")) == 2 and not result.changed
    build.rest.delete("nova", f"/v2.1/servers/{prod.node}")
    delete(**PROD)
    assert fast.record(prod.router)["routes"] == routes[:1]


@pytest.mark.parametrize("ranges", [["192.168.0.0/16"], ["192.168.1.0/24", "172.16.4.0/24"]])
def test_the_installers_routes_to_a_vpn_gateway_stay_although_its_port_allows_them(fast, build, ranges):
    prod = tagged(build)
    for each in ranges:
        workloads.route(build, prod.router, prod.node_port, each)

    result = delete(**PROD)

    assert len(result.having("unproven")) == len(ranges) and not result.changed


def test_an_address_stays_allocated_while_the_installers_record_points_at_it(fast, build):
    prod, zone = tagged(build), extras.zone(build, "public")
    web = workloads.service(build, "prod", prod.subnet, node_ports=[prod.node_port])
    record = extras.recordset(build, zone, "www", "A", build.address(web.floating_ip))
    fast.edit(record, description="cluster-owner=prod")

    result = delete(**PROD)

    assert result.complete and (result.outcomes[record], result.outcomes[web.floating_ip]) == ("retained", "released")


def test_a_retained_node_keeps_its_group_and_volume_and_a_protected_cluster_is_refused(fast, build):
    prod = tagged(build)
    web = workloads.service(build, "prod", prod.subnet, node_ports=[prod.node_port], security_group=True)
    volume = workloads.csi_volume(build, "prod", attached_to=prod.node)
    build.tag("networks", prod.network, "cluster-protected")
    with pytest.raises(Refusal, match="is protected"):
        delete(**PROD)
    fast.edit(prod.network, tags=["cluster=prod"])
    fast.edit(prod.node, tags=["retain"])

    result = delete(**PROD, **EVERYTHING)

    assert result.outcomes[web.load_balancer] == "deleted" and {web.security_group, volume} <= result.having("retained")


def test_a_load_balancer_that_a_live_controller_makes_again_is_not_deleted_twice(fast, build):
    prod, again = tagged(build), []

    def service(_=None):
        again.append(workloads.service(build, "prod", prod.subnet, node_ports=[prod.node_port], floating_ip=False))

    service()
    fast.on("octavia", "DELETE").before(service)

    result = delete(**PROD)

    assert not result.complete and len(again) == 2
    assert "made it again" in result.reason(again[1].load_balancer)


def test_what_a_waiting_destroy_removes_meanwhile_is_no_loss(fast, build):
    prod = tagged(build)
    spare = build.security_group("spare", tags=["cluster=prod"])
    workloads.service(build, "prod", prod.subnet, node_ports=[prod.node_port])
    fast.on("octavia", "DELETE").before(lambda _: fast.remove(spare))

    result = delete(**PROD)

    assert result.complete and spare not in result.outcomes


@pytest.mark.parametrize("installer_needs_it", [False, True])
def test_ovns_ports_go_unless_the_installers_load_balancer_needs_them(fast, build, installer_needs_it):
    prod = tagged(build)
    workloads.service(build, "prod", prod.subnet, node_ports=[prod.node_port])
    if installer_needs_it:
        build.load_balancer("api", prod.subnet, tags=["cluster=prod"], members=[build.fixed_address(prod.node_port)])
    monitor, leaked = ovn.health_monitor_port(build, prod.subnet), ovn.vip_port(build, str(uuid.uuid4()), prod.subnet)

    assert delete(**PROD).complete
    assert leaked not in fast.ids() and (monitor in fast.ids()) == installer_needs_it
