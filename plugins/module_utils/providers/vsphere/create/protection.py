"""Plans the option protect. The mark is on the cluster's folder, which outlasts every node."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ....core import marks
from ....core.discovery.capabilities import Markable, capable
from ....core.discovery.kind import Kind
from ....core.model import Resource
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.spec import ClusterSpec
from ....domain.vsphere.names import FOLDER
from .cluster_folder import ClusterFolder


def protecting(spec: ClusterSpec, folder: ClusterFolder) -> Iterator[PlannedChange]:
    if spec.protect and not (folder.found and marks.is_protected(folder.found)):
        run, update = partial(folder.set_attribute, marks.PROTECTED, "true"), Update("mark", "", marks.PROTECTED)
        yield PlannedChange(marks.PROTECTED, "update", FOLDER, folder.name, run, updates=[update])


def lifting(spec: ClusterSpec, own: Sequence[Resource], kinds: Mapping[str, Kind]) -> Iterator[PlannedChange]:
    """Takes the mark off nodes and volumes too, since any one of them protects the whole cluster."""
    for resource in filter(marks.is_protected, own if spec.protect is False else ()):
        spec.require_lifting_allowed()
        run, update = partial(_lift, kinds[resource.kind], resource), Update("mark", marks.PROTECTED, "")
        key = (marks.PROTECTED, resource.ref)
        yield PlannedChange(key, "update", resource.kind, resource.name, run, updates=[update])


def _lift(kind: Kind, resource: Resource) -> None:
    for fresh in kind.reread([resource]):
        capable(kind, Markable).mark(fresh, [], [marks.PROTECTED])
