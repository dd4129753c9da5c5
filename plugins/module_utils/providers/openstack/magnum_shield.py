"""Hides addresses and data from Magnum's pre-delete and from the janitor, which go by the cluster's own marks."""

from __future__ import annotations

from ...core import marks
from ...core.cluster import Cluster
from ...core.marks import Mark
from ...core.model import Resource
from ...core.survey import Survey
from ...core.unknown import known
from ...makers.cinder_csi import CLUSTER_KEY
from ...makers.magnum_drivers import Driver, driver_of
from ...makers.magnum_reach import KEPT_PREFIX, controller_names, from_cluster
from .client import Client
from .floating_ips import FloatingIps
from .rest import metadata_value
from .volumes import CinderKind, Snapshots, Volumes

LONGEST_DESCRIPTION = 255


def shield(client: Client, record: Resource, survey: Survey) -> None:
    """Our own mark is written before the cluster's is spoiled, so that a later run still knows the owner."""
    owner = [Mark(marks.OWNER, Cluster(record.name, id=record.id).key)]
    if client.has("neutron"):
        addresses, described = FloatingIps(client), from_cluster(record, "Floating IP for Kubernetes")
        for address in addresses.list():
            if described.fullmatch(known(address.description)) and not address.outsider:
                if address.ref in survey.belongings.owned and not marks.values(address, marks.RELEASED):
                    addresses.write_tags(address, owner, ())
                body = {
                    addresses.member: {"description": (KEPT_PREFIX + known(address.description))[:LONGEST_DESCRIPTION]}
                }
                client.request("neutron", "PUT", addresses.path_of(address), body)
    if driver_of(record.facts) is Driver.HELM and client.has("cinder"):
        for kind in (Volumes(client), Snapshots(client)):
            for data in kind.list():
                if known(data.metadata).get(CLUSTER_KEY) in controller_names(record) and not data.outsider:
                    _hide_data(kind, data, owner[0], survey)


def _hide_data(kind: CinderKind, data: Resource, owner: Mark, survey: Survey) -> None:
    """Cinder cannot address a key that holds a slash, so the whole set is replaced."""
    path = f"{kind.path_of(data)}/metadata"
    metadata = kind.client.get("cinder", path)["metadata"]
    metadata.pop(CLUSTER_KEY, None)
    if data.ref in survey.belongings.owned:
        metadata.setdefault(marks.OWNER, metadata_value(owner))
    if isinstance(kind, Snapshots):  # it takes a slash in a key only when it is made
        metadata = {key.replace("/", ":"): value for key, value in metadata.items()}
    kind.client.request("cinder", "PUT", path, {"metadata": metadata})
