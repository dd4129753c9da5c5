"""Kills create at one of its writes. The cloud receives that request, but the run never sees the reply."""

from __future__ import annotations

import threading

import pytest
from cryptography.hazmat.primitives.serialization import load_ssh_private_key, load_ssh_public_key

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.create.clusters import PRIVATE, PUBLIC_KEY, attempt, counts, create, delete, servers, state
from tests.support.processes import wait_until

pytestmark = pytest.mark.fast_tier

# The smallest cluster that needs every kind of write. Requests go one at a time, so none is sent after the kill.
CLUSTER = {"node_count": 0, "root_volume_size": 1, "ssh_public_key": PUBLIC_KEY, "teardown_concurrency": 1}
WRITES = 26
WHOLE = {
    **dict.fromkeys(("network", "subnet", "router", "keypair", "server_group", "volume", "server", "floating_ip"), 1),
    **dict.fromkeys(("load_balancer", "listener", "pool", "health_monitor", "member"), 1),
    "security_group": 2,
    "port": 4,  # the node's, the VIP's, the router's and DHCP's
}
POINTS = [n if n in (1, 12) else pytest.param(n, marks=pytest.mark.long) for n in range(1, WRITES + 1)]


def killed_at(number: int, proxy) -> bool:
    """Kills a run at the given write. Returns False if the run finished with fewer writes."""
    dead = threading.Event()
    rule = proxy.on(nth=number, where=lambda exchange: exchange.writes)
    rule.do(lambda _exchange, forward: (forward(), dead.set())[1])
    outcome = attempt(killed=dead.is_set, **CLUSTER)
    rule.remove()
    assert bool(outcome.failures) == dead.is_set(), outcome.failures
    return dead.is_set()


def assert_whole(project):
    made = state(project)
    assert counts(made) == WHOLE
    assert made.of("floating_ip")[0]["port_id"] == made.of("load_balancer")[0]["vip_port_id"]
    assert made.of("server")[0]["status"] == "ACTIVE"
    for kind in ("network", "subnet", "router", "security_group", "floating_ip"):
        assert all("cluster-owner=prod" in item["tags"] for item in made.of(kind))
    assert not create(**CLUSTER).changed


@pytest.mark.long
def test_each_run_is_killed_at_its_first_write_and_the_next_goes_on_from_there(project, proxy):
    kills = 0
    while killed_at(1, proxy):
        kills += 1
        assert kills < 2 * WRITES, "the runs make no headway"
    assert kills >= WRITES
    assert_whole(project)
    delete()
    assert state(project).names() == []


@pytest.mark.parametrize("number", POINTS)
def test_a_delete_removes_all_that_a_killed_create_made(project, proxy, number):
    assert killed_at(number, proxy)
    wait_until(lambda: state(project), "the first resource")
    delete()
    assert state(project).names() == []


def test_no_write_is_repeated_when_every_reply_is_lost(project, proxy):
    seen = set()

    def first_time(exchange):
        request = (exchange.method, exchange.path, exchange.body)
        return exchange.writes and exchange.method == "POST" and request not in seen and not seen.add(request)

    proxy.on(where=first_time).lose_reply()
    create(**{**CLUSTER, "teardown_concurrency": 8})
    assert len(seen) == len([exchange for exchange in proxy.writes() if exchange.method == "POST"]) > 15
    assert_whole(project)


def test_a_keypair_whose_private_key_is_lost_is_replaced_until_a_server_has_it(project, proxy, tmp_path):
    first, second, third = ({**PRIVATE, "inventory_path": f"{tmp_path}/{folder}/"} for folder in "abc")
    dead = threading.Event()
    rule = proxy.on("nova", "POST", "/os-keypairs").do(lambda _exchange, forward: (forward(), dead.set())[1])
    assert attempt(killed=dead.is_set, teardown_concurrency=1, **first).failures
    rule.remove()
    assert counts(state(project)).keys() & {"keypair", "server"} == {"keypair"}

    create(**second)

    (keypair,), (server,) = state(project).of("keypair"), servers(project).values()
    private = load_ssh_private_key((tmp_path / "b/prod-ssh-key").read_bytes(), None)
    assert load_ssh_public_key(keypair["public_key"].encode()) == private.public_key()
    assert server["key_name"] == keypair["name"]
    for elsewhere in (first, third):  # a directory with another key, and one with no key
        with pytest.raises(Refusal, match=f"keypair {keypair['name']}, whose private key is not in .*prod-ssh-key"):
            attempt(**elsewhere)
    assert create(check_mode=True, keypair=keypair["name"], **third).changes == []
