"""What clouds and controllers add to a cluster without its mark."""

import uuid

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.execution import conflicts, engine
from tests.integration.create.clusters import PRIVATE, PUBLIC_KEY, create, servers
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters import ovn, unmarked
from tests.lab.clusters.build import Build
from tests.lab.clusters.magnum import magnum
from tests.lab.clusters.openshift import openshift
from tests.lab.clusters.workloads import service

pytestmark = pytest.mark.fast_tier


@pytest.fixture(autouse=True)
def short_conflicts(monkeypatch):
    """No provider deletes the ports that these tests make, so the run need not wait for one."""
    monkeypatch.setattr(engine, "FIRST_CONFLICT_TIMEOUT", 0.2)


def as_previewed(name="prod", **options):
    planned, run = preview(name, **options), delete(name, **options)
    assert (planned.complete, planned.outcomes) == (run.complete, run.outcomes)
    return run


def left(project):
    return set(project.snapshot())


def web(build, site, cluster="prod", **options):
    return service(build, cluster, site.subnet, floating_ip=False, **options)


@pytest.mark.parametrize("leaked", [False, True])
def test_ovns_health_monitor_port_goes(project, build, leaked):
    prod = small(build)
    if not leaked:
        web(build, prod, node_ports=[prod.cp_0_port])
    port = ovn.health_monitor_port(build, prod.subnet)
    ovn.metadata_port(build, prod.network)

    run = as_previewed()

    assert (run.complete, run.outcomes[port], left(project)) == (True, "deleted", set())


def test_magnum_is_not_refused_for_a_health_monitor_port(project, build):
    coe = magnum(build, "coe", servers=False, api_floating_ip=False, router=False, security_groups=False)
    ovn.add_ovn_ports(build, coe)

    assert as_previewed("coe").complete
    assert left(project) == set()


def test_a_health_monitor_port_stays_for_a_strangers_members_behind_the_same_router(project, build):
    prod = small(build, router=True)
    web(build, prod, node_ports=[prod.cp_0_port])
    office = build.network("office", cidr="10.7.0.0/24", router=prod.router)
    member = {"address": "10.6.0.99", "protocol_port": 80, "subnet_id": prod.subnet}
    theirs = build.load_balancer("intranet", office.subnet, pool_fields={"members": [member]})
    port = ovn.health_monitor_port(build, prod.subnet)

    run = as_previewed()

    assert run.outcomes[port] == run.outcomes[prod.router_port] == "blocked"
    assert theirs.member_0 in run.reason(port)
    assert {port, *theirs.ids} <= left(project)


def test_a_leaked_health_monitor_port_stays_while_its_subnet_does(project, build):
    prod = small(build)
    build.tag("subnets", prod.subnet, "retain")
    port = ovn.health_monitor_port(build, prod.subnet)

    assert as_previewed().outcomes[port] == "retained"
    assert port in left(project)


def test_a_health_monitor_port_on_the_users_subnet_is_left_to_its_provider(project, build):
    site = build.network("office", router=False)
    prod = small(build, network=site, security_groups=True)
    web(build, site, node_ports=[prod.cp_0_port])
    port = ovn.health_monitor_port(build, site.subnet)

    assert as_previewed().complete
    assert left(project) == {port, *site.ids}


LEAKS = {
    "amphora": lambda build, site: unmarked.leaked_vip_port(build, site.network),
    "ovn": lambda build, site: ovn.vip_port(build, str(uuid.uuid4()), site.subnet),
    "old ovn": lambda build, site: ovn.vip_port(build, str(uuid.uuid4()), site.subnet, old=True),
    "additional": lambda build, site: ovn.additional_vip_port(build, str(uuid.uuid4()), site.subnet),
}


def test_leaked_vip_ports_go_with_the_subnet_and_stay_on_a_strangers(project, build):
    prod, office = small(build), build.network("office", router=False)
    ours, theirs = ({leak(build, site) for leak in LEAKS.values()} for site in (prod, office))

    run = as_previewed()

    assert run.complete and ours <= run.having("deleted")
    assert left(project) == theirs | office.ids


def test_a_leaked_vip_port_on_the_users_subnet_goes_by_its_services_address(project, build):
    site = build.network("office")
    small(build, network=site, security_groups=True)
    port = unmarked.leaked_vip_port(build, site.network)
    address = build.floating_ip(port, description="Floating IP for Kubernetes external service a/b from cluster prod")

    run = as_previewed()

    assert (run.outcomes[port], run.outcomes[address]) == ("deleted", "released")
    assert left(project) == {address, *site.ids}


