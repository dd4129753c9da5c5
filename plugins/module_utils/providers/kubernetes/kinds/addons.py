"""The add-on kinds: HelmChartProxy with its HelmReleaseProxies, and ClusterResourceSet with its ConfigMaps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ....core import marks
from ....core.discovery.capabilities import AddsLinks, ChecksBeforeDelete, ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.errors import Stale
from ....core.model import Link, LinkType, Resource
from ....core.resource_graph import ResourceGraph
from ....domain.capi import capv, names
from ....domain.capi.details import ObjectDetails
from ....domain.capi.fields import Object
from ..client import api_types
from ..client.objects_api import Type
from .objects import ObjectKind


class Addons(ObjectKind, ChecksBeforeDelete):
    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        planned = discovery.graph[resource.ref]
        paths = ("spec.clusterSelector", "spec.namespace", "status.matchingClusters")
        if any(ObjectDetails.of(planned).field(path) != ObjectDetails.of(resource).field(path) for path in paths):
            raise Stale(f"{resource.label} serves other clusters now")

    def grace(self, resource: Resource) -> float:
        return self.wait.seconds

    def unlisted(self, named: Iterable[tuple[str, str]], discovery: Discovery) -> Iterator[Resource]:
        """Fetches each (namespace, name) that another object refers to but the listing left out.

        Such an object counts as gone only when the API server answers 404.
        """
        listed = {
            (ObjectDetails.of(found).namespace, ObjectDetails.of(found).name)
            for found in discovery.graph.of_kind(self.name)
        }
        for namespace, name in sorted(set(named) - listed):
            if record := self.client.get(self.type, namespace, name, self.metadata_only):
                yield self.resource(record, self.type)


class ChartProxies(Addons, AddsLinks, ListsForCluster):
    name = names.CHART_PROXY
    type = api_types.CHART_PROXY

    def follow(self, discovery: Discovery) -> Iterator[Resource]:
        releases = [each for each in discovery.owned(names.RELEASE_PROXY) if names.PROXY_LABEL in each.seen_metadata]
        return self.unlisted(
            ((ObjectDetails.of(r).namespace, r.seen_metadata[names.PROXY_LABEL]) for r in releases), discovery
        )

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        proxies = {proxy.name: proxy for proxy in graph.of_kind(self.name)}
        by_uid = {proxy.id: proxy for proxy in proxies.values()}
        for release in graph.of_kind(names.RELEASE_PROXY):
            labelled = proxies.get(
                f"{ObjectDetails.of(release).namespace}/{release.seen_metadata.get(names.PROXY_LABEL)}"
            )
            if proxy := next(filter(None, map(by_uid.get, ObjectDetails.of(release).owners)), labelled):
                yield Link(proxy.ref, LinkType.GOVERNS, release.ref)

    def grace(self, resource: Resource) -> float:
        """A HelmChartProxy that is being deleted creates no new release, so its releases can be deleted at once."""
        return 0.0


class ReleaseProxies(Addons):
    name = names.RELEASE_PROXY
    type = api_types.RELEASE_PROXY


class ResourceSets(Addons, AddsLinks):
    name = names.RESOURCE_SET
    type = api_types.RESOURCE_SET
    # A ClusterResourceSet owns every ConfigMap and Secret that it lists, even the user's, so its delete must not
    # cascade.
    propagation = "Orphan"

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        config_maps = {found.name: found for found in graph.of_kind(names.CONFIG_MAP)}
        listable = (*graph.of_kind(names.SECRET), *config_maps.values())
        by_kind = {(ObjectDetails.of(found).kind, found.name): found for found in listable}
        for resource_set in graph.of_kind(self.name):
            for kind, name in capv.listed_by(resource_set):
                # These go before their set, because only the set shows whose they are.
                if found := by_kind.get((kind, f"{ObjectDetails.of(resource_set).namespace}/{name}")):
                    yield Link(resource_set.ref, LinkType.KEEPS, found.ref)
            for entry in ObjectDetails.of(resource_set).field("spec.resources") or ():
                found = config_maps.get(f"{ObjectDetails.of(resource_set).namespace}/{entry.get('name')}")
                if found and entry.get("kind") == "ConfigMap" and not capv.is_capv_default(found):
                    yield Link(resource_set.ref, LinkType.USES, found.ref)


class Manifests(Addons, ListsForCluster):
    """What a ClusterResourceSet lists."""

    metadata_only = True

    def resource(self, record: Object, type: Type) -> Resource:
        found = super().resource(record, type)
        # The next cluster in the namespace reuses the name, and an owner mark would then be wrong.
        return replace(found, markable=False) if capv.is_capv_default(found) else found

    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        if set(ObjectDetails.of(resource).owners) - set(ObjectDetails.of(discovery.graph[resource.ref]).owners):
            raise Stale(f"{resource.label} has a new owner")


class ListedSecrets(Manifests):
    """Secrets are never listed. Only those that the cluster's own set names are read, and only their metadata."""

    name = names.SECRET
    type = api_types.SECRET
    holds_marks = False
    protects = frozenset({names.RESOURCE_SET})

    def list(self) -> Iterable[Resource]:
        return ()

    def follow(self, discovery: Discovery) -> Iterator[Resource]:
        named = (
            (ObjectDetails.of(resource_set).namespace, name)
            for resource_set in filter(capv.served_cluster, discovery.owned(names.RESOURCE_SET))
            for kind, name in capv.listed_by(resource_set)
            if kind == self.type.kind
        )
        return self.unlisted(named, discovery)


class ConfigMaps(Manifests):
    name = names.CONFIG_MAP
    type = api_types.CONFIG_MAP

    def list(self) -> Iterable[Resource]:
        if not self.client.api_version(api_types.RESOURCE_SET):
            return ()
        return filter(_may_be_an_addons, super().list())

    def follow(self, discovery: Discovery) -> Iterator[Resource]:
        """Looks for a set's ConfigMaps in its own namespace, and in the Cluster's, where Nutanix puts them."""
        home = discovery.cluster.namespace if discovery.cluster else ""
        named = (
            (namespace, entry["name"])
            for resource_set in discovery.owned(names.RESOURCE_SET)
            for entry in ObjectDetails.of(resource_set).field("spec.resources") or ()
            if entry.get("kind") == "ConfigMap" and entry.get("name")
            for namespace in filter(None, (ObjectDetails.of(resource_set).namespace, home))
        )
        return filter(_may_be_an_addons, self.unlisted(named, discovery))


def _may_be_an_addons(config_map: Resource) -> bool:
    named_so = ObjectDetails.of(config_map).name.startswith((f"{names.AUTOSCALER}-", "ca-"))
    return named_so or capv.is_capv_default(config_map) or bool(marks.values(config_map, marks.OWNER))
