"""Where Google's credentials come from, and what is said when they do not work."""

from __future__ import annotations

import json
import os
import ssl

import pytest
import trustme

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.clouddns.spec import SPEC
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.connections import connected
from tests.integration.dns.product import context
from tests.lab.clouddns.accounts import pem, private_key
from tests.lab.clouddns.project import READER
from tests.lab.tls_proxy import TlsProxy
from tests.support.processes import free_port

NO_FILE = {"dns_service_account_file": None}


@pytest.fixture(autouse=True)
def _no_google_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GCP_", "GCE_", "GOOGLE_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("google.auth.default", lambda **_: pytest.fail("default credentials were not asked for"))


@pytest.fixture
def rights(clouddns):
    clouddns.zone("example.test")

    def check(**options):
        with connected([SPEC.build(context(clouddns, "", **options))]) as (provider,):
            return provider.rights()

    return check


def test_each_source_of_credentials_logs_in(google, rights, monkeypatch):
    key = google.account.key_file()
    pasted = json.dumps(key).replace("\\n", "\n")
    for contents in (key, json.dumps(key), pasted, pasted.replace("PRIVATE KEY", "PRIVATE\xa0KEY")):
        assert rights(**NO_FILE, dns_service_account_contents=contents, dns_project=None).missing == ()
    assert rights(**NO_FILE, dns_access_token=google.account.issue() + "\n").missing == ()
    monkeypatch.setenv("GCP_PROJECT", "")
    monkeypatch.setenv("GCP_AUTH_KIND", "serviceaccount")
    monkeypatch.setenv("GCE_CREDENTIALS_FILE_PATH", str(google.key_path))
    assert "dns.changes.create" in rights(**NO_FILE, dns_project=None).proved


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_file_saved_on_windows_logs_in(google, rights, encoding):
    google.key_path.write_text(google.key_path.read_text(), encoding=encoding, newline="\r\n")

    assert rights().missing == ()


def test_an_endpoint_gets_no_token_until_its_certificate_is_trusted(google, rights, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    (tmp_path / "junk.pem").write_text("no certificate")

    with TlsProxy("dns", google.server.url, None, tls) as front:
        endpoint = {"dns_endpoint": f"https://127.0.0.1:{front.port}"}
        for trust in ({}, {"dns_ca_cert": str(tmp_path / "other.pem")}):
            with pytest.raises(AccessFault, match=r"is not trusted.*dns_ca_cert"):
                rights(**endpoint, **trust)
        with pytest.raises(AccessFault, match=r"dns_ca_cert.*holds no"):
            rights(**endpoint, dns_ca_cert=str(tmp_path / "junk.pem"))
        assert front.exchanges == []
        for trust in ({"dns_ca_cert": str(tmp_path / "ca.pem")}, {"dns_validate_certs": False}):
            assert rights(**endpoint, **trust).missing == ()


def test_default_credentials_are_used_only_when_asked_for(google, rights, monkeypatch):
    from google.oauth2.credentials import Credentials

    with pytest.raises(AccessFault, match="dns_auth_kind=application"):
        rights(**NO_FILE)
    # Google's real credential search may contact the metadata address, which no test may do.
    monkeypatch.setattr("google.auth.default", lambda **_: (Credentials(google.account.issue()), None))

    assert rights(**NO_FILE, dns_auth_kind="application").missing == ()


def with_key(google, **fields):
    return {**NO_FILE, "dns_service_account_contents": google.account.key_file() | fields}


FAULTS = {
    "revoked": (lambda g: setattr(g.account, "revoked", True), "expired_or_revoked", "Invalid JWT Signature"),
    "another key": (lambda g: with_key(g, private_key=pem(private_key("other"))), "expired_or_revoked", "new key"),
    "damaged key": (lambda g: with_key(g, private_key=pem(private_key())[:900]), "wrong_secret", "damaged"),
    "no key": (lambda g: with_key(g, private_key=""), "misconfigured", "has no private_key"),
    "a user's file": (lambda g: with_key(g, type="authorized_user"), "misconfigured", "not a service account"),
    "key as path": (lambda g: {"dns_service_account_file": g.key_path.read_text()}, "misconfigured", "not a path"),
    "no file": (lambda g: g.key_path.unlink(), "misconfigured", "cannot read"),
    "old token": (lambda g: {**NO_FILE, "dns_access_token": "stand-in.old"}, "expired_or_revoked", "access token"),
    "API off": (lambda g: setattr(g.project, "api_enabled", False), "misconfigured", "services enable dns"),
    "no role": (lambda g: g.project.permissions.clear(), "missing_right", "dns.managedZones.list"),
    "other project": (lambda g: {"dns_project": "other"}, "missing_right", "no such project"),
    "display name": (lambda g: {"dns_project": "My Project"}, "misconfigured", "not a Google project id"),
    "nobody listens": (
        lambda g: {"dns_endpoint": f"http://127.0.0.1:{free_port()}", "teardown_timeout": 1},
        "unreachable",
        "dns_endpoint",
    ),
}


@pytest.mark.parametrize(("arrange", "fault", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_with_its_fix_and_no_secret(google, rights, arrange, fault, words):
    with pytest.raises(AccessFault, match=words) as raised:
        rights(**arrange(google) or {})

    assert raised.value.fault.value == fault
    assert pem(private_key()).splitlines()[1] not in str(raised.value)


def test_missing_permissions_are_listed_without_a_write(google, clouddns, rights):
    google.project.permissions = set(READER)

    found = rights()

    assert set(found.missing) == {
        "dns.changes.create",
        *(f"dns.resourceRecordSets.{verb}" for verb in ("create", "update", "delete")),
    }
    assert clouddns.writes() == []
