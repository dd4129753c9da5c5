"""Which clusters the reaper deletes, with the real makers and engine on a cloud in memory."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.domain.openstack.details import ServerDetails
from ansible_collections.clusterops.teardown.plugins.module_utils.operations import teardown
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet import listing as finding
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.fleet.reaping import reap_clusters
from tests.unit.operations.fleet.many_clusters import CSI, InMemory, listing_of, project_with, resource

OWNER, EXPIRED = "cluster-owner=ci/nightly", "cluster-expires=2021-01-01"
ALL_OLD = {"name_pattern": "*", "older_than": "8h"}
YEAR = 358 * 24


def made(kind, name, hours_ago, *tags, uses=(), **fields):
    created = (datetime.now(timezone.utc) - timedelta(hours=hours_ago)).isoformat()
    details = ServerDetails(boots_from_image=True) if kind == "server" else None
    return resource(kind, name, uses, details, tags=tags, created_at=created, **fields)


@pytest.fixture
def reap(monkeypatch):
    """Gives the report's clusters, and the names of what is left in the cloud."""

    def reap(*resources, cloud_is_ahead=timedelta(), **options):
        request = Request.parse({"cluster_providers": "openstack", "reap": True, **options}, needs_name=False)
        cloud = InMemory(resources)
        cloud.connect = lambda: request.clock.set("openstack", datetime.now(timezone.utc) + cloud_is_ahead)
        for user in (teardown, finding):
            monkeypatch.setattr(user, "build_providers", lambda specs, context: [cloud])
        clusters = reap_clusters(Context.start(request))["clusters"]
        return clusters, {each.name for kind in cloud.kinds for each in kind.resources}

    return reap


def test_a_controller_whose_clock_is_nine_hours_fast_does_not_age_a_cluster(reap):
    node = made("server", "node", 9, OWNER)

    assert reap(node, cloud_is_ahead=timedelta(hours=-9), **ALL_OLD)[1] == {"node"}
    assert reap(node, **ALL_OLD)[1] == set()


def test_expiry_and_retain_until_go_by_the_clouds_date(reap):
    yesterday = (datetime.now(timezone.utc) - timedelta(days=1)).date()
    expiring = made("server", "expiring", 99, "cluster-owner=ci/a", f"cluster-expires={yesterday}")
    kept = made("network", "kept", 99, OWNER, f"retain-until={yesterday}")
    resources = expiring, kept, made("server", "node", 99, OWNER, EXPIRED)

    assert reap(*resources, cloud_is_ahead=timedelta(days=-1))[1] == {"expiring", "kept"}
    assert reap(*resources)[1] == set()


@pytest.mark.parametrize("marks", [(OWNER,), (OWNER, EXPIRED)], ids=["old", "expired"])
@pytest.mark.parametrize("new", ["node", "node in the leaked group", "network and node in the leaked group", "network"])
def test_a_leaked_group_neither_ages_nor_expires_a_new_cluster(reap, marks, new):
    leak = made("security_group", "leak", YEAR, *marks)
    network = [made("network", "net", 0, OWNER)] if "network" in new else []
    uses = [*network, *([leak] if "leaked" in new else [])]
    nodes = [made("server", "node", 0, OWNER, uses=uses)] if "node" in new else []

    (cluster,), left = reap(leak, *network, *nodes, **ALL_OLD)

    assert cluster["age_seconds"] < 3600 and not cluster["expired"]
    assert left == {each.name for each in (leak, *network, *nodes)}


def test_a_leak_does_not_age_a_new_cluster_whose_nodes_are_retained(reap):
    leak, node = made("security_group", "leak", YEAR, OWNER, EXPIRED), made("server", "node", 0, OWNER, "retain")

    assert reap(leak, node, made("image", "new", 0, OWNER), **ALL_OLD)[1] == {"leak", "node", "new"}


@pytest.mark.parametrize(("marks", "options"), [((OWNER,), ALL_OLD), ((OWNER, EXPIRED), {})], ids=["old", "expired"])
def test_a_cluster_whose_nodes_were_replaced_is_as_old_as_its_network(reap, marks, options):
    network, group = made("network", "net", 9.1, *marks), made("security_group", "group", 9, OWNER)

    assert reap(network, group, made("server", "node", 0, OWNER, uses=[network, group]), **options)[1] == set()


def test_a_leak_alone_is_a_remnant_and_goes(reap):
    (cluster,), left = reap(made("security_group", "leak", YEAR, OWNER), **ALL_OLD)

    assert (cluster["state"], left) == ("remnant", set())


@pytest.mark.parametrize(("name", "left"), [("cluster.local", {"pv"}), ("ci-1", set())])
def test_a_volume_with_kubesprays_default_name_is_no_remnant(reap, name, left):
    volume = made("volume", "pv", YEAR, metadata={CSI: name}, holds_data=True)

    assert reap(volume, delete_volumes=True, **ALL_OLD)[1] == left


def test_a_cluster_whose_unmarked_node_holds_one_of_its_volumes_is_alive(reap):
    attached, detached = (made("volume", n, YEAR, metadata={CSI: "by-hand"}, holds_data=True) for n in ("a", "b"))
    node = made("server", "node", YEAR, uses=[attached])

    (cluster,), left = reap(attached, detached, node, delete_volumes=True, **ALL_OLD)

    assert (cluster["state"], left) == ("active", {"a", "b", "node"})


def test_a_cluster_whose_nodes_are_outside_the_chosen_datacenter_is_no_remnant(reap):
    shared = made("image", "tag", YEAR, OWNER)

    (cluster,), left = reap(shared, made("server", "far", YEAR, OWNER, uses=[shared], outsider=True), **ALL_OLD)

    assert (cluster["action"], cluster["remnant"], left) == ("left", False, {"tag", "far"})


def test_a_released_address_is_not_reaped_later(reap):
    service = "Floating IP for Kubernetes external service shop/web from cluster ci-1"
    address = made("floating_ip", "ip", YEAR, "cluster-released=ci-1", description=service, releasable=True)

    assert reap(address, **ALL_OLD) == ([], {"ip"})


@pytest.mark.parametrize(("keys", "left"), [("", {"node"}), ([], {"node"}), ([" "], {"node"}), ("ci/nightly", set())])
def test_empty_cluster_keys_select_nothing(reap, keys, left):
    assert reap(made("server", "node", 1, OWNER, EXPIRED), cluster_keys=keys)[1] == left


def test_vcenter_folder_is_refused_because_it_would_not_narrow(reap):
    with pytest.raises(Refusal, match="vcenter_folder is set"):
        reap(cluster_providers="vsphere", vcenter_folder="ci")


def test_clusters_of_four_makers_each_get_their_own_resources():
    listing = listing_of(project_with(8))

    assert [cluster["state"] for cluster in listing["clusters"]] == ["active"] * 8
    assert {sum(cluster["kinds"].values()) for cluster in listing["clusters"]} == {10}
    assert len(listing["unattributed"]) == 8
