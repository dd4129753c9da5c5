"""Calls the hook as Cluster API's runtime client does."""

from __future__ import annotations

from pathlib import Path

import requests
import trustme

from tests.lab.kubernetes.api import Object
from tests.support.processes import free_port

VERSION = "hooks.runtime.cluster.x-k8s.io/v1alpha1"


class HookClient:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.url, self.ca_file = f"https://127.0.0.1:{self.port}", folder / "hook-ca.pem"
        self.arguments = {"hook_host": "127.0.0.1", "hook_port": self.port}
        self.arguments |= {"hook_certfile": str(folder / "tls.crt"), "hook_keyfile": str(folder / "tls.key")}
        self.issue_certificate()

    def issue_certificate(self) -> None:
        authority = trustme.CA()
        certificate = authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(self.ca_file)
        certificate.private_key_pem.write_to_path(self.folder / "tls.key")
        certificate.cert_chain_pems[0].write_to_path(self.folder / "tls.crt")

    def post(self, path: str, **body: object) -> requests.Response:
        with requests.Session() as session:
            session.trust_env = False
            url = f"{self.url}/{VERSION}/{path}"
            return session.post(url, params={"timeout": "10s"}, verify=str(self.ca_file), timeout=60, **body)

    def discover(self) -> Object:
        return self.post("discovery", json={"apiVersion": VERSION, "kind": "DiscoveryRequest"}).json()

    @property
    def path(self) -> str:
        (handler,) = self.discover()["handlers"]
        return f"{handler['requestHook']['hook']}/{handler['name']}".lower()

    def before_delete(self, cluster: Object) -> Object:
        reply = self.post(
            self.path, json={"apiVersion": VERSION, "kind": "BeforeClusterDeleteRequest", "cluster": cluster}
        )
        reply.raise_for_status()
        assert (reply.json()["kind"], reply.json()["status"]) == ("BeforeClusterDeleteResponse", "Success")
        return reply.json()

    def holds(self, cluster: Object) -> bool:
        return self.before_delete(cluster)["retryAfterSeconds"] != 0
