"""Objects that only CAPV's controller releases, and that would stay Terminating once its own objects are forced out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ....core.errors import Gone
from ....core.model import Resource
from ....domain.capi import names
from ....domain.capi.details import ObjectDetails
from ..client import api_types
from ..client.objects_api import KubernetesClient
from .objects import address_of, as_resource, remove_finalizer

_CAPV_FINALIZERS = {
    "Secret": "vspherecluster/infrastructure.cluster.x-k8s.io",
    "IPAddressClaim": "vspherevm.infrastructure.cluster.x-k8s.io/ip-claim-protection",
}


def release_leftovers(client: KubernetesClient, cluster: Resource, parts: Sequence[Resource]) -> list[str]:
    """Removes only CAPV's finalizer: the IPAM provider needs its own to give the address back to the pool."""
    uids, removed = {part.id for part in parts}, []
    for found in _candidates(client, cluster, parts):
        details = ObjectDetails.of(found)
        finalizer = _CAPV_FINALIZERS[details.kind]
        if finalizer in details.finalizers and not uids.isdisjoint(details.owners):
            with suppress(Gone):
                remove_finalizer(client, found, finalizer)
                if uids.issuperset(details.owners):
                    client.delete(*address_of(found), {"uid": found.id})
            removed.append(f"finalizer {finalizer} on {details.kind} {details.name}")
    return removed


def _candidates(client: KubernetesClient, cluster: Resource, parts: Sequence[Resource]) -> Iterator[Resource]:
    namespace, name = ObjectDetails.of(cluster).namespace, ObjectDetails.of(cluster).name
    if any(ObjectDetails.of(part).kind == "VSphereVM" for part in parts):
        for claim in client.listing(api_types.ADDRESS_CLAIM, namespace, f"{names.CLUSTER_LABEL}={name}", True):
            yield as_resource(names.PART, api_types.ADDRESS_CLAIM, claim)
    for part in parts:
        if ObjectDetails.of(part).kind == "VSphereCluster":
            identity = ((client.get(*address_of(part)) or {}).get("spec") or {}).get("identityRef") or {}
            if identity.get("kind") == "Secret" and (
                secret := client.get(api_types.SECRET, namespace, identity["name"], metadata_only=True)
            ):
                yield as_resource(names.PART, api_types.SECRET, secret)
