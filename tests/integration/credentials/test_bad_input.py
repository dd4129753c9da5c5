"""A teardown with bad input names the cause and changes nothing."""

from __future__ import annotations

import json
import sys

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from tests.integration.credentials import logins as given
from tests.integration.credentials.logins import WRONG, delete, entry, logins
from tests.support.environment import ROOT


@pytest.fixture(autouse=True)
def cluster_is_untouched(project, build):
    build.security_group("nodes", tags=["cluster-owner=prod"])
    before = project.snapshot("security_group")
    yield
    assert project.snapshot("security_group") == before and project.writes() == []


def refusal(cloud="lab", **options):
    with pytest.raises(Refusal, match="Nothing was changed") as caught:
        delete(cloud, **options)
    return str(caught.value)


def test_an_unknown_cloud_lists_the_known_ones(project):
    message = refusal("prdo")

    assert f"'prdo' is not in {project.clouds_yaml}" in message and "one of: lab." in message


def test_a_wrong_password_is_sent_once(proxy):
    message = refusal(entry(proxy, password=WRONG))

    assert "password or secret is wrong" in message and WRONG not in message
    assert len(logins(proxy)) == 1


def test_a_missing_password_is_not_sent_at_all(proxy):
    del proxy.cloud_entry["auth"]["password"]
    proxy.save()

    assert "has no password" in refusal() and proxy.exchanges == []


def test_an_endpoint_that_never_answers_is_given_up_with_the_variable_that_waits_longer(project):
    with given.silent_listener() as url:
        message = refusal(entry(project, auth_url=url), teardown_timeout=2)

    assert f"{url} cannot be reached: it did not answer within 2 s; to wait longer, raise teardown_timeout" in message


def test_an_endpoint_that_refuses_connections_is_named_without_its_userinfo(project):
    with given.closed_port() as url:
        message = refusal(entry(project, auth_url=url.replace("//", f"//user:{WRONG}@")), teardown_timeout=2)

    assert f"{url} cannot be reached: the connection was refused" in message and WRONG not in message


def test_an_auth_url_with_the_wrong_scheme_or_path_is_named(project):
    url = project.cloud_entry["auth"]["auth_url"]

    assert "does not speak TLS" in refusal(entry(project, auth_url=url.replace("http:", "https:")))
    assert "no Keystone v3" in refusal(entry(project, auth_url=url.replace("/v3", "/identity/v3")))
    assert "starts with https://" in refusal(entry(project, auth_url=url.removeprefix("http://")))


def test_a_missing_sdk_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "openstack.config", None)

    assert f"{sys.executable} -m pip install openstacksdk" in refusal()


@pytest.mark.fast_tier
def test_a_broken_clouds_yaml_is_not_passed_over_for_the_next_one(project, playbook, tmp_path):
    """The working directory has a valid file with the same cloud name. The SDK must not fall back to it."""
    (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"lab": project.cloud_entry}}))
    broken = tmp_path / "broken.yaml"
    broken.write_text(f"clouds:\n  lab:\n    auth:\n      password: {WRONG}: x\n")

    run = playbook(
        ROOT / "playbooks/delete_cluster.yml",
        cwd=tmp_path,
        env={"OS_CLIENT_CONFIG_FILE": broken},
        verbosity=4,
        openstack_cloud="lab",
        cluster_name="prod",
    )

    assert run.rc == 2 and f"{broken} is not valid YAML or JSON at line 4" in run.text
    assert WRONG not in run.output and "Traceback" not in run.output


@pytest.mark.fast_tier
def test_an_empty_name_is_refused_before_any_request(proxy, playbook):
    run = playbook("delete_cluster.yml", env=proxy.env, openstack_cloud="lab", cluster_name=" ")

    assert run.rc == 2 and "cluster_name is empty" in run.text and proxy.exchanges == []
