"""Names that contain template or markup syntax stay plain text. test_as_installed.py covers the teardown."""

import html
import json
from urllib.parse import quote

import pytest

from tests.integration.fleet.product import EXPIRED, network

pytestmark = pytest.mark.fast_tier

NAMES = ["{{7*7}}", "<i>x", "\x1b[2Jx"]
# With this header, ansible-core 2.17 evaluates a string that has no braces. Later versions fail on it.
HEADER = "#jinja2:variable_start_string:'<<',variable_end_string:'>>',line_comment_prefix:'#' <<7*7>>"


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
    names = [*NAMES, HEADER]
    for name in names:
        build.image(name, tags=["cluster-owner=prod"])
    cluster = {"env": project.env, "cluster_name": "prod"}
    files = {"plan_path": tmp_path / "plan.json", "report_path": tmp_path / "plan.html"}

    planned = playbook("delete_cluster.yml", check=True, diff=True, **cluster, **files)
    done = playbook("delete_cluster.yml", approved_plan=json.loads(files["plan_path"].read_text()), **cluster)

    assert_shown_as_text(planned)
    assert_shown_as_text(done)
    assert_page_holds_text(files["report_path"].read_text())
    assert {entry["name"]: entry["outcome"] for entry in done.report["resources"]} == dict.fromkeys(names, "deleted")


def test_hostile_names_stay_text_in_an_inventory_a_registered_plan_and_an_artifact(project, build, playbook, tmp_path):
    names = ["#jinja2:line_statement_prefix:'%'", "{{7+7}}"]
    for name in names:
        build.image(HEADER, tags=[f"cluster-owner={quote(name, safe='')}"])
    build.image("escapes", tags=["cluster-owner=escapes", "cluster-expires=\x1b[2Jsoon"])
    source, play = tmp_path / "ci.clusters.yml", tmp_path / "play.yml"
    source.write_text("{plugin: clusterops.teardown.clusters, compose: {composed: cluster_facts.name}}")
    seen = "{{ [cluster_name, composed, cluster_facts.name, teardown_result.report.cluster.name] | to_json }}"
    teardown = {"include_role": {"name": "clusterops.teardown.teardown"}}
    tasks = [
        {"block": [teardown], "check_mode": True},
        {"set_fact": {"approved_plan": "{{ teardown_result.plan }}"}},
        teardown,
        {"copy": {"content": seen, "dest": f"{tmp_path}/{{{{ inventory_hostname }}}}.seen"}},
    ]
    play.write_text(json.dumps([{"hosts": "clusters:!escapes", "gather_facts": False, "tasks": tasks}]))

    run = playbook(play, env={**project.env, "ANSIBLE_SHOW_CUSTOM_STATS": "1"}, args=["--inventory", source])

    assert run.rc == 0 and [image["name"] for image in project.snapshot("image").values()] == ["escapes"]
    assert sorted(json.loads(path.read_text()) for path in tmp_path.glob("*.seen")) == [[name] * 4 for name in names]
    assert "%23jinja2:" in run.output.partition("CUSTOM STATS")[2]
    assert "\x1b" not in run.output and r"\x1b[2Jsoon" in run.output
