from __future__ import annotations

import pytest

from tests.integration.events.tenants import Tenant
from tests.integration.kubernetes.conftest import no_ambient_cluster  # noqa: F401
from tests.lab.kubernetes.fixtures import (  # noqa: F401
    control_plane,
    management,
    management_server,
    workload,
    workload_server,
)
from tests.lab.rulebook import access
from tests.lab.rulebook.fixtures import built_collection, may_read_secrets, rulebook, service_account  # noqa: F401


@pytest.fixture
def tenant(management, project, build):  # noqa: F811
    return Tenant(management, project, build)


@pytest.fixture
def source(management, service_account, tmp_path):  # noqa: F811
    """The event source in this process, not yet started."""
    # Ansible's collection loader is not yet in place when pytest imports this file.
    from tests.integration.events.in_process import Source

    running = Source(service_account, tmp_path)
    yield running
    running.stop()
    access.delete_leases(management.api)
