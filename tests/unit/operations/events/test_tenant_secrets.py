"""What is taken from the Secrets that a tenant writes."""

import base64
import json
from types import SimpleNamespace

import pytest
import trustme

from ansible_collections.clusterops.teardown.plugins.module_utils.core.errors import Refusal
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.cluster_login import tenant_secrets
from ansible_collections.clusterops.teardown.plugins.module_utils.operations.cluster_login.identity import (
    IdentityRef,
    identity_ref,
    secret_of,
)

URL = "https://id.example.test/v3"
PASSWORD = {"auth_url": URL, "username": "elm", "password": "hunter2", "project_id": "p1", "user_domain_name": "D"}
REFERENCE = IdentityRef("Secret", "cloud-config", "openstack", "")


def login(cloud, reference=REFERENCE):
    data = {"clouds.yaml": json.dumps({"clouds": {"openstack": cloud}}).encode()}
    return tenant_secrets.openstack_login(data, reference, "the Secret")


def client(**objects):
    return SimpleNamespace(get=lambda type, namespace, name: objects.get(type.kind, {}).get((namespace, name)))


def test_only_the_login_and_the_region_are_taken():
    cloud = {"auth": PASSWORD | {"access_token_file": "/x"}, "region_name": "One", "verify": False, "cacert": "/x"}

    assert login(cloud) == {"auth": PASSWORD, "auth_type": "password", "region_name": "One"}
    assert login(cloud, REFERENCE._replace(region="Two"))["region_name"] == "Two"


def test_logins_that_only_gophercloud_understands_are_translated():
    credential = {"auth_url": URL, "application_credential_id": "a", "application_credential_secret": "s"}
    one_domain = {"auth_url": URL, "username": "u", "password": 123, "project_name": "p", "domain_name": "D"}

    assert login({"auth": credential | {"project_id": "p"}}) == {
        "auth": credential,
        "auth_type": "v3applicationcredential",
    }
    auth = login({"auth": one_domain})["auth"]
    assert (auth["user_domain_name"], auth["project_domain_name"], auth["password"]) == ("D", "D", "123")
    assert "domain_name" not in auth


@pytest.mark.parametrize(
    ("cloud", "message"),
    [
        ({"auth": PASSWORD, "auth_type": "v3oidcpassword"}, "not accepted from a Secret"),
        ({"auth": PASSWORD | {"auth_url": "https://id.example.test/{auth}"}}, "not a plain URL"),
        ({"auth": PASSWORD | {"auth_url": "file:///etc/hosts"}}, "not a plain URL"),
        ({"auth": PASSWORD, "region_name": "{auth}"}, "holds a brace"),
        ({"auth": PASSWORD | {"password": ["hunter2"]}}, "password in the Secret is not text"),
        ({"auth": {"auth_url": URL}}, "holds no password"),
        ("hunter2", "has no cloud 'openstack'"),
    ],
)
def test_anything_else_is_refused_without_quoting_the_password(cloud, message):
    with pytest.raises(Refusal, match=message) as refusal:
        login(cloud)
    assert "hunter2" not in str(refusal.value)


def test_the_authority_must_be_inline():
    pem = trustme.CA().cert_pem.bytes()

    assert tenant_secrets.inline_authority({"cacert": b"\xef\xbb\xbf" + pem}, "it") == pem.decode().strip()
    with pytest.raises(Refusal, match="not a PEM certificate"):
        tenant_secrets.inline_authority({"cacert": b"/etc/ssl/ca.pem"}, "it")


def test_a_kubeconfig_loses_its_paths_plugins_and_proxy():
    inline = base64.b64encode(b"pem").decode()
    cluster = {"server": "https://api.example.test:6443", "certificate-authority-data": inline}
    user = {"client-certificate-data": inline, "client-key-data": inline}
    config = {
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": cluster | {"certificate-authority": "/x", "proxy-url": "http://x"}}],
        "users": [{"name": "a", "user": user | {"exec": {"command": "x"}, "auth-provider": {}, "tokenFile": "/x"}}],
    }

    taken = tenant_secrets.workload_server({"value": json.dumps(config).encode()}, "it").config

    assert (taken["clusters"][0]["cluster"], taken["users"][0]["user"]) == (cluster, user)


def test_a_reference_cannot_reach_into_another_namespace():
    reference = {"kind": "OpenStackCluster", "name": "elm", "namespace": "other"}
    cluster = {"metadata": {"namespace": "team"}, "spec": {"infrastructureRef": reference}}
    theirs = {("other", "elm"): {"spec": {"identityRef": {"name": "theirs", "cloudName": "openstack"}}}}

    assert identity_ref(client(OpenStackCluster=theirs), cluster) is None


def test_a_cluster_identity_serves_only_the_namespaces_that_it_selects():
    spec = {"secretRef": {"namespace": "capo", "name": "shared"}, "namespaceSelector": {"matchLabels": {"tier": "a"}}}
    namespaces = {("", "team"): {"metadata": {"labels": {"tier": "a"}}}, ("", "other"): {"metadata": {}}}
    api = client(OpenStackClusterIdentity={("", "shared"): {"spec": spec}}, Namespace=namespaces)
    reference = IdentityRef("ClusterIdentity", "shared", "openstack", "")

    assert secret_of(api, "team", reference) == ("capo", "shared")
    with pytest.raises(Refusal, match="Namespace other is not allowed to use"):
        secret_of(api, "other", reference)
