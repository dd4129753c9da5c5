"""Barbican's secrets and secret containers. No payload is ever read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...core.errors import Gone
from ...core.inventory import Inventory
from ...core.marks import Mark
from ...core.model import Link, Ref, Resource, Tie
from ...core.survey import Survey
from ...core.text import some
from ...core.unknown import known
from ...makers.barbican import INGRESS_PREFIX, MAGNUM_SECRETS
from .client import Record, segment
from .occasional import OccasionalKind
from .rest import metadata_value, outdated


def _id_in(reference: str) -> str:
    return reference.rstrip("/").rpartition("/")[2]


class BarbicanKind(OccasionalKind):
    service, member = "barbican", ""
    reference_field: str

    def expected(self, survey: Survey) -> bool:
        return any(balancer.name.startswith(INGRESS_PREFIX) for balancer in survey.owned("load_balancer"))

    def filters(self) -> Mapping[str, Any]:
        return {"limit": 100}  # the default page holds ten

    def ref(self, record: Record) -> Ref:
        return Ref(self.name, _id_in(record[self.reference_field]))

    def build(self, record: Record, **fields: Any) -> Resource:
        return super().build(record, created_at=record["created"], handles=(record[self.reference_field],), **fields)

    def links(self, inventory: Inventory) -> Iterator[Link]:
        for listener in inventory.of_kind("listener"):
            references = [
                listener.facts.get(field) for field in ("default_tls_container_ref", "client_ca_tls_container_ref")
            ]
            for reference in filter(None, [*references, *(listener.facts.get("sni_container_refs") or ())]):
                if (ref := Ref(self.name, _id_in(reference))) in inventory:
                    yield Link(listener.ref, Tie.USES, ref)


class Secrets(BarbicanKind):
    name = "secret"
    path, collection, reference_field = "/secrets", "secrets", "secret_ref"

    def resources(self, records: Iterable[Record]) -> Iterator[Resource]:
        return self.each(lambda record: filter(None, [self.resource(record)]), [*records])

    def resource(self, record: Record) -> Resource | None:
        """Metadata takes a request of its own, so it is read only where the name is one that a maker gives."""
        name = record.get("name") or ""
        if not name.startswith(INGRESS_PREFIX) and name not in MAGNUM_SECRETS:
            return self.build(record, metadata={})
        try:
            metadata = self.client.get("barbican", f"{self.path}/{segment(self.ref(record).id)}/metadata")["metadata"]
        except Gone:
            return None
        return self.build(record, metadata=metadata, markable=True)

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        old = outdated(known(resource.metadata), add, remove)
        metadata = {key: value for key, value in known(resource.metadata).items() if key not in old}
        metadata.update({mark.key: metadata_value(mark) for mark in add})
        if metadata != known(resource.metadata):
            self.client.request("barbican", "PUT", f"{self.path_of(resource)}/metadata", {"metadata": metadata})


class SecretContainers(BarbicanKind):
    name = "secret_container"
    path, collection, reference_field = "/containers", "containers", "container_ref"
    protects = frozenset({"secret"})

    def resource(self, record: Record) -> Resource:
        secrets = [Ref("secret", _id_in(entry["secret_ref"])) for entry in record.get("secret_refs") or ()]
        consumers = some(consumer["name"] for consumer in record.get("consumers") or ())
        return self.build(
            record,
            links=tuple(Link(self.ref(record), Tie.USES, secret) for secret in secrets),
            description=record.get("name") or "",  # its name is the only place for a mark
            obstacle=f"it is registered as in use by {consumers}" if consumers else "",
        )