@pytest.mark.parametrize("old", [False, True])
def test_an_additional_vip_port_goes_with_its_load_balancer_and_stays_with_a_strangers(project, build, old):
    site = build.network("office", router=False)
    prod = small(build, network=site, security_groups=True)
    ours, theirs = (
        web(build, site, node_ports=[prod.cp_0_port]),
        build.load_balancer("intranet", site.subnet, port=None),
    )
    port, their_port = (ovn.additional_vip_port(build, lb.load_balancer, site.subnet, old=old) for lb in (ours, theirs))

    run = as_previewed()

    assert (run.complete, run.outcomes[port]) == (True, "deleted")
    assert left(project) == {their_port, *theirs.ids, *site.ids}


@pytest.mark.parametrize("blind_spot", ["omitted", "skipped", "not shown yet"])
def test_a_vip_port_is_not_taken_for_leaked_while_its_load_balancer_is_out_of_sight(fast, blind_spot):
    prod = small(fast.build)
    theirs = fast.build.load_balancer("intranet", prod.subnet, port=None)
    fast.hide(theirs.load_balancer)
    if blind_spot == "not shown yet":
        fast.on("octavia", "GET", theirs.load_balancer, times=1).answer(404)

    run = delete(skip_kinds="load_balancer" if blind_spot == "skipped" else None)

    assert run.outcomes[prod.network] == "blocked"
    assert theirs.ids <= fast.ids()


def test_an_egress_ip_port_goes_and_the_users_address_stays(project, build):
    ocp = openshift(build, "ocp-x7k2p")
    port = unmarked.egress_ip_port(build, ocp.network, ocp.master)
    of_a_gone_node = unmarked.egress_ip_port(build, ocp.network, str(uuid.uuid4()))
    address = build.floating_ip(port)

    run = as_previewed("ocp")

    assert run.complete
    assert [run.outcomes[key] for key in (port, of_a_gone_node, address)] == ["deleted", "deleted", "retained"]
    assert left(project) == {address}


def test_on_the_users_network_only_the_egress_ips_of_our_nodes_go(project, build):
    site = build.network("office", router=False)
    ocp, other = (openshift(build, name, network=site) for name in ("ocp-x7k2p", "dev-b4n9z"))
    ours, theirs, orphan = (
        unmarked.egress_ip_port(build, site.network, node) for node in (ocp.master, other.master, str(uuid.uuid4()))
    )

    run = as_previewed("ocp")

    assert [run.outcomes.get(key) for key in (ours, theirs, orphan)] == ["deleted", None, "unproven"]
    assert left(project) == {theirs, orphan, *site.ids, *other.ids}


def test_a_retained_node_keeps_its_egress_ip(fast):
    ocp = fast.load("openshift")
    fast.edit(ocp.master, tags=["retain"])
    port = unmarked.egress_ip_port(fast.build, ocp.network, ocp.master)

    assert delete("ocp").outcomes[port] == "retained"
    assert port in fast.ids()


def test_our_router_is_unplugged_from_the_users_empty_subnet(project, build):
    prod = small(build, router=True)
    office = build.network("office", cidr="10.7.0.0/24", router=prod.router)

    run = as_previewed()

    assert (run.complete, run.outcomes[office.router_port]) == (True, "deleted")
    assert left(project) == office.ids - {office.router_port}


def test_our_router_stays_for_a_port_on_the_users_subnet(project, build):
    prod = small(build, router=True)
    office = build.network("office", cidr="10.7.0.0/24", router=prod.router)
    printer = build.port(office.network, "printer")

    run = as_previewed()

    assert run.having("blocked") == {prod.router, office.router_port}
    assert printer in run.reason(office.router_port)
    assert left(project) == {prod.router, printer, *office.ids}


def test_our_router_stays_for_another_projects_port_on_the_users_subnet(project, build, new_project):
    prod, other = small(build, router=True), new_project()
    office = build.network("office", cidr="10.7.0.0/24", router=prod.router)
    share = {"object_type": "network", "object_id": office.network, "action": "access_as_shared"}
    project.rest.post("neutron", "/v2.0/rbac-policies", {"rbac_policy": {**share, "target_tenant": other.id}})
    printer = Build(other).port(office.network, "printer")

    assert printer in preview().reason(office.router_port)


