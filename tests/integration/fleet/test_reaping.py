from __future__ import annotations

import json
from functools import partial

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.fleet.product import EXPIRED, UNEXPIRED, actions, by_key, capo, ours, reap
from tests.lab.clusters.made import together
from tests.support.doc_examples import run_example
from tests.support.processes import wait_until

pytestmark = pytest.mark.fast_tier


def test_the_reaper_previews_then_takes_exactly_the_expired_ones(project, build, playbook, tmp_path):
    together(
        partial(capo, build, "b", "prod"),
        partial(ours, build, "ci-young"),
        partial(ours, build, "renewed", EXPIRED, UNEXPIRED),
        partial(ours, build, "safe", EXPIRED, "cluster-protected"),
        partial(ours, build, "typo", EXPIRED, "cluster-expires=soon"),
        partial(ours, build, "rebuilt"),
        partial(build.floating_ip, tags=["cluster-owner=rebuilt", "retain", EXPIRED]),
    )
    staying = project.snapshot()
    capo(build, "a", "prod", EXPIRED), ours(build, "old", EXPIRED)

    preview = run_example(playbook, "fleet.md", "due.html", env=project.env)
    assert (preview.rc, preview.changed, project.writes()) == (0, 0, [])
    assert "2 due, 6 left" in (tmp_path / "due.html").read_text()

    run = run_example(playbook, "fleet.md", "reaped.json", env=project.env)

    assert (run.rc, run.changed) == (0, 1)
    assert project.snapshot() == staying
    done = actions(json.loads((tmp_path / "reaped.json").read_text()))
    assert {key for key, action in done.items() if action == "reaped"} == {"a/prod", "old"}
    assert reap()["changed"] is False


def test_a_pattern_takes_only_whole_names_that_are_old_enough(project, build):
    staying = {ours(build, "my-ci-1"), ours(build, "ci-leased", UNEXPIRED)}
    ours(build, "ci-1")
    wait_until(lambda: reap(reap=False, name_pattern="ci-*", older_than="1s")["summary"]["due"], "a second to pass")

    assert not reap(name_pattern="ci-*", older_than="1h")["changed"]
    assert reap(name_pattern="ci-*", older_than="1s")["summary"]["reaped"] == 1
    assert set(project.snapshot()) == staying


@pytest.mark.parametrize("mark", [UNEXPIRED, "cluster-protected"])
def test_a_mark_set_after_the_fleet_was_listed_wins(project, build, proxy, mark):
    made = ours(build, "old", EXPIRED)
    rule = proxy.on("keystone", "POST", "/auth/tokens", nth=2, times=1)
    rule.before(lambda *_: build.tag("networks", made, mark))

    report = reap()

    assert (actions(report), report["complete"], project.writes()) == ({"old": "left"}, True, [])


def test_a_renewal_during_the_teardown_stops_it(project, build, proxy):
    made = ours(build, "old", EXPIRED)
    proxy.on("neutron", "DELETE", "/networks/", times=1).before(lambda *_: build.tag("networks", made, UNEXPIRED))

    report = reap()

    assert set(project.snapshot()) == {made}
    assert "does not expire until 2999" in by_key(report)["old"]["reason"]


def test_it_refuses_above_max_clusters_and_when_a_listing_fails(project, build, proxy):
    ours(build, "one", EXPIRED), ours(build, "two", EXPIRED)

    with pytest.raises(Refusal, match="2 clusters are due, and max_clusters is 1: one, two"):
        reap(max_clusters=1)
    assert reap(max_clusters=2, check=True)["changed"]
    proxy.on("cinder", "GET", "/volumes").answer(403, {})
    with pytest.raises(Refusal, match="Could not check volume"):
        reap()

    assert project.writes() == []


def test_one_stuck_cluster_does_not_stop_the_rest(project, build, playbook):
    stuck = ours(build, "a-stuck", EXPIRED)
    stranger = build.port(stuck, "theirs", port_security_enabled=False)
    ours(build, "b-free", EXPIRED)

    run = playbook("reap_clusters.yml", env=project.env, reap="Yes")

    assert run.rc != 0
    assert actions(run.report) == {"a-stuck": "incomplete", "b-free": "reaped"}
    assert stranger in run.text
    assert set(project.snapshot()) == {stuck, stranger}


@pytest.mark.parametrize("variable", [{"cluster_name": "other"}, {"require_approved_plan": "true"}])
def test_a_variable_that_would_not_restrain_the_reaper_is_refused(project, build, playbook, variable):
    made = ours(build, "old", EXPIRED)

    run = playbook("reap_clusters.yml", env=project.env, reap=True, **variable)

    assert run.rc != 0 and "Nothing was changed" in run.text
    assert set(project.snapshot()) == {made}


def test_an_inventorys_host_is_not_reaped_with_a_provider_left_out(project, build, monkeypatch):
    ours(build, "old", EXPIRED)
    monkeypatch.setenv("VMWARE_HOST", "127.0.0.1")

    with pytest.raises(Refusal, match="credentials for vsphere"):
        reap(cluster_keys="old", cluster_providers="openstack")
