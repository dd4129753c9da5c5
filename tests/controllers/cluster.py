"""A cluster that the real controllers build in the OpenStack lab."""

from __future__ import annotations

import contextlib
import json
import secrets
from typing import Any

from tests.controllers.managers import post
from tests.lab.kubernetes.api import ApiServer, Object, api_version
from tests.lab.kubernetes.capo import CONTROL_PLANE
from tests.lab.openstack.project import Project
from tests.lab.openstack.proxy import CloudProxy
from tests.support.processes import wait_until

IDENTITY = {"name": "cloud", "cloudName": "lab"}
MACHINE = {"flavor": "small", "image": {"filter": {"name": "lab-image"}}}
INFRASTRUCTURE = {"identityRef": IDENTITY, "managedSubnets": [{"cidr": "10.6.0.0/24"}], "managedSecurityGroups": {}}
LOAD_BALANCER = {"apiServerLoadBalancer": {"enabled": True, "provider": "lab"}}


class RealCluster:
    """No kubeconfig Secret is made for it, so Cluster API never tries to reach the cluster's own address."""

    def __init__(self, api: ApiServer, project: Project) -> None:
        self.api, self.project, self.namespace = api, project, f"team-{secrets.token_hex(3)}"
        self.options = {"management_kubeconfig": api.kubeconfig(), "openstack_cloud": project.cloud_name}
        self.options |= {"cluster_name": "elm", "cluster_namespace": self.namespace}
        self.cluster: Object = {}
        self.proxies = contextlib.ExitStack()
        api.create("Namespace", None, self.namespace)
        api.create("Secret", self.namespace, "bootstrap", stringData={"value": "#cloud-config"})
        if not api.list("Node"):
            api.create("Node", None, "management-0")

    def log_in(self, user: Project) -> None:
        """CAPO waits for an attached address to be ACTIVE. The lab has no agent to report that, so a proxy does."""

        def activate(reply: Object) -> None:
            reply["floatingip"]["status"] = "ACTIVE" if reply["floatingip"]["port_id"] else "DOWN"

        proxy = self.proxies.enter_context(CloudProxy(user))
        proxy.on("neutron", "GET", r"/floatingips/[0-9a-f-]+$").edit_json(activate)
        clouds = json.dumps({"clouds": {"lab": proxy.cloud_entry}})
        self.api.create("Secret", self.namespace, "cloud", stringData={"clouds.yaml": clouds})

    def _spec(self, more: Object) -> Object:
        return {**INFRASTRUCTURE, "externalNetwork": {"id": self.project.cloud.public_network_id}, **more}

    def create(self, **spec: Any) -> None:
        self.api.create("OpenStackCluster", self.namespace, "elm", spec=self._spec(spec))
        reference = {"infrastructureRef": _reference("OpenStackCluster", "elm")}
        self.cluster = self.api.create("Cluster", self.namespace, "elm", spec=reference)
        self._wait_until_ready()

    def create_from_class(self, labels: dict[str, str], **spec: Any) -> None:
        templates = {
            "infrastructure": (api_version("OpenStackCluster"), "OpenStackClusterTemplate", self._spec(spec)),
            "controlPlane": ("controlplane.cluster.x-k8s.io/v1beta2", "IdleControlPlaneTemplate", {"idle": True}),
        }
        metadata, references = {"name": "plain", "namespace": self.namespace}, {}
        for field, (version, kind, body) in templates.items():
            document = {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": {"template": {"spec": body}}}
            post(self.api, f"{kind.lower()}s", document)
            references[field] = {"templateRef": {"apiVersion": version, "kind": kind, "name": "plain"}}
        document = {"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "ClusterClass", "metadata": metadata}
        post(self.api, "clusterclasses", document | {"spec": references})
        topology = {"topology": {"class": "plain", "version": "v1.34.0"}}
        self.cluster = self.api.create("Cluster", self.namespace, "elm", {"labels": labels}, spec=topology)
        self._wait_until_ready()

    def _wait_until_ready(self) -> None:
        wait_until(lambda: self.infrastructure.get("status", {}).get("ready"), "CAPO to build the network")

    def add_machine(self, name: str, control_plane: bool = False, **spec: Any) -> Object:
        """Returns the OpenStackMachine, once that is ready."""
        self.api.create("OpenStackMachine", self.namespace, name, spec=MACHINE | spec)
        body = {"clusterName": "elm", "bootstrap": {"dataSecretName": "bootstrap"}}
        body["infrastructureRef"] = _reference("OpenStackMachine", name)
        self.api.create(
            "Machine", self.namespace, name, {"labels": {CONTROL_PLANE: ""} if control_plane else {}}, spec=body
        )
        wait_until(lambda: self.get("OpenStackMachine", name).get("status", {}).get("ready"), f"CAPO to boot {name}")
        return self.get("OpenStackMachine", name)

    def get(self, kind: str, name: str) -> Object:
        return self.api.get(kind, self.namespace, name) or {}

    @property
    def infrastructure(self) -> Object:
        return next(iter(self.api.list("OpenStackCluster", self.namespace)), {})

    @property
    def objects(self) -> list[str]:
        kinds = ("Cluster", "Machine", "OpenStackCluster", "OpenStackMachine", "OpenStackServer")
        return [kind for kind in kinds if self.api.list(kind, self.namespace)]


def _reference(kind: str, name: str) -> Object:
    return {"apiVersion": api_version(kind), "kind": kind, "name": name}
