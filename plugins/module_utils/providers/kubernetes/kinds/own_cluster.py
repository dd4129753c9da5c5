"""Which Cluster object, if any, describes the management cluster itself."""

from __future__ import annotations

from collections.abc import Sequence
from urllib.parse import urlsplit

from ....core.errors import Forbidden
from ....domain.capi import names
from ....domain.capi.fields import Object, dig
from ..client import api_types
from ..client.objects_api import KubernetesClient


class OwnCluster:
    def __init__(self, client: KubernetesClient, namespace: str) -> None:
        self.client, self.namespace = client, namespace
        self._nodes: list[Object] | None = None

    def among(self, clusters: Sequence[Object]) -> dict[str, str]:
        """Returns the UIDs of the Clusters that describe the management cluster, each with the evidence."""
        nodes = self._node_annotations() if clusters else []
        owners = {(node.get("cluster.x-k8s.io/cluster-namespace"), node.get(names.CLUSTER_LABEL)) for node in nodes}
        server = urlsplit(self.client.settings.url)
        found = {}
        for cluster in clusters:
            metadata, endpoint = cluster["metadata"], dig(cluster, "spec.controlPlaneEndpoint") or {}
            if (metadata["namespace"], metadata["name"]) in owners:
                found[metadata["uid"]] = "the management cluster's nodes are its machines"
            elif (endpoint.get("host"), endpoint.get("port")) == (server.hostname, server.port or 443):
                found[metadata["uid"]] = "its endpoint is the management cluster's"
        # Guess from the namespace only when no Node was seen. Nodes that name no Cluster mean a bootstrap cluster,
        # which has no Cluster object.
        residents = [cluster["metadata"] for cluster in clusters if cluster["metadata"]["namespace"] == self.namespace]
        if not found and not nodes and len(residents) == 1:
            found[residents[0]["uid"]] = "it is the only Cluster in management_namespace"
        return found

    def _node_annotations(self) -> list[Object]:
        if self._nodes is None:
            try:
                nodes = list(self.client.listing(api_types.NODE, metadata_only=True))
            except Forbidden:
                nodes = []
            self._nodes = [dig(node, "metadata.annotations") or {} for node in nodes]
        return self._nodes
