"""Works out which cluster released each address. The mark cluster-released may hold only a name."""

from __future__ import annotations

from collections.abc import Collection
from urllib.parse import unquote

from ...core import marks
from ...core.cluster import Cluster, escape, has_namesake
from ...core.model import Ref, Resource
from ...core.ownership.evidence import Evidence
from ...core.request import Request
from ...makers.capo.names import described_cluster


class ReleasedAddresses:
    def __init__(self, evidence: Evidence, request: Request) -> None:
        self._evidence, self._request = evidence, request
        self._values = {ref: found for ref, found in evidence.released.items() if not evidence.graph[ref].outsider}
        # The cluster of each address whose marks show more than a name.
        self.exact = {ref: cluster for ref in self._values if (cluster := self._cluster_of(evidence.graph[ref]))}

    def _cluster_of(self, address: Resource) -> Cluster | None:
        values = set(self._values[address.ref])
        for key in (*marks.values(address, marks.RELEASED_BY), *sorted(values)):
            cluster = self._parsed(key)
            # A cluster-released-by mark that does not fit cluster-released is left from an earlier release.
            if cluster.key != escape(cluster.name) and values & marks.released_values(cluster):
                return cluster
        # Cluster API's description holds `<namespace>-<name>`. Under OpenShift, that name is the cluster's id.
        name, described = self._request.name, described_cluster(address)
        is_id = any(cluster.id == name for cluster in self._evidence.clusters.values())
        if escape(name) in values and described.endswith(f"-{name}") and not is_id:
            return Cluster(name, described.removesuffix(f"-{name}"), maker="capo")
        return None

    def _parsed(self, key: str) -> Cluster:
        """A key that was shortened to fit a tag can be read only if it is the requested cluster's."""
        wanted = self._request.wanted
        return wanted if "~" in key and key in marks.released_values(wanted) else Cluster.from_key(key)

    def named(self) -> list[Cluster]:
        """The clusters of the requested name or id that released an address. Nothing else may be left of them."""
        return [cluster for cluster in self.exact.values() if self._request.name in (cluster.name, cluster.id)]

    def others(self) -> list[Cluster]:
        """The clusters of other names that released an address."""
        bare = (
            Cluster(unquote(each)) for ref, found in self._values.items() if ref not in self.exact for each in found
        )
        return [each for each in (*self.exact.values(), *bare) if each.name and each.name != self._request.name]

    def of(self, cluster: Cluster, clusters: Collection[Cluster]) -> dict[Ref, str]:
        """The addresses that the cluster may have released, each with why that is unproven, or an empty string."""
        fitting, names = marks.released_values(cluster), marks.spellings(escape(cluster.name))
        found = {}
        for ref, values in self._values.items():
            if exact := self.exact.get(ref):
                if exact.key == cluster.key:
                    found[ref] = ""
                elif exact.marked_key == cluster.marked_key:
                    found[ref] = f"two clusters had these marks; to purge it, set cluster_key={exact.key}"
            elif fitting.intersection(values):
                is_shared = names.issuperset(fitting.intersection(values)) and has_namesake(cluster, clusters)
                found[ref] = "its mark holds only a name, and another cluster has that name too" if is_shared else ""
        for ref in found:
            owners = marks.values(self._evidence.graph[ref], marks.OWNER)
            if others := [owner for owner in owners if owner not in fitting]:
                found[ref] = f"it is also marked {marks.OWNER}={others[0]}"
        return found
