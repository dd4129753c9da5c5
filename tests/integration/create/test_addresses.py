"""Where the API's address comes from, and what a delete leaves for the next create."""

from __future__ import annotations

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import SMALL, attempt, counts, create, delete, state

pytestmark = pytest.mark.fast_tier


@pytest.fixture
def on_own_network(build):
    return {**SMALL, "fixed_network": build.network("mine", dhcp=False).network}


def expiries(snapshot):
    texts = [f"{item.get('description')} {' '.join(item.get('tags', ()))}" for item in snapshot.values()]
    words = {word for text in texts for word in text.split() if word.startswith("cluster-expires=")}
    in_metadata = {item["metadata"].get("cluster-expires") for item in snapshot.of("server")} - {None}
    return {word.partition("=")[2] for word in words} | in_metadata


@pytest.mark.parametrize("cycles", [2, pytest.param(5, marks=pytest.mark.long)])
def test_every_cycle_uses_one_address_where_deleting_it_is_forbidden(project, on_own_network, cycles):
    project.forbid_floating_ip_delete()
    used = set()
    for _ in range(cycles):
        create(**on_own_network)
        (address,) = project.snapshot("floating_ip").values()
        assert address["port_id"] and sorted(address["tags"]) == ["cluster-owner=prod", "cluster-role=api"]
        used.add(address["id"])
        assert delete().summary["released"] == 1
    assert len(used) == 1
    assert [address["port_id"] for address in project.snapshot("floating_ip").values()] == [None]


def test_a_retained_address_and_network_are_used_again_with_a_new_expiry(project, build):
    options = {**SMALL, "retain": "api_floating_ip, network"}
    first = create(**options, expires_in="1h").cluster
    assert not create(**options, expires_in="1h").changed
    delete()
    left = state(project)
    assert counts(left) == {"network": 1, "subnet": 1, "port": 1, "floating_ip": 1}  # the port is DHCP's
    build.tag("networks", left.of("network")[0]["id"], "cluster-expires=2020-01-01T00:00:00Z")
    build.tag("floatingips", left.of("floating_ip")[0]["id"], "cluster-expires=2020-01-01T00:00:00Z")

    second = create(**options, expires_in="2d").cluster

    rebuilt = state(project)
    assert (second.api_address, second.details) == (first.api_address, first.details)
    assert [counts(rebuilt)[kind] for kind in ("network", "subnet", "floating_ip")] == [1, 1, 1]
    assert left.keys() <= rebuilt.keys() and rebuilt.of("floating_ip")[0]["port_id"]
    (expiry,) = expiries(rebuilt)
    life = datetime.fromisoformat(expiry.replace("Z", "+00:00")) - datetime.now(timezone.utc)
    assert timedelta(hours=47) < life <= timedelta(hours=48)

    create(**options)
    assert expiries(state(project)) == set()


def test_an_address_released_by_another_installers_cluster_of_that_name_becomes_ours(project, build, on_own_network):
    description = "Created by cluster-api-provider-openstack cluster default-prod"
    released = build.floating_ip(description=description, tags=["cluster-released=prod", "billing=7"])
    neighbours = build.floating_ip(tags=["cluster-released=prod-2"])

    assert create(**on_own_network).cluster.api_address == build.address(released)

    assert "billing=7" in project.snapshot("floating_ip")[released]["tags"]
    delete()
    assert project.snapshot("floating_ip").keys() == {neighbours}


def test_a_given_address_must_be_free_and_is_never_ours(project, build, on_own_network):
    given = build.floating_ip(description="the office's")
    busy = build.floating_ip(build.port(on_own_network["fixed_network"]))
    anothers = build.floating_ip(tags=["cluster-owner=other", "retain"])
    for problem, options in {
        "is in use": {"api_floating_ip": build.address(busy)},
        "belongs to cluster other": {"api_floating_ip": anothers},
        "is not a floating IP": {"api_floating_ip": "192.0.2.1"},
        "allocate_floating_ips is false": {"allocate_floating_ips": "No", "floating_ip_pool": [busy, anothers]},
    }.items():
        with pytest.raises(Refusal, match=problem):
            attempt(**on_own_network, **options)
    assert project.writes() == []

    cluster = create(**on_own_network, api_floating_ip=build.address(given), retain=["api_floating_ip"]).cluster
    assert cluster.api_address == build.address(given) and project.snapshot("floating_ip")[given]["port_id"]
    delete()

    after = project.snapshot("floating_ip")
    assert after.keys() == {given, busy, anothers}
    assert (after[given]["port_id"], after[given]["tags"], after[given]["description"]) == (None, [], "the office's")


def test_two_creates_that_reach_for_one_pool_address_at_once_get_one_each(project, build, proxy, on_own_network):
    pool = {build.floating_ip(tags=["spare"]) for _ in range(2)}
    both_have_chosen = threading.Barrier(2)
    race = proxy.on("neutron", "PUT", "/floatingips/", times=2).before(lambda _: both_have_chosen.wait(600))
    options = {**on_own_network, "floating_ip_pool": "spare", "allocate_floating_ips": False}

    with ThreadPoolExecutor(2) as threads:
        clusters = list(threads.map(lambda name: create(**options, cluster_name=name).cluster, ["oak", "elm"]))

    first, second = proxy.requests("neutron", "PUT", "/floatingips/")[:2]
    assert race.hits == 2 and first.path.partition("/tags")[0] == second.path.partition("/tags")[0]
    addresses = project.snapshot("floating_ip")
    assert addresses.keys() == pool and all(address["tags"] == ["spare"] for address in addresses.values())
    assert {(a["floating_ip_address"], a["fixed_ip_address"]) for a in addresses.values()} == {
        (cluster.api_address, cluster.api_internal_address) for cluster in clusters
    }


def test_an_address_that_was_made_for_the_cluster_is_the_users_once_they_give_it(project, on_own_network):
    address = create(**on_own_network).cluster.api_address

    assert [create(**on_own_network, api_floating_ip=address).changed for _ in range(2)] == [True, False]
    delete()

    assert [each["floating_ip_address"] for each in project.snapshot("floating_ip").values()] == [address]
