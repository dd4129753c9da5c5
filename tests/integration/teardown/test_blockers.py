"""Every blocker has a way out, and no tagged Neutron resource is passed over."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters.workloads import service

pytestmark = pytest.mark.fast_tier

TAG = "openshiftClusterID=ocp-x7k2p"


def port(build, prod):
    return [build.port(prod.network, "printer")]


def port_of_an_unknown_service(build, prod):
    return [build.port(prod.network, device_owner="network:local_ip", device_id="x")]


def server(build, prod):
    return [build.server("jump-host", network=prod.network)]


def server_and_its_port(build, prod):
    (made,) = port(build, prod)
    return [made, build.server("jump-host", [made])]


def load_balancer(build, prod):
    return [build.load_balancer("intranet", prod.subnet).load_balancer]


def subnet(build, prod):
    fields = {"network_id": prod.network, "cidr": "10.9.0.0/24", "ip_version": 4, "enable_dhcp": False}
    return [build.rest.post("neutron", "/v2.0/subnets", {"subnet": fields})["subnet"]["id"]]


@pytest.mark.parametrize(
    "block", [port, port_of_an_unknown_service, server, server_and_its_port, load_balancer, subnet]
)
def test_a_blocker_can_be_claimed(project, build, block):
    prod = small(build)
    blockers = block(build, prod)

    assert delete().outcomes[prod.network] == "blocked"
    assert set(blockers) <= set(project.snapshot())
    run = delete(claim_ids=blockers)

    assert run.complete
    assert {run.entries[key].evidence for key in blockers} == {"named in claim_ids"}
    assert project.snapshot().names() == []


def test_a_claimed_port_stays_while_a_strangers_server_has_it(fast):
    claimed, stranger = server_and_its_port(fast.build, small(fast.build))

    assert stranger in delete(claim_ids=claimed).reason(claimed)
    assert {claimed, stranger} <= fast.ids()


def test_a_retain_mark_wins_over_a_claim(fast):
    printer = fast.build.port(small(fast.build).network, "printer", tags=["keep"])

    assert delete(claim_ids=printer).outcomes[printer] == "retained"
    assert printer in fast.ids()


def unrelated(fast, prod):
    return fast.build.security_group("web"), "nothing ties"


def another_clusters(fast, prod):
    return fast.build.port(prod.network, "dev-0", tags=["cluster-owner=default:dev"]), "nothing ties"


def named_for_another_cluster(fast, prod):
    return service(fast.build, "dev", prod.subnet, floating_ip=False).load_balancer, "nothing ties"


def another_projects(fast, prod):
    (printer,) = port(fast.build, prod)
    fast.edit(printer, project_id="other", tenant_id="other")
    return printer, "belongs to another project"


def a_servers_own_port(fast, prod):
    (stranger,) = server(fast.build, prod)
    return fast.store.all("port", device_id=stranger)[0]["id"], "is a part of server jump-host"


@pytest.mark.parametrize(
    "make", [unrelated, another_clusters, named_for_another_cluster, another_projects, a_servers_own_port]
)
def test_what_cannot_be_claimed_is_refused_before_any_change(fast, make):
    key, why = make(fast, small(fast.build))

    with pytest.raises(Refusal, match=why):
        delete(claim_ids=key)
    assert fast.writes() == []


def subnet_pool(build, *tags):
    body = {"subnetpool": {"name": "pods", "prefixes": ["10.128.0.0/14"]}}
    made = build.rest.post("neutron", "/v2.0/subnetpools", body)["subnetpool"]["id"]
    build.tag("subnetpools", made, *tags)
    return made


def listed(project, path):
    records = project.rest.list("neutron", f"/v2.0/{path}?project_id={project.id}", path.rpartition("/")[2])
    return {record["id"] for record in records}


def test_a_tagged_subnet_pool_goes_after_its_subnets(project, build):
    ours, theirs = subnet_pool(build, TAG), subnet_pool(build)
    build.network("pods", cidr="10.128.0.0/23", tags=[TAG], router=False, subnet_fields={"subnetpool_id": ours})

    run = delete("ocp")

    assert (run.complete, run.outcomes[ours]) == (True, "deleted")
    assert listed(project, "subnetpools") == {theirs}


def test_a_strangers_subnet_keeps_our_subnet_pool(project, build):
    ours = subnet_pool(build, TAG)
    office = build.network("office", cidr="10.128.0.0/23", router=False, subnet_fields={"subnetpool_id": ours})

    assert office.subnet in delete("ocp").reason(ours)
    assert listed(project, "subnetpools") == {ours}


@pytest.mark.real_services
def test_a_tagged_qos_policy_goes_with_a_managers_rights_and_a_member_is_told_whom_to_ask(project, build):
    manager = project.new_user(["member", "manager"])
    policy = manager.rest.post("neutron", "/v2.0/qos/policies", {"policy": {"name": "slow"}})["policy"]["id"]
    manager.rest.put("neutron", f"/v2.0/qos/policies/{policy}/tags/{TAG}")
    build.network("pods", tags=[TAG], router=False, dhcp=False, network_fields={"qos_policy_id": policy})

    assert f"`openstack network qos policy delete {policy}`" in delete("ocp").reason(policy)
    assert delete("ocp", openstack_config_file=str(manager.clouds_yaml)).outcomes == {policy: "deleted"}
    assert listed(project, "qos/policies") == set()


def test_a_strangers_port_keeps_our_qos_policy(fast):
    policy = fast.insert("qos_policy", tags=[TAG])
    printer = fast.build.port(fast.build.network("office").network, "printer", qos_policy_id=policy)

    assert printer in preview("ocp").reason(policy)


def test_an_admin_deletes_the_projects_tagged_segment_range_but_no_shared_one(fast):
    fast.project.grant("admin")
    fast.on("neutron", "GET", "/extensions").edit_json(
        lambda reply: reply["extensions"].append({"alias": "network-segment-range"})
    )
    ours, shared = (fast.insert("network_segment_range", tags=[TAG], project_id=id) for id in (fast.project.id, None))

    assert delete("ocp").outcomes == {ours: "deleted"}
    assert fast.ids() == {shared}


def test_a_kind_is_not_asked_for_where_its_extension_is_missing(fast):
    small(fast.build)
    fast.drop_extension("qos", "subnet_allocation")

    assert delete().complete
    paths = [request.path for request in fast.project.requests()]
    assert [
        path for path in paths if any(word in path for word in ("qos", "subnetpools", "segment", "share-net"))
    ] == []
    assert sum("/extensions" in path for path in paths) == 1


@pytest.mark.parametrize("status", [200, 403, 404])
def test_missing_tags_are_unknown_when_neutron_shows_no_extensions(fast, status):
    prod = small(fast.build)
    fast.edit(prod.network, tags=["retain"])
    fast.drop_field("network", "tags")
    fast.on("neutron", "GET", "/extensions").answer(status, {"extensions": []})

    run = delete()

    assert (run.complete, [failure.kind for failure in run.report.not_checked]) == (False, ["network"])
    assert fast.writes() == []


def test_a_404_on_routers_is_a_failed_listing_when_neutron_shows_no_extensions(fast):
    small(fast.build)
    fast.on("neutron", "GET", "/extensions").answer(200, {"extensions": []})
    fast.on("neutron", "GET", "/routers").answer(404)

    assert not delete().complete and fast.writes() == []


def test_a_neutron_that_hides_its_extensions_and_lacks_qos_is_torn_down(fast):
    small(fast.build)
    fast.drop_extension("qos")
    fast.on("neutron", "GET", "/extensions").answer(404)

    assert delete().complete and not fast.ids()


@pytest.mark.parametrize("forbidden", [False, True])
def test_without_the_tag_extension_an_address_is_released_through_its_description(fast, forbidden):
    prod = fast.load("capo")
    fast.drop_extension("standard-attr-tag")
    if forbidden:
        fast.project.forbid_floating_ip_delete()
    kept = {prod.web_floating_ip, *([prod.api_floating_ip, prod.bastion_floating_ip] if forbidden else [])}

    first, second = delete(delete_volumes=True), delete()

    assert first.complete and first.having("released") == fast.ids() == kept
    assert (second.changed, second.having("released")) == (False, kept)
    assert all(fast.record(key)["description"].endswith(" cluster-released=prod") for key in kept)
    assert not [write for write in fast.writes() if write.service == "neutron" and "/tags" in write.path]


def test_the_address_of_a_blocking_port_does_not_claim_the_server_behind_it(fast):
    claimed, stranger = server_and_its_port(fast.build, small(fast.build))
    address = fast.build.fixed_address(claimed)

    with pytest.raises(Refusal, match=f"{address}, which stands for .*{stranger}"):
        delete(claim_ids=address)
    assert fast.writes() == []


def test_a_blocking_port_by_itself_can_be_claimed_by_its_address(fast):
    (printer,) = port(fast.build, small(fast.build))

    assert delete(claim_ids=fast.build.fixed_address(printer)).complete and not fast.ids()


@pytest.mark.parametrize(
    ("aliases", "untaggable"),
    [(["tag"], ["subnet", "port", "security_group"]), (["tag", "tag-ext"], ["security_group"])],
    ids=["newton", "ocata"],
)
def test_an_old_neutron_that_has_tags_for_only_some_kinds_is_torn_down(fast, aliases, untaggable):
    small(fast.build, security_groups=True)
    policy = fast.insert("qos_policy")
    for kind in (*untaggable, "qos_policy"):
        fast.drop_field(kind, "tags")

    def as_it_was(reply):
        others = [each for each in reply["extensions"] if each["alias"] != "standard-attr-tag"]
        reply["extensions"] = [*others, *({"alias": alias} for alias in aliases)]

    fast.on("neutron", "GET", "/extensions").edit_json(as_it_was)

    assert delete().complete
    assert fast.ids() == {policy}


def test_a_blocker_in_another_magnum_clusters_stack_cannot_be_claimed(fast):
    heat = fast.load("magnum_heat")
    ours = fast.build.security_group("monitoring", tags=["cluster-owner=prod"])
    fast.edit(heat.master_port, security_groups=[ours])

    with pytest.raises(Refusal, match="nothing ties"):
        delete(claim_ids=heat.master)
    assert fast.writes() == []
    assert delete().outcomes == {ours: "blocked"}
