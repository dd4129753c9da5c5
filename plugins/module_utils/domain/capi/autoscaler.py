"""Chart values and manifests for the Cluster Autoscaler.

It runs in the management cluster, in its Cluster's namespace, and uses that Cluster's kubeconfig.
"""

from __future__ import annotations

from .fields import Object

REPOSITORY = "https://kubernetes.github.io/autoscaler"
IMAGE = "registry.k8s.io/autoscaling/cluster-autoscaler"

_READ = ["get", "list", "watch"]
_TEMPLATE_RULE = {"apiGroups": ["infrastructure.cluster.x-k8s.io"], "resources": ["*"], "verbs": _READ}
_SCALED = ["machinedeployments", "machinepools", "machinesets"]
_SCALING_RULE = {
    "apiGroups": ["cluster.x-k8s.io"],
    "resources": ["machines", *_SCALED, *(f"{resource}/scale" for resource in _SCALED)],
    "verbs": [*_READ, "update", "patch"],
}


def chart_values(name: str, namespace: str, cluster: str) -> Object:
    return {
        "fullnameOverride": name,
        "cloudProvider": "clusterapi",
        "autoDiscovery": {"clusterName": cluster, "namespace": namespace},
        "clusterAPIMode": "kubeconfig-incluster",
        "clusterAPIKubeconfigSecret": f"{cluster}-kubeconfig",
        "rbac": {"clusterScoped": False, "additionalRules": [_TEMPLATE_RULE]},
    }


def manifests(name: str, namespace: str, cluster: str, image: str, owners: list[Object]) -> list[Object]:
    """Returns the autoscaler's manifests.

    A ClusterResourceSet never removes what it applied, so `owners` makes Kubernetes delete them with the Cluster.
    """

    def document(api_version: str, kind: str, **body: object) -> Object:
        metadata = {"name": name, "namespace": namespace, **({"ownerReferences": owners} if owners else {})}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}

    container = {
        "name": "cluster-autoscaler",
        "image": image,
        "command": ["/cluster-autoscaler"],
        "args": [
            "--cloud-provider=clusterapi",
            "--kubeconfig=/workload/value",
            "--clusterapi-cloud-config-authoritative",
            f"--node-group-auto-discovery=clusterapi:namespace={namespace},clusterName={cluster}",
        ],
        "volumeMounts": [{"name": "workload", "mountPath": "/workload", "readOnly": True}],
    }
    labels, rbac = {"app.kubernetes.io/instance": name}, "rbac.authorization.k8s.io"
    volume = {"name": "workload", "secret": {"secretName": f"{cluster}-kubeconfig"}}
    pod = {"serviceAccountName": name, "containers": [container], "volumes": [volume]}
    template = {"metadata": {"labels": labels}, "spec": pod}
    return [
        document("v1", "ServiceAccount"),
        document(f"{rbac}/v1", "Role", rules=[_SCALING_RULE, _TEMPLATE_RULE]),
        document(
            f"{rbac}/v1",
            "RoleBinding",
            roleRef={"apiGroup": rbac, "kind": "Role", "name": name},
            subjects=[{"kind": "ServiceAccount", "name": name, "namespace": namespace}],
        ),
        document("apps/v1", "Deployment", spec={"selector": {"matchLabels": labels}, "template": template}),
    ]
