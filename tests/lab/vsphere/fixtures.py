"""Import `vcenter` and `vcsim` into a conftest.py. Each test gets a vCenter of its own."""

from __future__ import annotations

import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
import trustme

from tests.lab.vsphere import simulator
from tests.lab.vsphere.front import Front
from tests.lab.vsphere.vcenter import VCenter


def prepare(directory: Path) -> tuple[ssl.SSLContext, Path]:
    """Builds the simulator; gives a server certificate for 127.0.0.1 and the file of its authority."""
    simulator.install()
    authority = trustme.CA()
    ca_file = directory / "ca.pem"
    authority.cert_pem.write_to_path(str(ca_file))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    return tls, ca_file


@contextmanager
def running(tls: ssl.SSLContext, ca_file: Path, directory: Path) -> Iterator[VCenter]:
    with simulator.running(directory) as port, Front(port, tls) as front:
        threading.Thread(target=front.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield VCenter(front, ca_file)
        finally:
            front.shutdown()


@pytest.fixture(scope="session")
def vcsim(tmp_path_factory: pytest.TempPathFactory) -> tuple[ssl.SSLContext, Path]:
    return prepare(tmp_path_factory.mktemp("vcenter-ca"))


@pytest.fixture
def vcenter(vcsim: tuple[ssl.SSLContext, Path], tmp_path_factory: pytest.TempPathFactory) -> Iterator[VCenter]:
    with running(*vcsim, tmp_path_factory.mktemp("vcsim")) as found:
        yield found
