"""Runs Cluster API's core manager, CAPO and the OpenStack cloud controller, from programs that you supply."""

from __future__ import annotations

import base64
import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
import requests
import yaml

from tests.lab.kubernetes.api import ADMIN, ApiServer, Object
from tests.lab.kubernetes.control_plane import LOOPBACK
from tests.lab.openstack.project import Project
from tests.support import processes

PATHS = {
    "CAPI_MANAGER": "Cluster API's core manager",
    "CAPI_CONFIG": "the folder config/ of Cluster API's source",
    "CAPO_MANAGER": "the manager of Cluster API Provider OpenStack",
    "CAPO_CONFIG": "the folder config/ of its source",
    "CLOUD_CONTROLLER": "openstack-cloud-controller-manager",
}


def require_paths() -> None:
    missing = [f"  {name}: {what}" for name, what in PATHS.items() if not os.path.exists(os.environ.get(name, ""))]
    if missing:
        lines = ["These variables must each hold a path that exists (see docs/cluster-api.md):", *missing]
        raise SystemExit("\n".join(lines))


def post(api: ApiServer, plural: str, document: Object) -> Object:
    """Creates an object of any type."""
    namespace = document["metadata"].get("namespace")
    url = f"{api.url}/apis/{document['apiVersion']}/{f'namespaces/{namespace}/' if namespace else ''}{plural}"
    reply = api.session.post(url, json=document, timeout=60)
    assert reply.ok, reply.text
    return reply.json()


def define(api: ApiServer, group: str, version: str, kind: str) -> None:
    """A CRD with no schema, for a type that the managers watch or create but whose controller does not run."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": f"{kind.lower()}s"},
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
    }
    metadata = {"labels": {"cluster.x-k8s.io/v1beta2": version}}
    api.create("CustomResourceDefinition", None, f"{kind.lower()}s.{group}", metadata, spec=spec)


class Manager:
    """One controller-runtime manager, with its own CRDs and webhooks."""

    def __init__(self, prefix: str, api: ApiServer, folder: Path) -> None:
        self.prefix, self.api, self.folder = prefix, api, folder
        self.config = Path(os.environ[f"{prefix}_CONFIG"])
        self.port, self.log = processes.free_port(), folder / f"{prefix.lower()}.log"

    def _client_config(self, path: str) -> Object:
        authority = base64.b64encode(self.api.ca_file.read_bytes()).decode()
        return {"url": f"https://{LOOPBACK}:{self.port}{path}", "caBundle": authority}

    def install(self, crd_labels: dict[str, str]) -> None:
        for file in sorted(self.config.glob("crd/bases/*.yaml")):
            crd = yaml.load(file.read_text(), yaml.CSafeLoader)
            crd["metadata"]["labels"] = crd_labels
            if len(crd["spec"]["versions"]) > 1:
                webhook = {"conversionReviewVersions": ["v1"], "clientConfig": self._client_config("/convert")}
                crd["spec"]["conversion"] = {"strategy": "Webhook", "webhook": webhook}
            post(self.api, "customresourcedefinitions", crd)
        for document in yaml.safe_load_all((self.config / "webhook/manifests.yaml").read_text()):
            document["metadata"]["name"] = self.prefix.lower()
            for webhook in document["webhooks"]:
                webhook["clientConfig"] = self._client_config(webhook["clientConfig"]["service"]["path"])
            post(self.api, f"{document['kind'].lower()}s", document)

    @contextlib.contextmanager
    def running(self, *flags: str) -> Iterator[None]:
        for source, target in (("server.pem", "tls.crt"), ("server.key", "tls.key")):
            shutil.copy(self.folder / source, self.folder / target)
        health = f"{LOOPBACK}:{processes.free_port()}"
        argv = [os.environ[f"{self.prefix}_MANAGER"], f"--webhook-port={self.port}", f"--health-addr={health}"]
        argv += [f"--webhook-cert-dir={self.folder}", "--diagnostics-address=0", "--v=2", *flags]

        def ready() -> bool:
            with contextlib.suppress(requests.ConnectionError):
                return self.api.session.get(f"http://{health}/readyz", headers={"Authorization": None}, timeout=10).ok
            return False

        with processes.running(argv, self.log, ready, {"KUBECONFIG": self.api.kubeconfig(ADMIN)}):
            if f"0100007F:{self.port:04X}" not in Path("/proc/net/tcp").read_text():
                pytest.fail(f"{argv[0]} serves its webhooks beyond {LOOPBACK}. See docs/cluster-api.md.", pytrace=False)
            yield


@contextlib.contextmanager
def cloud_controller(workload: ApiServer, project: Project, name: str, folder: Path) -> Iterator[None]:
    """Runs only its Service controller."""
    auth = project.cloud_entry["auth"]
    settings = {
        "Global": {
            "auth-url": auth["auth_url"],
            "username": auth["username"],
            "password": auth["password"],
            "tenant-id": project.id,
            "domain-name": "Default",
        },
        # The default order goes on to the metadata service's link-local address.
        "Metadata": {"search-order": "configDrive"},
        "LoadBalancer": {"lb-provider": "lab", "manage-security-groups": "true", "create-monitor": "true"},
    }
    sections = (f"[{title}]\n" + "".join(f'{k}="{v}"\n' for k, v in each.items()) for title, each in settings.items())
    (folder / "cloud.conf").write_text("".join(sections))
    argv = [os.environ["CLOUD_CONTROLLER"], "--cloud-provider=openstack", f"--cloud-config={folder / 'cloud.conf'}"]
    argv += [f"--cluster-name={name}", f"--kubeconfig={workload.kubeconfig(ADMIN)}", "--controllers=service"]
    argv += ["--leader-elect=false", f"--bind-address={LOOPBACK}", "--secure-port=0", "--webhook-secure-port=0"]
    with processes.running(argv, folder / "cloud-controller.log", lambda: True, {}):
        yield
