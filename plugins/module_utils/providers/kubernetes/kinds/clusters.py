"""The kinds for Cluster objects and their parts, such as OpenStackCluster, which record what was built."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ....core.discovery.capabilities import ChecksBeforeDelete, ListsForCluster, Shielding
from ....core.discovery.discover import Discovery
from ....core.errors import Blocked, Conflict, Forbidden, Gone, Stale
from ....core.model import Ref, Resource, Role
from ....core.text import moment, some
from ....domain.capi import hooks, names, namesakes
from ....domain.capi.details import ObjectDetails
from ....domain.capi.fields import Object
from ....domain.capi.footprint import parts_of
from ....domain.capi.stage import Stage
from ..client import api_types
from ..client.objects_api import KubernetesClient, Type
from .controller_wait import ControllerWait
from .extensions import namespaces_with_other_hooks
from .leftovers import release_leftovers
from .objects import ObjectKind, as_resource, remove_finalizer
from .own_cluster import OwnCluster
from .preparation import Preparation
from .reminders import Reminders


def pause_reason(resource: Resource) -> str:
    """Returns why the object's controllers ignore it, such as "is paused", or an empty string."""
    if "clusterctl.cluster.x-k8s.io/delete-for-move" in resource.seen_metadata:
        return "is being moved to another management cluster"
    paused = ObjectDetails.of(resource).spec.get("paused") or "cluster.x-k8s.io/paused" in resource.seen_metadata
    return "is paused" if paused else ""


