"""The plan, status record, report and marks that a release wrote still open, and mean what they meant."""

import shutil
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.core.text import moment
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.cluster import cluster_page
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.approval.approver import Approver
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.credentials import status
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.listing import find_clusters
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.integration.create.clusters import create
from tests.integration.purge.product import purge
from tests.released import FOLDER, RELEASES, saved

pytestmark = pytest.mark.parametrize("release", RELEASES)
CLUSTER = {"cluster_name": "prod", "cluster_namespace": "team a"}


def restore(fast, release, hours_later):
    """The cloud as the release left it. Its clock is set from the plan's, and this machine's is left alone."""
    for kind, key, record in saved(release, "cloud.json"):
        fast.store.records[kind][key] = record
    then = moment(saved(release, "plan.json")["created_at"]) + timedelta(hours=hours_later)
    fast.store.clock_ahead = then - datetime.now(timezone.utc)


def context(check=False, **options):
    return Context.start(Request.parse({"openstack_cloud": "lab", **options}, check, needs_name=False))


def apply_plan(fast, release):
    started = context(**CLUSTER, delete_volumes=True, approved_plan=str(FOLDER / release / "plan.json"))
    approver = Approver(started.request)
    # The in-process cloud gets a new port each time.
    place = approver.approved.places["openstack"]
    port = place["endpoint"].split(":")[2].partition("/")[0]
    endpoint = place["endpoint"].replace(port, fast.url("keystone").rpartition(":")[2])
    approver.approved = replace(approver.approved, places={"openstack": {**place, "endpoint": endpoint}})
    return tear_down(started, approver=approver)


def test_its_plan_deletes_just_what_it_lists(fast, release):
    restore(fast, release, hours_later=23)
    before, planned = fast.ids(), {item["id"] for item in saved(release, "plan.json")["delete"]}

    report = apply_plan(fast, release)

    assert report.complete
    assert {entry.id for entry in report.entries if entry.outcome.value == "deleted"} == planned
    assert not planned & fast.ids()
    staying = {entry["id"] for entry in saved(release, "report.json")["resources"]} - planned
    assert staying and staying <= fast.ids() < before


def test_its_plan_expires_by_the_clouds_clock(fast, release):
    restore(fast, release, hours_later=25)

    with pytest.raises(Refusal, match="is stale"):
        apply_plan(fast, release)
    assert fast.writes() == []


def test_its_marks_give_the_same_outcomes_and_its_report_has_no_key_that_is_gone(fast, release):
    restore(fast, release, hours_later=1)
    then = saved(release, "report.json")

    now = tear_down(context(check=True, **CLUSTER, delete_volumes=True)).as_dict()

    assert {e["id"]: e["outcome"] for e in now["resources"]} == {e["id"]: e["outcome"] for e in then["resources"]}
    assert now["format"] == then["format"]
    assert then.keys() <= now.keys() and then["resources"][0].keys() <= now["resources"][0].keys()
    assert then["cluster"].items() <= now["cluster"].items() and then["summary"].items() <= now["summary"].items()


def test_its_report_and_plan_make_a_page(release):
    report = saved(release, "report.json")

    page = cluster_page(report, saved(release, "plan.json"))

    assert [entry["name"] for entry in report["resources"] if entry["name"] not in page] == []


def test_its_marks_still_protect_expire_and_release(fast, release):
    restore(fast, release, hours_later=9)

    states = {cluster["name"]: cluster["state"] for cluster in find_clusters(context()).as_dict()["clusters"]}
    released = tear_down(context(cluster_name="gone", floating_ip_mode="auto"))

    assert (states["prod"], states["guarded"]) == ("expired", "protected")
    assert ([entry.outcome.value for entry in released.entries], fast.writes()) == (["released"], [])


def test_the_address_that_it_released_is_purged(fast, release):
    restore(fast, release, hours_later=9)
    before = fast.snapshot()

    assert purge("gone").complete
    assert [before[key]["tags"] for key in before.keys() - fast.ids()] == [["cluster-released=gone"]]


def test_a_create_takes_its_cluster_and_status_record_as_they_are(fast, release, tmp_path):
    restore(fast, release, hours_later=0)
    path = shutil.copy(FOLDER / release / "status.json", tmp_path / "status.json")
    before = fast.ids()
    assert status.read(path).as_dict() == saved(release, "status.json")

    outcome = create(**CLUSTER, root_volume_size=1, retain="network", expires_in="8h", status_path=str(path))

    assert [change.label for change in outcome.changes if change.action == "create"] == []
    assert (fast.ids(), status.read(path).provisioning_began) == (before, True)


def test_its_cluster_converges_with_no_write(fast, release):
    restore(fast, release, hours_later=0)

    outcome = create(**CLUSTER, root_volume_size=1, retain="network", expires_in="8h", resource_tags={})

    assert (outcome.changed, fast.writes()) == (False, [])
