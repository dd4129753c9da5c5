"""Behaviour that must be the same on Cloud DNS and on Designate."""

from __future__ import annotations

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.dns.hosts import registry
from tests.integration.dns.product import delete, outcomes, publish, reason, remove


def test_a_second_install_leaves_the_zone_and_records_of_the_first(host, base):
    zone = host.zone(f"elm.{base}", "kubernetes-io-cluster-elm-bbbbb=owned")
    for name in ("api", "api-int"):
        host.add(zone, f"{name}.elm.{base}", "A", "192.0.2.1")

    report = delete(host, "elm", cluster_id="elm-ccccc", cluster_domain=f"elm.{base}")

    assert len(host.records(zone)) == 2
    assert set(outcomes(report).values()) == {"unproven"}
    assert "elm-bbbbb" in reason(report, f"api.elm.{base}")

    assert delete(host, "elm", cluster_id="elm-bbbbb").complete
    assert host.zones() == set()
    assert not delete(host, "elm", cluster_id="elm-bbbbb", cluster_domain=f"elm.{base}").changed


@pytest.mark.fast_tier
def test_a_custom_api_name_goes_and_api_at_a_strangers_address_stays(host, base, project, build):
    zone, domain = host.zone(base), f"elm.{base}"
    host.add(zone, f"kube.{domain}", "A", "192.0.2.1")
    host.add(zone, f"api.{domain}", "A", build.address(build.floating_ip()))

    report = remove(host, "elm", cluster_domain=domain, dns_names=f"kube.{domain}", openstack_cloud=project.cloud_name)

    assert host.records(zone).keys() == {f"api.{domain} A"}
    assert outcomes(report) == {f"kube.{domain}": "deleted", f"api.{domain}": "unproven"}


def test_a_hand_made_zone_loses_only_the_api_record(host, base):
    zone = host.zone(f"elm.{base}")
    host.add(zone, f"api.elm.{base}", "A", "192.0.2.1")

    preview = remove(host, "elm", cluster_domain=f"elm.{base}", check=True)
    assert host.writes() == []
    report = remove(host, "elm", cluster_domain=f"elm.{base}")

    assert report.complete
    assert preview.entries == report.entries
    assert sorted(kind for _, kind, _ in host.sets(zone)) == ["NS", "SOA"]


def test_a_record_on_the_last_of_three_pages_goes(host, base):
    zone = host.zone(base)
    for name in ("b", "c", "zz"):
        host.add(zone, f"{name}.{base}", "A", "192.0.2.1")
    host.page_size(2)

    remove(host, "elm", dns_names=[f"zz.{base}"])

    assert host.records(zone).keys() == {f"b.{base} A", f"c.{base} A"}


def test_a_failed_second_page_makes_the_run_incomplete(host, base):
    zone = host.zone(base)
    ours = host.published(zone, f"shop.{base}", "elm")
    host.page_size(3)
    host.break_later_pages()

    report = remove(host, "elm")

    assert not report.complete
    assert [gap.kind for gap in report.not_checked] == ["dns_record"]
    assert host.records(zone).keys() == ours


def test_a_ttl_that_changes_before_the_delete_is_read_and_judged_again(host, base):
    zone = host.zone(base)
    host.add(zone, f"kube.{base}", "A", "192.0.2.1")
    changed = []
    host.after_judging(lambda: changed.append(host.add(zone, f"kube.{base}", "A", "192.0.2.1", ttl=300)))

    report = remove(host, "elm", dns_names=[f"kube.{base}"])

    assert changed
    assert report.complete
    assert host.records(zone) == {}


def test_a_record_that_changes_owner_before_the_delete_stays(host, base):
    zone = host.zone(base)
    both = host.published(zone, f"shop.{base}", "elm")
    host.after_judging(lambda: host.add(zone, f"a-shop.{base}", "TXT", registry("oak")))

    report = remove(host, "elm")

    assert host.records(zone).keys() == both
    assert "deleted" not in outcomes(report).values()


def test_a_shared_zone_loses_one_clusters_records_and_marks(host, base):
    zone = host.zone(base, "kubernetes-io-cluster-elm=shared")
    host.published(zone, f"shop.{base}", "elm")
    theirs = host.published(zone, f"blog.{base}", "oak") | host.published(zone, f"wiki.{base}", "elm2")
    host.add(zone, base, "A", "192.0.2.1")
    host.add(zone, base, "TXT", registry("elm"), '"v=spf1 -all"')

    report = delete(host, "elm")

    left = host.records(zone)
    assert left.pop(f"{base} TXT") == {'"v=spf1 -all"'}
    assert left.keys() == theirs
    assert (report.summary["deleted"], report.summary["retained"], report.complete) == (4, 1, True)
    assert not delete(host, "elm").changed


def test_a_wildcard_goes_with_its_mark_once_the_replacement_is_known(host, base):
    zone = host.zone(base)
    host.add(zone, f"*.web.elm.{base}", "A", "192.0.2.1")
    host.add(zone, f"a-any.web.elm.{base}", "TXT", registry("elm"))

    unsure = remove(host, "elm")
    assert len(host.records(zone)) == 2
    assert "dns_txt_wildcard_replacement" in reason(unsure, f"*.web.elm.{base}")
    remove(host, "elm", cluster_domain=f"Elm.{base}", dns_txt_wildcard_replacement="any")

    assert host.records(zone) == {}


