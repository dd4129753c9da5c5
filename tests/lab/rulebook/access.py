"""Applies the shipped RBAC, and logs in as its ServiceAccount."""

from __future__ import annotations

import json
from pathlib import Path

import requests
import yaml

from tests.lab.kubernetes.api import ApiServer, Object
from tests.support.environment import ROOT
from tests.support.processes import wait_until

DEPLOY = ROOT / "extensions/eda/deploy"
NAMESPACE = "clusterops-teardown"


def manifests(file: str) -> list[Object]:
    document = yaml.safe_load((DEPLOY / file).read_text())
    return document["items"] if document["kind"] == "List" else [document]


def collection_url(server: ApiServer, thing: Object) -> str:
    version, namespace = thing["apiVersion"], thing["metadata"].get("namespace")
    root = f"{server.url}/{'api' if version == 'v1' else 'apis'}/{version}"
    return f"{root}{f'/namespaces/{namespace}' if namespace else ''}/{thing['kind'].lower()}s"


def apply(server: ApiServer, file: str) -> None:
    for thing in manifests(file):
        reply = server.session.post(collection_url(server, thing), json=thing, params={"fieldValidation": "Strict"})
        assert reply.status_code in (201, 409), reply.text


def unapply(server: ApiServer, file: str) -> None:
    for thing in manifests(file):
        server.session.delete(f"{collection_url(server, thing)}/{thing['metadata']['name']}").raise_for_status()


def service_account_kubeconfig(server: ApiServer, folder: Path) -> Path:
    """The Deployment's own kubeconfig, with this server's address and files in place of the Pod's."""
    url = f"{server.url}/api/v1/namespaces/{NAMESPACE}/serviceaccounts/teardown/token"
    token = server.session.post(url, json={"spec": {"expirationSeconds": 86400}}).json()["status"]["token"]
    (folder / "token").write_text(token)
    config = yaml.safe_load(manifests("deployment.yml")[0]["data"]["kubeconfig"])
    config["clusters"][0]["cluster"] |= {"server": server.url, "certificate-authority": str(server.ca_file)}
    config["users"][0]["user"]["tokenFile"] = str(folder / "token")
    (folder / "kubeconfig").write_text(json.dumps(config))
    with requests.Session() as session:
        session.trust_env, session.verify = False, str(server.ca_file)
        session.headers["Authorization"] = f"Bearer {token}"
        wait_until(lambda: session.get(_leases_url(server)).ok, "the RBAC to take effect")
    return folder / "kubeconfig"


def _leases_url(server: ApiServer) -> str:
    return f"{server.url}/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases"


def leases(server: ApiServer) -> dict[str, Object]:
    """By the Cluster's uid."""
    listed = server.session.get(_leases_url(server)).json()["items"]
    return {lease["metadata"]["name"].removeprefix("cluster-"): lease for lease in listed}


def patch_lease(server: ApiServer, uid: str, change: Object) -> None:
    headers = {"Content-Type": "application/merge-patch+json"}
    server.session.patch(f"{_leases_url(server)}/cluster-{uid}", json=change, headers=headers).raise_for_status()


def delete_leases(server: ApiServer) -> None:
    server.session.delete(_leases_url(server)).raise_for_status()


def events(server: ApiServer, cluster: Object) -> dict[str, Object]:
    """By reason, found as `kubectl describe` finds them."""
    metadata = cluster["metadata"]
    selector = (
        f"involvedObject.kind=Cluster,involvedObject.name={metadata['name']},involvedObject.uid={metadata['uid']}"
    )
    url = f"{server.url}/api/v1/namespaces/{metadata['namespace']}/events"
    listed = server.session.get(url, params={"fieldSelector": selector}).json()["items"]
    found = {event["reason"]: event for event in listed}
    assert len(found) == len(listed), "Two Events have one reason."
    return found
