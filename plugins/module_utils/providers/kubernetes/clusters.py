"""Cluster objects, and the parts in which their controllers record what they built."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime, timezone

from ...capi import names
from ...capi.fields import Object
from ...capi.footprint import Pin
from ...core.errors import Blocked, CloudError, Retryable, Stale
from ...core.model import Ref, Resource
from ...core.survey import Survey
from ...core.text import moment
from . import api_types
from .client import Client, Type
from .finalizers import Patience
from .objects import ObjectKind, address_of, as_resource
from .own_cluster import OwnCluster


def standstill(resource: Resource) -> str:
    """Why its controllers have been told to leave it alone, or an empty string."""
    if "clusterctl.cluster.x-k8s.io/delete-for-move" in resource.seen_metadata:
        return "is being moved to another management cluster"
    paused = resource.facts["spec"].get("paused") or "cluster.x-k8s.io/paused" in resource.seen_metadata
    return "is paused" if paused else ""


class Clusters(ObjectKind):
    name = names.CLUSTER
    type = api_types.CLUSTER
    outlasts_sweep = True

    def __init__(self, client: Client, patience: Patience, own: OwnCluster) -> None:
        super().__init__(client, patience)
        self.own = own
        # What to write before each Cluster's delete, and whether that address must survive.
        self.pins: dict[Ref, list[tuple[Pin, bool]]] = {}
        self._management: dict[str, str] = {}

    def list(self) -> Iterable[Resource]:
        records = self.client.everywhere(self.type)
        self._management = self.own.among(records)
        return [self.resource(record, self.type) for record in records]

    def resource(self, record: Object, type: Type) -> Resource:
        metadata = record["metadata"]
        # A Cluster that is already deleting gets our delete too while there are addresses to pin.
        leaving = "deletionTimestamp" in metadata and not self.pins.get(Ref(self.name, metadata["uid"]))
        facts = {"is_management": self._management.get(metadata["uid"], "")}
        return as_resource(self.name, type, record, facts, leaving=leaving, markable=True)

    def could_protect(self, resource: Resource, survey: Survey) -> bool:
        return True

    def confirm(self, resource: Resource, survey: Survey) -> None:
        if reason := standstill(resource):
            raise Stale(f"{resource.label} {reason}")

    def delete(self, resource: Resource) -> None:
        for pin, must_survive in self.pins.get(resource.ref, ()):
            try:
                self._pin(pin)
            except Retryable:
                raise
            except CloudError as error:
                if must_survive:
                    raise Blocked(f"its controllers would delete {pin.address}, which must stay: {error}") from None
        self.pins.pop(resource.ref, None)
        super().delete(resource)

    def _pin(self, pin: Pin) -> None:
        """CAPO spares an address that its spec names, and lets the spec be changed to the one in use."""
        record = self.client.get(*address_of(pin.infrastructure))
        if record:
            earlier = (record["metadata"].get("annotations") or {}).get(names.PINNED_ANNOTATION, "")
            pinned = ",".join(sorted({*earlier.split(","), pin.address} - {""}))
            outer, _, inner = pin.path.partition(".")
            spec = {outer: {inner: pin.address} if inner else pin.address}
            metadata = {"uid": pin.infrastructure.id, "annotations": {names.PINNED_ANNOTATION: pinned}}
            self.client.patch(*address_of(pin.infrastructure), {"metadata": metadata, "spec": spec})

    def grace(self, resource: Resource) -> float:
        """Once nothing is left that would be rebuilt, waiting only keeps the controllers stuck on what we can clear."""
        since = moment(resource.facts["deleted_at"])
        if since and (datetime.now(timezone.utc) - since).total_seconds() > self.patience.seconds:
            return 0.0
        parts = self._parts(resource, api_types.BUILDERS)
        busy = any(not part.leaving or part.facts["kind"] not in names.CLOUDS for part in parts)
        return self.patience.seconds if busy else 0.0

    def dependents(self, resource: Resource) -> Sequence[Resource]:
        types = [type for group in api_types.PART_GROUPS for type in self.client.served(group)]
        parts = self._parts(resource, [type for type in types if type not in (self.type, api_types.ADDRESS_POOL)])
        # A label alone can be copied onto anything; a part also has an owner.
        return [part for part in parts if part.facts["finalizers"] and part.facts["owners"]]

    def _parts(self, cluster: Resource, types: Sequence[Type]) -> Sequence[Resource]:
        labels = f"{names.CLUSTER_LABEL}={cluster.facts['name']}"
        return [
            as_resource(names.PART, type, record)
            for type in types
            for record in self.client.listing(type, cluster.facts["namespace"], labels, metadata_only=True)
        ]


class Parts(ObjectKind):
    name = names.PART

    def list(self) -> Iterable[Resource]:
        types = (*api_types.BUILDERS, api_types.ADDRESS_POOL)
        return [self.resource(record, type) for type in types for record in self.client.everywhere(type)]

    def resource(self, record: Object, type: Type) -> Resource:
        metadata = record["metadata"]
        name = f"{type.kind} {metadata['namespace']}/{metadata['name']}"
        return as_resource(self.name, type, record, name=name, incidental=True)

    def could_protect(self, resource: Resource, survey: Survey) -> bool:
        """Through the Cluster, which holds all that it governs."""
        return resource.kind == names.CLUSTER
