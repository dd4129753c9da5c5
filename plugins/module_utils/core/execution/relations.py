"""Reads from the links what the report says about other resources: what one is part of, and what blocks it."""

from __future__ import annotations

from collections.abc import Iterator

from ..discovery.discover import Discovery
from ..entry import Blocker, CauseType, Holder
from ..model import CASCADING_LINKS, LinkType, Outcome, Ref, Role
from ..planning.plan import Plan


class Relations:
    def __init__(self, discovery: Discovery, plan: Plan) -> None:
        self.graph, self.decisions = discovery.graph, plan.decisions
        self.cluster_resources = discovery.cluster_resources
        self.node_disks = discovery.ownership.evidence.node_disks

    def holder(self, ref: Ref) -> Holder:
        return Holder(*ref, self.graph[ref].name if ref in self.graph else "")

    def holds_data(self, ref: Ref) -> bool:
        return self.graph[ref].holds_data and ref not in self.node_disks

    def parent(self, ref: Ref) -> Holder | None:
        """Nodes, data and public addresses have no parent, so that a plan never folds them out of sight."""
        resource = self.graph.get(ref)
        if resource is None or self.graph.is_node(resource) or resource.releasable or self.holds_data(ref):
            return None
        return next((self.holder(other) for other in self._parents(ref) if other in self.graph), None)

    def _parents(self, ref: Ref) -> Iterator[Ref]:
        graph, role = self.graph, self.graph.role(ref)
        yield from (link.source for link in graph.links_to(ref) if link.link_type in CASCADING_LINKS)
        if role is Role.PORT or ref in self.node_disks:
            users = (graph.get(link.source) for link in graph.links_to(ref) if link.link_type is not LinkType.PRECEDES)
            yield from (user.ref for user in users if user and graph.is_node(user))
        if role in (Role.CONNECTOR, Role.OTHER):  # a router's interface or route, or a port's trunk
            used = (link.target for link in graph.links_from(ref) if link.link_type is LinkType.USES)
            yield from (other for other in used if graph.role(other) in (Role.ROUTER, Role.PORT))

    def blockers(self, ref: Ref) -> tuple[Blocker, ...]:
        """Looks through the cluster's incidental resources, such as a DHCP port, which the report leaves out."""
        found, seen, queue = [], {ref}, list(self.decisions[ref].blockers)
        for other in queue:
            if other in seen:
                continue
            seen.add(other)
            type = self._type(other)
            if type is None and self.graph[other].incidental:
                queue += self.decisions[other].blockers
            else:
                found.append(Blocker(self.holder(other), type, self.parent(other)))
        return tuple(found)

    def _type(self, ref: Ref) -> CauseType | None:
        found, decision = self.cluster_resources, self.decisions.get(ref)
        if ref in found.owned:
            if decision is None:
                return CauseType.OUT_OF_SCOPE
            return CauseType.RETAINED if decision.outcome is Outcome.RETAINED else None
        if ref in found.unproven or ref in found.shared:
            return CauseType.UNPROVEN
        return CauseType.FOREIGN if ref in self.graph else CauseType.NOT_EXAMINED
