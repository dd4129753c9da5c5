"""Sets and lifts the cluster's protection mark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ....core import marks
from ....core.discovery.capabilities import Markable, capable
from ....core.discovery.clearance import refuse_protected
from ....core.discovery.discover import Discovery
from ....core.errors import CloudError, Refusal
from ....core.marks import Mark
from ....core.model import Resource
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.nodes import Node
from ....domain.create.spec import CONTROL_PLANE
from ....domain.openstack import kinds
from .access import NODES
from .networking import NETWORK
from .parts import Key
from .state import CreateState

_MARK = Mark(marks.PROTECTED)


class ProtectionPlanner:
    def __init__(self, state: CreateState, discovery: Discovery) -> None:
        self.state, self.spec, self.discovery = state, state.spec, discovery
        # Why the cluster counts as protected, or an empty string.
        self.reason = ""
        try:
            refuse_protected(discovery)
        except Refusal as refusal:
            self.reason = refusal.cause
        if self.reason and self.spec.protect is False:
            self.spec.require_lifting_allowed()
        elif self.reason and self.spec.expires_in is not None:
            state.warnings.append(
                "The cluster is protected, so the reaper leaves it when it expires. To lift that, set protect=false."
            )

    def protecting(self, nodes: Sequence[Node]) -> Iterator[PlannedChange]:
        """Marks resources of three kinds, so that a teardown still finds a mark when skip_kinds names one of them."""
        state = self.state
        planned = {change.key: change.name for change in state.changes if change.action == "create"}
        keys: list[Key] = [NETWORK, (kinds.SECURITY_GROUP, NODES), (kinds.SECURITY_GROUP, CONTROL_PLANE)]
        keys += [(kinds.SERVER, node.role) for node in nodes if node.group == CONTROL_PLANE]
        for key in keys if self.spec.protect else ():
            found = state.own.get(key)
            if (not marks.is_protected(found) and state.is_editable(found)) if found else key in planned:
                name, run = found.name if found else planned[key], partial(self._protect, key)
                updates = [Update("mark", "", marks.PROTECTED)]
                yield PlannedChange(("protect", key), "update", key[0], name, run, updates=updates)

    def lifting(self) -> list[PlannedChange]:
        """Clears the mark on all that the cluster owns, also where cluster_retain set it."""
        if self.spec.protect is not False or not self.reason:
            return []
        marked, updates = self._marked(), [Update("mark", marks.PROTECTED, "")]
        if not self._is_all_ours():
            self.state.warnings.append(
                f"{self.reason} protect=false clears the mark only on what the cluster owns. Clear the rest yourself."
            )
        return [
            PlannedChange(("lift", r.ref), "update", r.kind, r.name, partial(self._lift, r), updates=updates)
            for r in marked
        ]

    def _is_all_ours(self) -> bool:
        """Whether the protection ends when the mark is cleared on the cluster's own resources."""
        marked = {found.ref for found in self._marked()}
        others = (self.discovery.graph[ref] for ref in self.discovery.cluster_resources.certain if ref not in marked)
        return bool(marked) and not any(map(marks.is_protected, others))

    def _marked(self) -> list[Resource]:
        owned = (self.discovery.graph[ref] for ref in self.discovery.cluster_resources.owned)
        return [found for found in owned if found.markable and marks.is_protected(found)]

    def _protect(self, key: Key) -> None:
        kind = self.state.kinds[key[0]]
        for fresh in kind.reread([self.state.own[key]]):
            capable(kind, Markable).mark(fresh, [_MARK])

    def _lift(self, resource: Resource) -> None:
        kind = self.discovery.kinds[resource.provider, resource.kind]
        for fresh in filter(marks.is_protected, kind.reread([resource])):
            capable(kind, Markable).mark(fresh, (), [marks.PROTECTED])
            if kind.name in (kinds.SERVER, kinds.VOLUME) and any(map(marks.is_protected, kind.reread([resource]))):
                raise CloudError(f"{marks.PROTECTED} is in its description, where you must remove it yourself")
