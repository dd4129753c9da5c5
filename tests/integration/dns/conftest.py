from __future__ import annotations

import secrets

import pytest

from tests.integration.dns.hosts import CloudDnsHost, DesignateHost
from tests.lab.clouddns.fixtures import clouddns_server, google  # noqa: F401


@pytest.fixture
def clouddns(google):  # noqa: F811
    return CloudDnsHost(google)


@pytest.fixture
def designate(project, proxy):
    return DesignateHost(project, proxy)


@pytest.fixture(params=["clouddns", "designate"])
def host(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def base():
    """A unique domain for each test, because zone names in Designate are shared by all projects."""
    return f"t{secrets.token_hex(4)}.test"
