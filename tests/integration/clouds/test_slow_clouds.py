"""A slow or rate-limited service gets the run's time. Only a connection that is refused or never made fails fast."""

import itertools
import json
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core import request_timer, timing
from ansible_collections.clusterops.teardown.plugins.module_utils.core.discovery.provider import Context
from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault, CloudError, Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.core.request import Request
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.magnum import run as magnum
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.teardown import tear_down
from tests.integration.credentials.logins import closed_port, entry, silent_listener
from tests.integration.dns.hosts import CloudDnsHost
from tests.integration.teardown.runs import delete, preview, small
from tests.lab.proxy import Proxy
from tests.lab.tls_proxy import TlsProxy

pytestmark = pytest.mark.fast_tier


def run(options, abandoned=lambda: False, **more):
    request = Request.parse({"cluster_name": "prod", **options, **more}, check_mode=True)
    return tear_down(Context.start(request, abandoned))


@pytest.fixture
def openstack(fast):
    fast.insert("network", name="prod", tags=["cluster-owner=prod"])
    login, listing = ("keystone", "POST", "/auth/tokens"), ("neutron", "GET", "/networks")
    return SimpleNamespace(proxy=fast, options={"openstack_cloud": "lab"}, login=login, listing=listing)


@pytest.fixture
def clouddns(google):
    CloudDnsHost(google).zone("prod.test", "cluster-owner=prod")
    with Proxy({"dns": google.server.url}) as proxy:
        google.key_path.write_text(json.dumps({**google.account.key_file(), "token_uri": proxy.url("dns") + "/token"}))
        options = {**google.variables, "dns_endpoint": proxy.url("dns")}
        login, listing = ("dns", "POST", "/token"), ("dns", "GET", "/rrsets")
        yield SimpleNamespace(proxy=proxy, options=options, login=login, listing=listing)


@pytest.fixture
def kubernetes(management, loopback_tls):
    management.cluster(namespace := management.new_namespace(), "prod")
    api, (tls, ca_file) = management.api, loopback_tls
    with TlsProxy("api", api.url, api.ca_file, tls) as proxy:
        options = {
            "management_host": f"https://127.0.0.1:{proxy.port}",
            "management_api_key": api.tokens["operator"],
            "management_ca_cert": str(ca_file),
            "management_namespace": management.namespace,
            "cluster_namespace": namespace,
        }
        login, listing = ("api", "GET", "^/apis$"), ("api", "GET", r"/clusters\?")
        yield SimpleNamespace(proxy=proxy, options=options, login=login, listing=listing)


@pytest.fixture(params=["openstack", "clouddns", "kubernetes"])
def cloud(request):
    return request.getfixturevalue(request.param)


def assert_found(report):
    assert report.complete and [entry.outcome.value for entry in report.entries].count("deleted")


def test_a_slow_login_a_504_a_long_retry_after_and_a_slow_listing_are_waited_for(cloud, clock):
    proxy, began = cloud.proxy, clock.monotonic()
    login = clock.delay(proxy.on(*cloud.login, times=1), 11)
    gateway = clock.delay(proxy.on(*cloud.listing, times=1), 21, status=504)
    limit = proxy.on(*cloud.listing, times=1).answer(429, headers={"Retry-After": "30"})
    listing = clock.delay(proxy.on(*cloud.listing, times=1), 25)

    assert_found(run(cloud.options))

    assert [rule.hits for rule in (login, gateway, limit, listing)] == [1, 1, 1, 1]
    assert clock.monotonic() - began >= 11 + 21 + 30 + 25


@pytest.mark.parametrize("step", ["login", "listing"])
def test_a_request_that_always_takes_minutes_gets_longer_each_time(cloud, fake_clock, step):
    fake_clock.delay(cloud.proxy.on(*getattr(cloud, step)), 200)

    assert_found(run(cloud.options))


def test_a_login_waits_out_a_retry_after_of_ten_minutes(cloud, fake_clock):
    limit, began = cloud.proxy.on(*cloud.login, times=1), fake_clock.monotonic()
    limit.answer(503, headers={"Retry-After": "600"})

    assert_found(run(cloud.options))
    assert fake_clock.monotonic() - began >= 600


def test_a_wait_that_does_not_fit_names_teardown_timeout(cloud, fake_clock):
    advice = "to wait longer, raise teardown_timeout (now 300 s)"
    limit = cloud.proxy.on(*cloud.listing).answer(429, headers={"Retry-After": "900"})

    reason = run(cloud.options, teardown_timeout=300).not_checked[0].reason
    assert reason.endswith(f"asked for a pause of 900 s; {advice}") and reason.count(advice) == 1

    limit.remove()
    fake_clock.delay(cloud.proxy.on(*cloud.login), 900)
    with pytest.raises(AccessFault, match="did not answer within") as raised:
        run(cloud.options, teardown_timeout=300)
    assert advice in str(raised.value)


def test_a_service_that_only_answers_503_is_reported_within_two_minutes(cloud, fake_clock, monkeypatch):
    monkeypatch.setattr(timing, "LONGEST_PAUSE_SECONDS", 15)
    cloud.proxy.on(*cloud.login).html(503)
    began = fake_clock.monotonic()

    with pytest.raises(AccessFault, match="503"):
        run(cloud.options)

    assert 60 < fake_clock.monotonic() - began < 120


def test_a_listing_that_stays_down_is_not_waited_for_again_in_each_round(openstack, fake_clock, monkeypatch):
    monkeypatch.setattr(timing, "LONGEST_PAUSE_SECONDS", 15)
    openstack.proxy.on("nova", "GET", "/os-keypairs").html(503)
    began = fake_clock.monotonic()

    result = delete(teardown_timeout=1800)

    assert result.having("deleted") and [failure.kind for failure in result.report.not_checked] == ["keypair"]
    assert fake_clock.monotonic() - began < 120


