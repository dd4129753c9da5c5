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

SETTINGS = {
    "name_pattern": "ci-*",
    "older_than": "7d",
    "max_clusters": 2,
    "retain_tags": ["site-keep"],
    "flavor": "small",
    "openstack_api_timeout": 123,
}


@pytest.fixture(scope="module")
def awx(module_playbook: Playbooks) -> Iterator[Api]:
    """The objects that the manual's command makes."""
    with Api().serving() as api:
        api.add("organizations", name="Default")
        for name in ("production", "registry"):
            api.add("credentials", name=name)
        api.add("notification_templates", name="chat")
        api.add("users", username="approver")
        env = {**api.login, "ANSIBLE_COLLECTIONS_PATH": collection.install()}
        given = {"awx_extra_vars": SETTINGS, "awx_reap": True, "awx_notifications": "chat", "awx_approvers": "approver"}
        given |= {"awx_registry_credential": "registry"}
        assert run_example(module_playbook, "awx.md", "awx_scm_url=", env=env, **given).rc == 0
        yield api


@pytest.fixture
def jobs(awx: Api, tmp_path) -> Jobs:
    return Jobs(awx, tmp_path)
