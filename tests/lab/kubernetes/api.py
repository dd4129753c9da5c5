"""The tests' own view of an API server: plain HTTPS, sharing no code with the product."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import requests

from tests.lab.kubernetes import crds

Object = dict[str, Any]

BUILT_IN = {
    "ConfigMap": "v1",
    "Namespace": "v1",
    "Node": "v1",
    "PersistentVolume": "v1",
    "Secret": "v1",
    "Service": "v1",
    "Deployment": "apps/v1",
    "Ingress": "networking.k8s.io/v1",
    "ClusterRole": "rbac.authorization.k8s.io/v1",
    "ClusterRoleBinding": "rbac.authorization.k8s.io/v1",
    "Role": "rbac.authorization.k8s.io/v1",
    "RoleBinding": "rbac.authorization.k8s.io/v1",
    "CustomResourceDefinition": "apiextensions.k8s.io/v1",
}
ADMIN = "admin"
# The product acts as "operator", so the audit log tells its requests from the tests'. "limited" starts with no rights.
USERS = {ADMIN: "system:masters", "operator": "system:masters", "limited": "tenants"}


def api_version(kind: str) -> str:
    if kind in BUILT_IN:
        return BUILT_IN[kind]
    group, versions = crds.ALL[kind]
    return f"{group}/{versions[0]}"


def owner_reference(owner: Object) -> Object:
    metadata = owner["metadata"]
    return {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": metadata["name"], "uid": metadata["uid"]}


class ApiServer:
    def __init__(self, url: str, ca_file: Path, tokens: dict[str, str], audit_log: Path) -> None:
        self.url, self.ca_file, self.tokens, self.audit_log = url, ca_file, tokens, audit_log
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.verify = str(ca_file)
        self.session.headers["Authorization"] = f"Bearer {tokens[ADMIN]}"

    def kubeconfig(self, user: str = "operator") -> str:
        path = self.audit_log.with_name(f"{self.audit_log.stem}-{user}.kubeconfig")
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "clusters": [{"name": "lab", "cluster": {"server": self.url, "certificate-authority": str(self.ca_file)}}],
            "users": [{"name": user, "user": {"token": self.tokens[user]}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": user}}],
        }
        path.write_text(json.dumps(config))
        return str(path)

    def ready(self) -> bool:
        try:
            return self.session.get(f"{self.url}/readyz", timeout=10).ok
        except requests.RequestException:
            return False

    def _send(self, method: str, kind: str, namespace: str | None, name: str = "", **options: Any) -> Object | None:
        version = api_version(kind)
        parts = ["api" if version == "v1" else "apis", version, *(["namespaces", namespace] if namespace else [])]
        parts += ["ingresses" if kind == "Ingress" else crds.plural(kind), name]
        reply = self.session.request(method, f"{self.url}/{'/'.join(parts)}".rstrip("/"), timeout=60, **options)
        if reply.status_code == 404 and method != "POST":
            return None
        if not reply.ok:
            raise requests.HTTPError(f"{method} {reply.url}: {reply.status_code} {reply.text}", response=reply)
        return reply.json()

    def create(
        self, kind: str, namespace: str | None, name: str, metadata: Object | None = None, **body: Any
    ) -> Object:
        body = {"apiVersion": api_version(kind), "kind": kind, "metadata": {"name": name, **(metadata or {})}, **body}
        created = self._send("POST", kind, namespace, json=body)
        assert created
        return created

    def get(self, kind: str, namespace: str | None, name: str) -> Object | None:
        return self._send("GET", kind, namespace, name)

    def reread(self, thing: Object) -> Object | None:
        return self.get(*_address(thing))

    def list(self, kind: str, namespace: str | None = None) -> list[Object]:
        items = (self._send("GET", kind, namespace) or {}).get("items", [])
        return [{"apiVersion": api_version(kind), "kind": kind, **item} for item in items]

    def revision(self) -> str:
        """etcd's counter, which every write to an object of any kind raises."""
        return self._send("GET", "Node", None)["metadata"]["resourceVersion"]

    def patch(self, thing: Object, change: Object, subresource: str = "") -> Object | None:
        kind, namespace, name = _address(thing)
        headers = {"Content-Type": "application/merge-patch+json"}
        return self._send("PATCH", kind, namespace, f"{name}/{subresource}", json=change, headers=headers)

    def delete(self, thing: Object) -> None:
        self._send("DELETE", *_address(thing))

    def purge(self, thing: Object) -> None:
        self.delete(thing)
        self.patch(thing, {"metadata": {"finalizers": None}})

    def writes(self, namespaces: tuple[str, ...]) -> list[tuple[str, str, str]]:
        """The product's writes in these namespaces as (verb, resource, name), in order, from the audit log."""
        events = [json.loads(line) for line in self.audit_log.read_text().splitlines()]
        return [
            (event["verb"], event["objectRef"]["resource"], event["objectRef"].get("name", ""))
            for event in events
            if event["objectRef"].get("namespace") in namespaces
        ]


def _address(thing: Object) -> tuple[str, str | None, str]:
    return thing["kind"], thing["metadata"].get("namespace"), thing["metadata"]["name"]
