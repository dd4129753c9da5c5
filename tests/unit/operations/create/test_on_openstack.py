"""Create on the in-process OpenStack."""

from datetime import datetime, timedelta, timezone
from email.utils import format_datetime

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, attempt, create, servers


def test_an_expiry_counts_from_the_clouds_clock(fast):
    cloud_time = datetime.now(timezone.utc) + timedelta(hours=9)

    def dated(_exchange, forward):
        reply = forward()
        others = [(name, value) for name, value in dict(reply.headers).items() if name.lower() != "date"]
        reply.headers = type(reply.headers)([*others, ("date", format_datetime(cloud_time, usegmt=True))])
        return reply

    fast.on().do(dated)
    create(**PRIVATE, expires_in="8h")

    written = servers(fast.project)["prod-control-plane-0"]["metadata"]["cluster-expires"]
    assert abs(datetime.strptime(written, "%Y-%m-%dT%H:%M:%S%z") - cloud_time - timedelta(hours=8)) < timedelta(
        minutes=5
    )


def test_a_cluster_of_the_released_version_keeps_its_endpoint_and_its_name_in_kubespray(fast):
    create(**PRIVATE, api_port=443, allowed_cidrs="192.0.2.0/24")
    server = servers(fast.project)["prod-control-plane-0"]
    newer = ("cluster-api-", "cluster-named-")
    fast.edit(server["id"], metadata={k: v for k, v in server["metadata"].items() if not k.startswith(newer)})

    grown = create(node_count=1, external_network=None)

    assert sorted(change.kind for change in grown.changes) == ["port", "server", "server_group"]
    assert [(host["vars"]["kube_apiserver_port"], "cluster_name" in host["vars"]) for host in grown.hosts] == [
        (443, False)
    ] * 2


def test_no_node_goes_while_a_listing_fails(fast):
    create(**{**PRIVATE, "node_count": 1})
    writes = len(fast.writes())
    fast.on("cinder", "GET", "/volumes").answer(403)
    with pytest.raises(Refusal, match="Could not check volume"):
        attempt(node_count=0)
    assert len(fast.writes()) == writes