def test_a_neighbour_on_our_router_can_still_unplug_itself(fast):
    prod = small(fast.build, router=True)
    site = fast.build.network("dev", cidr="10.7.0.0/24", router=prod.router, tags=["cluster-owner=dev"])

    assert site.router_port not in preview().outcomes
    assert delete("dev").complete
    assert fast.ids() == prod.ids


def ipv6_subnet(build, network, router, number, tags=()):
    subnet = {"network_id": network, "cidr": f"2001:db8:{number}::/64", "ip_version": 6, "enable_dhcp": False}
    made = build.rest.post("neutron", "/v2.0/subnets", {"subnet": subnet})["subnet"]["id"]
    build.tag("subnets", made, *tags)
    path = f"/v2.0/routers/{router}/add_router_interface"
    return made, build.rest.put("neutron", path, {"subnet_id": made})["port_id"]


@pytest.mark.parametrize("ours", [1, 2])
def test_only_our_subnets_leave_a_router_port_that_ipv6_subnets_share(project, build, ours):
    site = build.network("office", dhcp=False)
    theirs, port = ipv6_subnet(build, site.network, site.router, 1)
    build.port(site.network, "printer", fixed_ips=[{"subnet_id": theirs}])
    before = left(project)
    for number in range(ours):
        assert ipv6_subnet(build, site.network, site.router, 2 + number, ["cluster-owner=prod"])[1] == port

    run = as_previewed()

    assert run.complete and len(run.having("deleted")) == 2 * ours
    assert left(project) == before
    assert [address["subnet_id"] for address in project.snapshot("port")[port]["fixed_ips"]] == [theirs]


def test_a_router_port_with_two_of_our_subnets_goes_whole(project, build):
    prod = small(build, router=True)
    for number in (1, 2):
        ipv6_subnet(build, prod.network, prod.router, number, ["cluster-owner=default:prod"])

    assert as_previewed().complete
    assert left(project) == set()


def test_an_interface_whose_router_is_gone_goes_with_the_subnet(project, build):
    prod = small(build)
    build.port(prod.network, device_owner="network:router_interface", device_id=str(uuid.uuid4()))

    assert as_previewed().complete
    assert left(project) == set()


def test_an_unmarked_subport_goes_with_the_trunk_on_our_network_and_is_unproven_elsewhere(project, build):
    prod, office = small(build), build.network("office", router=False)
    ours, theirs = build.port(prod.network, "pod"), build.port(office.network, "vlan-101")
    trunk = build.trunk(prod.cp_0_port, subports=[ours, theirs])

    run = as_previewed()

    assert run.complete
    assert [run.outcomes[key] for key in (trunk, ours, theirs)] == ["deleted", "deleted", "unproven"]
    assert left(project) == {theirs, *office.ids}


def test_magnum_is_refused_because_cluster_api_would_delete_a_users_subport(fast):
    coe = magnum(fast.build, "coe", servers=False, trunks=True, api_load_balancer=False, api_floating_ip=False)
    theirs = fast.build.port(fast.build.network("office", router=False).network, "vlan-101")
    fast.edit(coe.cp_0_trunk, sub_ports=[{"port_id": theirs}])

    with pytest.raises(Refusal, match=theirs):
        delete("coe")
    assert delete("coe", claim_ids=theirs).outcomes[theirs] == "deleted"


def test_the_in_tree_providers_load_balancer_goes_if_it_serves_our_nodes(project, build):
    prod = small(build, servers=True)
    balancer = unmarked.in_tree_service(build, prod.subnet, [prod.cp_0_port])

    run = as_previewed()

    assert (run.complete, run.outcomes[balancer.load_balancer], left(project)) == (True, "deleted", set())


@pytest.mark.parametrize("serves_a_stranger", [False, True])
def test_an_in_tree_load_balancer_that_serves_none_of_our_nodes_can_be_claimed(project, build, serves_a_stranger):
    prod = small(build)
    strangers = [build.port(prod.network, "printer")] if serves_a_stranger else []
    balancer = unmarked.in_tree_service(build, prod.subnet, strangers)

    assert as_previewed().outcomes[prod.network] == "blocked"
    assert balancer.ids <= left(project)
    assert as_previewed(claim_ids=[balancer.load_balancer, *strangers]).complete
    assert left(project) == set()


