"""The lab's own guarantees, which the other tests lean on."""

from __future__ import annotations

import pytest

REFUSAL = "rule:delete_floatingip is disallowed by policy"


def delete_new_address(project):
    fields = {"floating_network_id": project.cloud.public_network_id}
    address = project.rest.post("neutron", "/v2.0/floatingips", {"floatingip": fields})["floatingip"]
    return project.rest.request("neutron", "DELETE", f"/v2.0/floatingips/{address['id']}")


def test_forbidding_floating_ip_deletes_binds_one_project_alone(project, new_project):
    project.forbid_floating_ip_delete()

    refused = delete_new_address(project)

    assert (refused.status_code, refused.json()["NeutronError"]["message"]) == (403, REFUSAL)
    assert [item["kind"] for item in project.snapshot().values()] == ["floating_ip"]
    assert delete_new_address(new_project()).status_code == 204


@pytest.mark.exclusive
def test_the_literal_admin_only_policy_refuses_in_the_same_words(project):
    with project.cloud.admin_only_floating_ip_delete():
        refused = delete_new_address(project)

    assert (refused.status_code, refused.json()["NeutronError"]["message"]) == (403, REFUSAL)
    assert delete_new_address(project).status_code == 204


def test_the_request_log_holds_a_clients_requests_and_not_the_observers(project):
    import openstack

    project.sdk.network.create_network(name="by the observer")
    openstack.connect(cloud=project.cloud_name).network.create_network(name="by a client")

    assert [(r.service, r.method, r.path, r.status) for r in project.writes()] == [
        ("neutron", "POST", "/v2.0/networks", 201)
    ]
    assert ("POST", "/v3/auth/tokens") in [(r.method, r.path) for r in project.requests()]
