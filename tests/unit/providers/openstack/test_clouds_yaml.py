"""clouds.yaml as people save it gives the clean file's settings, or a message that names the cause."""

from __future__ import annotations

import os

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault
from ansible_collections.clusterops.teardown.plugins.module_utils.core.timing import Deadline
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.cloud_region import (
    load_region,
)
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.login import KeystoneLogin
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.openstack.client.settings import (
    OpenStackSettings,
)

SECRET = "s3crét"
CLEAN = f"""clouds:
  prod:
    auth:
      auth_url: https://keystone.example:5000/v3
      username: ci
      password: {SECRET}
      project_id: abc
    region_name: RegionOne
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("OS_")]:
        monkeypatch.delenv(name)
    (tmp_path / "secure.yaml").write_text("clouds: {}")
    monkeypatch.setenv("OS_CLIENT_SECURE_FILE", str(tmp_path / "secure.yaml"))

    def load(text, encoding="utf-8", **options):
        (tmp_path / "clouds.yaml").write_bytes(text.encode(encoding))
        return load_region(
            OpenStackSettings.parse(
                {"openstack_config_file": str(tmp_path / "clouds.yaml"), "openstack_cloud": " prod\n", **options}
            )
        )

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    assert load(CLEAN.replace("\n", "\r\n"), encoding).config["auth"]["password"] == SECRET


@pytest.mark.parametrize("password", ["12345", "012345", "1_000", "12:30", "1.10", "2024-01-01", "0x1F"])
def test_a_password_that_looks_like_a_number_is_sent_as_typed(load, password):
    assert load(CLEAN.replace(SECRET, password)).config["auth"]["password"] == password


def test_numeric_settings_still_work(load):
    assert load(CLEAN + "    api_timeout: 30\n    identity_api_version: 3\n").get_session().timeout == 30


def test_secure_yaml_supplies_the_password_and_is_not_passed_over_when_broken(load, tmp_path):
    public = CLEAN.replace(f"      password: {SECRET}\n", "")
    (tmp_path / "secure.yaml").write_text("clouds: {prod: {auth: {password: hidden}}}")
    assert load(public).config["auth"]["password"] == "hidden"

    (tmp_path / "secure.yaml").write_text("clouds: {prod: {auth: {password: hidden}}")
    with pytest.raises(AccessFault, match=r"secure\.yaml is not valid YAML"):
        load(public)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("      password", "\tpassword"), "not valid YAML or JSON at line 6"),
        (CLEAN.replace(SECRET, f"!{SECRET}"), "not valid YAML or JSON at line 6"),
        (CLEAN.replace(SECRET, f"*{SECRET}"), "not valid YAML or JSON at line 6"),
        (CLEAN.replace(SECRET, f"#{SECRET}"), "has no password"),
        (CLEAN.replace(SECRET, f"{{{SECRET}}}"), "password .* is not text"),
        (CLEAN.replace("clouds:", "cloud:"), "names no cloud"),
        (CLEAN.replace("  prod:", "- prod:"), "holds no named clouds"),
        (CLEAN.replace("  prod:", "  Prod:"), "one of: Prod"),
        (CLEAN + "    cacert: /no/such/ca.pem\n", "/no/such/ca.pem, which does not exist"),
        (f"export OS_PASSWORD={SECRET}\n", "openrc"),
        ("clouds:\n  prod:\n", "prod"),
        ("", "names no cloud"),
        (CLEAN + CLEAN, "sets 'clouds' twice, at lines 1 and 9, and both hold 'prod'"),
        (CLEAN + CLEAN.removeprefix("clouds:\n"), "sets 'prod' twice"),
        (CLEAN + "    insecure: flase\n", "'insecure' is neither true nor false"),
    ],
)
def test_a_broken_file_gets_a_message_that_holds_no_secret(load, text, words):
    with pytest.raises(AccessFault, match=words) as caught:
        load(text)

    assert SECRET[:4] not in str(caught.value)


@pytest.mark.parametrize("regions", ["regions: [a, b]", "regions: [{name: a}, {name: b}]", "region_name: a,b"])
def test_of_several_regions_the_user_must_choose_one(load, regions):
    text = CLEAN.replace("region_name: RegionOne", regions)

    with pytest.raises(AccessFault, match="Set openstack_region_name to one of: a, b"):
        load(text)
    assert load(text, openstack_region_name="b").get_region_name() == "b"


def test_a_region_that_the_file_itself_settles_needs_no_option(load):
    assert load(CLEAN + "    regions: [a, RegionOne]\n").get_region_name() == "RegionOne"
    assert load(CLEAN.replace("region_name: RegionOne", "regions: [a]")).get_region_name() == "a"


@pytest.mark.parametrize(
    ("line", "verified"),
    [('insecure: "false"', True), ('insecure: "True"', False), ('verify: "false"', False), ('verify: ""', True)],
)
def test_a_quoted_boolean_means_what_it_says(load, line, verified):
    assert load(f"{CLEAN}    {line}\n").get_session().verify is verified


def test_a_region_called_no_and_an_interface_in_capitals_are_read_as_meant(load):
    region = load(CLEAN.replace("RegionOne", "NO") + "    interface: Internal\n    verify: no\n")

    assert (region.get_region_name(), region.get_interface(), region.get_session().verify) == ("NO", "internal", False)


def test_an_application_credential_needs_no_auth_type(load):
    auth = {
        "auth_url": "https://127.0.0.1:1/v3",
        "application_credential_id": "i",
        "application_credential_secret": "s",
    }

    for region in (
        load(f"clouds: {{prod: {{auth: {auth}}}}}"),
        load_region(OpenStackSettings.parse({"openstack_auth": auth})),
    ):
        assert type(region.get_auth()).__name__ == "ApplicationCredential"


@pytest.mark.parametrize("option", ["openstack_config_file", "openstack_client_key", "openstack_ca_cert"])
def test_content_given_for_a_path_is_not_echoed(load, option):
    with pytest.raises(AccessFault, match="not a path") as caught:
        load(CLEAN, **{option: CLEAN})

    assert SECRET not in str(caught.value)


def test_a_password_inside_auth_url_is_never_shown(load):
    login = KeystoneLogin(load(CLEAN.replace("https://", "https://me:hun@ter2@")), Deadline(1))
    assert login.auth_url == "https://keystone.example:5000/v3"

    with pytest.raises(AccessFault, match="holds a password") as caught:
        KeystoneLogin(load(CLEAN.replace("https://", "https://me:hunter/2@")), Deadline(1))
    assert "hunter" not in str(caught.value)
