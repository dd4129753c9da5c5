"""Tests the Cloud DNS stand-in with Google's two clients. The fixture checks traffic against the API's schema."""

from __future__ import annotations

import pytest
from google.api_core import exceptions
from google.cloud import dns
from google.oauth2 import credentials, service_account
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError

from tests.lab.clouddns import discovery


def a_record(host, address="192.0.2.1"):
    return {"name": f"{host}.example.test.", "type": "A", "ttl": 60, "rrdatas": [address]}


@pytest.fixture
def generated(google):
    """The client that Google generates from the discovery document."""
    token = credentials.Credentials(google.account.issue())
    options = {"api_endpoint": google.server.url}
    with build("dns", "v1", credentials=token, client_options=options, static_discovery=True) as service:
        yield service


def test_the_client_library_logs_in_pages_and_changes(google):
    google.project.page_size = 2
    key = service_account.Credentials.from_service_account_info(google.account.key_file())
    client = dns.Client(google.project.name, key, client_options={"api_endpoint": google.server.url})
    zone = client.zone("main", "example.test.")
    zone.create()
    change = zone.changes()
    for host in "abc":
        change.add_record_set(zone.resource_record_set(f"{host}.example.test.", "A", 60, ["192.0.2.1"]))

    change.create()
    assert change.status == "pending"
    change.reload()

    assert change.status == "done"
    assert len(list(zone.list_resource_record_sets())) == 5
    assert len(google.project.calls_of("resourceRecordSets.list")) == 3
    assert client.quotas()["rrsetDeletionsPerChange"] == 1000
    with pytest.raises(exceptions.BadRequest, match="not empty"):
        zone.delete()


@pytest.mark.parametrize(
    ("change", "status", "reason"),
    [
        ({"deletions": [a_record("a"), a_record("b", "192.0.2.9")]}, 412, "conditionNotMet"),
        ({"deletions": [a_record("a"), a_record("c")]}, 404, "notFound"),
        ({"additions": [a_record("c"), a_record("b")]}, 409, "alreadyExists"),
        ({"additions": [a_record("c"), a_record("d"), a_record("e")]}, 403, "quotaExceeded"),
        ({"additions": [a_record("c"), a_record("d", "nonsense")]}, 400, "invalid"),
        ({"additions": [a_record("a", "b.test.") | {"type": "CNAME"}]}, 400, "cnameResourceRecordSetConflict"),
    ],
)
def test_a_refused_change_changes_nothing(google, generated, change, status, reason):
    google.project.quota["rrsetAdditionsPerChange"] = 2
    zone = google.project.add_zone("main", "example.test.")
    zone.put(a_record("a"))
    zone.put(a_record("b"))
    before = dict(zone.rrsets)

    with pytest.raises(HttpError) as refusal:
        generated.changes().create(project=google.project.name, managedZone="main", body=change).execute()

    assert (refusal.value.status_code, refusal.value.error_details[0]["reason"]) == (status, reason)
    assert zone.rrsets == before


def test_the_discovery_document_catches_a_wrong_field_type_or_parameter():
    assert discovery.body_faults("changes.create", "request", {"deletions": [a_record("a")]}) == []
    assert discovery.body_faults("changes.create", "request", {"deletions": [a_record("a") | {"ttl": "60"}]})
    assert discovery.body_faults("changes.get", "response", {"state": "done"})
    assert discovery.query_faults("managedZones.list", {"page_token": "x"})
