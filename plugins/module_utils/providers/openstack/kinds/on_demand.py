"""Kinds that few clusters have, in services that many members may not use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ....core.discovery.capabilities import ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.errors import Forbidden
from ....core.model import Resource
from .rest import RestKind


class OnDemandKind(RestKind, ListsForCluster):
    """Not listed for a fleet. For one cluster it is, whatever the maker: it may be all that a killed run has left."""

    def list(self) -> Iterable[Resource]:
        return ()

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        return ()

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        if discovery.cluster is None and not discovery.cluster_resources.owned:
            return ()
        if self.client.visiting:
            raise Forbidden(f"{self.service} shows only the login's own project; log in to that project")
        return [*self.resources(self.records())]
