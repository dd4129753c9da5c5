"""Clusters with a resource in a bad state. `make long` runs the tests that use `build` on the real services too."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.summary import what_is_left
from tests.integration.states.catalogue import METADATA, TAGS
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters import broken, extras, magnum, workloads

pytestmark = pytest.mark.fast_tier
QUICK = {"teardown_timeout": 240}


def writes(project, method=None):
    return [f"{w.method} {w.path}" for w in project.writes() if method in (None, w.method)]


def refused(project):
    return [write for write in project.writes() if write.status >= 400 and write.status != 404]


def test_under_magnum_a_server_and_a_load_balancer_in_error_are_deleted_and_not_tagged(project, build):
    made = magnum.magnum(build, "prod", "capi", security_groups=False, router=False, api_floating_ip=False)
    broken.server_in_error(build, made.cp_0)
    broken.load_balancer_in_error(build, made.api_load_balancer)

    assert delete(**QUICK).complete

    assert project.snapshot().names() == []
    assert [write for write in refused(project) if write.method != "DELETE"] == []
    deleted = [write.split("/")[-1].split("?")[0] for write in writes(project, "DELETE")]
    assert deleted.index(made.api_load_balancer) < deleted.index(made.magnum_cluster)


def test_under_magnum_a_stuck_load_balancer_stops_the_run_at_once_with_the_admins_command(fast):
    made = fast.load("magnum_capi")
    broken.stuck_load_balancer(fast.build, made.api_load_balancer)

    run = delete("coe", **QUICK)

    assert run.outcomes[made.magnum_cluster] == "blocked"
    assert run.entries[made.api_load_balancer].remedy.command.startswith("mysql octavia")
    assert refused(fast.project) == []


def test_a_stuck_load_balancer_blocks_only_what_it_needs_and_the_preview_says_so(project, build):
    made = small(build, api_load_balancer=True, security_groups=True)
    broken.stuck_load_balancer(build, made.api_load_balancer)

    planned, run = preview(**QUICK), delete(**QUICK)

    assert planned.outcomes == run.outcomes
    assert run.outcomes[made.cp_0_port] == run.outcomes[made.worker_group] == "deleted"
    assert len(run.report.causes) == 1
    assert "it has been PENDING_UPDATE since" in run.reason(made.api_load_balancer)
    assert [write for write in project.writes() if write.service == "octavia"] == []


def test_the_evidence_stays_for_a_load_balancer_that_can_be_neither_deleted_nor_tagged(fast):
    made = small(fast.build, servers=True)
    web = workloads.service(fast.build, "kubernetes", made.subnet, node_ports=[made.cp_0_port], floating_ip=False)
    broken.stuck_load_balancer(fast.build, web.load_balancer)

    planned, run = preview(**QUICK), delete(**QUICK)

    assert planned.outcomes == run.outcomes
    assert delete(**QUICK).outcomes[web.load_balancer] == "blocked"
    broken.load_balancer_in_error(fast.build, web.load_balancer)
    assert delete(**QUICK).complete
    assert fast.snapshot().names() == []


def test_a_listener_on_the_users_load_balancer_in_error_needs_a_failover(project, build):
    site = small(build)
    host = build.load_balancer("shared", build.network("users", router=False, dhcp=False).subnet, port=None)
    ours = workloads.join_load_balancer(build, "prod", host.load_balancer)
    broken.load_balancer_in_error(build, host.load_balancer)

    planned, run = preview(**QUICK), delete(**QUICK)

    assert planned.outcomes == run.outcomes
    assert run.entries[ours.listener].remedy.command == f"openstack loadbalancer failover {host.load_balancer}"
    assert run.outcomes[site.network] == "deleted"
    assert refused(project) == []


def test_a_soft_delete_is_forced_and_a_retained_disk_survives_it(project, build):
    project.soft_delete_servers()
    made = small(build, servers=True, root_volumes=True)
    kept = build.volume("kept", metadata={"retain": "true"})
    build.attach(made.cp_0, kept, delete_on_termination=True)

    run = delete(**QUICK)

    assert run.complete
    assert "force-deleted" in run.reason(made.cp_0)
    assert build.rest.request("nova", "GET", f"/v2.1/servers/{made.cp_0}").status_code == 404
    assert set(project.snapshot()) == {kept}


def test_a_server_that_was_soft_deleted_earlier_is_found_though_nothing_names_it(project, build):
    kept = build.volume("kept", metadata={"retain": "true"})
    ours = build.server("node", metadata=METADATA)
    build.attach(ours, kept, delete_on_termination=True)
    others = [build.server("other"), build.server("kept", metadata={**METADATA, "retain": "true"})]
    for server in (ours, *others):
        broken.soft_deleted_server(build, server)

    assert "force-deleted" in preview(**QUICK).reason(ours)
    assert delete(**QUICK).complete

    assert [build.rest.request("nova", "GET", f"/v2.1/servers/{key}").ok for key in (ours, *others)] == [
        False,
        True,
        True,
    ]
    assert kept in project.snapshot("volume")


def test_a_soft_delete_that_may_not_be_forced_is_not_reported_as_deleted(fast):
    fast.project.soft_delete_servers()
    made = small(fast.build, servers=True, root_volumes=True)
    fast.on("nova", "POST", "/action").answer(403)

    run = delete(**QUICK)

    assert run.outcomes[made.cp_0] == run.outcomes[made.cp_0_root] == "blocked"
    assert run.entries[made.cp_0].remedy.command == f"openstack server delete --force {made.cp_0}"


def test_a_half_made_attachment_to_a_node_is_deleted_as_the_preview_says(project, build):
    node, volume = build.server("node", metadata=METADATA), workloads.csi_volume(build, "prod")
    attachment = broken.half_attached_volume(build, volume, node)

    assert "its attachment deleted first" in preview(delete_volumes=True).reason(volume)
    assert delete(delete_volumes=True, **QUICK).complete

    assert project.snapshot().names() == []
    assert [write.split("/")[-1] for write in writes(project, "DELETE")] == [node, attachment, volume]


def test_no_repair_touches_a_retained_or_foreign_resource(project, build):
    node, stranger = build.server("node", metadata=METADATA), build.server("stranger")
    volumes = {
        build.volume("retained", metadata={**METADATA, "retain": "true"}): node,
        build.volume("foreign"): node,
        (wanted := build.volume("wanted by a stranger", metadata=METADATA)): stranger,
    }
    for volume, server in volumes.items():
        broken.half_attached_volume(build, volume, server)
    network = build.network("users", router=False, dhcp=False).network
    broken.disabled_trunk(build, build.trunk(build.port(network), tags=[*TAGS, "retain"]))
    before = project.snapshot()

    run = delete(delete_volumes=True, **QUICK)

    assert project.snapshot() == before.without([node]), "a repair touched what must stay"
    assert stranger in run.reason(wanted)


def test_a_retain_mark_added_after_planning_stops_the_repair(fast):
    node, volume = fast.build.server("node", metadata=METADATA), workloads.csi_volume(fast.build, "prod")
    broken.half_attached_volume(fast.build, volume, node)
    fast.on("nova", "DELETE").before(lambda _: fast.edit(volume, metadata={**METADATA, "retain": "true"}))

    assert delete(delete_volumes=True, **QUICK).outcomes[volume] == "retained"
    assert fast.record(volume)["status"] == "reserved"


def test_an_attachment_to_a_server_that_is_gone_is_deleted_but_one_outside_nova_is_not(fast):
    node = fast.build.server("node")
    dead, outside = (workloads.csi_volume(fast.build, "prod", attached_to=node) for _ in range(2))
    fast.remove(node)
    fast.edit(outside, attachments=[{"attachment_id": "a1", "server_id": None}])

    run = delete(delete_volumes=True, **QUICK)

    assert fast.ids() == {outside}
    assert "is gone" in run.reason(dead)
    assert run.entries[outside].remedy.command.endswith("volume attachment delete a1")


def test_an_attachment_to_a_server_that_nova_does_not_show_is_not_cut(fast):
    volume = workloads.csi_volume(fast.build, "prod")
    elsewhere = {"attachment_id": "a1", "server_id": "7d1f0c52-3b0e-4a51-9c55-0f6f1d2e3a4b"}
    fast.edit(volume, status="in-use", attachments=[elsewhere])

    planned, run = preview(delete_volumes=True), delete(delete_volumes=True, **QUICK)

    assert planned.outcomes == run.outcomes == {volume: "blocked"} and writes(fast.project, "DELETE") == []
    assert run.entries[volume].remedy.command.endswith("volume attachment delete a1")


def test_a_disabled_trunk_is_enabled_and_deleted(project, build):
    made = small(build, trunks=True)
    broken.disabled_trunk(build, made.cp_0_trunk)

    assert "enable" in preview().reason(made.cp_0_trunk)
    assert delete(**QUICK).complete
    assert project.snapshot().names() == []


def test_on_ceph_a_snapshot_that_another_clusters_volume_came_from_stops_after_one_delete(fast):
    fast.store.ceph = True
    volume = workloads.csi_volume(fast.build, "prod")
    snapshot = workloads.csi_snapshot(fast.build, "prod", volume)
    clone = fast.build.volume("restored", snapshot_id=snapshot, metadata={"cluster-owner": "staging"})

    run = delete(delete_volumes=True, **QUICK)

    assert run.outcomes == {volume: "blocked", snapshot: "blocked"}
    assert f"volume restored ({clone})" in run.reason(snapshot)
    assert len(writes(fast.project, "DELETE")) == 1


def test_a_delete_that_is_accepted_and_fails_each_time_is_given_up(fast):
    made = small(fast.build, api_load_balancer=True)
    broken.load_balancer_in_error(fast.build, made.api_load_balancer)
    ignored = fast.on("octavia", "DELETE", "loadbalancers").answer(204)

    run = delete(**QUICK)

    assert ignored.hits == 3
    assert "an admin must look for the cause in Octavia's log" in run.reason(made.api_load_balancer)


def test_a_conflict_that_nothing_resolves_is_given_up_with_the_services_words(fast, impatient):
    image = fast.build.image("node", tags=TAGS)
    fast.on("glance", "DELETE").answer(409, {"message": "it is in use through the backend store"})

    run = delete(**QUICK)

    assert run.outcomes[image] == "blocked"
    assert "refused this for" in run.reason(image)
    assert "in use through the backend store" in run.reason(image)


@pytest.mark.real_services
def test_a_zone_that_is_shared_with_another_project_stays_as_the_preview_says(project, build, new_project):
    zone = extras.zone(build, "prod", description=TAGS[0])
    share = build.rest.post("designate", f"/v2/zones/{zone}/shares", {"target_project_id": new_project().id})["id"]

    planned, run = preview(**QUICK), delete(**QUICK)

    assert planned.outcomes[zone] == run.outcomes[zone] == "blocked"
    assert "it is shared with another project; you must stop sharing it" in planned.reason(zone)
    assert project.writes() == []
    build.rest.delete("designate", f"/v2/zones/{zone}/shares/{share}")
    assert preview(**QUICK).outcomes[zone] == "deleted"


@pytest.mark.parametrize("hangs", ["DELETE", "GET"])
def test_a_run_that_ends_at_its_deadline_advises_only_what_works(fast, hangs):
    small(fast.build)
    is_due = {"DELETE": lambda _: True, "GET": lambda _: not fast.ids()}[hangs]
    hang = fast.on("neutron", hangs, "/ports", where=is_due).hang()

    run = delete(teardown_timeout=4)

    assert not run.complete
    assert {failure.kind for failure in run.report.not_checked} <= {"final_listing"}
    assert "teardown_timeout" in (advice := what_is_left(run.report))
    assert "skip_kinds" not in advice
    hang.remove()
    assert delete().complete
    assert fast.ids() == set()
