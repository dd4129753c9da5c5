"""A record of the cloud resources that have a Cluster's marks but are another cluster's (docs/safety.md, rule 2).

Only the OpenStackCluster's status tells the two apart, and it goes with the Cluster. So the record is a ConfigMap that
outlives both.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ...core import marks
from ...core.cluster import Cluster
from ...core.discovery.discover import Discovery
from ...core.model import Ref, Resource, Role
from ...core.resource_graph import ResourceGraph
from . import names
from .fields import Object

LABEL = "clusterops.io/namesakes"
_OURS, _THEIRS = "clusterops.io/cluster-key", "clusterops.io/other-clusters"
# Whatever else a cluster owns is connected to one of these.
_RECORDED_ROLES = (Role.NETWORK, Role.ROUTER, Role.FIREWALL, Role.LOAD_BALANCER, Role.NODE)


class NamesakeRecord(NamedTuple):
    cluster: Cluster
    # Each resource of another cluster, with that cluster's Cluster.suffix.
    theirs: Mapping[Ref, str]

    @classmethod
    def read(cls, config_map: Resource) -> NamesakeRecord:
        lines = (line.split() for line in config_map.seen_metadata.get(_THEIRS, "").splitlines())
        theirs = {Ref(words[0], words[1]): words[2] for words in lines if len(words) == 3}
        return cls(Cluster.from_key(config_map.seen_metadata.get(_OURS, "")), theirs)

    @classmethod
    def still_to_write(cls, discovery: Discovery) -> NamesakeRecord | None:
        """None if the cluster has no namesake, or the stored record says it all."""
        suffixes = {other.key: other.suffix for other in discovery.other_namesakes}
        theirs = {
            ref: suffixes[proof.cluster]
            for ref, proof in discovery.ownership.owners.items()
            if proof.cluster in suffixes and discovery.graph.role(ref) in _RECORDED_ROLES
        }
        if not (theirs and discovery.cluster):
            return None
        key = discovery.cluster.marked_key
        stored = {ref for _, each in records(discovery.graph) if each.cluster.marked_key == key for ref in each.theirs}
        return None if stored >= theirs.keys() else cls(discovery.cluster, theirs)

    def metadata(self, namespace: str) -> Object:
        lines = sorted(f"{ref.kind} {ref.id} {suffix}" for ref, suffix in self.theirs.items())
        return {
            "name": f"cluster-namesakes-{marks.name_hash('', self.cluster.marked_key)}",
            "namespace": namespace,
            "labels": {LABEL: "true"},
            "annotations": {_OURS: self.cluster.key, _THEIRS: "\n".join(lines)},
        }


def records(graph: ResourceGraph) -> list[tuple[Resource, NamesakeRecord]]:
    return [(part, NamesakeRecord.read(part)) for part in graph.of_kind(names.PART) if _OURS in part.seen_metadata]
