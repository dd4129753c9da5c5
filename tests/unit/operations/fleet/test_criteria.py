from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.cluster import Cluster
from ansible_collections.clusterops.teardown.plugins.module_utils.core.durations import duration
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import Link, LinkType, Ref, Resource
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.cluster_resources import resources_of
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.evidence import Evidence
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.findings import Claim
from ansible_collections.clusterops.teardown.plugins.module_utils.core.ownership.owners import Ownership
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.core.resource_graph import ResourceGraph
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.cluster_summary import (
    ClusterSummarizer,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.criteria import Criteria
from tests.support.clocks import StoppedClock

NOW = datetime(2030, 6, 15, 12, tzinfo=timezone.utc)
PAST, FUTURE = "cluster-expires=2030-06-15T11:59:00Z", "cluster-expires=2030-06-15T12:01:00Z"
WEEK_OLD = {"name_pattern": "ci-*", "older_than": "7d"}
CLUSTER = Cluster("ci-1", "team")


def thing(name, days, *tags, **fields):
    created = "" if days is None else (NOW - timedelta(days=days)).isoformat()
    return Resource("lab", Ref("thing", name), tags=tags, created_at=created, **fields)


def decision(*resources, cluster=CLUSTER, **options):
    request = replace(Request.parse(options, needs_name=False), clock=StoppedClock(NOW))
    evidence = Evidence(ResourceGraph(resources), [lambda _: [Claim(r.ref, cluster, "") for r in resources]], request)
    cluster_summary = ClusterSummarizer(evidence, request).summary_of(
        cluster, resources_of(cluster, Ownership(evidence))
    )
    return Criteria.of(request).decide(cluster_summary)


LEFTOVERS = {
    "retained": [thing("old", 90, "retain", PAST)],
    "retained until a day that has passed": [thing("old", 90, "retain-until=2030-01-01", PAST)],
    "retained by retain_tags": [thing("old", 90, "audit", PAST)],
    "released": [thing("old", 90, "cluster-released=ci-1", PAST, releasable=True)],
    "released and taken again": [thing("old", 90, PAST, releasable=True)],
    "data": [thing("old", 90, PAST, holds_data=True)],
    "needed by what is retained": [
        thing("old", 90, PAST),
        thing("kept", 90, "retain", links=(Link(Ref("thing", "kept"), LinkType.USES, Ref("thing", "old")),)),
    ],
}


@pytest.mark.parametrize("delete_volumes", [False, True])
@pytest.mark.parametrize("leftovers", LEFTOVERS.values(), ids=LEFTOVERS)
def test_leftovers_make_a_rebuilt_cluster_neither_old_nor_expired(leftovers, delete_volumes):
    options = {**WEEK_OLD, "retain_tags": "audit", "delete_volumes": delete_volumes}

    assert decision(thing("new", 3), *leftovers, **options) == (False, "it matches ci-*, but is only 3 days old")
    assert decision(thing("new", 8), *leftovers, **options).due


@pytest.mark.parametrize(
    ("resources", "due", "reason"),
    [
        ([thing("a", 1, PAST)], True, "expired at 2030-06-15T11:59:00Z"),
        ([thing("a", 9), thing("b", 1)], True, "is 9 days old"),
        ([thing("a", 1, PAST), thing("b", 1, FUTURE, "retain")], True, "expired"),
        ([thing("a", 9, PAST), thing("b", 9, FUTURE)], False, "does not expire until"),
        ([thing("a", 9, "cluster-expires=2030-06-15")], False, "until 2030-06-15T23:59:59Z"),
        ([thing("a", 9, "Cluster-Expires=2030-06-15T08:00-05:00")], False, "until 2030-06-15T13:00:00Z"),
        ([thing("a", 9, PAST), thing("b", 9, "cluster-expires=15/06/2030")], False, "cannot be read"),
        ([thing("a", 9, PAST), thing("b", 9, "retain", "cluster-protected")], False, "cluster-protected is set"),
        ([thing("a", None, PAST)], False, "age is unknown"),
        ([thing("a", 9, "retain")], False, "is retained"),
        ([thing("a", 9, holds_data=True)], False, "only its data is left"),
    ],
)
def test_the_ruling(resources, due, reason):
    found = decision(*resources, **WEEK_OLD)

    assert found.due is due and reason in found.reason


def test_a_name_that_is_spared_stays_even_when_it_has_expired():
    assert decision(thing("a", 9, PAST), name_pattern="!ci-1") == (False, "name_pattern spares it: !ci-1")
    assert decision(thing("a", 9, PAST), name_pattern="!ci-2").due


def test_data_counts_once_it_would_be_deleted():
    assert decision(thing("data", 9, holds_data=True), **WEEK_OLD, delete_volumes=True).due
    assert not decision(thing("a", 9, PAST), thing("data", 9, FUTURE, holds_data=True), delete_volumes=True).due


def test_a_cluster_whose_name_is_not_known_is_left():
    assert not decision(thing("a", 9, PAST), cluster=Cluster("a-b-c", id="unsettled", settled=False)).due


@pytest.mark.parametrize(
    ("pattern", "due"),
    [
        ("ci-[0-9]", True),
        ("x, ci-?", True),
        ("x\r\nteam/*", True),
        ("ci", False),
        ("CI-*", False),
        ("other/*", False),
        ("ci-[^1]*", False),
        ("ci-[^p]*", True),
        ("ci-[!1]", False),
        ("ci-*,!ci-1", False),
        ("!ci-1,ci-*", False),
        ("ci-*:!team/*", False),
        (["ci-*", "!CI-1"], False),
        ("ci-*;!ci-2", True),
        ("- ci-*\n- '!ci-1'", False),
        ("ci-*,&other/*", False),
        ("ci-*,&team/*", True),
    ],
)
def test_a_pattern_is_for_the_whole_name(pattern, due):
    assert decision(thing("a", 9), name_pattern=pattern, older_than="1w").due is due


@pytest.mark.parametrize(
    "options",
    [
        {"name_pattern": "ci-*"},
        {"older_than": "7d"},
        *(
            {**WEEK_OLD, "name_pattern": pattern}
            for pattern in (
                "^ci-",
                "ci-(a|b)",
                "ci-[0-9",
                "ci-.*",
                "!prod",
                "ci-*,! ci-1",
                "ci-*!ci-1",
                "ci-*,!ci-{1,2}",
                "ci-*,-ci-1",
                "ci-* - ci-1",
                "ci-*,!~ci",
                "ci-[[:digit:]]",
            )
        ),
        *({**WEEK_OLD, "older_than": age} for age in ("7", "-1d", "0h", "1M", "1 month", "1,5d", "9" * 500 + "d")),
    ],
)
def test_unclear_criteria_are_refused(options):
    with pytest.raises(Refusal):
        decision(thing("a", 9), **options)


@pytest.mark.parametrize("text", ["36h", " 36 Hours ", "1d12h", "1 day 12 hrs", "1.5d", "2160m"])
def test_a_length_of_time_as_people_type_it(text):
    assert duration(text, "older_than") == timedelta(hours=36)
