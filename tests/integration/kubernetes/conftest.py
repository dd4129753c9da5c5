from __future__ import annotations

import os

import pytest

from tests.lab.clouddns.fixtures import clouddns_server, google  # noqa: F401
from tests.lab.kubernetes.fixtures import (  # noqa: F401
    control_plane,
    management,
    management_server,
    workload,
    workload_server,
)
from tests.lab.vsphere.fixtures import vcenter, vcsim  # noqa: F401


@pytest.fixture(autouse=True)
def no_ambient_cluster(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in os.environ:
        if name.startswith("K8S_AUTH_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
