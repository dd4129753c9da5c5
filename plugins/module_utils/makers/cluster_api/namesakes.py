"""Keeps a cluster apart from another with the same marks, after its OpenStackCluster or its Cluster has gone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core.ownership.findings import Claim, Finding, MakerInput, Suffix
from ...domain.capi.footprint import footprints
from ...domain.capi.namesakes import records


def recorded_namesakes(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    stored = [each for each in records(graph) if each[1].cluster.name == maker_input.request.name]
    made = {ref for footprint in (footprints(graph) if stored else ()) for ref in footprint.made}
    for config_map, record in stored:
        theirs = {ref: suffix for ref, suffix in record.theirs.items() if ref in graph}
        # The record is out of date once the other cluster has gone, or has been moved to this management cluster.
        if not theirs or not made.isdisjoint(theirs):
            continue
        # A tenant can write such a ConfigMap too, so it only sorts resources that have the cluster's marks anyway.
        yield from (Suffix(ref, suffix) for ref, suffix in theirs.items())
        cluster = replace(record.cluster, maker="capo")
        # The record stands in for the OpenStackCluster's status, so the name goes on meaning this cluster.
        yield Claim(config_map.ref, cluster, "the cluster's record", via=(config_map.ref,), by_id=True)
