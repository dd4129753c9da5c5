"""Tags on first-class disks. A disk has no custom attributes, so its marks are tags too."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ....core import marks
from ....core.marks import Mark
from ..client.sdk import vim
from ..client.tagging import Tag
from ..client.vcenter import VCenterClient
from . import marking

MARKS_CATEGORY = "cluster-marks"


class DiskTags:
    def __init__(self, client: VCenterClient) -> None:
        self.client = client

    @property
    def _manager(self) -> Any:
        return self.client.session.content.vStorageObjectManager

    def on(self, disk_id: str) -> list[Tag]:
        entries = self._manager.ListTagsAttachedToVStorageObject(vim.vslm.ID(id=disk_id))
        return [Tag("", entry.tagName, entry.parentCategoryName) for entry in entries]

    def disks_with(self, tag: Tag) -> list[str]:
        return [each.id for each in self._manager.ListVStorageObjectsAttachedToTag(tag.category, tag.name)]

    def attach(self, disk_id: str, tag: Tag) -> None:
        self._manager.AttachTagToVStorageObject(vim.vslm.ID(id=disk_id), tag.category, tag.name)

    def detach(self, disk_id: str, tag: Tag) -> None:
        self._manager.DetachTagFromVStorageObject(vim.vslm.ID(id=disk_id), tag.category, tag.name)

    def mark(self, disk_id: str, present: Sequence[Tag], add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        for mark in add:
            if str(mark) not in marking.tag_texts(present):
                self.attach(disk_id, self._defined(mark))
        for tag in marking.superseded(present, add, remove):
            self.detach(disk_id, tag)

    def _defined(self, mark: Mark) -> Tag:
        # The description marks an owner tag as the cluster's own, so the tag is deleted after the last volume that
        # carries it.
        description = str(mark) if mark.key == marks.OWNER else ""
        about = "Marks that clusterops.teardown puts on volumes"
        return self.client.tagging.define(MARKS_CATEGORY, str(mark), description, about, "MULTIPLE")