def test_on_a_shared_subnet_each_in_tree_load_balancer_goes_with_the_nodes_that_it_serves(fast):
    site = fast.build.network("office", router=False)
    prod, dev = (small(fast.build, name, network=site, security_groups=True, servers=True) for name in ("prod", "dev"))
    _, theirs = (unmarked.in_tree_service(fast.build, site.subnet, [each.cp_0_port]) for each in (prod, dev))

    assert not as_previewed().having("unproven")
    assert fast.ids() == site.ids | dev.ids | theirs.ids


def test_a_share_network_is_unproven_and_takes_its_port_when_it_is_claimed(project, build, proxy):
    prod = small(build)
    files = unmarked.share_network(build, prod)
    proxy.on("manila", "DELETE").after(lambda exchange: unmarked.delete_share_server(build, files.share_server_port))

    assert as_previewed().having("unproven") == files.ids
    assert preview(claim_ids=files.share_server_port).outcomes[files.share_server_port] == "blocked"
    assert as_previewed(claim_ids=files.share_network).complete
    assert left(project) == set()
    assert project.rest.list("manila", "/v2/share-networks", "share_networks") == []


def test_a_share_keeps_a_claimed_share_network(fast):
    files = unmarked.share_network(fast.build, small(fast.build))
    share = fast.insert("share", name="team-files", share_network_id=files.share_network)

    assert share in delete(claim_ids=files.share_network).reason(files.share_network)
    assert files.ids <= fast.ids()


def test_a_user_provisioned_openshift_goes_with_its_unmarked_servers_and_trunks(project, build):
    ocp = unmarked.user_provisioned_openshift(build, "ocp-x7k2p")
    never_tagged = build.security_group("ocp-x7k2p-worker")

    run = as_previewed("ocp")

    assert run.complete and run.having("deleted") == ocp.ids
    assert run.having("unproven") == left(project) == {never_tagged}


@pytest.mark.parametrize("router_is", ["retained", "blocked"])
def test_a_router_that_stays_is_not_unplugged_from_the_users_empty_subnet(fast, router_is):
    prod = small(fast.build, router=True)
    office = fast.build.network("office", cidr="10.7.0.0/24", router=prod.router)
    if router_is == "retained":
        fast.edit(prod.router, tags=["retain"])
    else:
        fast.build.port(fast.build.network("lab", cidr="10.8.0.0/24", router=prod.router).network, "printer")

    run = as_previewed()

    assert run.outcomes[prod.router] == run.outcomes[office.router_port] == router_is
    assert office.ids <= fast.ids()


def test_an_old_manila_shows_the_share_network_in_its_own_way(fast):
    prod = small(fast.build)
    files = unmarked.share_network(fast.build, prod)
    fast.edit(files.share_network, neutron_subnet_id=prod.subnet)
    fast.drop_field("share_network", "share_network_subnets")
    fast.on("manila", where=lambda each: each.headers.get("x-openstack-manila-api-version") != "2.17").answer(406)

    run = as_previewed()

    assert (run.outcomes[prod.cp_0_port], run.outcomes[files.share_network]) == ("deleted", "unproven")


def test_share_networks_that_may_not_be_listed_block_only_their_subnet(fast):
    prod = small(fast.build)
    files = unmarked.share_network(fast.build, prod)
    fast.on("manila", "GET", "/share-networks").answer(403)

    run = as_previewed()

    assert (run.outcomes[prod.cp_0_port], run.outcomes[prod.subnet]) == ("deleted", "blocked")
    assert files.ids <= fast.ids()


def test_a_node_that_a_scale_down_removes_takes_its_unmarked_trunk(fast, monkeypatch):
    monkeypatch.setattr(conflicts, "LASTING_SECONDS", 0.3)
    create(**{**PRIVATE, "node_count": 1}, ssh_public_key=PUBLIC_KEY)
    trunks = {
        name: fast.build.trunk(fast.store.all("port", device_id=server["id"])[0]["id"])
        for name, server in servers(fast.project).items()
    }

    create(**PRIVATE, ssh_public_key=PUBLIC_KEY)

    assert set(fast.project.snapshot("trunk")) == {trunks["prod-control-plane-0"]}
    assert [write for write in fast.writes() if write.status == 409] == []


def test_a_health_monitor_port_stays_while_another_project_has_a_port_on_the_subnet(fast):
    prod = small(fast.build)
    web(fast.build, prod, node_ports=[prod.cp_0_port])
    port = ovn.health_monitor_port(fast.build, prod.subnet)
    fast.edit(theirs := fast.build.port(prod.network, "backend"), project_id="other", tenant_id="other")

    assert theirs in as_previewed().reason(port)
    assert port in fast.ids()
