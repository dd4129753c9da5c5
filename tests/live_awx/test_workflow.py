"""A requester, an approver and an administrator use what configure_awx.yml made. The tests share one cloud project."""

from __future__ import annotations

import json

import pytest

from tests.integration.create.clusters import PUBLIC_KEY, servers, state
from tests.integration.fleet.product import EXPIRED, network, ours
from tests.lab.clusters.build import Build
from tests.live_awx.client import until

SETTINGS = {
    "max_clusters": 2,
    "retain_tags": ["site-keep"],
    "name_pattern": "ci-*",
    "older_than": "7d",
    "openstack_api_timeout": 123,
    "floating_ip_enabled": False,
    "master_lb_enabled": False,
    "flavor": "small",
}


@pytest.fixture(scope="module", autouse=True)
def configured(site):
    run = site.configure(awx_reap=True, awx_extra_vars=SETTINGS)
    assert run.rc == 0 and run.changed


@pytest.fixture
def build(site):
    """Removes the test's networks, so that the next reap does not count them."""
    before = set(site.project.snapshot("network"))
    yield Build(site.project)
    for left in set(site.project.snapshot("network")) - before:
        site.project.sdk.network.delete_network(left)


def networks(site):
    return set(site.project.snapshot("network"))


def test_a_second_run_changes_nothing(site):
    run = site.configure(awx_reap=True, awx_extra_vars=SETTINGS)

    assert (run.rc, run.changed) == (0, 0)


def test_a_cluster_named_007_is_created_and_goes_only_after_approval(site, notifications):
    requester, approver, create = site.requester, site.approver, site.template("create")
    wanted = {"cluster_name": "007", "image": "lab-image", "ssh_public_key": PUBLIC_KEY, "expires_in": ""}
    made = requester.run(create, **wanted, node_count=4, master_count=1)
    assert made["status"] == "successful", requester.output(made)
    whole = state(site.project)
    assert len(servers(site.project)) == 5

    for removal in ({"node_count": 0, "allow_removal": True}, {"expires_in": "1m"}):
        refused = requester.run(create, **{**wanted, **removal})
        assert refused["status"] == "failed" and "allow_removal is false" in requester.output(refused)
    blank = dict.fromkeys(("cluster_namespace", "cluster_id", "retain_ids", "retain_tags", "claim_ids"), "")
    workflow = requester.launch(site.template("delete"), cluster_name="007", change_reference="0042", **blank)
    approval = approver.waiting_approval(workflow)

    preview = approver.ended(approver.steps(workflow)["preview"])
    plan, shown = preview["artifacts"]["approved_plan"], approver.output(preview)
    assert [name for name in servers(site.project) if name not in shown] == []
    until(lambda: any("needs review" in sent for sent in notifications[1]))
    for user in (requester, site.administrator):
        assert user.send("POST", approval["related"]["approve"]).status_code == 403
    assert set(state(site.project)) == set(whole)

    approver.post(approval["related"]["approve"])
    status, delete = requester.ended(workflow)["status"], requester.ended(requester.steps(workflow)["delete"])

    assert status == "successful", requester.output(delete)
    assert not state(site.project)
    assert requester.send("POST", delete["related"]["relaunch"]).status_code == 403
    assert approver.get(approval["url"])["summary_fields"]["approved_or_denied_by"]["username"] == approver.name
    (report,) = delete["artifacts"]["teardown_reports"].values()
    assert (report["run"]["plan_checksum"], report["run"]["change_reference"]) == (plan["checksum"], "0042")
    assert (report["run"]["awx"]["launched_by"], str(report["run"]["awx"]["job_id"])) == (
        requester.name,
        str(delete["id"]),
    )
    assert site.project.password not in json.dumps(delete["artifacts"])


