"""Teardowns on a cloud that refuses, stalls or changes during the run (docs/safety.md, rules 8 and 10 to 13)."""

import itertools

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.execution import freshness
from ansible_collections.clusterops.teardown.plugins.module_utils.core.summary import what_is_left
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters.made import together
from tests.lab.clusters.workloads import service

pytestmark = pytest.mark.fast_tier

OWNER = ["cluster-owner=prod"]


def test_a_forbidden_listing_is_not_an_empty_one(project, build, proxy):
    prod = small(build, api_load_balancer=True)
    refusal = proxy.on("octavia", "GET", "loadbalancers").answer(403, {"faultstring": "Policy does not allow this"})

    first = delete()

    assert not first.complete
    assert [gap.kind for gap in first.report.not_checked] == ["load_balancer"]
    assert "skip_kinds=load_balancer" in what_is_left(first.report)
    assert first.outcomes[prod.cp_0_port] == "blocked" and project.writes() == []
    assert refusal.hits == 1
    refusal.remove()
    assert delete().complete
    assert project.snapshot().names() == []


def test_a_service_that_is_down_leaves_the_run_incomplete_unless_skipped(project, build, proxy):
    prod = small(build, control_planes=0)
    proxy.on("octavia").html(503)

    assert not delete(teardown_timeout=40).complete
    assert prod.network in project.snapshot("network")
    skipped = delete(skip_kinds="Load balancer")

    assert skipped.complete
    assert skipped.report.skipped_kinds == ("load_balancer",)
    assert project.snapshot().names() == []
    with pytest.raises(Refusal, match="skip_kinds names lb"):
        delete(skip_kinds="lb")


def test_a_failed_later_page_is_a_gap_but_an_absent_extension_is_not(project, build, proxy):
    small(build, workers=1)
    proxy.on("neutron", "GET", "/trunks").answer(404)
    assert [gap.kind for gap in preview().report.not_checked] == ["trunk"]

    def without_trunks(reply):
        reply["extensions"] = [extension for extension in reply["extensions"] if extension["alias"] != "trunk"]

    proxy.on("neutron", "GET", "/extensions").edit_json(without_trunks)
    assert preview().complete

    proxy.on("neutron", "GET", r"/ports\?.*marker").answer(403)
    proxy.page_size(1)
    run = delete()

    assert [gap.kind for gap in run.report.not_checked] == ["port"]
    assert project.writes() == []


@pytest.mark.real_services
def test_the_network_goes_only_after_its_load_balancer_really_has(project, build, proxy):
    prod = small(build, api_load_balancer=True, control_planes=0)
    seen = []
    held = proxy.on("octavia", "DELETE").answer(204)

    def still_deleting(reply):
        if held.hits:
            reply["loadbalancer"]["provisioning_status"] = "PENDING_DELETE"
            seen.append(reply)
            if len(seen) == 4:
                project.rest.delete("octavia", f"/v2/lbaas/loadbalancers/{prod.api_load_balancer}?cascade=true")

    proxy.on("octavia", "GET", prod.api_load_balancer).edit_json(still_deleting)

    assert delete().complete
    assert project.snapshot().names() == []
    assert [request.status for request in proxy.requests("neutron", "DELETE")] == [204]


def test_a_load_balancer_in_error_goes_and_one_that_stays_pending_is_reported(project, build, proxy):
    site = build.network("shared", router=False, dhcp=False)
    broken, stuck = together(*[lambda: build.load_balancer("api", site.subnet, port=None, tags=OWNER)] * 2)
    states = {broken.load_balancer: "ERROR", stuck.load_balancer: "PENDING_CREATE"}

    def edit(reply):
        for record in reply.get("loadbalancers") or filter(None, [reply.get("loadbalancer")]):
            if record["provisioning_status"] == "ACTIVE":
                record["provisioning_status"] = states[record["id"]]

    proxy.on("octavia", "GET", "loadbalancers").edit_json(edit)
    proxy.on("octavia", "DELETE", stuck.load_balancer).answer(409, {"faultstring": "Invalid state PENDING_CREATE"})

    run = delete(teardown_timeout=40)

    assert project.snapshot("load_balancer").keys() == {stuck.load_balancer}
    assert (run.outcomes[broken.load_balancer], run.outcomes[stuck.load_balancer]) == ("deleted", "blocked")
    assert "PENDING_CREATE" in run.reason(stuck.load_balancer)


def test_an_expired_token_and_a_rate_limit_are_waited_out(project, build, proxy):
    small(build)
    proxy.on("neutron", "DELETE", "/ports/", times=1).answer(401)
    proxy.on("neutron", "DELETE", "/networks/", times=1).answer(429, headers={"Retry-After": "2"})

    assert delete().complete

    limited, repeated = proxy.requests("neutron", "DELETE", "/networks/")
    assert repeated.time - limited.time >= 2
    assert len(proxy.requests("keystone", "POST")) == 2
    assert project.snapshot().names() == []


def test_what_is_gone_already_counts_as_done(project, build, proxy):
    prod = small(build, servers=True, api_load_balancer=True)
    by_hand = proxy.on("nova", "GET", prod.cp_0, times=1)
    by_hand.before(lambda _: project.rest.delete("nova", f"/v2.1/servers/{prod.cp_0}"))

    def gone_meanwhile(_exchange, forward):
        reply = forward()
        reply.status = 404
        return reply

    proxy.on("octavia", "DELETE").do(gone_meanwhile)

    assert delete().complete
    assert project.snapshot().names() == []


