"""An address that someone may want is released, and an empty selector selects nothing.

See rules 5 and 15 in docs/safety.md.
"""

import pytest

from tests.integration.teardown.runs import delete, preview, release, small
from tests.lab.clusters import extras
from tests.lab.clusters.capo import description
from tests.lab.clusters.workloads import csi_volume, service

LONG_AGO = "2020-01-01T00:00:00Z"


def with_service(fast, namespace="default", **options):
    made = small(fast.build, "prod", namespace, router=True, api_floating_ip=True, **options)
    made.update(service(fast.build, "prod", made.subnet, node_ports=[made.cp_0_port]).prefixed("web"))
    return made


def test_a_services_address_is_released_when_the_workload_cluster_was_not_read(fast):
    prod = with_service(fast)

    planned, run = preview(), delete()

    assert run.complete and planned.outcomes == run.outcomes
    assert fast.ids() == run.having("released") == {prod.web_floating_ip}
    assert fast.record(prod.web_floating_ip)["port_id"] is None
    assert [warning for warning in run.report.warnings if "purge_cluster.yml" in warning]
    assert not delete().changed

    assert delete(floating_ip_mode="delete").outcomes == {prod.web_floating_ip: "deleted"}
    assert not fast.ids()


@pytest.mark.parametrize("how", [{"tags": ["cluster-expires=2020-01-01"]}, {}])
def test_an_expiry_or_the_mode_delete_deletes_it_in_the_same_run(fast, how):
    with_service(fast, servers=True, **how)

    assert delete(floating_ip_mode="auto" if how else "delete").complete and not fast.ids()


def test_an_expiry_on_an_earlier_clusters_leftover_does_not_make_a_cluster_disposable(fast):
    prod = with_service(fast, servers=True)
    leaked = fast.build.security_group("leaked", tags=["cluster-owner=prod", "cluster-expires=2020-01-02"])
    fast.edit(leaked, created_at=LONG_AGO)

    assert preview().outcomes[prod.web_floating_ip] == "released"


def test_a_cluster_api_address_that_is_older_than_its_cluster_is_released(fast):
    prod = small(fast.build, router=True, api_floating_ip=True)
    brought = fast.build.floating_ip(description=description("default-prod"))
    fast.edit(brought, created_at=LONG_AGO)

    run = delete()

    assert (run.outcomes[brought], run.outcomes[prod.api_floating_ip]) == ("released", "deleted")


def test_an_earlier_clusters_image_does_not_make_a_brought_address_look_new(fast):
    small(fast.build, servers=True)
    brought = fast.build.floating_ip(description=description("default-prod"))
    fast.edit(brought, created_at=LONG_AGO)
    fast.edit(fast.build.image("node", tags=["cluster-owner=prod"]), created_at="2019-01-01T00:00:00Z")

    assert preview().outcomes[brought] == "released"


def test_an_api_address_that_has_outlived_every_node_is_still_the_clusters(fast):
    site = fast.build.network("site")
    prod = small(fast.build, servers=True, network=site, api_load_balancer=True, api_floating_ip=True)
    for made in (prod.api_load_balancer, prod.api_floating_ip):
        fast.edit(made, created_at=LONG_AGO)

    assert preview().outcomes[prod.api_floating_ip] == "deleted"


def test_a_cluster_that_was_named_by_its_id_leads_back_to_its_released_address(fast):
    fast.build.security_group("ocp-x7k2p-master", tags=["openshiftClusterID=ocp-x7k2p"])
    address = fast.build.floating_ip(
        description="Floating IP for Kubernetes external service a/b from cluster ocp-x7k2p"
    )

    assert delete("ocp-x7k2p").outcomes[address] == "released"
    assert delete("ocp-x7k2p", floating_ip_mode="delete").outcomes == {address: "deleted"}


def test_the_mode_delete_leaves_what_a_namesake_released_and_what_is_retained(fast):
    of_a, of_b = with_service(fast, "a"), with_service(fast, "b")
    kept = fast.build.floating_ip(tags=["cluster-released=b:prod", "retain"])
    delete(cluster_namespace="a")

    delete(cluster_namespace="b", floating_ip_mode="delete")

    assert fast.ids() == {of_a.web_floating_ip, kept} and of_b.web_floating_ip not in fast.ids()
    assert delete(cluster_namespace="a", floating_ip_mode="delete").outcomes == {of_a.web_floating_ip: "deleted"}


def test_the_unseen_keep_marks_warn_only_with_delete_volumes_and_in_a_real_run_too(fast):
    small(fast.build, servers=True, root_volumes=True)
    assert not preview(delete_volumes=True).report.warnings
    csi_volume(fast.build, "prod")

    assert not preview().report.warnings
    assert "Retain policy cannot be seen" in delete(delete_volumes=True).report.warnings[0]


@pytest.mark.parametrize("selector", [{"address": ""}, {"address": []}, {"id": " "}, {"server": [""]}])
def test_floating_ip_release_with_an_empty_selector_takes_no_address(fast, selector):
    small(fast.build, router=True, api_floating_ip=True)

    assert not release(cluster_name="prod", **selector).outcomes
    assert fast.writes() == []


def test_floating_ip_release_deletes_a_services_address_only_when_it_is_named(fast):
    prod = with_service(fast)

    assert release(check=True, cluster_name="prod").outcomes[prod.web_floating_ip] == "released"
    assert release(cluster_name="prod", id=prod.web_floating_ip).outcomes == {prod.web_floating_ip: "deleted"}


def test_floating_ip_release_gives_back_a_released_address_by_its_id(fast):
    address = fast.build.floating_ip(tags=["cluster-released=prod"])

    assert release(id=address).outcomes == {address: "released"}
    assert release(id=address, floating_ip_mode="delete").outcomes == {address: "deleted"}


def test_floating_ip_release_leaves_no_dns_record_pointing_at_a_deleted_address(fast):
    prod = small(fast.build, router=True, api_floating_ip=True)
    record = extras.recordset(
        fast.build, extras.zone(fast.build, "example"), "api", "A", fast.build.address(prod.api_floating_ip)
    )
    fast.edit(record, description="cluster-owner=prod")

    run = release(cluster_name="prod")

    assert run.outcomes == {prod.api_floating_ip: "released"} and "DNS record api." in run.reason(prod.api_floating_ip)
