"""Which records belong to the cluster. Both services share this logic, so it is tested on the faster Cloud DNS."""

from __future__ import annotations

from types import SimpleNamespace

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.discover import Discoverer
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.makers.registry import MAKERS
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.clouddns.spec import SPEC
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.connections import connected
from tests.integration.dns.hosts import registry
from tests.integration.dns.product import context, delete, outcomes, publish, reason, remove

PROD = "prod.example.test"
VALUES = {"A": "192.0.2.1", "AAAA": "2001:db8::1", "CNAME": "lb.example.net.", "MX": "10 mail.example.net."}


@pytest.fixture
def zone(clouddns):
    clouddns.project.polls_until_done = 0
    return clouddns.zone("example.test")


def fill(host, zone, lines):
    """Each line is `host type`, or `host TXT owner`."""
    for line in lines:
        name, kind, *owner = line.split()
        host.add(zone, f"{name}.example.test", kind, registry(*owner) if owner else VALUES.get(kind, '"v=spf1 -all"'))


# Each case has the options, the records that are deleted, and the records that stay.
CASES = {
    "kops, beside a child, a lookalike and other types": (
        {},
        ["api.prod A", "api.prod AAAA", "api.internal.prod A", "bastion.prod CNAME", "kops-controller.internal.prod A"],
        ["api.dev.prod A", "api.internal.dev.prod A", "api.myprod A", "api.prod MX", "www.prod A", "api A"],
    ),
    "openshift": ({}, ["api.prod A", "api-int.prod A", "*.apps.prod A"], ["*.prod A", "shop.apps.prod A"]),
    "no second sign": ({}, [], ["api.prod A", "bastion.prod A", "*.apps.prod A"]),
    "a cluster named like the company": ({"cluster_name": "example.test"}, [], ["api A", "api.internal.prod A"]),
    "a name in capitals with its final dot": (
        {"cluster_name": "Prod.Example.Test."},
        ["api-int.prod A", "shop A", f"a-shop TXT kops-{PROD}"],
        [],
    ),
    "another owner's mark beats every sign": (
        {"cluster_domain": PROD, "dns_names": "kube.example.test"},
        ["api-int.prod A"],
        ["api.prod A", "a-api.prod TXT oak", "kube A", "kube TXT oak"],
    ),
    "another owner's mark under an unknown prefix": (
        {"cluster_domain": PROD},
        [],
        ["api.prod A", "x-api.prod TXT oak"],
    ),
    "a sibling of another owner is no sign": ({}, [], ["api.prod A", "api-int.prod A", "a-api-int.prod TXT oak"]),
    "the API of a cluster called internal": ({}, [], ["api.prod A", "api.internal.prod A", "api-int.internal.prod A"]),
    "the owner default": ({"cluster_name": "default"}, [], ["shop A", "a-shop TXT default"]),
    "the owner default as an alias": ({"cluster_aliases": "default"}, [], ["shop A", "shop TXT default"]),
    "an alias": ({"cluster_aliases": "x7"}, ["shop A", "a-shop TXT x7"], ["blog A", "a-blog TXT x77"]),
    "the old format": ({}, ["shop A", f"shop TXT {PROD}"], ["shop AAAA", "shop MX"]),
    "both formats": ({}, ["shop A", f"shop TXT {PROD}", f"a-shop TXT {PROD}"], []),
    "the new format wins": ({}, [f"shop TXT {PROD}"], ["shop A", "a-shop TXT oak"]),
    "the new format is for one type": ({}, ["shop AAAA", f"aaaa-shop TXT {PROD}"], ["shop A"]),
    "a name that reads two ways, and a second mark": (
        {},
        ["foo A", f"a-foo TXT {PROD}", f"foo TXT {PROD}"],
        ["a-foo A"],
    ),
    "a name that reads two ways, and dns_names": (
        {"dns_names": "foo.example.test"},
        ["foo A", f"a-foo TXT {PROD}"],
        ["a-foo A"],
    ),
    "another owner's mark that reads two ways": (
        {"dns_names": "foo.example.test"},
        [],
        ["foo A", "a-foo TXT oak", "a-foo A"],
    ),
    "a mark whose record is gone": ({}, [f"a-shop TXT {PROD}"], ["shopping A"]),
    "a prefix": ({"dns_txt_prefix": "Reg."}, ["shop CNAME", f"reg.cname-shop TXT {PROD}"], ["reg.cname-shop A"]),
    "a suffix": ({"dns_txt_suffix": "-reg"}, ["shop A", f"a-shop-reg TXT {PROD}"], ["shop-reg A"]),
    "a template": ({"dns_txt_prefix": "_%{record_type}."}, ["shop MX", f"_mx.shop TXT {PROD}"], ["shop A"]),
    "a prefix that nobody gave": ({}, [], ["shop A", f"reg-a-shop TXT {PROD}"]),
    "the prefix txt-, which nobody gave": ({}, [], ["shop A", "shop TXT", f"txt-shop TXT {PROD}"]),
    "retain_ids keeps the mark too": ({"retain_ids": "Shop.example.test."}, [], ["shop A", f"a-shop TXT {PROD}"]),
    "retain_ids may name a stranger's": ({"retain_ids": "www.example.test"}, ["api-int.prod A"], ["www A"]),
    "claim_ids": ({"claim_ids": f"api.{PROD}"}, ["api.prod A", "a-api.prod TXT default"], ["bastion.prod A"]),
    "an internationalised name": ({"dns_names": "Straße.example.test"}, ["xn--strae-oqa A"], ["strasse A"]),
}


