from __future__ import annotations

import json
import re
from html.parser import HTMLParser

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.cluster import Cluster
from ansible_collections.clusterops.teardown.plugins.module_utils.core.entry import Blocker, CauseType, Entry, Holder
from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import ListingFailure, Outcome
from ansible_collections.clusterops.teardown.plugins.module_utils.core.report import Report
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.cluster import cluster_page
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.fleet import fleet_page
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.saving import save_report

HOSTILE = "\"'><script>alert(1)</script><img src=x>&amp;"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.shape, self.texts, self.unfolded_rows, self._folds = [], [], 0, []
        self.feed(html)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attrs):
        self.shape.append((tag, attrs))
        if tag == "details":
            self._folds.append("open" in dict(attrs))
        self.unfolded_rows += tag in ("tr", "li") and all(self._folds)

    def handle_endtag(self, tag):
        if tag == "details":
            self._folds.pop()

    def handle_data(self, data):
        if self.lasttag != "style":
            self.texts.append(data)


def entry(kind, name, outcome, reason="", held_by=()):
    holders = tuple(Holder(kind, f"id-{name}", name) for kind, name in held_by)
    return Entry("openstack", kind, f"id-{name}", name, Outcome(outcome), "marked", reason, holders)


def report(*entries, name="prod", check=False, **more):
    return Report(Cluster(name), check, True, ("openstack",), entries, **more).as_dict()


def saying(text):
    """A report with this text in every field that comes from a cloud or a user."""
    entries = [entry(text, text, each.value, text, [(text, f"{text}!")])._replace(evidence=text) for each in Outcome]
    more = {"warnings": (text,), "not_checked": (ListingFailure(text, text, text),), "places": {text: {text: text}}}
    awx = dict.fromkeys(("job_id", "workflow_job_id", "launched_by", "schedule"), text)
    login = dict.fromkeys(("cloud", "user", "project_name"), text)
    run = {"change_reference": text, "options": {text: [text]}, "logins": {text: login}, "awx": awx}
    return report(*entries, name=text, skipped_kinds=(text,), run=run, **more)


def fleet_saying(text):
    holds = dict.fromkeys(("servers", "cores", "addresses", "gigabytes"), 1)
    texts = dict.fromkeys(("key", "project", "maker", "expires_at", "reason"), text)
    cluster = {**texts, "state": "remnant", "age_seconds": None, "holds": holds, "action": "incomplete"}
    stray = dict.fromkeys(("kind", "name", "id", "evidence"), text)
    clusters = [{**cluster, "report": saying(text)}]
    return {**saying(text), "preview": False, "clusters": clusters, "unattributed": [stray]}


@pytest.mark.parametrize(("render", "document"), [(cluster_page, saying), (fleet_page, fleet_saying)])
def test_names_are_text_and_the_page_needs_nothing_else(render, document):
    hostile, plain = Page(render(document(HOSTILE))), Page(render(document("plain")))

    assert hostile.shape == plain.shape
    assert hostile.text == re.sub("[Pp]lain", HOSTILE, plain.text)
    assert not {name for _, attrs in plain.shape for name, _ in attrs} & {"src", "href"}


def test_it_leads_with_the_verdict_and_the_cause():
    subnet = entry("subnet", "nodes", "blocked", "needed by port theirs", [("port", "theirs")])
    network = entry("network", "net", "blocked", "would take subnet nodes", [("subnet", "nodes")])
    subnet = subnet._replace(blocked_by=(Blocker(subnet.held_by[0], CauseType.FOREIGN),))
    network = network._replace(blocked_by=(Blocker(subnet.holder),))

    text = Page(cluster_page(report(network, subnet, entry("server", "cp-0", "deleted")))).text

    lead, _, rest = text.partition("Why each resource stays")
    assert text.strip().startswith("Cluster prod: incomplete")
    assert "Port theirs (id-theirs) is not part of the cluster." in lead and "would take" not in lead
    assert (
        rest.index("theirs")
        < rest.index("nodes")
        < rest.index(" net ")
        < rest.index("Every resource")
        < rest.index("cp-0")
    )


def test_a_retained_resource_that_has_gone_comes_first_on_both_pages():
    stuck = [entry("port", f"p{n}", "failed", "busy") for n in range(20)]
    lost = report(
        *stuck,
        entry("volume", "ledger", "failed", "gone")._replace(lost=True),
        not_checked=(ListingFailure("openstack", "share", "503"),),
    )
    fleet = fleet_saying("plain")
    fleet["clusters"][0]["report"] = lost

    assert Page(cluster_page(lost)).text.strip().startswith("Cluster prod: a retained resource has gone")
    for html in (cluster_page(lost), fleet_page(fleet)):
        assert Page(html).text.partition("Needs your action")[2].split()[:3] == ["lost", "Volume", "ledger"]


def test_an_interrupted_run_does_not_say_that_all_else_is_gone():
    text = Page(cluster_page(report(entry("server", "cp-0", "deleted"), interrupted=True))).text

    assert "Cluster prod: interrupted" in text and "is gone" not in text


def test_a_preview_does_not_say_that_anything_was_deleted():
    text = Page(cluster_page(report(entry("server", "cp-0", "deleted"), check=True))).text

    assert "to delete" in text and "deleted" not in text


def test_an_approver_reads_who_asks_and_the_plan_then_the_data_then_the_rest_and_signs():
    data = entry("volume", "ledger", "deleted")._replace(holds_data=True)
    kept = entry("floating_ip", "203.0.113.70", "retained", "marked retain")
    run = {"local_user": "deploy", "logins": {"openstack": {"cloud": "mycloud", "project_name": "team-a"}}}
    document = report(entry("server", "cp-0", "deleted"), data, kept, check=True, run=run, places={"openstack": {}})

    text = Page(cluster_page(document, {"checksum": "sha256:abc", "expires_at": "2031-01-02T03:04:05Z"})).text

    order = ["mycloud, project team-a", "deploy", "sha256:abc", "2031-01-02", "cannot be recovered", "ledger", "cp-0"]
    positions = [text.index(each) for each in (*order, "203.0.113.70", "Signature")]
    assert positions == sorted(positions)


def test_a_thousand_resources_are_all_there_but_folded():
    held = [entry("port", f"p{n}", "retained", "needed", [("server", "kept")]) for n in range(400)]
    chain = [entry("link", f"l{n}", "blocked", "needed", [("link", f"l{(n + 1) % 300}")]) for n in range(300)]
    chain = [each._replace(blocked_by=(Blocker(each.held_by[0]),)) for each in chain]
    gone = [entry("server", f"s{n}", "deleted") for n in range(300)]

    page = Page(cluster_page(report(*held, *chain, *gone)))

    assert {each.id for each in (*held, *chain, *gone)} <= set(page.texts)
    assert "400 of them" in page.texts
    assert page.unfolded_rows < 300


def test_the_suffix_picks_the_form(tmp_path):
    for name in ("a.HTML", "a.json"):
        save_report(tmp_path / name, report())

    assert (tmp_path / "a.HTML").read_text().startswith("<!DOCTYPE html>")
    assert json.loads((tmp_path / "a.json").read_text()) == report()
