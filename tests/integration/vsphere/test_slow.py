"""A slow vCenter gets the run's time. The product's clock is one that the test moves."""

from __future__ import annotations

import socket
from http.client import HTTPConnection

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import timing
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault, Fault
from tests.integration.clouds.delays import FakeTime
from tests.lab.vsphere.clusters import marked_vm
from tests.lab.vsphere.front import Reply

CALLS = ["<Login", "/session", "config.hardware.device", "tagging/tag", "<CnsQueryVolume"]


@pytest.fixture
def clock(monkeypatch):
    """A request that holds a key of `clock.takes` is answered after that many seconds, unless its socket times out."""
    clock, send, receive = FakeTime(monkeypatch), HTTPConnection.request, HTTPConnection.getresponse
    clock.takes = {}

    def request(connection, verb, path, body=None, *more, **named):
        connection.sent = f"{verb} {path} {body}" if verb != "DELETE" else ""
        send(connection, verb, path, body, *more, **named)

    def getresponse(connection):
        limit = connection.sock.gettimeout()  # None for the lab's own connections
        reply = receive(connection)
        seconds = max((each for key, each in clock.takes.items() if limit and key in connection.sent), default=0)
        clock.sleep(min(seconds, limit or 0))
        if seconds > (limit or 0):
            raise TimeoutError("timed out")
        return reply

    monkeypatch.setattr(HTTPConnection, "request", request)
    monkeypatch.setattr(HTTPConnection, "getresponse", getresponse)
    return clock


def test_logins_and_listings_that_take_minutes_are_waited_for(vcenter, product, clock):
    marked_vm(vcenter, "elm-0", "elm", on=False)
    clock.takes = dict.fromkeys(CALLS, 130)

    report = product.delete("elm", check=True, teardown_timeout=3600)

    assert report.complete and report.summary["deleted"] == 1


@pytest.mark.parametrize("call", ["Login", "CnsQueryVolume", "GET .*/tag$"])
def test_a_long_retry_after_is_honoured(vcenter, product, clock, call):
    vcenter.front.on(call, Reply(429, headers={"Retry-After": "200"}), times=1)
    began = clock.monotonic()

    assert product.delete("elm", check=True, teardown_timeout=1800).complete
    assert clock.monotonic() - began >= 200


def test_a_login_that_outlasts_the_run_names_teardown_timeout(product, clock):
    clock.takes = {"<Login": 1000}

    with pytest.raises(AccessFault, match="raise teardown_timeout"):
        product.delete("elm", teardown_timeout=300)


def test_a_refused_connection_fails_fast(product, clock):
    began = clock.monotonic()
    with socket.socket() as closed, pytest.raises(AccessFault, match="refused") as raised:
        closed.bind(("127.0.0.1", 0))
        product.delete("elm", vcenter_port=closed.getsockname()[1], teardown_timeout=1800)

    assert raised.value.fault is Fault.UNREACHABLE and clock.monotonic() - began < 2 * timing.UNREACHABLE_SECONDS
