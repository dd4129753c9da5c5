"""The base for kinds that few clusters have, in services that a project member often may not use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ....core.discovery.capabilities import ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.model import Resource
from .rest import RestKind


class OnDemandKind(RestKind, ListsForCluster):
    """Listed when one cluster is examined, but not for a fleet listing.

    It is listed whichever installer made the cluster, because it may be all that a killed run left behind.
    """

    def list(self) -> Iterable[Resource]:
        return ()

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        return ()

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        if discovery.cluster is None and not discovery.cluster_resources.owned:
            return ()
        return [*self.resources(self.records())]
