"""Records under the cluster's domain that carry no mark with the cluster's name."""

from __future__ import annotations

import base64
import gzip
import os

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from tests.integration.dns.product import delete, outcomes, reason
from tests.integration.dns.test_ownership import PROD, fill, zone  # noqa: F401

# ruff: noqa: F811


def encrypted(owner):
    """A mark as external-dns writes it with --txt-encrypt-enabled: a nonce, and the compressed text under AES-GCM."""
    nonce, text = os.urandom(12), f"heritage=external-dns,external-dns/owner={owner}"
    sealed = AESGCM(os.urandom(32)).encrypt(nonce, gzip.compress(text.encode()), None)
    return f'"{base64.b64encode(nonce + sealed).decode()}"'


def by_host(report):
    return {name.removesuffix(".example.test"): outcome for name, outcome in outcomes(report).items()}


def test_kops_with_use_for_internal_api_is_found_by_its_controllers_name(clouddns, zone):
    staying = ["grafana.prod A", "etcd-a.internal.prod A", "www A", "prod MX", "shop.prod A", "a-shop.prod TXT oak"]
    child = ["kops-controller.internal.dev.prod A", "main.etcd.internal.dev.prod A", "www.dev.prod A"]
    fill(clouddns, zone, [*staying, *child])
    expected = clouddns.records(zone)
    going = ["kops-controller.internal.prod", "main.etcd.internal.prod", "events.etcd.internal.prod", "api.prod"]
    fill(clouddns, zone, [f"{name} A" for name in going])

    report = delete(clouddns, PROD)

    assert clouddns.records(zone) == expected and "No cluster" not in " ".join(report.warnings)
    unproven = dict.fromkeys(["grafana.prod", "etcd-a.internal.prod"], "unproven")
    assert by_host(report) == dict.fromkeys(going, "deleted") | unproven
    # The name that vouched for the domain is gone by now.
    assert by_host(delete(clouddns, PROD, claim_ids=f"grafana.{PROD}")) == {"grafana.prod": "deleted"}


def test_an_etcd_name_alone_is_unproven(clouddns, zone):
    fill(clouddns, zone, ["main.etcd.internal.prod A", "www.prod A"])

    assert by_host(delete(clouddns, PROD)) == {"main.etcd.internal.prod": "unproven"}


@pytest.mark.parametrize("marks", [["shop.prod"], ["shop.prod", "a-shop.prod"]], ids=["old format", "both formats"])
@pytest.mark.parametrize("host", [["shop.prod A"], []], ids=["beside the address", "after the address has gone"])
def test_a_persons_mx_record_at_an_owned_name_is_not_listed(clouddns, zone, marks, host):
    fill(clouddns, zone, ["shop.prod MX", *host, *(f"{name} TXT {PROD}" for name in marks)])

    report = delete(clouddns, PROD, cluster_domain=PROD)

    assert {entry.outcome.value for entry in report.entries} == {"deleted"}
    assert clouddns.records(zone).keys() == {f"shop.{PROD} MX"}


def test_records_of_the_owner_default_under_the_domain_are_unproven(clouddns, zone):
    fill(clouddns, zone, ["blog A", "a-blog TXT default"])
    outside = clouddns.records(zone)
    fill(clouddns, zone, ["shop.prod A", "a-shop.prod TXT default"])

    report = delete(clouddns, "elm", cluster_domain=PROD)

    assert by_host(report) == {"shop.prod": "unproven", "a-shop.prod": "unproven"} and clouddns.writes() == []
    assert "any cluster" in reason(report, f"shop.{PROD}")
    assert delete(clouddns, "elm", cluster_domain=PROD, claim_ids=f"shop.{PROD}").complete
    assert clouddns.records(zone) == outside


def test_the_alias_default_shows_that_owners_records_but_deletes_none(clouddns, zone):
    fill(clouddns, zone, ["blog A", "a-blog TXT default", "www A"])

    report = delete(clouddns, "elm", cluster_aliases="default")

    assert by_host(report) == {"blog": "unproven", "a-blog": "unproven"} and clouddns.writes() == []


@pytest.mark.parametrize("host", ["shop.prod", "api.prod"])
def test_a_record_with_an_encrypted_mark_is_unproven_and_so_is_the_mark(clouddns, zone, host):
    fill(clouddns, zone, ["blog A"])
    clouddns.add(zone, "a-blog.example.test", "TXT", encrypted("elm"))
    # Microsoft 365 asks for a proof of this shape.
    clouddns.add(zone, PROD, "TXT", f'"{base64.b64encode(os.urandom(64)).decode()}"')
    others = clouddns.records(zone)
    fill(clouddns, zone, [f"{host} A"])
    clouddns.add(zone, f"a-{host}.example.test", "TXT", encrypted("elm"))

    report = delete(clouddns, "elm", cluster_domain=PROD)

    assert by_host(report) == {host: "unproven", f"a-{host}": "unproven"} and clouddns.writes() == []
    assert "encrypted" in reason(report, f"{host}.example.test")
    delete(clouddns, "elm", cluster_domain=PROD, claim_ids=list(outcomes(report)))
    assert clouddns.records(zone) == others
