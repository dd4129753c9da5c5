"""Nothing is deleted while a mark that could protect it cannot be seen (docs/safety.md, rules 8 and 14)."""

import itertools

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import limits
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.clusters import extras
from tests.lab.clusters.workloads import ingress

SECRET = "kube_ingress_prod_default_shop_tls"


def unchecked(run):
    return {gap.kind for gap in run.report.not_checked}


def test_a_catalog_that_lists_the_legacy_nova_still_shows_retain_tags_and_cascades(fast):
    prod = small(fast.build, servers=True, workers=1)
    volume = fast.build.volume("data", metadata={"retain": "true"})
    fast.build.attach(prod.worker_0, volume, delete_on_termination=True)
    fast.edit(prod.cp_0, tags=["retain"])
    fast.use_legacy_nova()

    assert delete().complete
    assert {prod.cp_0, volume} <= fast.ids() and prod.worker_0 not in fast.ids()


def test_with_only_the_legacy_nova_nothing_is_deleted(fast):
    small(fast.build, servers=True)
    fast.use_legacy_nova()
    fast.on("nova", "GET", "^/$").edit_json(lambda root: {"versions": root["versions"][:1]})

    run = delete()

    assert (run.complete, fast.writes()) == (False, [])
    assert "nova does not offer API v2.1" in run.report.not_checked[0].reason


def test_a_service_whose_version_document_is_hidden_is_found_at_its_usual_path(fast):
    small(fast.build)
    fast.on("neutron", "GET", "^/$").answer(403)

    assert delete().complete and not fast.ids()


@pytest.mark.parametrize(
    ("service", "path", "kind"), [("neutron", "/networks", "network"), ("octavia", "/loadbalancers", "load_balancer")]
)
def test_a_failed_listing_that_could_hide_a_protection_holds_the_whole_cluster(fast, service, path, kind):
    prod = small(fast.build, servers=True, api_load_balancer=True)
    fast.edit(prod.network if kind == "network" else prod.api_load_balancer, tags=["cluster-protected"])
    fast.on(service, "GET", path).answer(403)

    run = delete()

    assert (run.complete, unchecked(run), fast.writes()) == (False, {kind}, [])
    assert delete(skip_kinds=[kind]).outcomes[prod.cp_0] == "deleted"


def test_a_failed_listing_of_a_kind_that_holds_no_marks_stops_nothing_else(fast):
    small(fast.build)
    fast.on("nova", "GET", "/os-keypairs").answer(403)

    assert unchecked(delete()) == {"keypair"} and not fast.ids()


def test_a_server_that_the_listing_leaves_out_is_read_by_id(fast):
    prod = small(fast.build, servers=True)
    fast.edit(prod.cp_0, tags=["cluster-protected"])
    fast.hide(prod.cp_0)

    with pytest.raises(Refusal, match="is protected"):
        delete()
    fast.on("nova", "GET", prod.cp_0).answer(500)
    assert unchecked(delete(teardown_timeout=1)) == {"server"}
    assert fast.writes() == []


@pytest.mark.parametrize(
    ("kind", "field"),
    [("server", "tags"), ("server", "locked"), ("server", "os-extended-volumes:volumes_attached"), ("port", "tags")],
)
def test_a_field_that_was_not_sent_is_not_taken_for_empty(fast, kind, field):
    small(fast.build, servers=True)
    fast.drop_field(kind, field)

    run = delete()

    assert (run.complete, unchecked(run), fast.writes()) == (False, {kind}, [])


def test_a_neutron_without_the_tag_extension_has_no_tags_to_hide(fast):
    small(fast.build)
    fast.drop_extension("standard-attr-tag")

    assert delete().complete and not fast.ids()


def test_a_403_from_services_that_the_installer_never_uses_is_a_warning(fast):
    small(fast.build)
    for service in ("heat", "manila", "magnum", "glance", "barbican", "swift"):
        fast.on(service).answer(403)
    fast.on("cinder", "GET", "/backups").answer(403)

    run = delete()

    assert run.complete and not fast.ids()
    assert all(kind in run.report.warnings[0] for kind in ("stack", "share", "magnum_cluster", "image", "backup"))


def test_a_403_from_a_service_that_the_installer_uses_is_not_excused(fast):
    fast.load("openshift")
    fast.on("glance", "GET", "/images").answer(403)

    assert (unchecked(delete("ocp-x7k2p")), fast.writes()) == ({"image"}, [])


def test_a_503_from_barbican_is_retried_when_only_a_secret_is_left(fast):
    secret = extras.secret(fast.build, SECRET)
    fast.on("barbican", "GET", "/secrets", times=1).answer(503)

    assert delete().outcomes == {secret: "deleted"}


def test_with_an_ingress_and_a_403_from_barbican_the_second_run_says_what_the_first_did(fast):
    prod = small(fast.build, router=True)
    ingress(fast.build, "prod", prod.subnet, node_ports=[prod.cp_0_port])
    fast.on("barbican", "GET", "/secrets").answer(403)

    assert [unchecked(delete()) for _ in range(2)] == [{"secret"}] * 2


def test_a_colleagues_private_secret_hides_no_other(fast):
    ours, private = extras.secret(fast.build, SECRET), extras.secret(fast.build, "Private Key")
    fast.on("barbican", "GET", f"{private}/metadata").answer(403)

    run = delete()

    assert (run.complete, run.outcomes, fast.ids()) == (True, {ours: "deleted"}, {private})


def test_the_clusters_own_secret_stays_while_its_metadata_cannot_be_read(fast):
    ours = extras.secret(fast.build, SECRET)
    fast.on("barbican", "GET", "/metadata").answer(403)

    assert (delete().complete, fast.ids()) == (False, {ours})


def test_a_listing_that_never_ends_is_refused_as_it_passes_the_limit(fast, monkeypatch):
    monkeypatch.setattr(limits, "MOST_RESOURCES", 10)
    small(fast.build)
    markers = itertools.count()
    endless = fast.on("neutron", "GET", "/ports").edit_json(
        lambda page: {**page, "ports_links": [{"rel": "next", "href": f"http://neutron/?page={next(markers)}"}]}
    )

    with pytest.raises(Refusal, match="more than 10 resources"):
        preview()
    assert endless.hits <= 11


def test_cephs_401_for_a_role_that_it_does_not_accept_only_warns(fast):
    small(fast.build)
    fast.on("swift").answer(401)

    run = delete()

    assert run.complete and not fast.ids()
    assert "is not allowed to list container" in run.report.warnings[0]