@pytest.mark.parametrize(("options", "goes", "stays"), CASES.values(), ids=CASES)
def test_only_the_clusters_records_go(clouddns, zone, options, goes, stays):
    fill(clouddns, zone, stays)
    expected = clouddns.records(zone)
    fill(clouddns, zone, goes)

    report = delete(clouddns, PROD, **options)

    assert clouddns.records(zone) == expected
    assert (report.summary["deleted"], report.complete) == (len(goes), True)


def test_an_old_format_mark_for_a_team_does_not_give_away_the_unmarked_team(clouddns, zone):
    fill(clouddns, zone, ["a-team A", "a-team TXT elm", "team A"])

    report = delete(clouddns, "elm")

    assert [line.outcome.value for line in report.entries] == ["unproven"] * 3
    assert "old-format mark of a-team.example.test A" in reason(report, "team.example.test")
    assert clouddns.writes() == []


@pytest.mark.parametrize(
    ("option", "affix", "record", "mark"),
    [
        ("dns_txt_prefix", "k8s.main.%{record_type}-", "shop A", "k8s.main.a-shop"),
        ("dns_txt_prefix", "k8s.main.%{record_type}-", "shop MX", "k8s.main.mx-shop"),
        ("dns_txt_prefix", "%{record_type}", "shop CNAME", "cnameshop"),
        ("dns_txt_suffix", "-.%{record_type}", "shop A", "shop-.a"),
    ],
)
def test_under_an_affix_that_was_not_given_the_record_and_its_mark_both_stay(
    clouddns, zone, option, affix, record, mark
):
    fill(clouddns, zone, [record, f"{mark} TXT elm"])

    report = delete(clouddns, "elm")

    assert outcomes(report) == {"shop.example.test": "unproven", f"{mark}.example.test": "unproven"}
    assert clouddns.writes() == []
    assert delete(clouddns, "elm", **{option: affix}).complete and clouddns.records(zone) == {}


def test_a_public_and_a_private_zone_are_both_cleaned_and_dns_zone_narrows(clouddns, zone):
    private, lookalike = clouddns.zone("example.test", visibility="private"), clouddns.zone("ample.test")
    fill(clouddns, zone, ["api.prod A"])
    fill(clouddns, private, ["api.prod A", "api.internal.prod A"])
    clouddns.add(lookalike, "api.prod.ample.test", "A", "192.0.2.1")

    narrowed = delete(clouddns, PROD, dns_zone=private, check=True)
    delete(clouddns, PROD)

    assert narrowed.summary["deleted"] == 2
    assert [len(clouddns.records(each)) for each in (zone, private, lookalike)] == [0, 0, 1]
    # The internal record is the evidence for the public record, so it is deleted last.
    assert [len(call.body["deletions"]) for call in clouddns.writes()] == [1, 2]


def test_another_installs_private_zone_protects_its_public_records(clouddns, zone):
    clouddns.zone("elm.example.test", "kubernetes-io-cluster-elm-bbbbb=owned", visibility="private")
    fill(clouddns, zone, ["api.elm A"])

    report = delete(clouddns, "elm", cluster_id="elm-ccccc", cluster_domain="elm.example.test")

    assert outcomes(report) == {"api.elm.example.test": "unproven"}


