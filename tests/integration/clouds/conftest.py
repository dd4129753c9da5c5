import ssl

import pytest
import trustme

from tests.integration.clouds.delays import FakeTime, RealTime
from tests.lab.clouddns.fixtures import clouddns_server, google  # noqa: F401
from tests.lab.kubernetes.fixtures import control_plane, management, management_server  # noqa: F401


@pytest.fixture(params=["fake clock", pytest.param("real clock", marks=pytest.mark.long)])
def clock(request, monkeypatch):
    return FakeTime(monkeypatch) if request.param == "fake clock" else RealTime()


@pytest.fixture
def fake_clock(monkeypatch):
    return FakeTime(monkeypatch)


@pytest.fixture
def loopback_tls(tmp_path):
    """A server's TLS context for 127.0.0.1, and the file of its authority."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "proxy-ca.pem")
    return tls, tmp_path / "proxy-ca.pem"
