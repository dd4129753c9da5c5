"""Resizing a cluster, and the safety rules that apply when nodes are removed."""

from __future__ import annotations

import time

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import LEAST, PRIVATE, attempt, counts, create, servers, state
from tests.lab.clusters.workloads import csi_volume

pytestmark = pytest.mark.fast_tier


def sized(count, **more):
    return {**PRIVATE, "node_count": count, **more}


def test_a_group_grows_and_shrinks_to_zero_and_nodes_to_remove_chooses_who_goes(project, build):
    create(**sized(1, flavor="medium", api_port=443))
    first = servers(project)
    grown = create(node_count=2, **dict.fromkeys(LEAST))  # left-out options keep their values
    assert servers(project).keys() == {*first, "prod-worker-1"} and grown.spec.api_port == 443
    assert sorted(change.kind for change in grown.changes) == ["port", "server"]
    assert servers(project)["prod-worker-1"]["flavor"]["original_name"] == "medium"
    data = csi_volume(build, "prod")
    build.attach(first["prod-worker-0"]["id"], data, delete_on_termination=True)

    shrunk = sized(1, flavor=None, nodes_to_remove="prod-worker-0")
    since = time.time()
    preview = create(check_mode=True, **shrunk)
    assert preview.changed and project.writes(since) == []
    create(**shrunk)
    assert sorted(servers(project)) == ["prod-control-plane-0", "prod-worker-1"]
    assert data in project.snapshot("volume")
    assert not create(**shrunk).changed

    create(**sized(0, flavor=None))
    assert servers(project)["prod-control-plane-0"]["id"] == first["prod-control-plane-0"]["id"]
    assert [counts(state(project))[kind] for kind in ("server", "server_group", "port")] == [1, 1, 2]  # with DHCP's


def test_a_retained_locked_or_protected_node_stops_the_shrinking_before_any_change(project):
    create(**sized(1))
    path = f"/v2.1/servers/{servers(project)['prod-worker-0']['id']}"
    since = time.time()

    def refused(problem):
        with pytest.raises(Refusal, match=problem):
            attempt(**sized(0, allowed_cidrs="192.0.2.0/24"))

    project.rest.post("nova", f"{path}/action", {"lock": None})
    refused(r"Server prod-worker-0 \S+ is blocked: it is locked")
    project.rest.post("nova", f"{path}/action", {"unlock": None})
    project.rest.post("nova", f"{path}/metadata", {"metadata": {"Retain": "yes"}})
    refused(r"Server prod-worker-0 \S+ must stay: marked Retain=yes")
    project.rest.post("nova", f"{path}/metadata", {"metadata": {"Retain": "no", "cluster-protected": "true"}})
    refused("prod is protected")
    assert project.writes(since) == []


@pytest.mark.long
@pytest.mark.real_services
def test_a_server_that_never_came_up_is_reported_and_then_replaced(project):
    # A zone has one hypervisor, so the second server of a strict group finds no host.
    strict = sized(2, server_group_policy="anti-affinity", availability_zone="zone-b", teardown_concurrency=1)
    strict |= {"data_volumes": [{"name": "data", "size": 1}], "master_data_volumes": []}
    (failure, *_) = attempt(**strict).failures
    assert "Could not create server prod-worker-" in failure and "went into ERROR" in failure

    volumes = set(project.snapshot("volume"))

    create(**sized(1))

    assert [server["status"] for server in servers(project).values()] == ["ACTIVE", "ACTIVE"]
    left = project.snapshot("volume")
    assert set(left) == volumes and sorted(volume["status"] for volume in left.values()) == ["available", "in-use"]
    assert counts(state(project))["port"] == 3