class Clusters(ObjectKind, ChecksBeforeDelete, ListsForCluster, Shielding):
    name = names.CLUSTER
    role = Role.RECORD
    type = api_types.CLUSTER
    outlasts_sweep = True

    def __init__(self, client: KubernetesClient, wait: ControllerWait, own: OwnCluster) -> None:
        super().__init__(client, wait)
        self.own, self._reminders = own, Reminders(client)
        self.preparations: dict[Ref, Preparation] = {}
        self._management: dict[str, str] = {}
        self._hooked_namespaces: set[str] = set()
        # The Clusters that Cluster API had finished with at the latest listing.
        self._listed_as_finished: set[Ref] = set()
        # When each Cluster was first seen to be deleting.
        self._deleting_since: dict[Ref, float] = {}
        # For each Cluster, whether a deletion hook was pending when `grace` was last called.
        self._hooked: dict[Ref, bool] = {}

    def list(self) -> Iterable[Resource]:
        records = self.client.everywhere(self.type)
        self._management = self.own.among(records)
        self._hooked_namespaces = namespaces_with_other_hooks(self.client, records)
        clusters = [self.resource(record, self.type) for record in records]
        self._listed_as_finished = {each.ref for each in clusters if ObjectDetails.of(each).waits_only_for_us}
        return clusters

    def follow(self, discovery: Discovery) -> Iterator[Resource]:
        """Blocks a Cluster, and so all its resources, once a deletion hook has held it beyond controller_timeout."""
        if self.client.context.request.settings.of(Stage) is not Stage.EVERYTHING:
            return
        for cluster in discovery.owned(self.name):
            waiting = hooks.pending(cluster, parts_of(cluster, discovery.graph.of_kind(names.PART)))
            if waiting and self._overdue(cluster):
                advice = "run again once that has let it go"
                yield replace(cluster, obstacle=f"Cluster API is waiting for {some(waiting, 3)}; {advice}")

    def resource(self, record: Object, type: Type) -> Resource:
        metadata = record["metadata"]
        # Do not report a deleting Cluster as leaving before its preparation is written, because `delete` writes it.
        leaving = "deletionTimestamp" in metadata and not self.preparations.get(Ref(self.name, metadata["uid"]))
        return as_resource(
            self.name,
            type,
            record,
            management_evidence=self._management.get(metadata["uid"], ""),
            has_other_extensions=metadata["namespace"] in self._hooked_namespaces,
            leaving=leaving,
            markable=True,
        )

    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        if reason := pause_reason(resource):
            raise Stale(f"{resource.label} {reason}")

    def delete(self, resource: Resource) -> None:
        if preparation := self.preparations.get(resource.ref):
            preparation.write()
            del self.preparations[resource.ref]
        # The rulebook's login may not delete Clusters, and a second delete would cancel a foreground one.
        if not ObjectDetails.of(resource).deleted_at:
            super().delete(resource)

    def shield(self, resource: Resource, target: Resource) -> Resource:
        """Makes one write of the preparation alone, for a run that does not delete the Cluster."""
        if target.ref == resource.ref:
            self.preparations[resource.ref].write_record()
        else:
            self.preparations[resource.ref].pin(target.ref)
        return target

    def grace(self, resource: Resource) -> float:
        """Returns how long the controllers get before we delete the cluster's cloud resources ourselves.

        It is zero once no part is left that would rebuild them, since the controllers may be stuck on a resource that
        we can remove.
        """
        self._hooked[resource.ref] = bool(self._hooks(resource))
        if self._hooked[resource.ref]:
            return math.inf
        if self._overdue(resource):
            return 0.0
        parts = self._parts(resource, api_types.BUILDERS)
        busy = any(not part.leaving or ObjectDetails.of(part).kind not in names.CLOUDS for part in parts)
        return self.wait.seconds if busy or hooks.may_call_extension(resource) else 0.0

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        if ObjectDetails.of(resource).waits_only_for_us:
            return self._let_go(resource)
        if not ObjectDetails.of(resource).deleted_at or not (waiting := self._hooks(resource)):
            if self._hooked.pop(resource.ref, False):
                return Stale(f"the hooks of {resource.label} have let it go")
            self._reminders.send(lambda: self._parts(resource, api_types.BUILDERS))
            return super().stalled(resource, waited)
        # Stale forces a new plan. That plan either waits for the newly seen hook, or reports the Cluster as blocked.
        if not self._hooked.get(resource.ref) or self._overdue(resource):
            return Stale(f"{resource.label} is waiting for {some(waiting, 3)}")
        return None

    def _let_go(self, cluster: Resource) -> Exception | None:
        """Removes our own finalizer, but only after a listing that followed the controllers shows nothing left."""
        if cluster.ref not in self._listed_as_finished:
            return Stale(f"the controllers of {cluster.label} have finished")
        if self.wait.planned - {cluster.ref}:
            # A repeated Conflict makes the engine list again, which tells us when the other steps are done.
            return Conflict(f"{cluster.label} is held by finalizer {names.TEARDOWN_FINALIZER}")
        if self.wait.unfinished:
            return Blocked(f"finalizer {names.TEARDOWN_FINALIZER} holds it until {self.wait.unfinished}")
        with suppress(Gone):
            remove_finalizer(self.client, cluster, names.TEARDOWN_FINALIZER)
        return None

    def release_others(self, resource: Resource, dependents: Sequence[Resource]) -> Sequence[str]:
        return release_leftovers(self.client, resource, dependents)

    def _hooks(self, cluster: Resource) -> Sequence[str]:
        skipped = names.PART in self.client.context.request.skip_kinds
        return hooks.pending(cluster, () if skipped else self._parts(cluster, [api_types.MACHINE]))

    def _overdue(self, cluster: Resource) -> bool:
        """Whether the Cluster has been deleting for longer than controller_timeout."""
        since = moment(ObjectDetails.of(cluster).deleted_at)
        if not since:
            return False
        watched = time.monotonic() - self._deleting_since.setdefault(cluster.ref, time.monotonic())
        return max(watched, (self.client.context.request.now - since).total_seconds()) > self.wait.seconds

    def dependents(self, resource: Resource) -> Sequence[Resource]:
        types = [type for group in api_types.PART_GROUPS for type in self.client.served(group)]
        parts = self._parts(resource, [type for type in types if type not in (self.type, api_types.ADDRESS_POOL)])
        # Anyone can copy the cluster-name label onto an object, so a real part must also have an owner reference.
        return [part for part in parts if ObjectDetails.of(part).finalizers and ObjectDetails.of(part).owners]

    def _parts(self, cluster: Resource, types: Sequence[Type]) -> Sequence[Resource]:
        labels = f"{names.CLUSTER_LABEL}={ObjectDetails.of(cluster).name}"
        return [
            as_resource(names.PART, type, record)
            for type in types
            for record in self.client.listing(type, ObjectDetails.of(cluster).namespace, labels, metadata_only=True)
        ]


class Parts(ObjectKind):
    name = names.PART

    def list(self) -> Iterable[Resource]:
        types = (*api_types.BUILDERS, api_types.ADDRESS_POOL)
        # Only a Machine's metadata is needed: its deletion hooks and its retain marks.
        for type in (*types, api_types.MACHINE):
            for record in self.client.everywhere(type, metadata_only=type == api_types.MACHINE):
                yield self.resource(record, type)
        yield from (self.resource(record, api_types.CONFIG_MAP) for record in self._namesake_records())

    def _namesake_records(self) -> Sequence[Object]:
        def among(*namespaces: str) -> Sequence[Object]:
            listings = (self.client.listing(api_types.CONFIG_MAP, each, namesakes.LABEL, True) for each in namespaces)
            return [record for listing in listings for record in listing]

        if names.CONFIG_MAP in self.client.context.request.skip_kinds or not self.client.api_version(api_types.CLUSTER):
            return ()
        try:
            return among("")
        except Forbidden:
            if not self.client.namespaces:
                raise
            return among(*self.client.namespaces)

    def resource(self, record: Object, type: Type) -> Resource:
        metadata = record["metadata"]
        name = f"{type.kind} {metadata['namespace']}/{metadata['name']}"
        return as_resource(self.name, type, record, name=name, incidental=True)
