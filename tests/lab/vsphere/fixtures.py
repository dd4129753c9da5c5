"""Import `vcenter` and `vcsim` into a conftest.py. Each test gets a vCenter of its own."""

from __future__ import annotations

import ssl
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest
import trustme

from tests.lab.vsphere import simulator
from tests.lab.vsphere.front import Front
from tests.lab.vsphere.vcenter import VCenter


@pytest.fixture(scope="session")
def vcsim(tmp_path_factory: pytest.TempPathFactory) -> tuple[ssl.SSLContext, Path]:
    """Builds the simulator; gives a server certificate for 127.0.0.1 and the file of its authority."""
    simulator.install()
    authority = trustme.CA()
    ca_file = tmp_path_factory.mktemp("vcenter-ca") / "ca.pem"
    authority.cert_pem.write_to_path(str(ca_file))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    return tls, ca_file


@pytest.fixture
def vcenter(vcsim: tuple[ssl.SSLContext, Path], tmp_path_factory: pytest.TempPathFactory) -> Iterator[VCenter]:
    tls, ca_file = vcsim
    with simulator.running(tmp_path_factory.mktemp("vcsim")) as port, Front(port, tls) as front:
        threading.Thread(target=front.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield VCenter(front, ca_file)
        finally:
            front.shutdown()
