"""What is written to the management cluster before a Cluster's controllers start to delete."""

from __future__ import annotations

from dataclasses import dataclass, field

from ....core.errors import Blocked, CloudError, Forbidden, Retryable
from ....core.model import Ref
from ....domain.capi import names
from ....domain.capi.footprint import Pin
from ....domain.capi.namesakes import NamesakeRecord
from ..client import api_types
from ..client.objects_api import KubernetesClient
from .objects import address_of


@dataclass
class Preparation:
    client: KubernetesClient
    # The addresses to write into the spec, and those among them that must survive.
    pins: dict[Ref, Pin] = field(default_factory=dict)
    staying: set[Ref] = field(default_factory=set)
    record: NamesakeRecord | None = None
    record_namespace: str = ""

    def __bool__(self) -> bool:
        return bool(self.pins or self.record)

    def write(self) -> None:
        self.write_record()
        for address in self.pins:
            self.pin(address)

    def pin(self, address: Ref) -> None:
        """Writes an address that is in use into the OpenStackCluster's spec, so that CAPO does not delete it."""
        try:
            self._patch_spec(self.pins[address])
        except Retryable:
            raise
        except CloudError as error:
            if address in self.staying:
                loss = self.pins[address].address
                raise Blocked(f"its controllers would delete {loss}, which must stay: {error}") from None

    def _patch_spec(self, pin: Pin) -> None:
        found = self.client.get(*address_of(pin.infrastructure))
        if found:
            earlier = (found["metadata"].get("annotations") or {}).get(names.PINNED_ANNOTATION, "")
            pinned = ",".join(sorted({*earlier.split(","), pin.address} - {""}))
            outer, _, inner = pin.path.partition(".")
            spec = {outer: {inner: pin.address} if inner else pin.address}
            metadata = {"uid": pin.infrastructure.id, "annotations": {names.PINNED_ANNOTATION: pinned}}
            self.client.patch(*address_of(pin.infrastructure), {"metadata": metadata, "spec": spec})

    def write_record(self) -> None:
        if not self.record:
            return
        metadata = self.record.metadata(self.record_namespace)
        address = api_types.CONFIG_MAP, self.record_namespace, metadata["name"]
        try:
            if self.client.get(*address):
                self.client.patch(*address, {"metadata": metadata})
            else:
                self.client.create(api_types.CONFIG_MAP, {"metadata": metadata})
        except Forbidden as error:
            raise Blocked(
                f"another cluster has the same marks, and the ConfigMap that tells them apart cannot be written: "
                f"{error}; let this login create and patch ConfigMaps in namespace {self.record_namespace}"
            ) from None
