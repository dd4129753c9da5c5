"""The clusters that earlier makers have found, indexed so that a maker need not scan them for each resource."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from ..cluster import Cluster

Index = Mapping[str, list[Cluster]]


class KnownClusters(dict[str, Cluster]):
    """Clusters by key. Do not modify it, because its indexes are cached. An index returns [] for an unknown name."""

    @cached_property
    def by_id(self) -> Index:
        return self._index(lambda cluster: [cluster.id])

    @cached_property
    def by_alias(self) -> Index:
        return self._index(lambda cluster: cluster.known_as)

    @cached_property
    def by_capi_name(self) -> Index:
        return self._index(lambda cluster: cluster.capi_names)

    @cached_property
    def by_joined_name(self) -> Index:
        """By `<namespace>-<name>`, as Cluster API joins them. A cluster with a derived id joins them in its own way."""
        return self._index(lambda c: [f"{c.namespace}-{c.name}"] if c.namespace and not c.derived_id else [])

    def _index(self, texts_of: Callable[[Cluster], Iterable[str]]) -> Index:
        index = defaultdict(list)
        for cluster in self.values():
            for text in texts_of(cluster):
                index[text].append(cluster)
        return index