@pytest.mark.parametrize("keep", [{"retain": "true"}, {"kubernetes-io-cluster-oak": "shared"}])
def test_an_owned_zone_with_a_keep_mark_stays_and_is_emptied(clouddns, keep):
    zone = clouddns.zone(PROD, "cluster-owner=prod_example_test")
    clouddns.project.zones[zone].body["labels"].update(keep)
    clouddns.add(zone, f"api.{PROD}", "A", "192.0.2.1")

    report = delete(clouddns, PROD)

    assert outcomes(report) == {PROD: "retained", f"api.{PROD}": "deleted"}
    assert clouddns.records(zone) == {}


def test_the_mark_of_a_zones_apex_is_found_in_the_parent_zone(clouddns, zone):
    child = clouddns.zone("shop.example.test")
    clouddns.add(child, "shop.example.test", "A", "192.0.2.1")
    fill(clouddns, zone, ["a-shop TXT elm"])

    delete(clouddns, "elm")

    assert clouddns.records(zone) == clouddns.records(child) == {}


def test_a_txt_set_of_two_owners_keeps_the_record_and_the_other_owners_value(clouddns, zone):
    fill(clouddns, zone, ["shop A"])
    clouddns.add(zone, "a-shop.example.test", "TXT", registry("elm"), registry("oak"))
    clouddns.add(zone, "a-gone.example.test", "TXT", registry("elm"), registry("oak"))

    report = delete(clouddns, "elm")

    assert outcomes(report)["shop.example.test"] == "unproven"
    assert outcomes(report)["a-gone.example.test"] == "deleted"
    assert clouddns.records(zone)["a-gone.example.test TXT"] == {registry("oak")}


def test_retain_beside_a_mark_keeps_the_record_and_its_address(clouddns, zone, project, build):
    address = build.floating_ip(tags=["cluster-owner=elm"])
    clouddns.add(zone, "shop.example.test", "A", build.address(address))
    clouddns.add(zone, "a-shop.example.test", "TXT", registry("elm"), '"retain"')

    report = delete(clouddns, "elm", openstack_cloud=project.cloud_name)

    assert set(outcomes(report).values()) == {"retained"}
    assert len(clouddns.records(zone)) == 2
    assert address in project.snapshot("floating_ip")


@pytest.mark.fast_tier
def test_our_record_goes_unless_someone_has_pointed_it_at_a_stranger(clouddns, zone, project, build):
    theirs = build.address(build.floating_ip())
    publish(clouddns, PROD, api_addresses=["192.0.2.1"], bastion_addresses=[theirs])
    clouddns.add(zone, f"api.{PROD}", "A", theirs)

    report = delete(clouddns, PROD, openstack_cloud=project.cloud_name)

    assert clouddns.records(zone).keys() == {f"api.{PROD} A", f"_cluster-owner-a.api.{PROD} TXT"}
    assert theirs in reason(report, f"api.{PROD}")


def test_namesakes_in_two_namespaces_keep_their_records_apart(clouddns, zone):
    for team in "ab":
        publish(
            clouddns, "elm", cluster_namespace=team, cluster_domain=f"{team}.example.test", api_addresses="192.0.2.1"
        )
    either = clouddns.published(zone, "shop.example.test", "elm")

    with pytest.raises(Refusal, match="cluster_namespace=a"):
        delete(clouddns, "elm")
    report = delete(clouddns, "elm", cluster_namespace="a")

    assert outcomes(report)["shop.example.test"] == "unproven"
    assert clouddns.records(zone).keys() == {*either, "api.b.example.test A", "_cluster-owner-a.api.b.example.test TXT"}


def test_a_protected_zone_refuses_the_run(clouddns):
    zone = clouddns.zone(PROD, "cluster-owner=elm")
    clouddns.project.zones[zone].body["labels"]["cluster-protected"] = ""
    clouddns.published(zone, f"shop.{PROD}", "elm")

    with pytest.raises(Refusal, match="protected"):
        delete(clouddns, "elm")
    assert clouddns.writes() == []


@pytest.mark.parametrize(
    "options",
    [
        {"dns_names": "kube.elsewhere.test"},
        {"dns_names": "kube..example.test"},
        {"dns_names": "https://kube.example.test"},
        {"cluster_domain": "myexample.test"},
        {"dns_zone": "zone-9"},
    ],
    ids=str,
)
@pytest.mark.parametrize("run", [delete, publish])
def test_a_name_that_is_invalid_or_in_no_zone_is_refused_with_the_zones(clouddns, zone, run, options):
    fill(clouddns, zone, ["api-int.prod A"])

    with pytest.raises(Refusal, match=r"The zones are zone-0 \(example.test\)"):
        run(clouddns, PROD, api_addresses=["192.0.2.1"], **options)
    assert clouddns.writes() == []


