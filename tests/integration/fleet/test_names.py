"""Hostile names, in the places that test_as_installed.py's teardown does not reach."""

import html
import json
from urllib.parse import quote

from tests.integration.fleet.product import EXPIRED, network

NAMES = ["{{7*7}}", "<i>x", "\x1b[2Jx"]


def marked(build, name):
    network(build, "net", f"cluster-owner={quote(name, safe='{}*<>[')}", EXPIRED)


def assert_shown_as_text(run):
    assert run.rc == 0
    assert "\x1b" not in run.output
    assert all(shown in run.output for shown in ("{{7*7}}", "<i>x", "x1b[2Jx"))


def assert_page_holds_text(page):
    assert "{{7*7}}" in page and html.escape("<i>x") in page
    assert "<i>x" not in page and "\x1b" not in page


def test_hostile_cluster_names_stay_text_in_a_listing_and_in_the_reapers_run(project, build, playbook, tmp_path):
    for name in NAMES:
        marked(build, name)

    found = playbook("find_clusters.yml", env=project.env, report_path=tmp_path / "fleet.html")
    reaped = playbook("reap_clusters.yml", env=project.env, reap=True)

    assert_shown_as_text(found)
    assert_shown_as_text(reaped)
    assert_page_holds_text((tmp_path / "fleet.html").read_text())
    assert {cluster["name"] for cluster in reaped.report["clusters"]} == set(NAMES)
    assert project.snapshot("network") == {}


def test_hostile_resource_names_stay_text_from_a_preview_to_its_approved_run(project, build, playbook, tmp_path):
    for name in NAMES:
        build.image(name, tags=["cluster-owner=prod"])
    cluster = {"env": project.env, "cluster_name": "prod"}
    files = {"plan_path": tmp_path / "plan.json", "report_path": tmp_path / "plan.html"}

    planned = playbook("delete_cluster.yml", check=True, diff=True, **cluster, **files)
    done = playbook("delete_cluster.yml", approved_plan=json.loads(files["plan_path"].read_text()), **cluster)

    assert_shown_as_text(planned)
    assert_shown_as_text(done)
    assert_page_holds_text(files["report_path"].read_text())
    assert {entry["name"]: entry["outcome"] for entry in done.report["resources"]} == dict.fromkeys(NAMES, "deleted")
