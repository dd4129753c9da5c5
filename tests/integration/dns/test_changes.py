"""Cloud DNS's changes: atomic, within quota, waited for, and retried."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.dns.product import delete, publish
from tests.lab.clouddns.errors import ApiError
from tests.lab.clouddns.project import DropConnection

PROD = "prod.example.test"
ROUTED = {"type": "A", "ttl": 30, "routingPolicy": {"wrr": {"items": [{"weight": 1.0, "rrdatas": ["192.0.2.1"]}]}}}


@pytest.fixture
def zone(clouddns):
    return clouddns.zone("example.test")


def test_among_10000_record_sets_only_the_clusters_go_in_one_change(clouddns, zone):
    for number in range(4979):
        clouddns.published(zone, f"app{number}.example.test", f"elm{number % 50}")
    theirs = clouddns.records(zone)
    for number in range(20):
        clouddns.published(zone, f"app{number}x.example.test", "elm")
    assert len(clouddns.sets(zone)) == 10_000
    clouddns.page_size(500)

    delete(clouddns, "elm")

    assert clouddns.records(zone) == theirs
    assert len(clouddns.writes()) == 1


@pytest.mark.parametrize(
    ("records", "quota", "changes"),
    [(2500, {}, 5), (10, {"rrsetDeletionsPerChange": 5}, 5), (10, {"totalRrdataSizePerChange": 500}, 2)],
)
def test_owned_records_go_in_the_fewest_changes_and_never_without_their_marks(clouddns, zone, records, quota, changes):
    clouddns.project.quota.update(quota)
    for number in range(records):
        clouddns.published(zone, f"app{number}.example.test", "elm")

    report = delete(clouddns, "elm")

    assert clouddns.records(zone) == {}
    assert report.summary["deleted"] == 2 * records
    assert len(clouddns.writes()) == changes
    for change in clouddns.writes():
        names = {kind: {r["name"] for r in change.body["deletions"] if r["type"] == kind} for kind in ("A", "TXT")}
        assert {f"a-{name}" for name in names["A"]} == names["TXT"]


def test_the_sibling_that_proves_the_others_goes_in_the_last_change(clouddns, zone):
    clouddns.project.quota["rrsetDeletionsPerChange"] = 1
    for host in ("api", "api.internal", "bastion"):
        clouddns.add(zone, f"{host}.{PROD}", "A", "192.0.2.1")

    delete(clouddns, PROD)

    assert [call.body["deletions"][0]["name"] for call in clouddns.writes()][2:] == [f"api.internal.{PROD}."]


@pytest.mark.parametrize("run", [delete, publish])
def test_a_run_waits_until_its_change_is_done(clouddns, zone, run):
    clouddns.project.polls_until_done = 3
    clouddns.published(zone, "shop.example.test", PROD)

    run(clouddns, PROD, api_addresses=["192.0.2.1"])

    assert [change["status"] for change in clouddns.project.zones[zone].changes] == ["done"]


def test_a_routing_policy_is_quoted_whole_and_a_neighbours_is_left_intact(clouddns, zone):
    rrsets = clouddns.project.zones[zone]
    rrsets.put({"name": "www.example.test.", **ROUTED})
    clouddns.zone("corp.test", visibility="private", forwardingConfig={"targetNameServers": []})
    expected = dict(rrsets.rrsets)
    rrsets.put({"name": f"api-int.{PROD}.", **ROUTED})

    with pytest.raises(Refusal, match="routing policy"):
        publish(clouddns, PROD, records=[{"host": "api-int", "targets": ["192.0.2.2"]}], claim_ids=f"api-int.{PROD}")
    delete(clouddns, PROD)

    assert rrsets.rrsets == expected


FAULTS = {
    "429": (ApiError(429, "rateLimitExceeded", "Slow down", {"Retry-After": "0"}), False),
    "403 as a rate limit": (ApiError(403, "userRateLimitExceeded", "Slow down"), False),
    "503": (ApiError(503, "backendError", "Try again"), False),
    "a lost reply": (DropConnection(), True),
}


@pytest.mark.parametrize(("fault", "after"), FAULTS.values(), ids=FAULTS)
def test_a_passing_fault_is_outlasted(clouddns, zone, fault, after):
    clouddns.project.once("changes.create", fault, after=after)
    publication = publish(clouddns, PROD, api_addresses=["192.0.2.1"])
    assert (len(publication.edits), publication.failures, len(clouddns.records(zone))) == (2, [], 2)

    clouddns.project.once("changes.create", fault, after=after)
    report = delete(clouddns, PROD)

    assert (report.complete, report.changed, clouddns.records(zone)) == (True, True, {})


def test_a_token_that_expires_during_the_run_is_renewed(google, clouddns, zone):
    clouddns.published(zone, "shop.example.test", "elm")
    clouddns.project.once("managedZones.get", google.account.tokens.clear)

    assert delete(clouddns, "elm").complete
    assert clouddns.records(zone) == {}


def test_a_record_removed_by_hand_does_not_stop_the_rest_of_its_change(clouddns, zone):
    clouddns.published(zone, "shop.example.test", "elm")
    rrsets = clouddns.project.zones[zone]
    shop = {"deletions": [rrsets.rrsets["shop.example.test.", "A"]]}
    clouddns.after_judging(lambda: rrsets.apply(shop, clouddns.project.quota))

    assert delete(clouddns, "elm").complete
    assert clouddns.records(zone) == {}


def test_the_internal_name_is_published_in_the_private_zone_alone(clouddns, zone):
    private = clouddns.zone(PROD, visibility="private")

    publish(clouddns, PROD, api_addresses=["192.0.2.1"], internal_addresses=["10.0.0.1"])

    assert [key for key in clouddns.records(zone) if key.endswith(" A")] == [f"api.{PROD} A"]
    assert [key for key in clouddns.records(private) if key.endswith(" A")] == [
        f"api.{PROD} A",
        f"api.internal.{PROD} A",
    ]


def test_an_unmarked_record_is_taken_over_only_when_claimed(clouddns, zone):
    clouddns.add(zone, f"api.{PROD}", "A", "192.0.2.1")

    assert not publish(clouddns, PROD, api_addresses=["192.0.2.1"]).edits
    with pytest.raises(Refusal, match="claim_ids"):
        publish(clouddns, PROD, api_addresses=["lb.example.net"])
    publish(clouddns, PROD, api_addresses=["lb.example.net"], claim_ids=[f"api.{PROD}"])

    assert clouddns.records(zone).keys() == {f"api.{PROD} CNAME", f"_cluster-owner-cname.api.{PROD} TXT"}


def test_a_record_that_appears_while_publishing_is_not_overwritten(clouddns, zone):
    clouddns.project.once("changes.create", lambda: clouddns.add(zone, f"api.{PROD}", "A", "192.0.2.9"))

    publication = publish(clouddns, PROD, api_addresses=["192.0.2.1"])

    assert "already points at 192.0.2.9" in publication.failures[0]
    assert clouddns.records(zone) == {f"api.{PROD} A": {"192.0.2.9"}}


@pytest.mark.parametrize("targets", [["192.0.2.300"], ["192.0.2.1", "lb.example.net"], ["10.0.0.0/8"], []], ids=str)
def test_a_bad_target_is_refused_before_any_request(clouddns, zone, targets):
    with pytest.raises(Refusal, match=f"www.{PROD}"):
        publish(clouddns, PROD, records=[{"host": "www", "targets": targets}])
    assert clouddns.project.calls == []