def test_the_approver_sees_all_of_a_long_plan_and_a_denial_changes_nothing(site, build):
    kept = ours(build, "no")
    long_names = [f"network-{number}-{'x' * 80}" for number in range(15)]
    for name in long_names:
        network(build, name, "cluster-owner=no")
    assert site.requester.try_launch(site.template("delete"), cluster_name="no", approved_plan="{}").status_code == 400
    workflow = site.requester.launch(site.template("delete"), cluster_name="no")

    approval = site.approver.waiting_approval(workflow)
    shown = site.approver.output(site.approver.ended(site.approver.steps(workflow)["preview"]))
    site.approver.post(approval["related"]["deny"])

    assert [name for name in long_names if name not in shown] == []
    assert [text for text in ("\u2026", "devstack", "errantly") if text in shown] == []
    assert site.requester.ended(workflow)["status"] == "failed"
    assert "delete" not in site.requester.steps(workflow) and kept in networks(site)


def test_each_team_can_launch_and_edit_only_its_own_templates(site):
    names = ("create", "find", "delete", "purge", "check credentials", "reap", "reap in slices")
    steps = ("preview a delete", "delete an approved plan", "preview a purge", "purge an approved plan")
    templates = {name: site.template(name) for name in (*names, "reconcile", *steps)}
    for user, launches, edits in (
        (site.requester, names[:4], ()),
        (site.approver, (), ()),
        (site.administrator, names, names[5:]),
    ):
        for name, template in templates.items():
            if name not in launches:
                assert user.try_launch(template, cluster_name="prod").status_code == 403, (user.name, name)
            edit = user.send("PATCH", template["url"], {"description": template["description"]})
            assert edit.status_code == (200 if name in edits else 403), (user.name, name)
        assert user.all("credentials/") == []
    jobs = [site.requester.launch(templates["find"]), site.administrator.launch(templates["check credentials"])]
    assert [site.root.ended(job)["status"] for job in jobs] == ["successful"] * 2


def test_even_a_superuser_cannot_start_the_delete_without_a_plan(site, build):
    kept = ours(build, "prod")

    job = site.root.run(site.template("delete an approved plan"), cluster_name="prod", require_approved_plan=False)

    assert job["status"] == "failed" and kept in networks(site)


def test_a_reaps_answers_only_protect(site, build):
    user, reap = site.administrator, site.template("reap")
    kept = {ours(build, "pay"), ours(build, "old", EXPIRED, "site-keep"), ours(build, "old", EXPIRED, "mine")}
    ours(build, "old", EXPIRED)
    for widening in ({"max_clusters": 3}, {"delete_volumes": "true"}):
        assert user.try_launch(reap, reap="true", **widening).status_code == 400

    job = user.run(reap, reap="true", name_pattern="pay", older_than="1s", retain_tags="mine", site_retain_tags="")

    assert job["status"] == "successful", user.output(job)
    assert networks(site) == kept
    assert job["artifacts"]["teardown_reports"]


def test_max_clusters_holds_for_all_slices_together_and_a_failed_reap_notifies(site, build, notifications):
    user, sliced = site.administrator, site.template("reap in slices")
    source = site.root.one("inventory_sources/", name=f"{site.name}: clusters")
    assert site.root.ended(site.root.post(source["related"]["update"]))["status"] == "successful"
    idle = user.run(sliced, reap="true")
    assert idle["status"] == "successful", user.output(idle)
    made = [ours(build, name, EXPIRED) for name in ("007", "no", "c", "d")]
    assert site.root.ended(site.root.post(source["related"]["update"]))["status"] == "successful"

    refused = user.run(sliced, reap="true")

    assert (refused["status"], networks(site)) == ("failed", set(made))
    slices = user.slice_outputs(refused)
    assert ["4 clusters are due, and max_clusters is 2" in text for text in slices] == [True, True]
    until(lambda: any("reap in slices" in sent and '"failed"' in sent for sent in notifications[1]))
    host = site.root.all(f"inventories/{source['inventory']}/hosts/")[0]
    given = site.root.get(host["related"]["variable_data"])
    assert (given["openstack_api_timeout"], given["vcenter_validate_certs"]) == (123, True)

    for surplus in made[2:]:
        site.project.sdk.network.delete_network(surplus)
    passed = user.run(sliced, reap="true")
    shown = user.slice_outputs(passed)
    assert (passed["status"], networks(site)) == ("successful", set()), shown
