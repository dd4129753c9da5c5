from pkgutil import resolve_name

import pytest


@pytest.fixture
def impatient(monkeypatch):
    """Shortens the waits that end within two minutes. Any other wait would last until teardown_timeout."""
    package = "ansible_collections.clusterops.teardown.plugins.module_utils"
    for name in (
        "core.execution.conflicts.LASTING_SECONDS",
        "providers.openstack.kinds.stateful.BRIEF_SECONDS",
        "providers.openstack.kinds.designate.BEHIND_SECONDS",
        "providers.openstack.kinds.servers.DETAILED_POLL_SECONDS",
    ):
        assert resolve_name(f"{package}.{name}") < 120
        monkeypatch.setattr(f"{package}.{name}", 0.3)
