"""Builds Cluster API objects as the real tools write them, in namespaces that belong to one test."""

from __future__ import annotations

import secrets
from typing import Any

from tests.lab.kubernetes.api import ApiServer, Object, owner_reference
from tests.lab.kubernetes.controller import CLUSTER_LABEL, FINALIZERS, Controller

UUID_ANNOTATION = "caren.nutanix.com/cluster-uuid"


class Management:
    def __init__(self, server: ApiServer) -> None:
        self.api = server
        self.controller = Controller(server)
        self.namespaces: list[str] = []
        self.namespace = self.new_namespace("mgmt")
        self.itself = self.cluster(self.namespace, "hub")

    @property
    def options(self) -> dict[str, Any]:
        return {"management_kubeconfig": self.api.kubeconfig(), "management_namespace": self.namespace}

    def new_namespace(self, stem: str = "team") -> str:
        name = f"{stem}{secrets.token_hex(3)}"
        self.api.create("Namespace", None, name)
        self.namespaces.append(name)
        return name

    def writes(self) -> list[tuple[str, str, str]]:
        return self.api.writes(tuple(self.namespaces))

    def exists(self, thing: Object) -> bool:
        return self.api.reread(thing) is not None

    def untouched(self, thing: Object) -> bool:
        return self.api.reread(thing) == thing

    def make(self, kind: str, namespace: str, name: str, metadata: Object | None = None, **body: Any) -> Object:
        finalizers = [FINALIZERS[kind]] if kind in FINALIZERS else []
        return self.api.create(kind, namespace, name, {"finalizers": finalizers, **(metadata or {})}, **body)

    def cluster(self, namespace: str, name: str, annotations: Object | None = None, **spec: Any) -> Object:
        metadata = {"labels": {CLUSTER_LABEL: name}, "annotations": annotations or {}}
        return self.make("Cluster", namespace, name, metadata, spec=spec)

    def part(self, cluster: Object, kind: str, name: str, owner: Object | None = None, **body: Any) -> Object:
        metadata = {
            "labels": {CLUSTER_LABEL: cluster["metadata"]["name"]},
            "ownerReferences": [owner_reference(owner or cluster)],
        }
        return self.make(kind, cluster["metadata"]["namespace"], name, metadata, **body)

    def infrastructure(self, cluster: Object, kind: str, name: str, **body: Any) -> Object:
        part = self.part(cluster, kind, name, **body)
        reference = {"apiVersion": part["apiVersion"], "kind": kind, "name": name}
        cluster.update(self.api.patch(cluster, {"spec": {"infrastructureRef": reference}}) or {})
        return part

    def hold(self, cluster: Object) -> None:
        """Adds our own finalizer, as the event source does to a Cluster that opts in."""
        finalizers = [*cluster["metadata"]["finalizers"], "clusterops.io/teardown"]
        self.api.patch(cluster, {"metadata": {"finalizers": finalizers}})

    def extension(self, handler: str, **spec: Any) -> Object:
        """An ExtensionConfig in which Cluster API has discovered one BeforeClusterDelete handler."""
        name = f"extension-{secrets.token_hex(3)}"
        handlers = [{"name": f"{handler}.{name}", "requestHook": {"hook": "BeforeClusterDelete"}}]
        return self.api.create("ExtensionConfig", None, name, spec=spec, status={"handlers": handlers})

    def helm_autoscaler(self, name: str, serves: str, metadata: Object | None = None) -> Object:
        """Creates Nutanix's HelmChartProxy.

        It selects the management cluster, and installs into the namespace `serves`.
        """
        spec = {
            "clusterSelector": {"matchLabels": {CLUSTER_LABEL: "hub"}},
            "chartName": "cluster-autoscaler",
            "namespace": serves,
            "releaseName": name,
        }
        return self.make("HelmChartProxy", self.namespace, name, metadata, spec=spec)

    def release(self, proxy: Object, target: str = "hub") -> Object:
        labels = {
            CLUSTER_LABEL: target,
            "helmreleaseproxy.addons.cluster.x-k8s.io/helmchartproxy-name": proxy["metadata"]["name"],
        }
        namespace = proxy["metadata"]["namespace"]
        metadata = {"labels": labels, "ownerReferences": [owner_reference(proxy)]}
        name = f"{proxy['spec']['chartName']}-{target}-{secrets.token_hex(3)}"
        spec = {"clusterRef": {"name": target, "namespace": namespace}, "namespace": proxy["spec"].get("namespace")}
        return self.make("HelmReleaseProxy", namespace, name, metadata, spec=spec)

    def resource_set_autoscaler(self, name: str, serves: str) -> tuple[Object, Object]:
        """Creates Nutanix's ClusterResourceSet, and its ConfigMap in the workload Cluster's namespace."""
        spec = {
            "clusterSelector": {"matchLabels": {CLUSTER_LABEL: "hub"}},
            "resources": [{"kind": "ConfigMap", "name": name}],
        }
        manifests = self.make("ConfigMap", serves, name, data={"cluster-autoscaler.yaml": "kind: Deployment"})
        return self.make("ClusterResourceSet", self.namespace, name, spec=spec), manifests

    def grant(self, namespace: str | None, verbs: list[str], resources: list[str]) -> None:
        """Give the user `limited` these rights, in one namespace or everywhere."""
        role, name = "Role" if namespace else "ClusterRole", f"limited-{secrets.token_hex(3)}"
        self.api.create(role, namespace, name, rules=[{"apiGroups": ["*"], "verbs": verbs, "resources": resources}])
        reference = {"apiGroup": "rbac.authorization.k8s.io", "kind": role, "name": name}
        subjects = [{"kind": "User", "name": "limited"}]
        self.api.create(f"{role}Binding", namespace, name, roleRef=reference, subjects=subjects)
