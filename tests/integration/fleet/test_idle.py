"""Only what the cloud shows to be unused is idle."""

from __future__ import annotations

from datetime import timedelta

import pytest

from tests.integration.fleet.product import account, having, reap, rows
from tests.lab.clusters import extras
from tests.lab.clusters.made import Made

pytestmark = pytest.mark.fast_tier


@pytest.fixture
def idle(fast):
    """One idle resource of each kind, by kind, beside a network that is in use."""
    build = fast.build
    site = build.network("site")
    build.server("mine", [build.port(site.network)])
    return Made(
        floating_ip=build.floating_ip(),
        volume=build.volume("spare"),
        port=build.port(site.network, "loose"),
        load_balancer=build.load_balancer("bare", site.subnet).load_balancer,
        security_group=build.security_group("unused"),
        network=build.network("empty", cidr="10.7.0.0/24").network,
    )


def test_each_kind_of_idle_resource_is_listed_with_its_age_and_the_reaper_leaves_it(fast, idle):
    report = account(later=timedelta(days=40, hours=1))

    assert having(report, "idle") == set(idle.values())
    assert {rows(report)[id]["age_seconds"] // 86400 for id in idle.values()} == {40}
    assert reap(name_pattern="*", older_than="1s", later=timedelta(days=40))["clusters"] == []
    assert fast.writes() == []


def test_what_only_looks_unused_is_not_idle(fast):
    build = fast.build
    site, transit = build.network("site"), build.network("transit", cidr="10.8.0.0/24")
    vip, in_range, forwarded, pointed_at = (build.port(site.network) for _ in range(4))
    pairs = [{"ip_address": build.fixed_address(vip)}, {"ip_address": f"{build.fixed_address(in_range)}/31"}]
    group, admitted = build.security_group("web"), build.security_group("admitted")
    build.admit(group, admitted)
    build.server("mine", [build.port(site.network, allowed_address_pairs=pairs, security_groups=[group])])
    build.port_forwarding(build.floating_ip(), forwarded)
    build.floating_ip(pointed_at)
    build.trunk(build.port(site.network), subports=[build.port(site.network)])
    build.port(site.network, device_owner="baremetal:none")
    build.load_balancer("used", site.subnet, members=["10.6.0.9"])
    extras.l7_policy(build, build.load_balancer("redirects", site.subnet).load_balancer)
    fast.edit(build.load_balancer("new", site.subnet, port=None).load_balancer, provisioning_status="PENDING_CREATE")
    fast.edit(build.volume("attaching"), status="reserved")
    second = {"device_owner": "network:router_interface", "device_id": build.router("second")}
    fast.edit(build.port(transit.network), **second)
    for fields in ({"shared": True}, {"router:external": True}):
        fast.edit(build.network("offered", router=False).network, **fields)
    fast.edit(build.port(build.network("lent", router=False).network), project_id="other", tenant_id="other")
    extras.stack(build, "app")
    build.volume("app-data-x7k2pq")

    assert [row for row in rows(account()).values() if row["status"] == "idle"] == []


def test_a_vip_port_is_idle_only_once_its_load_balancer_has_gone(fast):
    made = fast.build.load_balancer("web", fast.build.network("site").subnet, members=["10.6.0.9"])
    assert having(account(), "idle") == set()

    fast.remove(made.load_balancer)

    assert having(account(), "idle") == {made.vip_port}
    assert having(account(skip_kinds="load_balancer"), "idle") == set()


@pytest.mark.parametrize(
    ("service", "path", "unknown"),
    [
        ("neutron", "/ports", {"port", "security_group", "network"}),
        ("neutron", "/ports$", {"network"}),
        ("neutron", "/floatingips", {"floating_ip", "port"}),
        ("neutron", "/rbac-policies", {"security_group", "network"}),
        ("octavia", "/pools", {"load_balancer"}),
        ("nova", "/servers", {"security_group"}),
    ],
)
def test_a_failed_listing_makes_nothing_idle_whose_use_it_would_show(fast, idle, service, path, unknown):
    fast.on(service, "GET", path).answer(403, {})

    report = account()

    assert having(report, "idle") == {id for kind, id in idle.items() if kind not in unknown}
    assert report["warnings"] or report["not_checked"]


@pytest.mark.parametrize(
    ("kind", "field", "unknown"),
    [
        ("port", "security_groups", {"security_group"}),
        ("port", "allowed_address_pairs", {"port"}),
        ("floating_ip", "port_forwardings", {"floating_ip", "port"}),
        ("floating_ip", "tags", {"floating_ip"}),
        ("network", "router:external", {"network"}),
        ("pool", "members", {"load_balancer"}),
        ("volume", "attachments", {"volume"}),
    ],
)
def test_a_missing_field_makes_nothing_idle_whose_use_it_would_show(fast, idle, kind, field, unknown):
    fast.drop_field(kind, field)

    assert having(account(), "idle") == {id for kind, id in idle.items() if kind not in unknown}


def test_an_address_is_idle_on_a_cloud_without_port_forwarding(fast, idle):
    fast.drop_extension("floating-ip-port-forwarding")
    fast.drop_field("floating_ip", "port_forwardings")

    assert having(account(), "idle") == set(idle.values())