def test_a_cluster_whose_dns_is_hosted_elsewhere_has_no_records(clouddns, zone):
    report = delete(clouddns, "prod.elsewhere.test")
    publication = publish(clouddns, "prod.elsewhere.test", api_addresses=["192.0.2.1"])

    assert (report.complete, report.changed, publication.edits) == (True, False, [])


def test_a_survey_with_no_cluster_name_sees_each_marked_record(clouddns, zone):
    publish(clouddns, PROD, api_addresses=["192.0.2.1"])
    fill(clouddns, zone, ["shop A", "a-shop TXT oak", "blog A", "a-blog TXT default", "www A"])
    run = context(clouddns, "")

    with connected([SPEC.build(run)]) as providers:
        discovery = Discoverer(providers, MAKERS, run).discover()

    owners = {discovery.graph[ref].name: proof.cluster for ref, proof in discovery.ownership.owners.items()}
    assert owners == {
        f"api.{PROD}": PROD,
        f"_cluster-owner-a.api.{PROD}": PROD,
        "shop.example.test": "oak",
        "a-shop.example.test": "oak",
    }


def test_a_mark_with_the_shared_name_does_not_reach_into_another_installs_zone(clouddns):
    zone = clouddns.zone("elm.example.test", "kubernetes-io-cluster-elm-bbbbb=owned")
    theirs = clouddns.published(zone, "shop.elm.example.test", "elm")

    delete(clouddns, "elm", cluster_id="elm-ccccc")

    assert clouddns.records(zone).keys() == theirs


@pytest.mark.fast_tier
def test_an_api_name_at_the_users_own_address_goes_when_that_serves_the_cluster(clouddns, zone, project, build):
    network = build.network("net", dhcp=False)
    port = build.port(network.network, tags=[f"cluster-owner={PROD}"])
    clouddns.add(zone, f"api.{PROD}", "A", build.address(build.floating_ip(port)))

    remove(clouddns, PROD, openstack_cloud=project.cloud_name)

    assert clouddns.records(zone) == {}
    assert port in project.snapshot("port")


def test_an_owned_zone_of_a_wider_name_is_not_the_clusters_domain(clouddns):
    wide = clouddns.zone("example.test", "cluster-owner=elm")
    clouddns.add(wide, "api.example.test", "A", "192.0.2.1")

    delete(clouddns, "elm")

    assert clouddns.records(wide).keys() == {"api.example.test A"}


def test_our_record_stays_once_it_points_at_an_address_that_is_out_of_sight(clouddns, zone):
    publish(clouddns, PROD, api_addresses=["192.0.2.1"])
    clouddns.add(zone, f"api.{PROD}", "A", "198.51.100.99")

    assert outcomes(delete(clouddns, PROD))[f"api.{PROD}"] == "unproven"
    assert f"api.{PROD} A" in clouddns.records(zone)


def test_a_second_run_passes_once_the_clusters_own_zone_has_gone(clouddns):
    other, own = clouddns.zone("other.test"), clouddns.zone("elm.example.test", "cluster-owner=elm")
    clouddns.add(own, "api.elm.example.test", "A", "192.0.2.1")

    first, second = (delete(clouddns, "elm", cluster_domain="elm.example.test") for _ in range(2))

    assert (first.changed, second.changed, second.complete, clouddns.zones()) == (True, False, True, {other})
    assert "is in no zone" in " ".join(second.warnings)


def test_publishing_leaves_a_record_that_is_marked_to_stay(clouddns, zone):
    publish(clouddns, PROD, api_addresses=["192.0.2.1", "2001:db8::1"])
    mark = f"_cluster-owner-aaaa.api.{PROD}"
    clouddns.add(zone, mark, "TXT", *clouddns.records(zone)[f"{mark} TXT"], '"retain"')

    assert "marked to stay" in " ".join(publish(clouddns, PROD, api_addresses=["192.0.2.1"]).warnings)
    assert f"api.{PROD} AAAA" in clouddns.records(zone)


def test_a_dotted_name_alone_needs_no_dns_provider():
    nowhere = SimpleNamespace(variables={"cluster_providers": "vsphere"})

    assert "got no records" in " ".join(publish(nowhere, PROD, api_addresses=["192.0.2.1"]).warnings)
    with pytest.raises(Refusal, match="No provider is named"):
        publish(nowhere, "elm", cluster_domain=PROD, api_addresses=["192.0.2.1"])
