"""Persistent disks that CNS does not know. Nothing says whose they are, so they are reported and never deleted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ...core.model import Resource
from ...core.provider import Kind
from ...core.survey import Survey
from ...vsphere.names import DISK, PROVIDER, VM


class AttachedDisks(Kind):
    name = DISK

    def follow(self, survey: Survey) -> Iterable[Resource]:
        disks = (disk for vm in survey.owned(VM) for disk in vm.facts["disks"] if disk.persistent)
        unknown = {disk.refs[-1]: disk for disk in disks if disk.refs[0] not in survey.inventory}
        return [Resource(PROVIDER, ref, disk.files[0], holds_data=True) for ref, disk in unknown.items()]

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return resources

    def delete(self, resource: Resource) -> None:
        raise self._cannot("be deleted by a teardown")
