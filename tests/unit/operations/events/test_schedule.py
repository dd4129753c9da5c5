"""When the event source asks for a run."""

from datetime import datetime, timedelta, timezone

from ansible_collections.clusterops.teardown.plugins.module_utils.operations.events.leases import RunHistory
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.events.stages import fingerprint
from ansible_collections.clusterops.teardown.plugins.plugin_utils.event_source.schedule import Schedule
from ansible_collections.clusterops.teardown.plugins.plugin_utils.event_source.settings import SourceSettings

START = datetime(2026, 1, 1, tzinfo=timezone.utc)
DELETING = {"deletionTimestamp": "2026-01-01T00:00:00Z"}


def cluster(uid="a", spec=None, **metadata):
    return {"metadata": {"uid": uid, "labels": {"clusterops.io/teardown": "true"}, **metadata}, "spec": spec or {}}


def lease(seen, **history):
    ended = RunHistory(runs=1, fingerprint=fingerprint(seen), ended_at=START.isoformat(), **history)
    return {seen["metadata"]["uid"]: {"metadata": {"annotations": ended.as_annotation()}}}


def due(schedule, clusters, leases, second):
    return [each.cluster["metadata"]["uid"] for each in schedule.due(clusters, leases, START + timedelta(0, second))]


def first_second(now, leases):
    schedule = Schedule(SourceSettings(None))
    return next(second for second in range(0, 1000, 5) if due(schedule, [now], leases, second))


def test_the_pause_after_a_failure_doubles_up_to_five_minutes():
    stuck = cluster(**DELETING)

    assert [first_second(stuck, lease(stuck, failures=n)) for n in (1, 2, 3, 50)] == [15, 30, 60, 300]


def test_a_delete_does_not_wait_for_the_backoff_of_failed_saves():
    assert first_second(cluster(**DELETING), lease(cluster(), failures=9)) == 0


def test_a_cluster_is_saved_again_when_it_changes_and_every_ten_minutes():
    saved = lease(cluster(generation=1), succeeded=True)

    assert first_second(cluster(generation=1), saved) == 600
    assert first_second(cluster(generation=2), saved) == 5


def test_a_prepared_cluster_is_swept_although_cluster_api_never_calls_the_hook():
    held = cluster(spec={"topology": {"class": "small"}}, **DELETING)

    assert first_second(held, lease(held, succeeded=True, prepared_for=fingerprint(held))) == 60


def test_saves_cannot_use_up_the_runs_that_deletes_need():
    schedule = Schedule(SourceSettings(None, max_runs=2))
    clusters = [*map(cluster, "abc"), cluster("d", **DELETING)]

    assert due(schedule, clusters, {}, 0) == ["a", "b", "d"]
    assert due(schedule, clusters, {}, 1) == []
    assert due(schedule, clusters, lease(clusters[0], succeeded=True), 2) == ["c"]


def test_events_that_start_no_run_slow_down_and_let_other_clusters_have_a_turn():
    schedule, clusters = Schedule(SourceSettings(None, max_runs=1)), [cluster("a")]

    assert [second for second in range(900) if due(schedule, clusters, {}, second)] == [0, 121, 362, 843]
    assert due(schedule, [*clusters, cluster("b")], {}, 2000) == ["b"]
