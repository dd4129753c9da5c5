"""Hides addresses and data from Magnum's pre-delete and from the janitor, which go by the cluster's own marks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ....core.errors import Stale
from ....core.model import Link, LinkType, Resource
from ....core.resource_graph import ResourceGraph
from ....core.unknown import known
from ....domain.magnum.drivers import Driver
from ....domain.openstack.details import MagnumClusterDetails
from ....makers.magnum.reach import KEPT_PREFIX, controller_names, from_cluster
from ....makers.workloads.cinder_csi import CLUSTER_KEY
from ..client.session import OpenStackClient
from .floating_ips import FloatingIps
from .rest import RestKind
from .volumes import Snapshots, Volumes

LONGEST_DESCRIPTION = 255
_DATA_NOTE = f"its metadata key {CLUSTER_KEY} is removed to hide it from Magnum's janitor"
_NOTES = {
    FloatingIps.name: f"'{KEPT_PREFIX}' goes before its description to hide it from Magnum",
    Volumes.name: _DATA_NOTE,
    Snapshots.name: f"{_DATA_NOTE}, and / in its other keys becomes :",
}


def kinds_at_risk(record: Resource) -> list[type[RestKind]]:
    """Only magnum-capi-helm installs the janitor, which deletes data too."""
    return [FloatingIps, Volumes, Snapshots] if MagnumClusterDetails.of(record).driver is Driver.HELM else [FloatingIps]


def _exposed(record: Resource, resources: Iterable[Resource]) -> Iterator[Resource]:
    described, names = from_cluster(record, "Floating IP for Kubernetes"), controller_names(record)
    for resource in resources:
        if resource.kind == FloatingIps.name:
            is_marked = bool(described.fullmatch(resource.seen_description))
        else:
            is_marked = resource.seen_metadata.get(CLUSTER_KEY) in names
        if is_marked and not resource.outsider and not resource.leaving:
            yield resource


def links(record: Resource, graph: ResourceGraph) -> Iterator[Link]:
    for kind in () if record.leaving else kinds_at_risk(record):
        for resource in _exposed(record, graph.of_kind(kind.name)):
            yield Link(record.ref, LinkType.TAKES_UNLESS_SHIELDED, resource.ref, _NOTES[kind.name])


def confirm_all_hidden(client: OpenStackClient, record: Resource) -> None:
    """Finds one that is new, or an address whose delete was forbidden. The next round's plan hides it."""
    for kind in kinds_at_risk(record):
        for resource in _exposed(record, kind(client).list() if client.has(kind.service) else ()):
            raise Stale(f"{resource.label} is within reach of Magnum's delete")


def hide(client: OpenStackClient, resource: Resource) -> Resource:
    if resource.kind == FloatingIps.name:
        description = (KEPT_PREFIX + known(resource.description))[:LONGEST_DESCRIPTION]
        FloatingIps(client).update(resource, description=description)
        return replace(resource, description=description)
    # Cinder cannot address a key that holds a slash, so the whole set is replaced.
    metadata = {key: value for key, value in known(resource.metadata).items() if key != CLUSTER_KEY}
    kind = Volumes(client) if resource.kind == Volumes.name else Snapshots(client)
    if isinstance(kind, Snapshots):  # it takes a slash in a key only when it is made
        metadata = {key.replace("/", ":"): value for key, value in metadata.items()}
    client.request("cinder", "PUT", f"{kind.path_of(resource)}/metadata", {"metadata": metadata})
    return replace(resource, metadata=metadata)