def address_options(provider, url, fast):
    host = url.removesuffix("/v3")
    return {
        "openstack": {"openstack_cloud": entry(fast, auth_url=url)},
        "clouddns": {"dns_project": "p", "dns_endpoint": host, "dns_access_token": "token"},
        "kubernetes": {"management_host": host, "management_api_key": "token"},
    }[provider]


@pytest.mark.parametrize("provider", ["openstack", "clouddns", "kubernetes"])
def test_a_connection_that_is_refused_or_never_made_fails_fast(provider, fast, fake_clock, monkeypatch):
    monkeypatch.setattr(request_timer, "CONNECT_SECONDS", 0.05)
    monkeypatch.setattr(timing, "LONGEST_PAUSE_SECONDS", 15)
    with ExitStack() as stack:
        # Linux drops new connections to a listener whose queue is full, as a firewall would.
        full = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
        stack.enter_context(socket.create_connection(full.getsockname()))
        no_handshake = stack.enter_context(silent_listener()).replace("http:", "https:")
        for url, words in (
            (stack.enter_context(closed_port()), "the connection was refused"),
            (f"http://127.0.0.1:{full.getsockname()[1]}/v3", "no connection was made"),
            (no_handshake, "no connection was made"),
        ):
            began = fake_clock.monotonic()
            with pytest.raises(AccessFault, match=words) as raised:
                run(address_options(provider, url, fast))

            assert fake_clock.monotonic() - began < 30 and "teardown_timeout" not in str(raised.value)


def test_a_stopped_run_does_not_wait_out_a_retry_after(openstack, fake_clock):
    limit = openstack.proxy.on(*openstack.listing).answer(429, headers={"Retry-After": "900"})
    began = fake_clock.monotonic()

    assert not run(openstack.options, abandoned=lambda: limit.hits > 0).complete
    assert fake_clock.monotonic() - began < 900 and limit.hits == 1


def test_a_listing_with_more_pages_than_the_rate_limit_allows_goes_on_where_it_was(fast, fake_clock):
    networks = {fast.insert("network", tags=["cluster-owner=prod"]) for _ in range(5)}
    count = itertools.count(1)
    every_third = fast.on("neutron", "GET", "/networks", where=lambda _: next(count) % 3 == 0)
    every_third.answer(429, headers={"Retry-After": "30"})
    fast.page_size(1)

    assert preview().having("deleted") == networks and every_third.hits


def test_a_rate_limited_version_document_is_not_taken_for_a_missing_one(fast, fake_clock):
    server = fast.insert("server", tags=["cluster-owner=prod"])
    fast.use_legacy_nova()
    fast.on("nova", "GET", "^/$", times=8).answer(429, headers={"Retry-After": "20"})

    assert preview().outcomes[server] == "deleted"


@pytest.mark.parametrize("step", ["login", "listing"])
def test_api_timeout_limits_each_answer_and_is_named(openstack, fake_clock, step):
    def outcome(**options):
        try:
            return "".join(failure.reason for failure in run(openstack.options, **options).not_checked)
        except AccessFault as fault:
            return str(fault)

    slow = fake_clock.delay(openstack.proxy.on(*getattr(openstack, step)), 100)
    openstack.proxy.cloud_entry["api_timeout"] = 30
    openstack.proxy.save()

    assert "within 30 s; to wait longer, raise api_timeout in clouds.yaml" in outcome()
    assert "within 40 s; to wait longer, raise openstack_api_timeout" in outcome(openstack_api_timeout=40)
    openstack.proxy.cloud_entry["api_timeout"], before = "120", slow.hits
    openstack.proxy.save()
    assert outcome() == "" and slow.hits == before + 1


@pytest.mark.parametrize("value", ["2m", -1, [30]])
def test_an_api_timeout_that_is_not_seconds_is_refused(fast, value):
    with pytest.raises(Refusal, match=r"api_timeout in clouds\.yaml is not a number of seconds"):
        preview(openstack_cloud={**fast.cloud_entry, "api_timeout": value})


def test_a_magnum_module_waits_as_long_as_wait_timeout_and_names_it(fast, fake_clock):
    fast.on("magnum", "GET", "/clusters").answer(429, headers={"Retry-After": "200"})
    began = fake_clock.monotonic()

    with pytest.raises(CloudError, match=r"raise wait_timeout \(now 500 s\)"):
        magnum.connect({"openstack_cloud": "lab", "wait_timeout": 500}).clusters()

    assert fake_clock.monotonic() - began >= 400


def test_a_magnum_delete_that_runs_out_of_time_names_wait_timeout(fast, fake_clock):
    fast.load("magnum_capi")
    fast.on("magnum", "DELETE").after(lambda _: fake_clock.sleep(600))

    report = magnum.remove_cluster(
        magnum.connect({"openstack_cloud": "lab", "cluster_name": "coe", "wait_timeout": 500})
    )

    text = json.dumps(report.as_dict())
    assert "wait_timeout was reached" in text and "teardown_timeout" not in text


def test_a_teardown_on_a_slow_cloud_finishes(project, build, proxy, clock):
    small(build)
    clock.delay(proxy.on("keystone", "POST", "/auth/tokens"), 11)
    clock.delay(proxy.on("neutron", "GET", r"/ports\?(?!id)", times=1), 25)

    assert delete().complete
    assert project.snapshot().names() == []
