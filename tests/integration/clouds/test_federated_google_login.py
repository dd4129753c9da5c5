"""Workload identity federation: Google's library exchanges a token from a file for one of Google's."""

import pytest
from google.auth import identity_pool

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault, Fault
from tests.integration.credentials.logins import delete
from tests.lab.proxy import Proxy

SUBJECT_TOKEN = "the-ci-jobs-own-token"


@pytest.fixture
def token_service(google, tmp_path, monkeypatch):
    (tmp_path / "token").write_text(SUBJECT_TOKEN)
    with Proxy({"sts": google.server.url}) as proxy:
        credentials = identity_pool.Credentials(
            audience="//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/ci",
            subject_token_type="urn:ietf:params:oauth:token-type:jwt",
            token_url=proxy.url("sts") + "/v1/token",
            credential_source={"file": str(tmp_path / "token")},
        )
        # Google's real credential search may contact the metadata address, which no test may do.
        monkeypatch.setattr("google.auth.default", lambda **_: (credentials, None))
        yield proxy


def log_in(google):
    return delete(None, dns_project=google.project.name, dns_endpoint=google.server.url, dns_auth_kind="application")


def test_a_stale_token_is_a_refused_login(google, token_service):
    reply = {"error": "invalid_grant", "error_description": "ID Token issued at 1 is stale to sign-in."}
    refusal = token_service.on().answer(400, reply)

    with pytest.raises(AccessFault, match=r"is stale to sign-in.*renew the federated login's token") as raised:
        log_in(google)

    assert (raised.value.fault, refusal.hits) == (Fault.EXPIRED_OR_REVOKED, 1)
    assert SUBJECT_TOKEN not in str(raised.value)


def test_a_token_service_that_answers_503_is_asked_again(google, token_service, fake_clock):
    outage = token_service.on(times=2).html(503)
    token_service.on().answer(200, {"access_token": google.account.issue(), "expires_in": 3600})

    assert log_in(google).complete and outage.hits == 2
