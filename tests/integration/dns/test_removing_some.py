"""`state: absent` with options that name records."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.dns.hosts import registry
from tests.integration.dns.product import publish, remove

PROD = "prod.example.test"
SHOP = {"host": "shop", "targets": ["192.0.2.2", "2001:db8::2"]}


def test_only_the_named_record_and_its_mark_go(host, base):
    name = f"prod.{base}"
    zone = host.zone(base)
    publish(host, name, api_addresses=["192.0.2.1"], records=[{"host": "shop", "targets": ["192.0.2.2"]}])

    report = remove(host, name, records=[{"host": "shop", "targets": ["192.0.2.2"]}])

    assert report.complete and len(report.entries) == 2
    assert host.records(zone).keys() == {f"api.{name} A", f"_cluster-owner-a.api.{name} TXT"}


@pytest.fixture
def zone(clouddns):
    clouddns.project.polls_until_done = 0
    zone = clouddns.zone("example.test")
    publish(clouddns, PROD, api_addresses=["192.0.2.1"], bastion_addresses=["192.0.2.3"], records=[SHOP])
    clouddns.published(zone, f"blog.{PROD}", PROD)
    clouddns.add(zone, f"a-gone.{PROD}", "TXT", registry(PROD))
    clouddns.add(zone, f"www.{PROD}", "A", "192.0.2.9")
    return zone


SELECTIONS = {
    "an empty list": ({"records": []}, []),
    "an empty list of addresses": ({"bastion_addresses": []}, []),
    "a list of addresses": ({"bastion_addresses": ["192.0.2.3"]}, ["bastion", "_cluster-owner-a.bastion"]),
    "one type": ({"records": [SHOP | {"targets": ["2001:db8::2"]}]}, ["shop", "_cluster-owner-aaaa.shop"]),
    "no targets": (
        {"records": [{"host": "shop"}]},
        ["shop", "shop", "_cluster-owner-a.shop", "_cluster-owner-aaaa.shop"],
    ),
    "a record of external-dns": ({"records": [{"name": f"Blog.{PROD}."}]}, ["blog", "a-blog"]),
    "a mark whose record is gone": ({"records": [{"host": "gone"}]}, ["a-gone"]),
}


@pytest.mark.parametrize(("options", "hosts"), SELECTIONS.values(), ids=SELECTIONS)
def test_what_a_selection_removes(clouddns, zone, options, hosts):
    before = clouddns.records(zone).keys()

    assert remove(clouddns, PROD, **options).complete

    assert sorted(key.partition(f".{PROD}")[0] for key in before - clouddns.records(zone).keys()) == sorted(hosts)


def test_naming_a_strangers_record_does_not_make_it_the_clusters(clouddns, zone):
    report = remove(clouddns, PROD, records=[{"host": "www"}])

    assert not report.changed and f"no such record at www.{PROD}" in " ".join(report.warnings)


def test_addresses_that_select_nothing_for_lack_of_a_domain_are_refused(clouddns):
    with pytest.raises(Refusal, match="Set cluster_domain"):
        remove(clouddns, "elm", bastion_addresses=["192.0.2.3"])
