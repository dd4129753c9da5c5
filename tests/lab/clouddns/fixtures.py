"""Pytest fixtures: one stand-in for the session, one project for each test."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from .accounts import Account
from .project import Project
from .server import CloudDns


@dataclass
class GoogleProject:
    server: CloudDns
    project: Project
    account: Account
    key_path: Path

    @classmethod
    def create(cls, server: CloudDns, folder: Path) -> GoogleProject:
        project, account = server.add_project()
        key_path = folder / f"{project.name}.json"
        key_path.write_text(json.dumps(account.key_file(), indent=2))
        return cls(server, project, account, key_path)

    @property
    def variables(self) -> dict[str, str]:
        """The playbook variables that reach this project."""
        return {
            "dns_project": self.project.name,
            "dns_endpoint": self.server.url,
            "dns_service_account_file": str(self.key_path),
        }


@pytest.fixture(scope="session")
def clouddns_server() -> Iterator[CloudDns]:
    with CloudDns() as server:
        yield server


@pytest.fixture
def google(clouddns_server: CloudDns, tmp_path: Path) -> Iterator[GoogleProject]:
    clouddns_server.violations.clear()
    yield GoogleProject.create(clouddns_server, tmp_path)
    assert clouddns_server.violations == [], "traffic disagrees with Google's discovery document"
