"""Tags and their categories. A tag is the only way to find the objects that carry it, so it is deleted last."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ....core.discovery.kind import Kind
from ....core.model import Link, LinkType, Ref, Resource
from ....domain.vsphere.details import TagDetails
from ....domain.vsphere.names import CATEGORY, DATA_VOLUME, FOLDER, PROVIDER, TAG, VM, VOLUME
from ..client.vcenter import VCenterClient

KINDS_OF_TYPE = {"VirtualMachine": (VM,), "Folder": (FOLDER,), "fcd": (VOLUME, DATA_VOLUME)}


class Tags(Kind):
    name = TAG

    def __init__(self, client: VCenterClient) -> None:
        self.client = client

    def list(self) -> Iterable[Resource]:
        return self._resources(self.client.tagging.records("tag"))

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return self._resources(self.client.tagging.records("tag", [each.id for each in resources], fresh=True))

    def delete(self, resource: Resource) -> None:
        self.client.tagging.delete("tag", resource.id)

    def _resources(self, records: Sequence[dict[str, Any]]) -> Iterable[Resource]:
        ids = [record["id"] for record in records]
        attached, tags = self.client.tagging.attached_to(ids), self.client.tagging.tags(ids)
        for record in records:
            ref = Ref(TAG, record["id"])
            bearers = [
                Ref(kind, each.id) for each in attached.get(ref.id, ()) for kind in KINDS_OF_TYPE.get(each.type, ())
            ]
            skipped = sorted({bearer.kind for bearer in bearers} & set(self.client.context.request.skip_kinds))
            yield Resource(
                PROVIDER,
                ref,
                record["name"],
                record.get("description") or "",
                links=(
                    Link(ref, LinkType.KEEPS, Ref(CATEGORY, record["category_id"])),
                    *(Link(bearer, LinkType.USES, ref) for bearer in bearers),
                ),
                details=TagDetails(tags[ref.id].category),
                obstacle=f"it is on a {skipped[0]}, and skip_kinds leaves those out" if skipped else "",
            )


class Categories(Kind):
    name = CATEGORY

    def __init__(self, client: VCenterClient) -> None:
        self.client = client

    def list(self) -> Iterable[Resource]:
        return self._resources(self.client.tagging.records("category"))

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return self._resources(self.client.tagging.records("category", [each.id for each in resources], fresh=True))

    def delete(self, resource: Resource) -> None:
        self.client.tagging.delete("category", resource.id)

    def _resources(self, records: Sequence[dict[str, Any]]) -> Iterable[Resource]:
        tags = self.client.tagging.records("tag")
        for record in records:
            ref = Ref(CATEGORY, record["id"])
            links = (Link(ref, LinkType.TAKES, Ref(TAG, tag["id"])) for tag in tags if tag["category_id"] == ref.id)
            yield Resource(PROVIDER, ref, record["name"], record.get("description") or "", links=tuple(links))