def test_a_strangers_record_blocks_an_owned_zone_and_is_named(host, base):
    zone = host.zone(base, "cluster-owner=elm")
    host.add(zone, f"mail.{base}", "A", "192.0.2.1")

    report = delete(host, "elm")

    assert outcomes(report) == {base: "blocked"}
    assert f"mail.{base}" in reason(report, base)
    assert host.writes() == []


def test_a_record_added_to_an_owned_zone_after_planning_saves_it(host, base):
    domain = f"elm.{base}"
    zone = host.zone(domain, "cluster-owner=elm")
    host.add(zone, f"api.{domain}", "A", "192.0.2.1")
    host.after_judging(lambda: host.add(zone, f"mail.{domain}", "A", "192.0.2.2"))

    report = delete(host, "elm")

    assert host.records(zone).keys() == {f"mail.{domain} A"}
    assert outcomes(report) == {domain: "blocked", f"api.{domain}": "deleted"}


@pytest.mark.fast_tier
def test_the_record_goes_before_its_address(host, base, project, build):
    zone, address = host.zone(base), build.floating_ip(tags=[f"cluster-owner=elm.{base}"])
    host.add(zone, f"api.elm.{base}", "A", build.address(address))
    seen = []
    host.after_judging(lambda: seen.append(address in project.snapshot("floating_ip")))

    report = delete(host, f"elm.{base}", openstack_cloud=project.cloud_name)

    assert seen == [True]
    assert report.complete
    assert host.records(zone) == {}
    assert address not in project.snapshot("floating_ip")


@pytest.mark.parametrize("fault", ["forbid_record_deletes", "break_later_pages"])
@pytest.mark.fast_tier
def test_an_address_whose_record_could_not_be_removed_is_not_given_back(host, base, project, build, fault):
    zone, address = host.zone(base), build.floating_ip(tags=["cluster-owner=elm"])
    ours = host.published(zone, f"shop.{base}", "elm", build.address(address))
    host.page_size(3)
    getattr(host, fault)()

    report = delete(host, "elm", openstack_cloud=project.cloud_name)

    assert outcomes(report)[build.address(address)] == "blocked"
    assert host.records(zone).keys() == ours


def test_published_records_are_kept_up_to_date_and_removed_with_their_marks(host, base):
    zone, domain = host.zone(base), f"elm.{base}"
    wish = {"cluster_domain": domain, "records": [{"host": "*.apps", "targets": [f"api.{domain}"]}]}

    assert publish(host, "elm", api_addresses=["192.0.2.1"], check=True, **wish).edits
    assert host.writes() == []
    publish(host, "elm", api_addresses=["192.0.2.1", "2001:DB8::1"], **wish)
    assert host.records(zone)[f"api.{domain} AAAA"] == {"2001:db8::1"}
    assert not publish(host, "elm", api_addresses=["2001:db8:0::1", "192.0.2.1"], **wish).edits
    assert not publish(host, "elm", api_addresses=["192.0.2.2"], **wish).failures

    hosts = {key: values for key, values in host.records(zone).items() if "TXT" not in key}
    assert hosts == {f"api.{domain} A": {"192.0.2.2"}, f"*.apps.{domain} CNAME": {f"api.{domain}."}}
    assert not remove(host, "elm2").changed
    assert remove(host, "elm").summary["deleted"] == 4
    assert host.records(zone) == {}


def test_publishing_never_overwrites_another_owners_record(host, base):
    zone = host.zone(base)
    host.published(zone, f"api.elm.{base}", "oak")

    with pytest.raises(Refusal, match="external-dns/owner=oak"):
        publish(host, f"elm.{base}", api_addresses=["192.0.2.1"], bastion_addresses=["192.0.2.2"])

    assert host.writes() == []


def test_a_gossip_cluster_makes_no_dns_call(google, clouddns, designate):
    before, both = google.server.requests, designate.variables

    assert delete(clouddns, "elm.k8s.local", **both).complete
    assert not publish(clouddns, "elm.k8s.local", api_addresses=["192.0.2.1"], **both).edits

    assert google.server.requests == before
    assert designate.proxy.requests("designate") == []


def test_an_admin_reaches_the_named_projects_records_and_no_others(designate, base, project, new_project):
    zone = designate.zone(base)
    designate.published(zone, f"shop.{base}", "elm")
    admin = new_project(roles=["admin"]).cloud_entry

    assert not remove(designate, "elm", openstack_cloud=admin).changed
    remove(designate, "elm", openstack_cloud=admin, openstack_project=project.name)

    assert designate.records(zone) == {}


@pytest.mark.fast_tier
def test_a_designate_run_that_stops_half_way_leaves_the_evidence_for_the_next(designate, base):
    zone = designate.zone(base)
    for name in ("api", "api.internal", "bastion"):
        designate.add(zone, f"{name}.elm.{base}", "A", "192.0.2.1")
    designate.proxy.on("designate", "DELETE", r"/recordsets/", times=1).answer(403, {"message": "Forbidden"})

    assert not remove(designate, f"elm.{base}").complete
    assert f"api.internal.elm.{base} A" in designate.records(zone)
    assert remove(designate, f"elm.{base}").complete

    assert designate.records(zone) == {}
