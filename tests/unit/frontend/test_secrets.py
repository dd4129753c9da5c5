"""Secrets inside an option's value are masked, in every form that Ansible takes."""

import json

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault
from ansible_collections.clusterops.teardown.plugins.module_utils.frontend.module import Module, secrets_within
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.cloud_region import (
    load_region,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.settings import (
    OpenStackSettings,
)
from tests.support.modules import MODULES, module_arguments, module_named

PASTED_YAML = "auth:\n  password: S3cret"


@pytest.mark.parametrize(
    "value",
    [
        {"auth": {"password": "S3cret"}},
        '{"password": "S3cret"}',
        "{'password': 'S3cret'}",
        "username=u password=S3cret",
    ],
    ids=str,
)
def test_the_password_alone_is_found(value):
    assert list(secrets_within(value)) == ["S3cret"]


def test_a_name_is_no_secret_and_text_that_cannot_be_read_is_one_whole():
    assert list(secrets_within("token-test-cloud")) == []
    assert list(secrets_within(PASTED_YAML)) == [PASTED_YAML]


def test_an_entry_pasted_in_place_of_a_clouds_name_is_not_quoted(tmp_path):
    (tmp_path / "clouds.yaml").write_text("clouds: {}")

    with pytest.raises(AccessFault, match="neither a name nor a dictionary") as refusal:
        load_region(
            OpenStackSettings.parse(
                {"openstack_cloud": PASTED_YAML, "openstack_config_file": str(tmp_path / "clouds.yaml")}
            )
        )
    assert "S3cret" not in str(refusal.value)


def _path_options():
    for name in MODULES:
        if hasattr(module := module_named(name), "argument_spec"):
            yield from ((option, name) for option, spec in module.argument_spec().items() if spec.get("type") == "path")


@pytest.mark.parametrize(("option", "module"), dict(_path_options()).items())
@pytest.mark.parametrize("content", ["users:\n- token: S3cret$HOME", {"private_key": "S3cret"}], ids=["yaml", "json"])
def test_content_given_for_any_path_is_refused_and_not_among_the_arguments_shown(capsys, module, option, content):
    with module_arguments(**{option: content}), pytest.raises(SystemExit):
        Module({option: module_named(module).argument_spec()[option]})

    output = capsys.readouterr().out
    assert f"{option} holds a file's content" in output and "S3cret" not in output


@pytest.mark.parametrize("value", ["https://me:S3c@ret@keystone/v3", {"auth": {"auth_url": "http://me:S3c/ret@k"}}])
def test_a_password_inside_a_url_is_masked(capsys, value):
    with module_arguments(cloud=value), pytest.raises(SystemExit):
        Module({"cloud": {"type": "raw"}}).exit_json(echo=value)

    result = json.loads(capsys.readouterr().out)
    output = json.dumps(result)
    # From ansible-core 2.22 on, the module names its secrets, and the controller masks them.
    for secret in result.get("_ansible_new_secrets", ()):
        output = output.replace(secret, "********")
    assert "://me:********@" in output and "S3c" not in output
