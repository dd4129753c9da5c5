"""The `fast` fixture."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.lab.fast.cloud import FastCloud


@pytest.fixture
def fast(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Iterator[FastCloud]:
    """An empty project. Code that runs inside the test finds it as the cloud `lab`, and finds no other."""
    # Ansible's collection loader is not yet in place when pytest imports this file.
    from ansible_collections.clusterops.teardown.plugins.module_utils.core import executor, timing
    from ansible_collections.clusterops.teardown.plugins.module_utils.core.execution import freshness

    for name in list(os.environ):
        if name.startswith("OS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")  # else `requests` spends a third of a run in search of a proxy
    # The stand-in finishes its work at once, so the product need not wait before it looks again.
    monkeypatch.setattr(executor, "SHORTEST_POLL_SECONDS", 0.005)
    monkeypatch.setattr(freshness, "GATHERING_SECONDS", 0.002)
    monkeypatch.setattr(timing, "LONGEST_PAUSE_SECONDS", 0.05)
    folder: Path = tmp_path_factory.mktemp("fast")
    with FastCloud(folder) as cloud:
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(cloud.clouds_yaml))
        yield cloud
