"""Reads vCenter's inventory in bulk with the property collector, following every page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from ....core.errors import CloudError, Gone, Retryable
from ....core.limits import within_limit
from ....core.text import some
from ....core.timing import Deadline
from .faults import translated
from .sdk import vim, vmodl
from .soap import Session, UnreadableReply

PAGE_SIZE = 500
Query = vmodl.query.PropertyCollector
# Maps an object's id to its properties by path. An unset property is absent, and "object" holds the managed object.
Records = dict[str, dict[str, Any]]


class Collector:
    def __init__(self, session: Session) -> None:
        self._session = session

    def everything(self, kind: type, paths: Sequence[str], under: Any = None) -> Records:
        content = self._session.content
        try:
            view = content.viewManager.CreateContainerView(under or content.rootFolder, [kind], True)
            inside = Query.TraversalSpec(type=vim.view.ContainerView, path="view", skip=False)
            try:
                return self._retrieve(kind, paths, [Query.ObjectSpec(obj=view, skip=True, selectSet=[inside])], False)
            finally:
                with suppress(CloudError):
                    view.DestroyView()
        except Gone as error:
            raise Retryable(f"the inventory changed while it was read: {error}") from None

    def these(self, kind: type, paths: Sequence[str], ids: Iterable[str]) -> Records:
        """Reads the objects with these ids, and leaves out any that no longer exist."""
        objects = [Query.ObjectSpec(obj=kind(each)) for each in ids]
        return self._retrieve(kind, paths, objects, True) if objects else {}

    def _retrieve(self, kind: Any, paths: Sequence[str], objects: list[Any], may_be_gone: bool) -> Records:
        try:
            return self._records(kind, paths, objects, may_be_gone)
        except UnreadableReply as error:
            raise UnreadableReply(f"reading {kind._wsdlName} ({some(paths, 3)}): {error}") from None

    def _records(self, kind: type, paths: Sequence[str], objects: list[Any], may_be_gone: bool) -> Records:
        spec = Query.FilterSpec(
            objectSet=objects,
            propSet=[Query.PropertySpec(type=kind, pathSet=list(paths))],
            reportMissingObjectsInResults=may_be_gone,
        )
        key, collector = self._session.key, self._session.content.propertyCollector
        page = collector.RetrievePropertiesEx([spec], Query.RetrieveOptions(maxObjects=PAGE_SIZE))
        records: Records = {}
        for found in within_limit(_objects(collector, page, self._session.context.deadline), "vCenter"):
            faults = [missing.fault for missing in found.missingSet]
            if any(isinstance(fault, vmodl.fault.ManagedObjectNotFound) for fault in faults):
                continue
            if any(isinstance(fault, vim.fault.NotAuthenticated) for fault in faults):
                self._session.renew(key)
            if faults:
                raise translated(faults[0], f"reading {found.missingSet[0].path} of {found.obj._moId}")
            records[found.obj._moId] = {"object": found.obj, **{each.name: each.val for each in found.propSet}}
        return records


def _objects(collector: Any, page: Any, deadline: Deadline) -> Iterator[Any]:
    while page:
        yield from page.objects
        if not page.token:
            return
        deadline.require_time_for("vCenter's inventory")
        page = collector.ContinueRetrievePropertiesEx(page.token)


def name_of(record: dict[str, Any]) -> str:
    """vCenter escapes %, / and \\ in names."""
    return unquote(record.get("name", ""))
