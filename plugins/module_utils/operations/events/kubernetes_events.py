"""Writes Kubernetes Events on a Cluster, where `kubectl describe cluster` shows them."""

from __future__ import annotations

from ...domain.capi.fields import Object
from ...providers.kubernetes.client.objects_api import KubernetesClient, Type

EVENT = Type("", "events", "Event")
LONGEST_MESSAGE = 1024


def write_event(client: KubernetesClient, cluster: Object, reason: str, message: str, warning: bool) -> None:
    """A Cluster has one Event for each reason. A repeat raises its count, so that retries cannot flood the list."""
    metadata, now = cluster["metadata"], client.context.request.now.strftime("%Y-%m-%dT%H:%M:%SZ")
    namespace, name = metadata["namespace"], f"{metadata['uid']}.{reason.lower()}"
    if len(message) > LONGEST_MESSAGE:
        message = f"{message[: LONGEST_MESSAGE - 3]}..."
    if earlier := client.get(EVENT, namespace, name):
        change = {"message": message, "lastTimestamp": now, "count": earlier.get("count", 0) + 1}
        client.patch(EVENT, namespace, name, change)
        return
    subject = {key: metadata[key] for key in ("namespace", "name", "uid")}
    event = {
        "metadata": {"namespace": namespace, "name": name},
        "involvedObject": {"apiVersion": cluster["apiVersion"], "kind": "Cluster", **subject},
        "type": "Warning" if warning else "Normal",
        "reason": reason,
        "message": message,
        "source": {"component": "clusterops-teardown"},
        "count": 1,
        "firstTimestamp": now,
        "lastTimestamp": now,
    }
    client.create(EVENT, event)
