"""Marks that a DNS service hides, listings that never end, and the service's clock."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import limits
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.dns.hosts import DesignateHost, registry
from tests.integration.dns.product import delete, outcomes, remove


@pytest.mark.parametrize("word", ["keep", "Do Not Delete", "no_delete", "preserve", "protected"])
def test_a_keep_word_beside_a_mark_keeps_the_record(clouddns, word):
    zone = clouddns.zone("example.test")
    clouddns.add(zone, "shop.example.test", "A", "192.0.2.1")
    clouddns.add(zone, "a-shop.example.test", "TXT", registry("elm"), f'"{word}"')

    assert outcomes(delete(clouddns, "elm")) == {"shop.example.test": "retained", "a-shop.example.test": "retained"}
    assert clouddns.writes() == []


def test_a_retention_date_goes_by_googles_clock(clouddns, monkeypatch):
    zone = clouddns.zone("example.test")
    clouddns.add(zone, "shop.example.test", "A", "192.0.2.1")
    clouddns.add(zone, "a-shop.example.test", "TXT", registry("elm"), '"retain-until=2001-01-02"')
    monkeypatch.setattr(
        "http.server.BaseHTTPRequestHandler.date_time_string", lambda _: "Mon, 01 Jan 2001 12:00:00 GMT"
    )

    assert outcomes(delete(clouddns, "elm"))["shop.example.test"] == "retained"


def test_a_listing_stops_as_it_passes_the_limit(clouddns, monkeypatch):
    zone = clouddns.zone("example.test")
    for number in range(20):
        clouddns.add(zone, f"host-{number}.example.test", "A", "192.0.2.1")
    clouddns.page_size(1)
    monkeypatch.setattr(limits, "MOST_RESOURCES", 3)

    with pytest.raises(Refusal, match="more than 3 resources"):
        delete(clouddns, "elm")

    assert len(clouddns.project.calls_of("resourceRecordSets.list")) == 4


def test_no_record_goes_while_designate_leaves_out_the_descriptions(fast):
    host = DesignateHost(fast.project, fast)
    host.published(host.zone("example.test"), "shop.example.test", "elm")
    host.variables = {"openstack_cloud": "lab"}
    fast.drop_field("recordset", "description")

    report = remove(host, "elm")

    assert "did not send the description" in report.not_checked[0].reason and fast.writes() == []
