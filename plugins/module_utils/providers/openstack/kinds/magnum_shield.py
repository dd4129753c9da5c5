"""Hides retained floating IPs and volumes from Magnum's delete.

Magnum and cluster-api-janitor-openstack find resources by the cluster's name in a description or in metadata, and
ignore our retain marks. So we change that description or metadata first.
"""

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
    """The kinds to hide. Only magnum-capi-helm installs the janitor, which also deletes volumes and snapshots."""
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
    """Raises Stale if Magnum could still find a resource, so that the next round's plan hides it.

    That happens when the resource is new, or is a floating IP whose delete was forbidden.
    """
    for kind in kinds_at_risk(record):
        for resource in _exposed(record, kind(client).list() if client.has(kind.service) else ()):
            raise Stale(f"{resource.label} is within reach of Magnum's delete")


def hide(client: OpenStackClient, resource: Resource) -> Resource:
    if resource.kind == FloatingIps.name:
        description = (KEPT_PREFIX + known(resource.description))[:LONGEST_DESCRIPTION]
        FloatingIps(client).update(resource, description=description)
        return replace(resource, description=description)
    # Cinder cannot delete a single key that contains a slash, so all the metadata is replaced.
    metadata = {key: value for key, value in known(resource.metadata).items() if key != CLUSTER_KEY}
    kind = Volumes(client) if resource.kind == Volumes.name else Snapshots(client)
    if isinstance(kind, Snapshots):  # Cinder accepts a slash in a snapshot's key only when the snapshot is created
        metadata = {key.replace("/", ":"): value for key, value in metadata.items()}
    client.request("cinder", "PUT", f"{kind.path_of(resource)}/metadata", {"metadata": metadata})
    return replace(resource, metadata=metadata)
