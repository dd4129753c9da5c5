"""Saves each playbook run the work that an earlier run of this pytest process has done on the same source.

Ansible packs a module with all that it imports, and compiles that source afresh, in every run. For our modules that
is half of a short run's CPU. The demo and the benchmarks do not run under pytest, so they pay it as users do.
"""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
VARIABLE = "TEST_STARTUP_CACHE"


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):  # xdist's workers inherit the variable
        folder = tempfile.TemporaryDirectory(prefix="startup-cache-")
        config.add_cleanup(folder.cleanup)
        os.environ[VARIABLE] = folder.name


def variables() -> dict[str, object]:
    """A test that sets one of these itself loses that part of the cache, and nothing else."""
    if VARIABLE not in os.environ:
        return {}
    return {
        VARIABLE: os.environ[VARIABLE],
        "PYTHONPATH": HERE / "python",
        "ANSIBLE_CALLBACK_PLUGINS": HERE / "callbacks",
    }
