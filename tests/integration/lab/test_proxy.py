"""The fault proxy does to requests what its rules say."""

from __future__ import annotations

import openstack
import pytest
from keystoneauth1 import exceptions


def test_rules_take_the_chosen_requests_and_a_lost_reply_still_does_the_work(project, proxy):
    network = openstack.connect(cloud="lab").network
    proxy.on("neutron", "POST", "/networks", nth=2).answer(429, headers={"Retry-After": "2"})
    proxy.on("neutron", "POST", "/networks", where=lambda sent: b"lost" in sent.body).lose_reply()
    proxy.on("neutron", "POST", "/networks", where=lambda sent: b"reset" in sent.body).reset()

    def create(name):
        return network.post("/networks", json={"network": {"name": name}}, connect_retries=0)

    assert [create(name).status_code for name in ("first", "second", "third")] == [201, 429, 201]
    for name in ("lost", "reset"):
        with pytest.raises(exceptions.ConnectFailure):
            create(name)

    assert project.snapshot("network").names() == ["network first", "network lost", "network third"]
    proxy.page_size(1)
    assert len(list(network.networks(project_id=project.id))) == 3
    assert len(proxy.requests("neutron", "GET", "marker=")) >= 2


def test_the_catalog_can_lose_a_service_and_gain_a_region(proxy):
    proxy.drop_service("octavia")
    proxy.add_region("RegionTwo")
    proxy.cloud_entry["region_name"] = "RegionTwo"
    proxy.save()
    connection = openstack.connect(cloud="lab")

    assert list(connection.network.routers()) == []
    assert {sent.service for sent in proxy.exchanges} == {"keystone", "neutron@RegionTwo"}
    assert "load-balancer" not in [entry["type"] for entry in connection.service_catalog]
