"""VM folders. vCenter destroys a folder's contents with it, so only an empty folder is deleted."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....core.discovery.capabilities import Markable
from ....core.errors import Conflict
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.text import some
from ....domain.vsphere.details import FolderDetails
from ....domain.vsphere.names import FOLDER, PROVIDER, VM
from ..client.collector import Records, name_of
from ..client.paths import folders_in_scope
from ..client.sdk import vim
from ..client.tagging import Tag
from . import marking
from .task_kind import TaskKind

PROPERTIES = ("name", "parent", "childType", "childEntity", "customValue")
KIND_OF_TYPE = {"VirtualMachine": VM, "Folder": FOLDER}


class Folders(TaskKind, Markable):
    name = FOLDER
    role = Role.FOLDER
    # The owner mark is a tag or a named attribute, which we can always read. So an unreadable attribute on someone
    # else's folder does not stop the run.
    marks_tell_owner = False

    def list(self) -> Iterable[Resource]:
        everything = self.client.collector.everything(vim.Folder, PROPERTIES)
        records = {key: record for key, record in everything.items() if "VirtualMachine" in record["childType"]}
        inside = self.client.in_scope(vim.Folder)
        outsiders = set() if inside is None else records.keys() - inside.keys()
        folders = self._resources(records, self.client.tagging.on_everything("Folder"), outsiders)
        if not self.client.folder_path:
            return folders
        scope = folders_in_scope(self.client)
        return [replace(each, details=FolderDetails(scope.get(each.id, False), each.id in scope)) for each in folders]

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        records = self.client.collector.these(vim.Folder, PROPERTIES, (each.id for each in resources))
        return self._resources(records, self.client.tagging.on("Folder", records), set())

    def existing(self, ids: Sequence[str]) -> Iterable[str]:
        return self.client.collector.these(vim.Folder, ["name"], ids)

    def start(self, resource: Resource) -> Any:
        if resource.facts["children"]:
            raise Conflict(f"it still holds {some(resource.facts['children'])}")
        return self.client.object(vim.Folder, resource.id).Destroy_Task()

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        marking.write_marks(self.client, self.client.object(vim.Folder, resource.id), resource, add, remove)

    def _resources(
        self, records: Records, tags: Mapping[str, Sequence[Tag]], outsiders: set[str]
    ) -> Sequence[Resource]:
        defined = marking.definitions(self.client) if records else {}
        return [
            marking.flag_unnamed_attributes(
                self._resource(
                    key, record, tags.get(key, ()), marking.attribute_values(record, defined), key in outsiders
                ),
                record,
                defined,
            )
            for key, record in records.items()
        ]

    def _resource(
        self, key: str, record: dict[str, Any], tags: Sequence[Tag], attributes: dict[str, str], outsider: bool
    ) -> Resource:
        ref, links, unseen = Ref(FOLDER, key), [], []
        for child in record.get("childEntity", ()):
            kind = KIND_OF_TYPE.get(child._wsdlName)
            if kind and kind not in self.client.context.request.skip_kinds:
                links.append(Link(Ref(kind, child._moId), LinkType.USES, ref))
            else:
                unseen.append(f"{child._wsdlName} {child._moId}")
        is_root = isinstance(record.get("parent"), vim.Datacenter)
        return Resource(
            PROVIDER,
            ref,
            name_of(record),
            tags=marking.tag_texts(tags),
            metadata=attributes,
            links=tuple(links),
            facts={
                "children": tuple(child._moId for child in record.get("childEntity", ())),
                "parent": record["parent"]._moId if record.get("parent") else "",
                "tags": tuple(tags),
            },
            obstacle=f"it holds {some(unseen)}, which was not examined" if unseen else "",
            beyond_reach="it is a datacenter's own folder" if is_root else "",
            outsider=outsider,
            markable=True,
        )
