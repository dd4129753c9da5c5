"""Finds the owner of add-ons in the management cluster: ours, and Nutanix's Cluster Autoscaler.

Their selector and owner reference point at the management cluster, so neither names the workload cluster that they
serve.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import LinkType, Resource
from ...core.ownership.findings import Claim, Finding, MakerInput, NameMatch, OwnedViaParent, Unproven
from ...domain.capi import names
from ...domain.capi.details import ObjectDetails
from .capv import capv_resource_sets
from .clusters import identity, identity_of

UUID_ANNOTATION = "caren.nutanix.com/cluster-uuid"
_BY_NAME = re.compile(rf"{names.AUTOSCALER}-(.+)")
_BY_UUID = re.compile(r"ca-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_NAME_IN_VALUES = re.compile(r"""^[ \t]*clusterName:[ \t]*["']?([a-z0-9.-]+)["']?[ \t]*$""", re.MULTILINE)


def cluster_addons(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    yield from capv_resource_sets(maker_input)
    for addon in (*graph.of_kind(names.CHART_PROXY), *graph.of_kind(names.RESOURCE_SET)):
        stamps = marks.values(addon, marks.OWNER)
        findings = [] if stamps else list(_nutanix(addon, ObjectDetails.of(addon).name, maker_input))
        yield from findings
        owners = {*stamps, *(finding.cluster.key for finding in findings if isinstance(finding, Claim))}
        if stamps or findings:
            yield from _others_served(addon, owners, maker_input)
        if findings and addon.kind == names.RESOURCE_SET:
            yield from _manifests(addon, findings, maker_input)
    for release in graph.of_kind(names.RELEASE_PROXY):
        proxies = graph.sources(release.ref, LinkType.GOVERNS, names.CHART_PROXY)
        for proxy in proxies:
            yield OwnedViaParent(release.ref, (proxy.ref,), f"a release of {proxy.name}")
        if not proxies and not marks.values(release, marks.OWNER):
            yield from _nutanix(release, release.seen_metadata.get(names.PROXY_LABEL, ""), maker_input)


def _nutanix(addon: Resource, name: str, maker_input: MakerInput) -> Iterator[Finding]:
    if ObjectDetails.of(addon).chart_name not in (None, names.AUTOSCALER):
        return
    if match := _BY_UUID.fullmatch(name):
        yield from _by_uuid(addon, match[1], maker_input)
    elif match := _BY_NAME.fullmatch(name):
        yield from _by_name(addon, match[1], maker_input)


def _by_name(addon: Resource, name: str, maker_input: MakerInput) -> Iterator[Finding]:
    evidence = f"it is named {names.AUTOSCALER}-{name}"
    records = {
        ObjectDetails.of(c).namespace: c
        for c in maker_input.graph.of_kind(names.CLUSTER)
        if ObjectDetails.of(c).name == name
    }
    if namespace := ObjectDetails.of(addon).chart_namespace:
        # An autoscaler in kube-system runs inside the cluster that it scales, so that namespace does not identify a
        # Cluster.
        if namespace != "kube-system" or namespace in records:
            yield Claim(
                addon.ref, identity(namespace, name, maker_input.known), f"{evidence}, and installs into {namespace}"
            )
        return
    # The add-on does not name its Cluster's namespace, so every Cluster with this name claims it.
    manifests = {ObjectDetails.of(found).namespace: found for found in _config_maps(addon, maker_input)}
    manifests.pop(ObjectDetails.of(addon).namespace, None)
    evidence_sources = manifests | records
    if not ObjectDetails.of(addon).all_namespaces_listed:
        if name == maker_input.request.name:
            yield Unproven(addon.ref, evidence, "a namesake may exist in a namespace that this login cannot list")
    elif not evidence_sources:
        yield NameMatch(addon.ref, name, evidence, by_name=True, maker="capi")
    else:
        for namespace, evidence_source in evidence_sources.items():
            yield Claim(addon.ref, identity(namespace, name, maker_input.known), evidence, via=(evidence_source.ref,))


def _by_uuid(addon: Resource, uuid: str, maker_input: MakerInput) -> Iterator[Finding]:
    records = [c for c in maker_input.graph.of_kind(names.CLUSTER) if c.seen_metadata.get(UUID_ANNOTATION) == uuid]
    namespace, request = ObjectDetails.of(addon).chart_namespace, maker_input.request
    values = ObjectDetails.of(addon).chart_values
    named, evidence = set(_NAME_IN_VALUES.findall(values)), f"it is named ca-{uuid}"
    for record in records:
        text = f"{evidence}, after the UUID of Cluster {record.name}"
        yield Claim(addon.ref, identity_of(record, maker_input.known), text, via=(record.ref,))
    if records:
        return
    if namespace and len(named) == 1:
        name = named.pop()
        yield Claim(
            addon.ref, identity(namespace, name, maker_input.known), f"its values scale cluster {namespace}/{name}"
        )
    elif not request.name or uuid in (request.name, *request.aliases):
        yield NameMatch(addon.ref, uuid, evidence, maker="capi")
    elif not (namespace and request.namespace) or namespace == request.namespace:
        yield Unproven(
            addon.ref, evidence, "no Cluster in sight has that UUID; if it was this one's, set cluster_aliases"
        )


def _config_maps(resource_set: Resource, maker_input: MakerInput) -> list[Resource]:
    name = ObjectDetails.of(resource_set).name
    if resource_set.kind != names.RESOURCE_SET or name not in ObjectDetails.of(resource_set).resource_names:
        return []
    return [found for found in maker_input.graph.of_kind(names.CONFIG_MAP) if ObjectDetails.of(found).name == name]


def _manifests(resource_set: Resource, findings: list[Finding], maker_input: MakerInput) -> Iterator[Finding]:
    """Claims a ClusterResourceSet's ConfigMap.

    It has the set's name, and is in the set's or the Cluster's namespace.
    """
    claimed = {finding.cluster.namespace: finding.cluster for finding in findings if isinstance(finding, Claim)}
    for found in _config_maps(resource_set, maker_input):
        namespace, evidence = ObjectDetails.of(found).namespace, f"it holds the manifests of {resource_set.name}"
        if namespace == ObjectDetails.of(resource_set).namespace or _BY_UUID.fullmatch(ObjectDetails.of(found).name):
            yield OwnedViaParent(found.ref, (resource_set.ref,), evidence)
        elif namespace in claimed:
            yield Claim(found.ref, claimed[namespace], evidence, via=(resource_set.ref,))


def _others_served(addon: Resource, owners: set[str], maker_input: MakerInput) -> Iterator[Claim]:
    """Claims an add-on for each cluster that it is installed on, other than its owner and the management cluster."""
    details = ObjectDetails.of(addon)
    clusters = maker_input.graph.of_kind(names.CLUSTER)
    neighbours = [cluster for cluster in clusters if ObjectDetails.of(cluster).namespace == details.namespace]
    releases = maker_input.graph.targets(addon.ref, LinkType.GOVERNS, names.RELEASE_PROXY)
    served = {
        *details.matching_clusters,
        *(ObjectDetails.of(release).release_cluster for release in releases),
        *(ObjectDetails.of(cluster).name for cluster in neighbours if details.selects(ObjectDetails.of(cluster))),
    }
    others: list[Cluster] = [
        cluster
        for record in neighbours
        if ObjectDetails.of(record).name in served and not ObjectDetails.of(record).management_evidence
        if (cluster := identity_of(record, maker_input.known)).key not in owners
    ]
    host_unknown = not any(ObjectDetails.of(cluster).management_evidence for cluster in clusters)
    on_owner = any(
        ObjectDetails.of(c).name in served and identity_of(c, maker_input.known).key in owners for c in neighbours
    )
    # When the management cluster's own Cluster is unknown, one other cluster may be it. That does not apply to an
    # add-on that is installed on its owner.
    if len(others) > (1 if host_unknown and not on_owner else 0):
        for cluster in others:
            yield Claim(addon.ref, cluster, f"it is installed on cluster {cluster.key}")
