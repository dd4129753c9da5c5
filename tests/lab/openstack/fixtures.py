"""Fixtures for the running lab. Nothing is cleaned up: each test has its own project, and `up --fresh` wipes all."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

import pytest

from tests.lab.clusters.build import Build
from tests.lab.openstack import processes
from tests.lab.openstack.lab import Lab, LabError
from tests.lab.openstack.project import Cloud, Project
from tests.lab.openstack.proxy import CloudProxy


@pytest.fixture(scope="session")
def openstack_lab(tmp_path_factory: pytest.TempPathFactory) -> Cloud:
    try:
        lab = Lab()
    except LabError as error:
        pytest.fail(str(error), pytrace=False)
    if not processes.is_up(lab, "keystone"):
        pytest.fail("The OpenStack lab is down. Run: python -m tests.lab.openstack up", pytrace=False)
    return Cloud(lab, tmp_path_factory.mktemp("clouds"))


@pytest.fixture(scope="session")
def new_project(openstack_lab: Cloud) -> Callable[..., Project]:
    """For fixtures of any scope: `new_project()`, or `new_project(roles=["admin"])`."""
    return openstack_lab.new_project


def _runs_on_the_fast_tier(request: pytest.FixtureRequest) -> bool:
    marked = request.node.get_closest_marker
    needs_the_lab = marked("real_services") or "new_project" in request.fixturenames or os.environ.get("REAL_SERVICES")
    return bool(marked("fast_tier") and not needs_the_lab)


@pytest.fixture
def project(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Project:
    """An empty project. Code that runs inside the test finds it as the cloud `lab`, and finds no other."""
    if _runs_on_the_fast_tier(request):
        return request.getfixturevalue("fast").project
    for name in list(os.environ):
        if name.startswith("OS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    made = request.getfixturevalue("openstack_lab").new_project()
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(made.clouds_yaml))
    return made


@pytest.fixture
def proxy(project: Project, monkeypatch: pytest.MonkeyPatch) -> Iterator[CloudProxy]:
    """A fault proxy for `project`. Code that runs inside the test goes through it; the observer does not."""
    with CloudProxy(project) as made:
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(made.clouds_yaml))
        yield made


@pytest.fixture
def build(project: Project) -> Build:
    return Build(project)
