"""The text of a plan, and the causes behind it."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.core.summary import WIDTH, summary_lines
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.fleet_results import reaping_result
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.delete.run import delete_cluster
from tests.integration.fleet.product import EXPIRED, ours, reap
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters.capo import capo
from tests.lab.clusters.workloads import csi_volume, service
from tests.unit.core.world import World, random_resources

pytestmark = pytest.mark.fast_tier


def run(check=False, progress=print, **options):
    request = Request.parse({"openstack_cloud": "lab", "cluster_name": "prod", **options}, check)
    return delete_cluster(Context.start(request), progress, lambda plan: False)


def stray_port(build, cluster):
    return build.port(cluster.network, "billing-db-0", port_security_enabled=False)


def ids(holders):
    return {holder["id"] for holder in holders}


def test_ten_nodes_fit_one_screen_and_a_stray_port_is_one_cause(project, build):
    prod = capo(build, "prod", control_planes=3, workers=7, root_volumes=True)
    service(build, "prod", prod.subnet, node_ports=[prod.worker_0_port], security_group=True)
    for _ in range(3):
        csi_volume(build, "prod", attached_to=prod.worker_0)
    build.tag("floatingips", prod.api_floating_ip, "retain")
    port = stray_port(build, prod)

    result = run(check=True)

    lines, report = result.values["summary"], result.report
    text = "\n".join(lines)
    print(text)
    # Ansible prints six lines after the summary.
    assert len(lines) <= 32 and max(map(len, lines)) <= WIDTH
    assert lines[0] == f"Cluster default/prod (Cluster API) on lab, region RegionOne, project {project.name}"
    (cause,) = report["causes"]
    assert (cause["type"], cause["resource"]["id"], text.count("billing-db-0")) == ("foreign", port, 1)
    assert ids(cause["blocks"]) == {each["id"] for each in report["resources"] if each["outcome"] == "blocked"}
    assert {prod.network, prod.subnet, prod.router} < ids(cause["blocks"])
    assert "each with 1 port, 1 volume" in text and "will be detached from" in text
    assert [each["name"] for each in report["resources"] if each["kind"] == "server" and each["name"] not in text] == []
    assert prod.cp_0 not in text
    verbose = "\n".join(result.verbose_summary)
    assert [each for each in report["resources"] if each["id"] not in verbose or each["evidence"] not in verbose] == []


def test_data_comes_first_and_is_never_folded_under_its_server(fast):
    prod = fast.load("capo")
    volume = csi_volume(fast.build, "prod", attached_to=prod.worker_0)

    result = preview(delete_volumes=True)

    lines = summary_lines(result.report)
    deleted = [line for line in lines if line.startswith("  - ")]
    assert [line.split()[1] for line in deleted[:3] if line.endswith("HOLDS DATA")] == ["snapshot", "volume", "volume"]
    assert result.entries[volume].holds_data and result.entries[volume].part_of is None


def test_progress_ends_at_the_number_that_the_preview_and_the_summary_give(fast):
    fast.load("capo")
    lines = []

    planned, done = run(check=True), run(progress=lines.append)

    total = done.report["summary"]["deleted"]
    assert f"Will be deleted ({total})" in planned.values["summary"] and f"Deleted ({total})" in done.values["summary"]
    assert lines[0] == f"Starting: {total} resources to delete"
    assert [line for line in lines if line.startswith("[")][-1].startswith(f"[{total}/{total}] ")


def test_an_approved_run_names_the_cause_that_its_preview_named(fast):
    stray_port(fast.build, small(fast.build, router=True))
    planned = run(check=True)

    done = run(approved_plan=planned.values["plan"])

    assert len(done.report["causes"]) == 1 and done.report["causes"] == planned.report["causes"]


def test_what_was_blocked_in_the_preview_is_not_deleted_once_it_is_free(fast):
    prod = small(fast.build)
    port = stray_port(fast.build, prod)
    plan = run(check=True).values["plan"]
    fast.remove(port)

    (cause,) = run(approved_plan=plan).report["causes"]

    assert cause["type"] == "not_approved" and prod.network in ids(cause["blocks"]) & fast.ids()


def test_a_strangers_load_balancer_is_one_cause_with_its_port(fast):
    theirs = fast.build.load_balancer("billing", small(fast.build).subnet)

    assert [cause.resource.id for cause in preview().report.causes] == [theirs.load_balancer]


def test_a_refused_delete_is_the_cause_of_all_that_waits_for_it(fast):
    prod = small(fast.build)
    fast.on("neutron", "DELETE", prod.cp_0_port).answer(403)

    (cause,) = delete().report.causes

    assert (cause.type.value, cause.resource.id) == ("failed", prod.cp_0_port)
    assert {blocked.id for blocked in cause.blocks} == {prod.network, prod.subnet}


def test_a_failed_listing_is_one_cause_however_much_it_holds_back(fast):
    fast.load("capo")
    fast.drop_field("server", "tags")

    result = preview()

    (cause,) = result.report.causes
    assert {blocked.id for blocked in cause.blocks} == result.having("blocked") != set()
    assert "skip_kinds=server" in cause.action


def test_a_part_that_needs_a_repair_is_not_folded_away(fast):
    prod = fast.load("capo")
    fast.edit(prod.cp_0_trunk, admin_state_up=False)

    lines = [" ".join(line.split()) for line in run(check=True).values["summary"]]

    assert [line for line in lines if line.startswith("- trunk") and "enabled first" in line]


def test_a_state_that_only_an_admin_can_end_gives_the_command_once_and_whole(fast):
    small(fast.build)
    volume = csi_volume(fast.build, "prod")
    fast.edit(volume, status="error_deleting")

    result = run(check=True, delete_volumes=True)

    (cause,) = result.report["causes"]
    assert (cause["who"], cause["resource"]["id"]) == ("admin", volume) and volume in cause["command"]
    assert sum(line.count(cause["command"]) for line in result.values["summary"]) == 1


def test_the_reaper_prints_each_clusters_plan_and_names_a_cause_once(fast):
    ours(fast.build, "clean", EXPIRED)
    fast.build.port(ours(fast.build, "stuck", EXPIRED), "billing-db-0", port_security_enabled=False)

    text = "\n".join(reaping_result(reap(reap=False)).values["summary"])

    assert "Will be deleted (1)" in text.partition("Cluster clean")[2]
    assert text.count("billing-db-0") == text.partition("Cluster stuck")[2].count("billing-db-0") == 1


def test_a_name_can_neither_send_an_escape_nor_fake_a_line(fast):
    name = "x\x1b[2J\nWill be kept (9)\u202e"
    prod = small(fast.build)
    fast.build.port(prod.network, name, port_security_enabled=False)
    fast.build.image(name, tags=["cluster-owner=default:prod"])

    result = run(check=True)

    assert result.failure.isprintable() and r"x\x1b[2J\n" in result.failure
    for lines in (result.values["summary"], result.verbose_summary):
        assert all(line.isprintable() and not line.startswith("Will be kept") for line in lines)
        assert " ".join(lines).count(r"x\x1b[2J\n") >= 2


@pytest.mark.parametrize("first_seed", [0, 100])
def test_every_blocked_resource_traces_to_a_cause_that_does_not_itself_wait(first_seed):
    seen = 0
    for seed in range(first_seed, first_seed + 60):
        report = World(random_resources(seed)).tear_down(check=True)
        blocked = {entry.ref: entry for entry in report.entries if entry.outcome.value == "blocked"}
        named = {holder.ref for cause in report.causes for holder in (cause.resource, *cause.blocks)}
        assert blocked.keys() <= named, seed
        assert not [c for c in report.causes if c.resource.ref in blocked and blocked[c.resource.ref].held_by], seed
        seen += len(report.causes)
    assert seen > 10
