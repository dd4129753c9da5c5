"""Cluster objects of a management cluster, and the cloud resources that their controllers have recorded."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core.cluster import Cluster
from ...core.model import Resource
from ...core.ownership.findings import Caveat, Claim, Finding, Keep, MakerInput, UserProvided
from ...core.ownership.known_clusters import KnownClusters
from ...core.text import some
from ...domain.capi import hooks, names
from ...domain.capi.details import ObjectDetails
from ...domain.capi.footprint import Footprint, addresses, footprints, infrastructure_of
from ...domain.installer_text import installer_text
from .namesakes import recorded_namesakes


def identity(namespace: str, name: str, known: KnownClusters, infrastructure: str = "") -> Cluster:
    """Returns the cluster that a Cluster object stands for. Magnum and OpenShift know theirs by another name."""
    for cluster in known.by_capi_name[f"{namespace}-{name}"]:
        if cluster.id:
            return cluster
    # CAPV's older templates gave the CSI driver this cluster id.
    aliases = frozenset({f"{namespace}/{name}"} if infrastructure == "VSphereCluster" else ())
    return Cluster(name, namespace, maker="capo" if infrastructure == "OpenStackCluster" else "capi", aliases=aliases)


def identity_of(cluster: Resource, known: KnownClusters) -> Cluster:
    details = ObjectDetails.of(cluster)
    found = identity(details.namespace, details.name, known, details.infrastructure_kind)
    return found if found.id else replace(found, via=(cluster.ref,))


def cluster_objects(maker_input: MakerInput) -> Iterator[Finding]:
    yield from recorded_namesakes(maker_input)
    by_address = addresses(maker_input.graph)
    for footprint in footprints(maker_input.graph):
        record = footprint.cluster
        cluster = identity_of(record, maker_input.known)
        yield Claim(record.ref, cluster, "the Cluster object")
        for part in footprint.parts:
            yield Claim(part.ref, cluster, f"a part of Cluster {record.name}")
        for ref, evidence in footprint.made.items():
            yield Claim(ref, cluster, evidence, via=(record.ref,), by_id=True)
        for pin in footprint.pins:
            yield UserProvided(by_address[pin.address], f"{pin.infrastructure.name} uses it", cluster=cluster)
        yield from _user_provided(footprint, cluster, maker_input)
        if waiting := hooks.pending(record, footprint.parts):
            yield Caveat(f"No machine of Cluster {record.name} goes while it waits for {some(waiting, 3)}.", record.ref)
        infrastructure = infrastructure_of(record)
        if infrastructure and infrastructure not in names.CLOUDS:
            text = f"Cluster {record.name} runs on a {infrastructure}: only its controllers delete that infrastructure."
            yield Caveat(text, record.ref)


def _user_provided(footprint: Footprint, cluster: Cluster, maker_input: MakerInput) -> Iterator[Finding]:
    full_name = ObjectDetails.of(footprint.cluster).cloud_name
    for ref, evidence in footprint.user_provided.items():
        yield UserProvided(ref, evidence, cluster=cluster)
        resource = maker_input.graph.get(ref)
        # CAPO's description on this resource names the cluster, and only the spec shows that the user provided it.
        # Remember that, because the spec is deleted with the Cluster.
        if resource and any(text.endswith(full_name) for text in (resource.name, installer_text(resource))):
            yield Keep(ref, evidence, remember=True)
