from __future__ import annotations

import json
import os

import pytest

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import AccessFault
from ansible_collections.clusterops.teardown.plugins.module_utils.providers.kubernetes.client.api_server import (
    management_settings,
)

CONFIG = {
    "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1/"}}],
    "users": [{"name": "u", "user": {"token": "s3cret"}}],
    "contexts": [{"name": "only", "context": {"cluster": "c", "user": "u"}}],
}


@pytest.fixture(autouse=True)
def no_ambient_cluster(monkeypatch):
    for name in os.environ:
        if name.startswith("K8S_AUTH_"):
            monkeypatch.delenv(name)


@pytest.fixture
def kubeconfig(tmp_path):
    path = tmp_path / "config"
    path.write_text(json.dumps(CONFIG))
    return path


def test_kubeconfig_in_the_environment_is_never_picked_up(kubeconfig, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(kubeconfig))

    assert management_settings({}) is None


def test_the_environments_token_is_not_sent_to_another_server(kubeconfig, monkeypatch):
    monkeypatch.setenv("K8S_AUTH_HOST", "https://127.0.0.1:2")
    monkeypatch.setenv("K8S_AUTH_API_KEY", "for-the-other")

    settings = management_settings({"management_kubeconfig": str(kubeconfig)})

    assert (settings.url, settings.config["users"][0]["user"]) == ("https://127.0.0.1:1", {"token": "s3cret"})
    with pytest.raises(AccessFault, match="no token"):
        management_settings({"management_host": "127.0.0.1:3"})


def test_a_pasted_host_and_token_read_as_meant():
    settings = management_settings({"management_host": " 127.0.0.1:6443/ ", "management_api_key": "Bearer abc\n"})

    assert (settings.url, settings.config["users"][0]["user"]) == ("https://127.0.0.1:6443", {"token": "abc"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no contexts"),
        ("YXBpVmVyc2lvbjogdjE=", "base64"),
        ("users:\n- token: s3cret\n  x: [", "not valid YAML or JSON at line 3"),
        (
            json.dumps(CONFIG | {"clusters": [*CONFIG["clusters"], {"name": "c", "cluster": {}}]}),
            "two clusters named 'c'",
        ),
        (json.dumps(CONFIG | {"users": [*CONFIG["users"], {"name": "u", "user": {}}]}), "two users named 'u'"),
        ("users:\n- token: s3cret\n" * 2, "sets 'users' twice"),
        (json.dumps(CONFIG | {"current-context": "gone"}), "no context 'gone'.*Set management_context to only"),
        (json.dumps(CONFIG | {"users": None}), "lacks the user"),
        (json.dumps(CONFIG).replace("https://", "https://me:s3cret@"), "not a URL"),
    ],
)
def test_a_bad_kubeconfig_is_explained_without_its_secrets(kubeconfig, text, message):
    kubeconfig.write_text(text)

    with pytest.raises(AccessFault, match=message) as raised:
        management_settings({"management_kubeconfig": str(kubeconfig)})

    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize(("typed", "skipped"), [("false", False), ("No", False), ("flase", False), ("true", True)])
def test_a_quoted_false_leaves_verification_on(kubeconfig, typed, skipped):
    cluster = {"server": "https://127.0.0.1:1", "insecure-skip-tls-verify": typed}
    kubeconfig.write_text(json.dumps(CONFIG | {"clusters": [{"name": "c", "cluster": cluster}]}))

    settings = management_settings({"management_kubeconfig": str(kubeconfig)})

    assert settings.config["clusters"][0]["cluster"]["insecure-skip-tls-verify"] is skipped


@pytest.mark.parametrize("option", ["management_kubeconfig", "management_ca_cert"])
def test_content_given_for_a_path_is_not_echoed(kubeconfig, option):
    with pytest.raises(AccessFault, match=f"^{option} holds a file's content") as raised:
        management_settings({"management_kubeconfig": str(kubeconfig), option: "users: [{token: s3cret}]"})

    assert "s3cret" not in str(raised.value)
