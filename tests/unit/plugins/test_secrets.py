"""Secrets inside an option's value are masked, in every form that Ansible takes."""

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault
from ansible_collections.clusterops.teardown.plugins.module_utils.module import secrets_within
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.settings import load_region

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
        load_region({"openstack_cloud": PASTED_YAML, "openstack_config_file": str(tmp_path / "clouds.yaml")})
    assert "S3cret" not in str(refusal.value)
