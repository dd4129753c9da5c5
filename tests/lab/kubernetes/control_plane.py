"""Start and stop etcd, API servers and the controller manager. Everything listens on loopback only."""

from __future__ import annotations

import json
import secrets
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

import trustme

from tests.lab.kubernetes import crds
from tests.lab.kubernetes.api import ADMIN, USERS, ApiServer
from tests.lab.kubernetes.install import program
from tests.support import processes
from tests.support.processes import free_port

LOOPBACK = "127.0.0.1"
# Each pytest process has its own servers. One thread and fewer garbage collections save a third of their CPU.
GO_RUNTIME = {"GOMAXPROCS": "1", "GOGC": "400"}
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {"level": "Metadata", "users": ["operator", "limited"], "verbs": ["create", "update", "patch", "delete"]}
    ],
}


class ControlPlane:
    """One etcd. Each API server on it has its own key prefix, and so is a cluster of its own."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.etcd = f"http://{LOOPBACK}:{free_port()}"
        self.tokens = {user: secrets.token_hex(16) for user in USERS}

    def start(self) -> None:
        authority = trustme.CA()
        certificate = authority.issue_cert(LOOPBACK)
        authority.cert_pem.write_to_path(self.directory / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(self.directory / "server.pem")
        certificate.private_key_pem.write_to_path(self.directory / "server.key")
        lines = [f"{self.tokens[user]},{user},{user},{group}\n" for user, group in USERS.items()]
        (self.directory / "tokens.csv").write_text("".join(lines))
        (self.directory / "audit-policy.json").write_text(json.dumps(AUDIT_POLICY))
        peer = f"http://{LOOPBACK}:{free_port()}"
        flags = {
            "data-dir": "etcd",
            "listen-client-urls": self.etcd,
            "advertise-client-urls": self.etcd,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
            "unsafe-no-fsync": "true",
        }
        self._spawn("etcd", "etcd", flags)

    def api_server(self, name: str) -> ApiServer:
        port = free_port()
        flags = {
            "etcd-servers": self.etcd,
            "etcd-prefix": f"/{name}",
            "bind-address": LOOPBACK,
            "advertise-address": LOOPBACK,
            "endpoint-reconciler-type": "none",  # The default reconciler refuses a loopback address.
            "secure-port": port,
            "cert-dir": ".",
            "tls-cert-file": "server.pem",
            "tls-private-key-file": "server.key",
            "token-auth-file": "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": f"https://{LOOPBACK}:{port}",
            "service-account-key-file": "server.key",
            "service-account-signing-key-file": "server.key",
            "service-cluster-ip-range": "10.96.0.0/16",
            "audit-policy-file": "audit-policy.json",
            "audit-log-path": f"{name}.audit",
            "enable-priority-and-fairness": "false",
            "profiling": "false",
        }
        self._spawn(name, "kube-apiserver", flags)
        url = f"https://{LOOPBACK}:{port}"
        server = ApiServer(url, self.directory / "ca.pem", self.tokens, self.directory / f"{name}.audit")
        self._wait(server.ready, f"API server {name}")
        return server

    def with_kinds(self, name: str, kinds: Iterable[str]) -> ApiServer:
        server = self.api_server(name)
        for definition in map(crds.definition, kinds):
            metadata = definition["metadata"]
            server.create(definition["kind"], None, metadata["name"], metadata, spec=definition["spec"])

        def established() -> bool:
            states = [crd["status"].get("conditions") or [] for crd in server.list("CustomResourceDefinition")]
            return all(any(c["type"] == "Established" and c["status"] == "True" for c in state) for state in states)

        self._wait(established, "the CRDs")
        return server

    def management_cluster(self) -> ApiServer:
        # The garbage collector looks for new kinds only every 30 seconds, so they must be there when it starts.
        server = self.with_kinds("management", crds.KINDS)
        self.collect_garbage(server)
        return server

    def collect_garbage(self, server: ApiServer) -> None:
        flags = {
            "kubeconfig": server.kubeconfig(ADMIN),
            "controllers": "garbage-collector-controller",
            "leader-elect": "false",
            "bind-address": LOOPBACK,
            "secure-port": 0,
            "kube-api-qps": 500,
            "kube-api-burst": 500,
        }
        self._spawn("controller-manager", "kube-controller-manager", flags)

    def stop(self) -> None:
        for process in reversed(self.processes.values()):
            process.kill()  # A graceful stop takes seconds, and the data is thrown away anyway.
            process.wait()

    def _spawn(self, name: str, command: str, flags: dict[str, object]) -> None:
        arguments = [program(command), *(f"--{flag}={value}" for flag, value in flags.items())]
        # The process stays in pytest's process group, so that it ends when the test run is killed.
        with (self.directory / f"{name}.log").open("wb") as log:
            self.processes[name] = subprocess.Popen(
                arguments, cwd=self.directory, env=GO_RUNTIME, stdout=log, stderr=log
            )

    def _wait(self, condition: Callable[[], bool], what: str) -> None:
        def reached() -> bool:
            for name, process in self.processes.items():
                if process.poll() is not None:
                    raise RuntimeError(f"{name} ended:\n{(self.directory / f'{name}.log').read_text()[-2000:]}")
            return condition()

        processes.wait_until(reached, f"{what} (the logs are in {self.directory})")
