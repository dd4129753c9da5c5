"""The base class of the management cluster's kinds: it reads, marks and deletes, and waits for finalizers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ....core import marks
from ....core.discovery.capabilities import AddsRemarks, DeletesLater, Markable
from ....core.errors import Blocked, Conflict, Forbidden, Gone
from ....core.marks import Mark
from ....core.model import Ref, Resource
from ....core.text import some
from ....domain.capi import names
from ....domain.capi.details import ObjectDetails
from ....domain.capi.fields import Object, dig, each
from ..client.objects_api import KubernetesClient, Type
from .controller_wait import ControllerWait

# This annotation holds a copy of the whole object, including a ConfigMap's data, so it is dropped.
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def as_resource(
    kind: str,
    type: Type,
    record: Object,
    *,
    management_evidence: str = "",
    all_namespaces_listed: bool = False,
    has_other_extensions: bool = False,
    **fields: Any,
) -> Resource:
    metadata = record["metadata"]
    labels, namespace = metadata.get("labels") or {}, metadata.get("namespace", "")
    annotations = {key: value for key, value in (metadata.get("annotations") or {}).items() if key != _LAST_APPLIED}
    full_name = f"{namespace}/{metadata['name']}"
    defaults: Object = {"name": full_name, "leaving": "deletionTimestamp" in metadata}
    return Resource(
        names.PROVIDER,
        Ref(kind, metadata["uid"]),
        # A label hides an annotation with the same key in `metadata`. Keep that annotation as a tag, since it may be a
        # retain mark.
        tags=tuple(f"{key}={value}" for key, value in annotations.items() if key in labels),
        metadata=annotations | labels,
        handles=(full_name,),
        created_at=metadata.get("creationTimestamp") or "",
        state="deleting" if "deletionTimestamp" in metadata else "",
        revision=metadata["resourceVersion"],
        details=ObjectDetails(
            kind=type.kind,
            api_version=record["apiVersion"],
            namespace=namespace,
            name=metadata["name"],
            labels=labels,
            owners=tuple(each(metadata, "ownerReferences", "uid")),
            finalizers=tuple(metadata.get("finalizers") or ()),
            deleted_at=metadata.get("deletionTimestamp") or "",
            spec=record.get("spec") or {},
            status=record.get("status") or {},
            management_evidence=management_evidence,
            all_namespaces_listed=all_namespaces_listed,
            has_other_extensions=has_other_extensions,
        ),
        facts={"type": type},
        **(defaults | fields),
    )


def address_of(resource: Resource) -> tuple[Type, str, str]:
    details = ObjectDetails.of(resource)
    return resource.facts["type"], details.namespace, details.name


def remove_finalizer(client: KubernetesClient, resource: Resource, finalizer: str) -> None:
    """The patch replaces the whole list, so it is valid only for the version that was read."""
    others = [name for name in ObjectDetails.of(resource).finalizers if name != finalizer]
    change = {"uid": resource.id, "resourceVersion": resource.revision, "finalizers": others}
    client.patch(*address_of(resource), {"metadata": change})


class ObjectKind(DeletesLater, AddsRemarks, Markable):
    type: Type
    metadata_only = False
    propagation = "Background"
    # True when the object's finalizers are released only after the cluster's cloud resources are gone.
    outlasts_sweep = False

    def __init__(self, client: KubernetesClient, wait: ControllerWait) -> None:
        self.client, self.wait = client, wait
        self._stripped: dict[Ref, str] = {}

    def resource(self, record: Object, type: Type) -> Resource:
        return as_resource(self.name, type, record, all_namespaces_listed=not self.client.narrowed, markable=True)

    def list(self) -> Iterable[Resource]:
        return [self.resource(record, self.type) for record in self.client.everywhere(self.type, self.metadata_only)]

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        for resource in resources:
            record = self.client.get(*address_of(resource), self.metadata_only)
            if record and dig(record, "metadata.uid") == resource.id:
                yield self.resource(record, resource.facts["type"])

    def delete(self, resource: Resource) -> None:
        expected = {"uid": resource.id, "resourceVersion": resource.revision}
        self.client.delete(*address_of(resource), expected, self.propagation)

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        """Writes marks as annotations, because a label's value cannot hold a slash or a colon."""
        keys = {*remove, *(mark.key for mark in add)}
        stale = dict.fromkeys(key for key in resource.seen_metadata if marks.parse(key).key in keys)
        annotations = stale | {mark.key: mark.value or "true" for mark in add}
        change = {"uid": resource.id, "labels": stale, "annotations": annotations}
        self.client.patch(*address_of(resource), {"metadata": change})

    def dependents(self, resource: Resource) -> Sequence[Resource]:
        """Other objects whose finalizers hold this one."""
        return ()

    def release_others(self, resource: Resource, dependents: Sequence[Resource]) -> Sequence[str]:
        """Releases what the dependents' controllers would have, and names each finalizer that it removed."""
        return ()

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        wait = self.wait
        if not ObjectDetails.of(resource).deleted_at:
            return super().stalled(resource, waited)
        if wait.sweeping and (self.outlasts_sweep or wait.may_remove):
            # A repeated Conflict makes the engine list again, which tells us when the cloud resources are gone.
            return Conflict(f"{resource.label} is held by {_finalizers([resource])}") if waited > 2 else None
        if not wait.timed_out(resource.ref):
            return None
        if wait.may_remove and not wait.unverified and resource.ref not in self._stripped:
            self._strip(resource)
            return None
        return Blocked(self._why_held(resource))

    def _strip(self, resource: Resource) -> None:
        dependents = self.dependents(resource)
        others = self.release_others(resource, dependents)
        holders = (*dependents, resource)
        for held in holders:
            with suppress(Gone):
                # Delete the object first, or its controller would put the finalizer back.
                if not ObjectDetails.of(held).deleted_at:
                    self.client.delete(*address_of(held), {"uid": held.id})
                self.client.patch(*address_of(held), {"metadata": {"uid": held.id, "finalizers": None}})
        self._stripped[resource.ref] = " and ".join([f"remove_finalizers took off {_finalizers(holders)}", *others])
        self.wait.renew(resource.ref)

    def remarks(self) -> Mapping[Ref, str]:
        return self._stripped

    def _why_held(self, resource: Resource) -> str:
        held = [resource]
        with suppress(Forbidden):
            held += self.dependents(resource)
        advice = "check its controller, or run the teardown with remove_finalizers"
        if self.wait.may_remove:
            advice = f"not removed, because {self.wait.unverified}" if self.wait.unverified else "it came back"
        return f"still deleting after {self.wait.seconds:g} s, held by {_finalizers(held)}; {advice}"


def _finalizers(resources: Sequence[Resource]) -> str:
    return some(
        f"finalizer {finalizer} on {ObjectDetails.of(resource).kind} {ObjectDetails.of(resource).name}"
        for resource in resources
        for finalizer in ObjectDetails.of(resource).finalizers
        if finalizer != names.TEARDOWN_FINALIZER or ObjectDetails.of(resource).waits_only_for_us
    )
