"""Writes resource_tags as vSphere tags: the key is the category, and the value is the tag's name."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from ....core import marks
from ....core.errors import Refusal
from ....core.model import Ref, Resource
from ....core.text import printable
from ....domain.create.backend import Update
from ....domain.vsphere.names import DATA_VOLUME, FOLDER, VM
from ..client.tagging import Tag, Tagged
from ..client.vcenter import VCenterClient
from ..kinds.disk_tags import MARKS_CATEGORY, DiskTags

LONGEST_NAME = 256
TYPE_OF_KIND = {VM: "VirtualMachine", FOLDER: "Folder", DATA_VOLUME: "fcd"}


def _folded(key: str, value: str) -> tuple[str, str]:
    return key.casefold(), value.casefold()


class ResourceTags:
    def __init__(self, client: VCenterClient, wanted: Mapping[str, str], outdated: Iterable[tuple[str, str]]) -> None:
        self.client, self.wanted = client, wanted
        self.outdated = {_folded(*pair) for pair in outdated} - {_folded(*pair) for pair in wanted.items()}

    def check(self) -> list[str]:
        """Refuses a tag that vSphere cannot hold, and returns warnings."""
        for key, value in self.wanted.items():
            if not value or "=" in value or max(len(key), len(value)) > LONGEST_NAME:
                problem = "cannot be a category and a tag's name"
                fix = f"Give a key and a value of 1 to {LONGEST_NAME} characters, without '='."
            elif _reads_as_mark(key, value):
                problem = "reads as a mark on vSphere, where a tag also counts by its name alone"
                fix = "Reword it. To keep the cluster, set protect=true."
            elif not self._fits(key, VM):
                problem, fix = "is in a category that does not apply to VMs", "Add that type to the category."
            else:
                continue
            raise Refusal(printable(f"resource_tags: '{key[:60]}={value[:60]}' {problem}."), fix)
        return [
            printable(f"The tag category {key} applies only to some types, so not all resources get its tag.")
            for key in self.wanted
            if not all(self._fits(key, kind) for kind in TYPE_OF_KIND)
        ]

    def updates(self, resource: Resource) -> list[Update]:
        add, remove = self._difference(resource.kind, resource.facts["tags"])
        old = {tag.category.casefold(): tag.name for tag in remove}
        updates = [Update(f"tag {key}", old.pop(key.casefold(), ""), self.wanted[key]) for key in add]
        return [*updates, *(Update(f"tag {t.category}", t.name, "") for t in remove if t.category.casefold() in old)]

    def write(self, ref: Ref) -> None:
        if not (self.wanted or self.outdated):
            return
        tagging, disks = self.client.tagging, DiskTags(self.client)
        target, is_disk = Tagged(TYPE_OF_KIND[ref.kind], ref.id), ref.kind == DATA_VOLUME
        present = disks.on(ref.id) if is_disk else tagging.on(target.type, [ref.id]).get(ref.id, [])
        add, remove = self._difference(ref.kind, present)
        about = "Made by clusterops.teardown for resource_tags"
        defined = [tagging.define(key, self.wanted[key], "", about, "SINGLE") for key in add]
        # The old tag goes first, because most categories allow one tag on an object.
        for tag in remove:
            disks.detach(ref.id, tag) if is_disk else tagging.detach(tag.id, target)
        for tag in defined:
            disks.attach(ref.id, tag) if is_disk else tagging.attach(tag.id, target)

    def _difference(self, kind: str, present: Sequence[Tag]) -> tuple[list[str], list[Tag]]:
        """The keys to add, and the tags to take off: our own earlier ones, and any that leave no room for ours."""
        have = {_folded(tag.category, tag.name) for tag in present}
        add = [key for key, value in self.wanted.items() if _folded(key, value) not in have and self._fits(key, kind)]
        single = {key.casefold() for key in add if self._category(key).get("cardinality") == "SINGLE"}
        remove = [t for t in present if _folded(t.category, t.name) in self.outdated or t.category.casefold() in single]
        for tag in remove:
            if tag.category.casefold() in single and _reads_as_mark(tag.category, tag.name):
                raise Refusal(
                    printable(f"resource_tags would replace the tag {tag.name} in {tag.category}, which is a mark."),
                    "Take that tag off in vCenter, or use another key.",
                )
        return add, remove

    @cached_property
    def _categories(self) -> dict[str, dict[str, Any]]:
        return {record["name"].casefold(): record for record in self.client.tagging.records("category")}

    def _category(self, key: str) -> dict[str, Any]:
        return self._categories.get(key.casefold(), {})

    def _fits(self, key: str, kind: str) -> bool:
        types: Collection[str] = self._category(key).get("associable_types") or ()
        return not types or any(each.rpartition(":")[2] == TYPE_OF_KIND[kind] for each in types)


def _reads_as_mark(key: str, value: str) -> bool:
    alone = marks.marks_of(Resource("", Ref("", ""), tags=(value,)))
    is_reserved = key.casefold() in (MARKS_CATEGORY, f"openshift-{value.casefold()}")
    return is_reserved or any(mark.is_keep_mark or mark.key in marks.OUR_KEYS for mark in alone)
