"""Fixtures for event-driven teardown. They need the Kubernetes lab's fixtures too."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.lab.kubernetes.api import ApiServer
from tests.lab.rulebook import access
from tests.lab.rulebook.process import Rulebook
from tests.support.environment import BIN, ROOT, clean_environment


@pytest.fixture(scope="session")
def built_collection(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A collections path with what `ansible-galaxy` installs, and nothing else of the checkout."""
    folder = tmp_path_factory.mktemp("collections")
    command = [BIN / "ansible-galaxy", "collection", "install", "--offline", "-p", folder, ROOT]
    environment = clean_environment(folder / "home", {"ANSIBLE_COLLECTIONS_PATH": folder})
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return folder


@pytest.fixture(scope="session")
def service_account(management_server: ApiServer, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A kubeconfig with exactly the rights of rbac.yml."""
    access.apply(management_server, "rbac.yml")
    return access.service_account_kubeconfig(management_server, tmp_path_factory.mktemp("service-account"))


@pytest.fixture
def may_read_secrets(management_server: ApiServer, service_account: Path) -> Iterator[None]:
    access.apply(management_server, "rbac-cluster-login.yml")
    yield
    access.unapply(management_server, "rbac-cluster-login.yml")


@pytest.fixture
def rulebook(
    management_server: ApiServer, built_collection: Path, service_account: Path, tmp_path: Path
) -> Iterator[Rulebook]:
    """Not yet started: `rulebook.start(openstack_cloud="lab", env=project.env)`."""
    (tmp_path / "rulebook").mkdir()
    runner = Rulebook(tmp_path / "rulebook", built_collection, service_account)
    yield runner
    runner.kill()
    print(runner.output)  # pytest shows it when the test fails
    access.delete_leases(management_server)
