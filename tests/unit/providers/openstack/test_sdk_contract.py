"""What the OpenStack client needs from openstacksdk and keystoneauth."""

import inspect
import json
import subprocess
import sys

import pytest
from openstack.config import OpenStackConfig

from ansible_collections.clusterops.teardown.plugins.module_utils.core.timing import Deadline
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.cloud_region import (
    load_region,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.login import KeystoneLogin
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.settings import (
    OpenStackSettings,
)
from tests.support.environment import ROOT

# config_files.py overrides or calls these. By method: how many arguments it takes after `self`.
PRIVATE_METHODS = {"_load_config_file": 0, "_load_yaml_json_file": 1, "_get_region": 2, "_get_known_regions": 1}


@pytest.mark.parametrize("name", PRIVATE_METHODS)
def test_the_sdks_loader_still_has_the_private_methods_that_we_use(name):
    assert len(inspect.signature(getattr(OpenStackConfig, name)).parameters) == 1 + PRIVATE_METHODS[name]


def test_the_sdk_still_calls_our_overrides(tmp_path, monkeypatch):
    """The SDK alone reads 012345 as an octal number, and takes the first of the regions."""
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "other.yaml"))
    (tmp_path / "other.yaml").write_text("clouds: {other: {}}")
    auth = "{auth_url: 'https://keystone.example/v3', username: ci, password: 012345, project_id: abc}"
    (tmp_path / "clouds.yaml").write_text(f"clouds: {{pinned: {{auth: {auth}, regions: [A, B], region_name: B}}}}")

    region = load_region(OpenStackSettings(cloud="pinned", config_file=str(tmp_path / "clouds.yaml")))

    assert (region.config["auth"]["password"], region.get_region_name()) == ("012345", "B")


def test_a_rescoped_login_asks_for_the_new_project_by_id_alone(fast):
    login = KeystoneLogin(load_region(OpenStackSettings(cloud="lab")), Deadline(10))
    login.log_in()
    bodies = []
    login.session.session.hooks["response"].append(lambda reply, **more: bodies.append(reply.request.body))

    login.rescope(fast.project.id)

    assert [json.loads(body)["auth"]["scope"] for body in bodies if body] == [{"project": {"id": fast.project.id}}]


def test_importing_the_spec_imports_no_sdk():
    script = (
        "import sys, ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.spec;"
        "print(sorted({'openstack', 'keystoneauth1', 'requests'} & sys.modules.keys()))"
    )

    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "playbooks/collections", text=True)

    assert output.strip() == "[]"
