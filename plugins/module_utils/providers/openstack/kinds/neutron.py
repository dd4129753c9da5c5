"""What Neutron's kinds share: revisions and tags."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ....core import marks
from ....core.discovery.capabilities import Detachable, Markable
from ....core.errors import Gone
from ....core.marks import Mark
from ....core.model import Resource
from ....core.planning.plan import Step
from ....core.unknown import known
from ....domain.capi.tag_resets import capo_resets_tags
from ..client.session import Record
from .neutron_extensions import lacks
from .rest import RestKind, as_tag

# Keeps a query below the length that servers and proxies accept.
IDS_PER_REQUEST = 100
LONGEST_DESCRIPTION = 255
# Before `standard-attr-tag`, only these kinds had tags, each through the extension that is given here.
_OLD_TAG_EXTENSIONS = {"network": "tag", **dict.fromkeys(("port", "router", "subnet", "subnetpool"), "tag-ext")}


def if_unchanged(resource: Resource) -> dict[str, str]:
    # Neutron ignores a malformed If-Match header and does the write, so the revision must be a number.
    return {"If-Match": f"revision_number={int(resource.revision)}"} if resource.revision else {}


class NeutronKind(RestKind, Detachable, Markable):
    service = "neutron"
    # The API extension that provides this kind. Empty when every Neutron has the kind.
    extension = ""
    most_single_reads = 1
    mark_fields = ("description", "tags")

    def offers(self, field: str) -> bool:
        if field == "description":
            return not lacks(self.client, "standard-attr-description")
        return not lacks(self.client, "standard-attr-tag", _OLD_TAG_EXTENSIONS.get(self.member, ""))

    def build(self, record: Record, **fields: Any) -> Resource:
        revision = record.get("revision_number")
        return super().build(
            record, **{"revision": "" if revision is None else str(revision), "markable": "tags" in record, **fields}
        )

    def list(self) -> Iterable[Resource]:
        try:
            return tuple(super().list())
        except Gone:
            if self.extension and lacks(self.client, self.extension):
                return ()
            raise

    def records_with(self, field: str, ids: Iterable[str]) -> Iterator[Record]:
        """The records whose `field` is one of `ids`, from every project that this login can see."""
        wanted = sorted(set(ids))
        for start in range(0, len(wanted), IDS_PER_REQUEST):
            yield from self.records(**{field: wanted[start : start + IDS_PER_REQUEST]})

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        if len(resources) <= self.most_single_reads:
            return super().reread(resources)
        return self.resources(self.records_with("id", (resource.id for resource in resources)))

    def gathers_reads(self, listed: int) -> bool:
        return True

    def delete(self, resource: Resource) -> None:
        self.client.request("neutron", "DELETE", self.path_of(resource), headers=if_unchanged(resource))

    def update(self, resource: Resource, **fields: Any) -> None:
        self.client.request(
            "neutron", "PUT", self.path_of(resource), {self.member: fields}, headers=if_unchanged(resource)
        )

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        if add and capo_resets_tags(resource):
            self._describe(resource, add)
            return
        self.write_tags(resource, add, remove)
        replaced = {
            old.key
            for old in marks.in_description(known(resource.description))
            for new in add
            if old.key == new.key and old != new
        }
        # An owner mark in the description stays when we add an owner tag. It is a shorter name for the same cluster.
        description = marks.without(known(resource.description), {*remove, *(replaced - {marks.OWNER})})
        if description != known(resource.description):
            self.client.request("neutron", "PUT", self.path_of(resource), {self.member: {"description": description}})

    def _describe(self, resource: Resource, add: Sequence[Mark]) -> None:
        """Adds marks to the description, which CAPO writes once and never reads."""
        description = known(resource.description)
        for mark in add:
            fits = len(description) + 1 + len(as_tag(mark)) <= LONGEST_DESCRIPTION
            word = as_tag(mark) if fits else as_tag(mark, marks.SHORT_VALUE)
            description += "" if word in description.split() else f" {word}"
        if description != resource.description:
            self.update(resource, description=description)

    def detach(self, resource: Resource, step: Step) -> None:
        self.drop_tags(resource, step.drop_tags)
