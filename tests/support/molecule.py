"""Runs a scenario of extensions/molecule."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from tests.support import processes
from tests.support.environment import BIN, ROOT, clean_environment
from tests.support.playbooks import Run


def run_scenario(folder: Path, scenario: str, env: Mapping[str, object] | None = None) -> Run:
    own = {"MOLECULE_EPHEMERAL_DIRECTORY": folder / "molecule", "ANSIBLE_HOME": folder / "home/.ansible"}
    environment = clean_environment(folder / "home", {**own, **(env or {})})
    log = folder / f"molecule-{scenario}.log"
    argv = [BIN / "molecule", "test", "--scenario-name", scenario]
    return Run(processes.start(argv, log, environment, ROOT / "extensions"), log, None).wait()
