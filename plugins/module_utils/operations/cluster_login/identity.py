"""Finds the Secret that holds a Cluster's OpenStack login, by the rules of Cluster API Provider OpenStack."""

from __future__ import annotations

import base64
from typing import NamedTuple

from ...core.errors import Refusal, misconfigured
from ...core.text import clean
from ...domain.capi.fields import Object, dig, selects
from ...providers.kubernetes.client import api_types
from ...providers.kubernetes.client.objects_api import KubernetesClient


class IdentityRef(NamedTuple):
    """An OpenStackCluster's spec.identityRef."""

    type: str
    name: str
    cloud_name: str
    region: str

    @property
    def own_secret(self) -> str:
        """The name of the Secret in the Cluster's namespace, or an empty string for a ClusterIdentity."""
        return self.name if self.type == "Secret" else ""


def runs_on_openstack(cluster: Object) -> bool:
    return bool(dig(cluster, "spec.infrastructureRef.kind") == api_types.OPENSTACK_CLUSTER.kind)


def identity_ref(client: KubernetesClient, cluster: Object) -> IdentityRef | None:
    """Returns None when the Cluster has no OpenStackCluster, or that has no identityRef."""
    if not runs_on_openstack(cluster):
        return None
    # The reference may name a namespace, but following it would let a tenant borrow another tenant's login.
    namespace, name = cluster["metadata"]["namespace"], clean(dig(cluster, "spec.infrastructureRef.name"))
    spec = dig(client.get(api_types.OPENSTACK_CLUSTER, namespace, name), "spec") if name else None
    if not (name := clean(dig(spec, "identityRef.name"))):
        return None
    # Before v1beta1, cloudName was beside identityRef.
    cloud_name = dig(spec, "identityRef.cloudName") or dig(spec, "cloudName")
    kind, region = dig(spec, "identityRef.type") or "Secret", dig(spec, "identityRef.region")
    return IdentityRef(clean(kind), name, clean(cloud_name), clean(region))


def secret_of(client: KubernetesClient, namespace: str, reference: IdentityRef) -> tuple[str, str]:
    """Returns the namespace and name of the Secret, if a Cluster in `namespace` may use it."""
    if reference.own_secret:
        return namespace, reference.own_secret
    if reference.type != "ClusterIdentity":
        raise misconfigured(f"identityRef has the unknown type '{reference.type}'", "Use Secret or ClusterIdentity.")
    what = f"OpenStackClusterIdentity {reference.name}"
    spec = dig(client.get(api_types.OPENSTACK_IDENTITY, "", reference.name), "spec")
    if not (dig(spec, "secretRef.namespace") and dig(spec, "secretRef.name")):
        raise misconfigured(f"{what} does not exist, or names no Secret", "Create it again.")
    if selector := spec.get("namespaceSelector"):
        labels = dig(client.get(api_types.NAMESPACE, "", namespace), "metadata.labels") or {}
        if not selects(selector, labels):
            raise Refusal(
                f"Namespace {namespace} is not allowed to use {what}.", "Check that identity's namespaceSelector."
            )
    return spec["secretRef"]["namespace"], spec["secretRef"]["name"]


def secret_data(client: KubernetesClient, namespace: str, name: str) -> dict[str, bytes] | None:
    secret = client.get(api_types.SECRET, namespace, name)
    return secret and {key: base64.b64decode(value or "") for key, value in (secret.get("data") or {}).items()}
