"""The reaper with the real client and kinds, on the in-process OpenStack."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import clock
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.reaping import reap_clusters
from tests.integration.fleet.product import EXPIRED, by_key, find, ours, reap
from tests.integration.teardown.runs import small
from tests.lab.clusters import workloads

LONG_AGO = "2020-01-01T00:00:00Z"
YEARS_LATER = timedelta(days=36500)


def test_the_clouds_date_header_overrules_a_fast_clock(fast, monkeypatch):
    class NineHoursFast(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(hours=9)

    young = ours(fast.build, "ci-1")
    monkeypatch.setattr(clock, "datetime", NineHoursFast)
    options = {"openstack_cloud": "lab", "reap": True, "name_pattern": "ci-*", "older_than": "8h"}

    report = reap_clusters(Context.start(Request.parse(options, needs_name=False)))

    assert by_key(report)["ci-1"]["age_seconds"] < 3600 and young in fast.ids()


def test_age_is_judged_again_before_the_delete(fast):
    network = ours(fast.build, "ci-1")
    fast.edit(network, created_at=LONG_AGO)
    now = datetime.now(timezone.utc).isoformat()
    fast.on("neutron", "GET", "/networks", nth=2).before(lambda _: fast.edit(network, created_at=now))

    report = reap(name_pattern="ci-*", older_than="7d")

    assert "but is only" in by_key(report)["ci-1"]["reason"] and network in fast.ids()


@pytest.mark.parametrize("state", ["capo", "kops", "openshift", "magnum_capi"])
def test_an_old_cluster_of_each_maker_is_reaped_and_a_spared_neighbour_is_not(fast, state):
    neighbour = fast.load("neighbour")
    (spared,) = by_key(reap(reap=False))
    fast.load(state)

    report = reap(name_pattern=f"*,!{spared}", older_than="1d", later=YEARS_LATER)

    assert report["complete"] and (report["summary"]["reaped"], report["summary"]["left"]) == (1, 1)
    assert set(fast.snapshot("server")) <= set(neighbour.ids) <= fast.ids()


def test_an_address_that_the_reaper_released_is_not_a_remnant_for_its_next_run(fast):
    fast.load("capo")
    criteria = {"name_pattern": "*", "older_than": "1d", "later": YEARS_LATER}

    (first,) = reap(**criteria)["clusters"]
    released = {each["id"] for each in first["report"]["resources"] if each["outcome"] == "released"}
    second = reap(**criteria, delete_volumes=True)

    assert released and released <= fast.ids()
    assert second["complete"]


@pytest.mark.parametrize("expired", [1, 2])
def test_two_unconnected_clusters_of_one_name_are_judged_and_reaped_apart(fast, expired):
    twins = [small(fast.build, servers=True, security_groups=True) for _ in range(2)]
    for twin in twins[:expired]:
        fast.edit(twin.network, tags=[EXPIRED])

    assert [cluster["holds"]["servers"] for cluster in find().values()] == [1, 1]
    report = reap()

    assert report["complete"] and report["summary"]["reaped"] == expired
    assert fast.ids() == {id for twin in twins[expired:] for id in twin.ids}


def test_a_cluster_built_by_hand_keeps_what_its_service_made(fast):
    site = fast.build.network("site")
    port = fast.build.port(site.network)
    fast.build.server("node", ports=[port])
    workloads.service(fast.build, "by-hand", site.subnet, node_ports=[port])
    workloads.csi_volume(fast.build, "by-hand")
    before = fast.ids()

    report = reap(name_pattern="*", older_than="1d", later=YEARS_LATER, delete_volumes=True)

    assert by_key(report)["by-hand"]["action"] == "left" and fast.ids() == before
