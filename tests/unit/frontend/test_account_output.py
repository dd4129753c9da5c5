"""The account in the terminal, on the page and in a spreadsheet."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import re

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.model import ListingFailure
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.account import Quota
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.fleet import fleet_page
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.fleet_text import fleet_lines
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.saving import save_report
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.reports.spreadsheet import as_text
from tests.unit.frontend.test_pages import HOSTILE, Page, entry, report
from tests.unit.frontend.test_variable_guard import verdict
from tests.unit.operations.fleet.many_clusters import CSI, idle_addresses, listing_of, project_with, resource


def saved(document, tmp_path):
    save_report(tmp_path / "report.CSV", document)
    content = (tmp_path / "report.CSV").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_terminal_starts_with_what_needs_attention_and_stays_short_with_500_idle_resources():
    released = resource(
        "floating_ip", "203.0.113.7", releasable=True, facts={"port_forwardings": []}, tags=("cluster-released=old",)
    )
    quotas = {"addresses": Quota(502, 510), "cores": Quota(4, -1), "routers": Quota(0, 0), "volumes": Quota(3, 100)}
    listing = listing_of([*project_with(1), *idle_addresses(500), released], quotas)

    lines = fleet_lines(listing)

    text = "\n".join(lines)
    order = [
        "uses 502 of its 510 addresses",
        "From old",
        "203.0.113.7",
        "purge_cluster -e",
        "500 floating IPs",
        "STATE",
    ]
    assert sorted(order, key=text.index) == order
    assert len(lines) < 60 and text.count("uses ") == 1
    assert sum("10.1." in line for line in fleet_lines(listing, verbose=True)) == 500


def test_the_accounts_names_are_text_on_the_page():
    def page(name):
        left = resource("volume", name, metadata={CSI: "gone"}, holds_data=True)
        return Page(fleet_page(listing_of([left, resource("volume", f"{name}!")], {})))

    hostile, harmless = page(HOSTILE), page("harmless")

    def without_ages(shape):
        return re.sub(r"\d+", "", str(shape))

    assert without_ages(hostile.shape) == without_ages(harmless.shape)
    assert hostile.text == harmless.text.replace("harmless", HOSTILE)
    assert not {tag for tag, _ in harmless.shape} & {"button", "input", "select"}  # they would be dead without a script


def test_the_pages_policy_allows_its_own_script_and_no_other():
    page = fleet_page(listing_of(idle_addresses(1), {}))

    (script,) = re.findall("<script>(.*?)</script>", page, re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'\"" in page


def test_a_list_of_projects_is_refused_where_it_would_be_ignored():
    assert "Did you mean openstack_project?" in verdict("cluster_reap", openstack_projects="a,b")
    assert "Did you mean openstack_project" in verdict("cluster_info", openstack_porjects="a,b")
    assert verdict("cluster_reap", openstack_projects="a,b", openstack_project="a") == ""
    assert verdict("cluster_info", openstack_projects="a,b") == ""


CONVERTED = (
    *("=1+1", "+1", "-1", "@SUM(A1)", " =1", "\uff1d1+1", "#N/A", "'quoted", "TRUE", "mar-1", "Sept 2", "1-2", "12:30"),
    *("007", "1e10", "5%", ".5", "(5)", "$5", "192.168.100.200", "1234567890123456789"),
)


@pytest.mark.parametrize("text", CONVERTED)
def test_a_cell_that_a_spreadsheet_would_convert_gets_an_apostrophe(text):
    assert as_text(text) == f"'{text}"


@pytest.mark.parametrize(
    "text", ["", "prod-2", "données", "203.0.113.7", "1e103456-0000-4000-8000-123456789012", "3 days", 'a "b", c']
)
def test_any_other_cell_is_written_as_it_is(text):
    assert as_text(text) == text


def test_no_part_of_a_cell_can_start_a_formula_on_a_new_line_or_after_a_semicolon():
    assert [*map(as_text, ["a\n=1", "\t=1", "a;=1"])] == ["a\\n=1", "'\\t=1", "a;'=1"]


def test_a_listings_csv_has_one_row_for_each_resource(tmp_path):
    resources = [*project_with(2), resource("volume", '=été,"x"')]

    rows = saved(listing_of(resources, {}), tmp_path)

    assert sorted(row["id"] for row in rows) == sorted(each.id for each in resources)
    assert {"name": '\'=été,"x"', "status": "idle"}.items() <= next(row for row in rows if "été" in row["id"]).items()


def test_a_teardowns_csv_says_what_is_only_planned_and_what_was_not_seen(tmp_path):
    entries = entry("server", "007", "deleted"), entry("subnet", "nodes", "retained", "needed", [("port", "kept")])
    teardown = report(*entries, check=True, not_checked=(ListingFailure("openstack", "share", "503"),))
    left = {"key": "dev", "name": "dev", "action": "left", "reason": "it has no expiry", "report": None}
    reaping = {"preview": True, "not_checked": [], "clusters": [{"key": "prod", "report": teardown}, left]}

    def outcomes(document):
        return [(row["kind"], row["name"], row["outcome"], row["held_by"]) for row in saved(document, tmp_path)]

    expected = [("share", "", "not checked", ""), ("server", "'007", "to delete", "")]
    expected += [("subnet", "nodes", "to retain", "port kept")]
    assert outcomes(teardown) == expected
    assert outcomes(reaping) == [*expected, ("cluster", "dev", "left", "")]
    assert outcomes({**report(), "refused": "It is protected."}) == [("run", "", "refused", "")]
