"""Puts our finalizer on Clusters and on the Secrets with their logins, and cleans up when a Cluster has gone."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from ...module_utils.core.errors import Gone
from ...module_utils.domain.capi.fields import Object, dig
from ...module_utils.domain.capi.names import TEARDOWN_FINALIZER
from ...module_utils.operations.cluster_login.identity import IdentityRef
from ...module_utils.operations.events.leases import CLUSTER_ANNOTATION, LEASE, UID_LABEL, RunHistory, is_held
from ...module_utils.operations.events.stages import is_deleting, opted_in
from ...module_utils.providers.kubernetes.client import api_types
from ...module_utils.providers.kubernetes.client.objects_api import KubernetesClient, Type

# On a Lease: the Secret in the Cluster's namespace that may have our finalizer. It is written before that finalizer
# and cleared after it, so that a restart can always find the Secret.
HELD_SECRET = "clusterops.io/held-secret"


def hold_cluster(client: KubernetesClient, cluster: Object) -> None:
    """The playbook removes the finalizer after a delete. Here it is removed only when the Cluster opts out."""
    _set_finalizer(client, api_types.CLUSTER, cluster, opted_in(cluster))


def tend_lease(client: KubernetesClient, lease: Object, cluster: Object | None, leases: Iterable[Object]) -> None:
    """Holds the Secret that the Lease names while the Cluster needs it, and deletes a Lease that is not needed."""
    metadata = lease["metadata"]
    namespace, _, name = metadata["annotations"][CLUSTER_ANNOTATION].partition("/")
    if not (cluster and opted_in(cluster)):
        if is_held(lease, client.context.request.now):
            return
        # The cache may be behind.
        cluster = client.get(api_types.CLUSTER, namespace, name)
        if not (cluster and cluster["metadata"]["uid"] == metadata["labels"][UID_LABEL] and opted_in(cluster)):
            cluster = None
    held, wanted = _held_secret(lease), _needed_secret(lease, cluster)
    if held and held != wanted:
        # Clear the note last. Two Leases may name one Secret, and the later of the two must release it.
        if not any(other is not lease and _holds(other, namespace, held) for other in leases):
            _hold_secret(client, namespace, held, False)
        _note_secret(client, lease, "")
    if wanted and held != wanted:
        _note_secret(client, lease, wanted)
    if not cluster:
        with suppress(Gone):
            unchanged = {"resourceVersion": metadata["resourceVersion"]}
            client.delete(LEASE, metadata["namespace"], metadata["name"], unchanged)


def hold_noted_secret(client: KubernetesClient, lease: Object) -> None:
    if name := _held_secret(lease):
        _hold_secret(client, lease["metadata"]["annotations"][CLUSTER_ANNOTATION].partition("/")[0], name, True)


def _needed_secret(lease: Object, cluster: Object | None) -> str:
    identity = RunHistory.of(lease).identity
    if not (cluster and identity):
        return ""
    # A foreground delete waits for the objects that the Cluster owns, and the Secret may be one of them.
    waits_only_for_those = is_deleting(cluster) and set(_finalizers(cluster)) <= {"foregroundDeletion"}
    return "" if waits_only_for_those else IdentityRef(*identity).own_secret


def _held_secret(lease: Object) -> str:
    return str(lease["metadata"]["annotations"].get(HELD_SECRET, ""))


def _holds(lease: Object, namespace: str, secret: str) -> bool:
    owner = lease["metadata"]["annotations"][CLUSTER_ANNOTATION]
    return _held_secret(lease) == secret and owner.partition("/")[0] == namespace


def _note_secret(client: KubernetesClient, lease: Object, secret: str) -> None:
    metadata = lease["metadata"]
    change = {"metadata": {"annotations": {HELD_SECRET: secret or None}}}
    client.patch(LEASE, metadata["namespace"], metadata["name"], change)
    metadata["annotations"][HELD_SECRET] = secret


def _hold_secret(client: KubernetesClient, namespace: str, name: str, wanted: bool) -> None:
    if secret := client.get(api_types.SECRET, namespace, name, metadata_only=True):
        _set_finalizer(client, api_types.SECRET, secret, wanted)


def _finalizers(thing: Object) -> list[str]:
    return dig(thing, "metadata.finalizers") or []


def _set_finalizer(client: KubernetesClient, type: Type, thing: Object, wanted: bool) -> None:
    metadata, finalizers = thing["metadata"], _finalizers(thing)
    # Kubernetes refuses a new finalizer on an object that is being deleted.
    if (TEARDOWN_FINALIZER in finalizers) == wanted or (wanted and is_deleting(thing)):
        return
    changed = (
        [*finalizers, TEARDOWN_FINALIZER] if wanted else [name for name in finalizers if name != TEARDOWN_FINALIZER]
    )
    change = {"metadata": {"resourceVersion": metadata["resourceVersion"], "finalizers": changed}}
    with suppress(Gone):
        client.patch(type, metadata["namespace"], metadata["name"], change)
