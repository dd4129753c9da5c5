"""Persistent disks that CNS does not know. Nothing says whose they are, so they are reported and never deleted."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ....core.discovery.capabilities import AddsRemarks, ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.discovery.kind import Kind
from ....core.errors import CloudError, Forbidden, Gone
from ....core.model import Ref, Resource
from ....domain.vsphere.names import DISK, PROVIDER, VM
from ..client.collector import name_of
from ..client.faults import translated
from ..client.sdk import vim
from ..client.vcenter import VCenterClient

POLL_SECONDS = 0.2


class AttachedDisks(Kind, AddsRemarks, ListsForCluster):
    name = DISK
    holds_marks = False

    def __init__(self, client: VCenterClient) -> None:
        self.client = client
        self._unconfirmed: dict[Ref, str] = {}

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        disks = (disk for vm in discovery.owned(VM) for disk in vm.facts["disks"] if disk.persistent)
        unknown = {
            disk.refs[-1]: disk
            for disk in disks
            if not any(ref in discovery.graph for ref in disk.refs[:-1] or disk.refs)
        }
        return [Resource(PROVIDER, ref, disk.files[0], holds_data=True) for ref, disk in unknown.items()]

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        """Looks for each disk's file on its datastore, which is the only place to find it once its VM is gone."""
        datastores = self.client.collector.everything(vim.Datastore, ["name", "browser"]).values()
        for resource in resources:
            holding = [each for each in datastores if resource.name.startswith(f"[{name_of(each)}]")]
            try:
                if not holding:
                    raise Forbidden("this user does not see its datastore")
                if any(self._has_file(each["browser"], resource.name) for each in holding):
                    yield resource
            except Forbidden as error:
                self._unconfirmed[resource.ref] = f"it was detached, but its file could not be looked for: {error}"
                yield resource

    def remarks(self) -> Mapping[Ref, str]:
        return self._unconfirmed

    def _has_file(self, browser: Any, path: str) -> bool:
        datastore, _, inside = path.partition("] ")
        directory, _, file = inside.rpartition("/")
        # Only the extension goes into the pattern: a file's name may hold wildcards.
        spec = vim.host.DatastoreBrowser.SearchSpec(matchPattern=["*.vmdk"])
        task = browser.SearchDatastore_Task(f"{datastore}] {directory}", spec)._moId
        while not self.client.context.deadline.passed:
            found = self.client.collector.these(vim.Task, ["info.state", "info.error", "info.result"], [task])
            if task not in found:
                raise Gone("vCenter has forgotten the search of the datastore")
            info = found[task]
            if info["info.state"] == "success":
                return any(each.path == file for each in info["info.result"].file)
            if isinstance(info.get("info.error"), vim.fault.FileNotFound):
                return False
            if info["info.state"] == "error":
                raise translated(info["info.error"], "searching the datastore")
            time.sleep(POLL_SECONDS)
        raise CloudError("the search of the datastore had not ended when teardown_timeout was reached")

    def delete(self, resource: Resource) -> None:
        raise CloudError(f"a {self.name.replace('_', ' ')} cannot be deleted by a teardown")
