"""Creates the cluster's VM folder.

vCenter cannot mark a folder in the request that creates it. So the folder gets a temporary name that identifies the
cluster, then its marks, and then its final name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ....core import marks
from ....core.cluster import Cluster
from ....core.errors import Refusal
from ....core.executor import Pending, Watch
from ....core.model import Resource
from ....core.text import printable
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.expiry import check_new_expiry, needs_renewal
from ....domain.create.spec import ClusterSpec
from ....domain.vsphere.names import FOLDER, unmarked_folder_name
from ..client.collector import name_of
from ..client.sdk import vim
from ..client.vcenter import VCenterClient
from ..kinds import marking

ROLE = "folder"
LONGEST_NAME = 80


class ClusterFolder:
    def __init__(
        self, client: VCenterClient, spec: ClusterSpec, parent: str, folders: Sequence[Resource], watch: Watch
    ) -> None:
        self.client, self.spec, self.parent, self.watch = client, spec, parent, watch
        cluster = Cluster.from_key(spec.key)
        whole = "-".join(filter(None, (cluster.namespace, cluster.name, cluster.id)))
        self.name, self.first_name = marks.shortened(whole, LONGEST_NAME), unmarked_folder_name(spec.key)
        self.found = next((folder for folder in folders if self._is_ours(folder)), None)
        self.id = self.found.id if self.found else ""
        self.unfinished = self.found is None or self.found.name == self.first_name
        self._first_writes: list[Callable[[], object]] = []
        siblings = [folder for folder in folders if folder.facts["parent"] == parent]
        if self.unfinished and any(folder.name.lower() == self.name.lower() for folder in siblings):
            raise Refusal(
                printable(f"A folder named {self.name} is already there, and it is not this cluster's."),
                "Set vcenter_folder to another folder, or to that one, to make the cluster's own inside it.",
            )

    def _is_ours(self, folder: Resource) -> bool:
        marked = self.spec.key in marks.values(folder, marks.OWNER) and ROLE in marks.values(folder, marks.ROLE)
        return marked or folder.name == self.first_name

    def changes(self) -> Iterator[PlannedChange]:
        expiry = self.spec.expiry_mark.value if self.spec.expiry_mark else ""
        if self.found is None or self.unfinished:
            yield PlannedChange(FOLDER, "create", FOLDER, self.name, self._make, detail=expiry and f"expires {expiry}")
        elif needs_renewal([*filter(None, [self.found.seen_metadata.get(marks.EXPIRES)])], self.spec):
            check_new_expiry(marks.values(self.found, marks.EXPIRES), self.spec)
            update = Update(marks.EXPIRES, self.found.seen_metadata.get(marks.EXPIRES, ""), expiry)
            yield PlannedChange(FOLDER, "update", FOLDER, self.found.name, self._date, updates=[update])

    def unless_new(self, change: PlannedChange) -> list[PlannedChange]:
        """On a folder that this run makes, the change becomes a part of making it."""
        if self.unfinished:
            self._first_writes.append(change.run)
        return [] if self.unfinished else [change]

    def set_attribute(self, name: str, value: str) -> None:
        marking.set_attribute(self.client, self.object, name, value)

    def _make(self) -> Pending | None:
        if not self.id:
            made = [key for key, child in self._siblings().items() if name_of(child) == self.first_name]
            parent = self.client.object(vim.Folder, self.parent)
            self.id = made[0] if made else parent.CreateFolder(self.first_name)._moId
        for mark in self.spec.marks_for(ROLE):
            self.set_attribute(*mark)
        self._date()
        for write in self._first_writes:
            write()
        if name_of(self.client.collector.these(vim.Folder, ["name"], [self.id]).get(self.id, {})) == self.name:
            return None
        return Pending(self.watch, self.object.Rename_Task(self.name.replace("%", "%25"))._moId)

    def _date(self) -> None:
        if self.spec.expiry_mark:
            self.set_attribute(*self.spec.expiry_mark)
        elif self.found and marks.EXPIRES in self.found.seen_metadata:
            self.set_attribute(marks.EXPIRES, "")

    def _siblings(self) -> Mapping[str, dict[str, Any]]:
        return self.client.collector.everything(vim.Folder, ["name"], under=vim.Folder(self.parent))

    @property
    def object(self) -> Any:
        return self.client.object(vim.Folder, self.id)
