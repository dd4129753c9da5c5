"""Fixtures that run Ansible's commands."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from tests.support.molecule import run_scenario
from tests.support.playbooks import Playbooks, Run


@pytest.fixture
def playbook(tmp_path: Path) -> Iterator[Playbooks]:
    with closing(Playbooks(tmp_path)) as runner:
        yield runner


@pytest.fixture(scope="module")
def module_playbook(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Playbooks]:
    """For a run that several tests examine."""
    with closing(Playbooks(tmp_path_factory.mktemp("playbooks"))) as runner:
        yield runner


@pytest.fixture
def molecule(tmp_path: Path) -> Callable[..., Run]:
    """`molecule("scenario", env={...})` runs the scenario's whole test sequence."""
    return partial(run_scenario, tmp_path)