def test_lost_replies_resets_and_html_pages_are_retried(project, build, proxy):
    small(build, router=True, api_floating_ip=True)
    proxy.on("neutron", "GET", "/networks", times=1).html(200)
    proxy.on("neutron", "GET", "/routers", times=1).reset()
    proxy.on("neutron", "DELETE", "/floatingips/", times=1).lose_reply()
    proxy.on("neutron", "PUT", "remove_router_interface", times=1).lose_reply()
    proxy.on("neutron", "DELETE", "/ports/", times=2).answer(500)

    assert delete().complete
    assert project.snapshot().names() == []


def test_either_auth_url_works_and_only_the_chosen_region_is_touched(project, build, proxy):
    small(build)
    proxy.add_region("RegionTwo")
    proxy.cloud_entry["auth"]["auth_url"] = proxy.url("keystone")
    del proxy.cloud_entry["region_name"]
    proxy.save()

    with pytest.raises(Refusal, match=r"several regions.*RegionOne, RegionTwo"):
        delete()
    with pytest.raises(Refusal, match="no services in region 'Region2'"):
        delete(openstack_region_name="Region2")
    assert delete(openstack_region_name="RegionTwo").complete

    assert project.snapshot().names() == []
    assert all(e.service == "keystone" or e.service.endswith("@RegionTwo") for e in proxy.exchanges)


def test_a_locked_server_and_a_forbidden_delete_stop_only_what_depends_on_them(project, build, proxy):
    prod = small(build, servers=True, workers=1)
    project.rest.post("nova", f"/v2.1/servers/{prod.cp_0}/action", {"lock": None})
    group = build.security_group("nodes", tags=OWNER)
    refusal = proxy.on("neutron", "DELETE", group).answer(403, {"NeutronError": {"message": "disallowed by policy"}})

    run = delete()

    assert run.having("deleted") == {prod.worker_0, prod.worker_0_port}
    assert project.snapshot().keys() == {*prod.ids - run.having("deleted"), group}
    assert "locked" in run.reason(prod.cp_0)
    assert (run.outcomes[group], refusal.hits) == ("failed", 1)


def test_a_retain_mark_added_after_planning_wins_with_all_that_it_needs(project, build, proxy):
    prod = small(build, servers=True, router=True, api_floating_ip=True)
    after_listing = proxy.on("nova", "GET", "/servers/detail", times=1)
    after_listing.after(lambda _: project.rest.put("nova", f"/v2.1/servers/{prod.cp_0}/tags/retain", None))

    run = delete()

    assert run.complete
    assert project.writes() == []
    assert run.outcomes[prod.cp_0] == "retained"


def test_a_mark_added_between_the_fresh_read_and_the_delete_wins_by_its_revision(project, build, proxy):
    prod = small(build)
    late = proxy.on("neutron", "DELETE", prod.cp_0_port, times=1)
    late.before(lambda _: build.tag("ports", prod.cp_0_port, "retain"))

    assert delete().outcomes[prod.cp_0_port] == "retained"
    assert [request.status for request in project.writes()] == [412]


def test_protection_added_during_the_run_stops_it(project, build, proxy):
    prod = small(build)
    proxy.on("neutron", "DELETE", prod.cp_0_port).after(
        lambda _: build.tag("subnets", prod.subnet, "cluster-protected")
    )

    run = delete()

    assert prod.network in project.snapshot("network")
    assert (run.complete, run.changed) == (False, True)
    assert "is protected" in run.reason(prod.network)


def test_a_load_balancer_made_during_the_run_is_swept(project, build, proxy):
    prod = small(build)
    controller = proxy.on("neutron", "DELETE", prod.cp_0_port, times=1)
    controller.before(lambda _: service(build, "kubernetes", prod.subnet, floating_ip=False))

    assert delete().complete
    assert project.snapshot().names() == []


def test_a_stranger_who_arrives_after_planning_keeps_its_way_out(project, build, proxy):
    prod = small(build, router=True)
    proxy.on("neutron", "GET", prod.router_port, times=1).before(lambda _: build.port(prod.network, "late"))

    run = delete()

    assert prod.router_port in project.snapshot("port")
    assert "port late" in run.reason(prod.network)


def test_something_that_keeps_making_resources_ends_the_run_as_incomplete(project, build, proxy):
    build.floating_ip(description="cluster-owner=prod")
    proxy.on("neutron", "DELETE").after(lambda _: build.floating_ip(description="cluster-owner=prod"))

    run = delete()

    (left,) = project.snapshot("floating_ip")
    assert run.outcomes[left] == "blocked"


def test_cut_off_after_each_write_the_next_run_goes_on_from_there(project, build, proxy):
    """No resource shows its owner alone: `<namespace>-<name>` can be split in two ways, and the Service uses the
    default name.
    """
    prod = small(build, "prod", "team-a", router=True, api_floating_ip=True)
    service(build, "kubernetes", prod.subnet)
    writes = itertools.count()
    proxy.on(where=lambda e: e.writes and next(writes) > 0).answer(403)

    runs = 1
    while runs < 30 and not delete(floating_ip_mode="delete").complete:
        runs, writes = runs + 1, itertools.count()

    assert runs > 10
    assert project.snapshot().names() == []


@pytest.mark.real_services
def test_steps_that_start_together_share_a_read_within_the_concurrency(project, build, proxy, monkeypatch):
    monkeypatch.setattr(freshness, "GATHERING_SECONDS", 0.5)
    small(build, workers=3, security_groups=True)
    reading, crowds = set(), []

    def count(exchange, forward):
        reading.add(id(exchange))
        crowds.append(len(reading))
        reply = forward()
        reading.remove(id(exchange))
        return reply

    proxy.on(method="GET").do(count)

    assert delete(teardown_concurrency=3).complete

    assert 1 < max(crowds) <= 3 and project.snapshot().names() == []
    assert proxy.requests("neutron", "GET", r"/ports\?id=[^&]+&id=")
