from __future__ import annotations

from collections.abc import Iterator

import pytest

from tests.lab.awx import collection
from tests.lab.awx.api import Api
from tests.lab.awx.jobs import Jobs
from tests.lab.clouddns.fixtures import clouddns_server, google  # noqa: F401
from tests.lab.kubernetes.fixtures import control_plane, management, management_server  # noqa: F401
from tests.lab.vsphere.fixtures import vcenter, vcsim  # noqa: F401
from tests.support.doc_examples import run_example
from tests.support.playbooks import Playbooks


@pytest.fixture(scope="module")
def awx(module_playbook: Playbooks) -> Iterator[Api]:
    """The objects that the manual's command makes."""
    with Api().serving() as api:
        api.add("organizations", name="Default")
        api.add("credentials", name="production")
        env = {
            "CONTROLLER_HOST": api.url,
            "CONTROLLER_OAUTH_TOKEN": "lab-token",
            "ANSIBLE_COLLECTIONS_PATH": collection.install(),
        }
        for_the_reaper = {"name_pattern": "ci-*"}
        assert run_example(module_playbook, "awx.md", "awx_scm_url=", env=env, awx_extra_vars=for_the_reaper).rc == 0
        yield api


@pytest.fixture
def jobs(awx: Api, tmp_path) -> Jobs:
    return Jobs(awx, tmp_path)
