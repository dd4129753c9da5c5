"""Barbican's secrets and secret containers. No payload is ever read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ....core.discovery.capabilities import AddsLinks, Markable, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.errors import Forbidden, Gone, NeedsRole
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource
from ....core.resource_graph import ResourceGraph
from ....core.text import some
from ....core.unknown import Unknown, known
from ....domain.openstack import kinds
from ....makers.workloads.barbican import INGRESS_PREFIX, MAGNUM_SECRETS
from ..client.session import Record, segment
from .load_balancer_parts import Listeners
from .on_demand import OnDemandKind
from .rest import metadata_value, outdated


def _id_in(reference: str) -> str:
    return reference.rstrip("/").rpartition("/")[2]


def _references(listener: Mapping[str, Any]) -> list[str]:
    fields = ("default_tls_container_ref", "client_ca_tls_container_ref", "client_crl_container_ref")
    return [each for each in (*map(listener.get, fields), *(listener.get("sni_container_refs") or ())) if each]


def served_by(listener: Resource) -> set[str]:
    return set(map(_id_in, _references(listener.facts)))


def _has_a_makers_name(name: str) -> bool:
    return name.startswith(INGRESS_PREFIX) or name in MAGNUM_SECRETS


def _in_use(consumers: Iterable[str]) -> str:
    named = some(consumers)
    return f"it is registered as in use by {named}" if named else ""


class BarbicanKind(OnDemandKind, AddsLinks, RarelyUsed):
    service, member = "barbican", ""
    reference_field: str
    marks_tell_owner = False

    def expected(self, discovery: Discovery) -> bool:
        return any(balancer.name.startswith(INGRESS_PREFIX) for balancer in discovery.owned(kinds.LOAD_BALANCER))

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Also adds the listeners that use these secrets.

        Barbican does not track them, and they may be someone else's.
        """
        try:
            found = [*super().follow(discovery)]
        except NeedsRole as refusal:
            served = self._served_by_cluster(discovery) if self.expected(discovery) else []
            hint = f"; the cluster's listeners use {some(served, 20)}" if served else ""
            raise NeedsRole(f"{refusal}{hint}") from None
        ids = {resource.id for resource in found if self.may_belong_to_a_cluster(resource)}
        if not ids or not self.client.has("octavia") or kinds.LISTENER in self.client.context.request.skip_kinds:
            return found
        listeners = Listeners(self.client)
        try:
            return [*found, *(each for each in listeners.resources(listeners.records()) if ids & served_by(each))]
        except Forbidden as refusal:
            return [replace(each, obstacle=f"could not check whether a listener uses it: {refusal}") for each in found]

    def _served_by_cluster(self, discovery: Discovery) -> list[str]:
        """The secrets' hrefs. An admin can delete a secret by its href, even when nobody can list it."""
        ours = {balancer.id for balancer in discovery.owned(kinds.LOAD_BALANCER)}
        listeners = Listeners(self.client).records()
        of_cluster = (each for each in listeners if any(balancer["id"] in ours for balancer in each["loadbalancers"]))
        return sorted({reference for listener in of_cluster for reference in _references(listener)})

    def may_belong_to_a_cluster(self, resource: Resource) -> bool:
        return True

    def filters(self) -> Mapping[str, Any]:
        return {"limit": 100}  # the default page holds ten

    def ref(self, record: Record) -> Ref:
        return Ref(self.name, _id_in(record[self.reference_field]))

    def build(self, record: Record, **fields: Any) -> Resource:
        return super().build(record, created_at=record["created"], handles=(record[self.reference_field],), **fields)

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        for listener in graph.of_kind(kinds.LISTENER):
            for id in sorted(served_by(listener)):
                if (ref := Ref(self.name, id)) in graph:
                    yield Link(listener.ref, LinkType.USES, ref)


class Secrets(BarbicanKind, Markable):
    name = kinds.SECRET
    path, collection, reference_field = "/secrets", "secrets", "secret_ref"

    def headers(self) -> Mapping[str, str]:
        """From 1.1 (Antelope) a secret shows its consumers. An older Barbican ignores the header."""
        return {"OpenStack-API-Version": "key-manager 1.1"}

    def may_belong_to_a_cluster(self, resource: Resource) -> bool:
        return _has_a_makers_name(resource.name)

    def resources(self, records: Iterable[Record]) -> Iterator[Resource]:
        return self.each(lambda record: filter(None, [self.resource(record)]), [*records])

    def resource(self, record: Record) -> Resource | None:
        """Metadata takes another request, so it is read only for Magnum's and the ingress controller's secrets."""
        if not _has_a_makers_name(record.get("name") or ""):
            return self.build(record, metadata={}, **self._consumers(record))
        try:
            metadata = self.client.get("barbican", f"{self.path}/{segment(self.ref(record).id)}/metadata")["metadata"]
        except Gone:
            return None
        except Forbidden:
            metadata = Unknown("it is private to another user, so its metadata cannot be read")
        return self.build(record, metadata=metadata, markable=True, **self._consumers(record))

    def _consumers(self, record: Record) -> dict[str, Any]:
        if "consumers" not in record and self._has_consumers:
            return {"lock": self.unsent("consumers")}
        consumers = (f"{each['resource_type']} {each['resource_id']}" for each in record.get("consumers") or ())
        return {"obstacle": _in_use(consumers)}

    @cached_property
    def _has_consumers(self) -> bool:
        """A Barbican that has microversion 1.1 names it in its replies."""
        reply = self.client.request("barbican", "GET", self.path, params={"limit": 1}, headers=self.headers())
        return reply.headers.get("OpenStack-API-Version", "").split()[-1:] not in ([], ["1.0"])

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        old = outdated(known(resource.metadata), add, remove)
        metadata = {key: value for key, value in known(resource.metadata).items() if key not in old}
        metadata.update({mark.key: metadata_value(mark) for mark in add})
        if metadata != known(resource.metadata):
            self.client.request("barbican", "PUT", f"{self.path_of(resource)}/metadata", {"metadata": metadata})


class SecretContainers(BarbicanKind):
    name = kinds.SECRET_CONTAINER
    path, collection, reference_field = "/containers", "containers", "container_ref"

    def resource(self, record: Record) -> Resource:
        secrets = [Ref(kinds.SECRET, _id_in(entry["secret_ref"])) for entry in record.get("secret_refs") or ()]
        return self.build(
            record,
            links=tuple(Link(self.ref(record), LinkType.USES, secret) for secret in secrets),
            description=record.get("name") or "",  # a container has no other field that can hold a mark
            lock="" if "consumers" in record else self.unsent("consumers"),
            obstacle=_in_use(consumer["name"] for consumer in record.get("consumers") or ()),
        )
