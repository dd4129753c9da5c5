"""The Secrets that Magnum's Cluster API drivers make. Magnum deletes them itself, unless its record is gone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ....core.discovery.capabilities import ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.errors import Forbidden
from ....core.model import Link, LinkType, Resource
from ....domain.capi import names
from ....domain.capi.details import ObjectDetails
from ....domain.capi.fields import Object
from ....domain.magnum import drivers
from ....domain.magnum.drivers import Driver
from ....domain.openstack import kinds as openstack
from ..client import api_types
from ..client.objects_api import Type
from .objects import ObjectKind


class MagnumSecrets(ObjectKind, ListsForCluster):
    """Only their metadata is read, and only for a cluster that looks like Magnum's."""

    name = names.MAGNUM_SECRET
    type = api_types.SECRET
    metadata_only = True
    holds_marks = False

    def resource(self, record: Object, type: Type) -> Resource:
        return replace(super().resource(record, type), markable=False)

    def list(self) -> Iterable[Resource]:
        """Reads the Secrets of the uuid or stack_id that the user gave. They may be all that links the two."""
        request = self.client.context.request
        with suppress(Forbidden):  # `follow` reports it, if they turn out to be needed
            return self._of(request.cluster_id or request.name, request.namespace)
        return ()

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        cluster, clusters = discovery.cluster, [ObjectDetails.of(each) for each in discovery.owned(names.CLUSTER)]
        if not cluster or openstack.PROVIDER not in discovery.providers:
            return ()
        if any(map(discovery.owned, (openstack.MAGNUM_CLUSTER, openstack.STACK, self.name))):
            return ()
        for found in clusters:
            if cluster.maker == drivers.MAKER or found.namespace.startswith("magnum-"):
                return self._of(found.name, found.namespace, found.labels.get(drivers.UUID_LABEL, ""))
        with suppress(Forbidden):  # with no Cluster left, nothing shows that this is Magnum's management cluster
            return self._of(cluster.id, "") if cluster.maker == drivers.MAKER else ()
        return ()

    def _of(self, key: str, namespace: str, uuid: str = "") -> Sequence[Resource]:
        """`key` is a Magnum cluster's uuid or its stack_id."""
        driver = drivers.driver_of({"stack_id": key})
        if drivers.UUID.fullmatch(key):
            for found in map(ObjectDetails.of, self._labelled(drivers.NAMESPACE, f"{drivers.UUID_LABEL}={key}")):
                if found.name.endswith(drivers.CLOUD_CONFIG):
                    return self._named(drivers.secret_names(key, found.name.removesuffix(drivers.CLOUD_CONFIG)))
            return self._labelled(namespace, f"{drivers.HELM_UUID_LABEL}={key}")
        if driver is Driver.HELM:
            return self._labelled(namespace, f"{drivers.HELM_UUID_LABEL},{names.CLUSTER_LABEL}={key}")
        if driver is Driver.CLUSTER_API:
            for config in () if uuid else self._named([key + drivers.CLOUD_CONFIG]):
                uuid = ObjectDetails.of(config).labels.get(drivers.UUID_LABEL, "")
            return self._named(drivers.secret_names(uuid, key)) if drivers.UUID.fullmatch(uuid) else ()
        return ()

    def _labelled(self, namespace: str, selector: str) -> Sequence[Resource]:
        return [self.resource(each, self.type) for each in self.client.listing(self.type, namespace, selector, True)]

    def _named(self, wanted: Iterable[str]) -> Sequence[Resource]:
        records = (self.client.get(self.type, drivers.NAMESPACE, name, metadata_only=True) for name in wanted)
        return [self.resource(record, self.type) for record in records if record]


def secrets_last(discovery: Discovery) -> Iterator[Link]:
    """The controllers log in with one of these Secrets until the end, and a second run needs its labels."""
    last = (names.MAGNUM_SECRET, openstack.APPLICATION_CREDENTIAL)
    for secret in discovery.owned(names.MAGNUM_SECRET):
        for ref in discovery.cluster_resources.owned:
            if ref.kind not in last:
                yield Link(ref, LinkType.USES if ref.kind == names.CLUSTER else LinkType.PRECEDES, secret.ref)
