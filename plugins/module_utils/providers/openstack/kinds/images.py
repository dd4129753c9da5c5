"""Glance images."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ....core.discovery.capabilities import Markable, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.marks import OWNER, Mark, parse
from ....core.model import Resource
from ....core.unknown import Unknown, known
from ....domain.openstack import kinds
from ..client.session import Record
from .rest import RestKind, outdated

# Glance puts custom properties beside an image's own fields. These fields are not properties.
_FIELDS = frozenset(
    {"id", "name", "description", "status", "visibility", "owner", "created_at", "updated_at", "checksum"}
    | {"self", "file", "schema", "direct_url", "stores", "container_format", "disk_format"}
)


def _origin(record: Record) -> str:
    """The server that the image is a snapshot of, if the image's marks may be inherited.

    A snapshot inherits the properties of the server's image, but not its tags. An owner tag is therefore its own.
    """
    is_snapshot = any(key in record for key in ("instance_uuid", "base_image_ref", "block_device_mapping"))
    tagged = any(parse(tag).key in (OWNER, "openshiftclusterid") for tag in record.get("tags") or ())
    return f"server {record.get('instance_uuid', '')}".strip() if is_snapshot and not tagged else ""


class Images(RestKind, Markable, RarelyUsed):
    name, member = kinds.IMAGE, ""
    service, path, collection = "glance", "/images", "images"
    project_field = "owner"
    mark_fields = ("tags",)

    def expected(self, discovery: Discovery) -> bool:
        return "openshift" in discovery.makers

    def records(self, **filters: Any) -> Iterator[Record]:
        query = {"owner": self.client.project_id, "limit": 1000}
        # Glance lists a community image only for its own project, unless the query asks for those.
        for visibility in ({}, {"visibility": "community"}) if self.client.visiting else ({},):
            yield from super().records(**query, **visibility)
            yield from super().records(**query, **visibility, os_hidden="true")

    def resource(self, record: Record) -> Resource:
        properties = {
            key: value
            for key, value in record.items()
            if isinstance(value, str) and key not in _FIELDS and not key.startswith(("os_hash", "os_glance"))
        }
        return self.build(record, metadata=properties, lock=self._lock(record), copy_of=_origin(record), markable=True)

    def _lock(self, record: Record) -> str | Unknown:
        if "protected" not in record:
            return self.unsent("protected flag")
        return "it is protected in Glance; run `openstack image set --unprotected`" if record["protected"] else ""

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        self.write_tags(resource, add, remove)
        if patch := [{"op": "remove", "path": f"/{key}"} for key in outdated(known(resource.metadata), add, remove)]:
            headers = {"Content-Type": "application/openstack-images-v2.1-json-patch"}
            self.client.request("glance", "PATCH", self.path_of(resource), patch, headers=headers)
