"""Tells apart clusters that have the same marks, by what their nodes are connected to (docs/safety.md, rule 2)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model import LinkType, Ref, Role
from ..resource_graph import ResourceGraph

# Nodes that share a resource with one of these roles are one cluster. The order picks the id for Cluster.suffix.
_SHARED_BY_NODES = (Role.NETWORK, Role.ROUTER, Role.FIREWALL, Role.SUBNET, Role.LOAD_BALANCER)
_CONNECTING = (*_SHARED_BY_NODES, Role.NODE, Role.PORT, Role.CONNECTOR)
_CONNECTING_LINKS = (LinkType.USES, LinkType.KEEPS, LinkType.TAKES)
SUFFIX_LENGTH = 8


class Namesake(NamedTuple):
    suffix: str
    refs: Set[Ref]
    # The resources that identify this cluster. The others get an owner mark before these are deleted.
    evidence_sources: tuple[Ref, ...]
    # True when a Cluster object names its resources by id.
    recorded: bool


@dataclass(eq=False)
class _Group:
    """Resources of one cluster key that are connected to each other."""

    refs: set[Ref] = field(default_factory=set)
    # Resources that the group uses but does not own, such as a network that the user supplied.
    borrowed: set[Ref] = field(default_factory=set)
    suffix: str = ""


class Namesakes:
    """Splits the resources of one cluster key into separate clusters.

    `via` maps each resource to the resources through which it was found. `nodes` are the nodes that an installer made.
    `suffixes` maps a resource to its cluster's suffix, if that is already known. `recorded` maps a resource to the
    Cluster object that names it by id. With `by_users_marks`, the nodes may be anyone's servers, so the project's
    default security group does not connect them.
    """

    def __init__(
        self,
        graph: ResourceGraph,
        via: Mapping[Ref, tuple[Ref, ...]],
        nodes: Set[Ref],
        suffixes: Mapping[Ref, str],
        recorded: Mapping[Ref, Ref],
        by_users_marks: bool = False,
    ) -> None:
        self.graph, self.via, self.nodes = graph, via, nodes
        self.suffixes, self.recorded = suffixes, recorded
        self.role = graph.role
        firewalls = (each for each in (graph if by_users_marks else ()) if graph.role(each.ref) is Role.FIREWALL)
        self.everyones = {firewall.ref for firewall in firewalls if firewall.name == "default"}

    def found(self, wanted_suffix: str = "") -> list[Namesake]:
        """Returns the separate clusters. A resource that is in none of them could belong to any of them."""
        groups = self._connected_groups()
        for group in groups:
            stamps = [self.suffixes[ref] for ref in group.refs if ref in self.suffixes]
            asked_for = wanted_suffix and any(ref.id[:SUFFIX_LENGTH] == wanted_suffix for ref in group.refs)
            group.suffix = min(stamps, default=wanted_suffix if asked_for else "")
        recorded = [group for group in groups if any(ref in self.recorded for ref in group.refs)]
        clusters = self._merged(
            group
            for group in groups
            if group.suffix or self._nodes(group) or self._has_twin(group, groups if group in recorded else recorded)
        )
        if len(clusters) > 1 or wanted_suffix:
            # With two clusters present, a network without nodes may be a third cluster, or one whose nodes are gone.
            placed = {ref for cluster in clusters for ref in cluster.refs}
            idle = (group for group in groups if any(self.role(ref) is Role.NETWORK for ref in group.refs - placed))
            clusters = self._merged([*clusters, *idle])
        reached = self._reached(clusters, groups) if len(clusters) > 1 else {}
        return [
            Namesake(
                group.suffix or min(group.refs, key=self._anchor_rank).id[:SUFFIX_LENGTH],
                group.refs | reached.get(group, set()),
                (*self._nodes(group), min(group.refs, key=self._anchor_rank)),
                any(ref in self.recorded for ref in group.refs),
            )
            for group in clusters
        ]

    def _neighbours(self, ref: Ref, link_types: Iterable[LinkType] = LinkType) -> Iterator[Ref]:
        yield from (link.target for link in self.graph.links_from(ref) if link.link_type in link_types)
        yield from (link.source for link in self.graph.links_to(ref) if link.link_type in link_types)

    def _connected_groups(self) -> list[_Group]:
        left = {ref for ref in self.via if self.role(ref) in _CONNECTING}
        groups = [_Group({ref}) for ref in self.via if ref in self.suffixes and ref not in left]
        for start in sorted(left):
            if start in left:
                left.remove(start)
                group, stack = _Group({start}), [start]
                while stack:
                    joined = left.intersection(self._neighbours(stack.pop(), _CONNECTING_LINKS))
                    left -= joined
                    group.refs |= joined
                    stack += joined
                group.borrowed = self._borrowed(group.refs)
                groups.append(group)
        return groups

    def _borrowed(self, refs: set[Ref]) -> set[Ref]:
        """Finds what `refs` use outside their group.

        It stops at routers, because all clusters share the external network.
        """
        found: set[Ref] = set()
        stack = [ref for ref in refs if self.role(ref) is not Role.ROUTER]
        while stack:
            for link in self.graph.links_from(stack.pop()):
                used = link.target
                if (
                    link.link_type in _CONNECTING_LINKS
                    and self.role(used) in _CONNECTING
                    and used not in refs
                    and used not in found
                ):
                    found.add(used)
                    stack += [used] if self.role(used) is not Role.ROUTER else []
        return found - self.everyones

    def _nodes(self, group: _Group) -> list[Ref]:
        """The group's nodes that have a port.

        A node without one, such as one that failed to schedule, shows no connection.
        """
        return [ref for ref in sorted(group.refs) if ref in self.nodes and self._has_port(ref)]

    def _has_port(self, node: Ref) -> bool:
        return any(self.role(used.ref) is Role.PORT for used in self.graph.targets(node, LinkType.USES))

    def _anchor_rank(self, ref: Ref) -> tuple[int, Ref]:
        """Sorts a group's resources. The id of the first one, usually the network, gives the cluster its suffix."""
        role = self.role(ref)
        return _CONNECTING.index(role) if role in _CONNECTING else len(_CONNECTING), ref

    def _clash(self, one: _Group, other: _Group) -> bool:
        """Whether both groups have a network, router or security group of the same name. One cluster never has two."""

        def names(group: _Group) -> set[tuple[str, str]]:
            roles = (Role.NETWORK, Role.ROUTER, Role.FIREWALL)
            return {
                (ref.kind, name) for ref in group.refs if self.role(ref) in roles and (name := self.graph[ref].name)
            }

        return not names(one).isdisjoint(names(other))

    def _has_twin(self, group: _Group, among: list[_Group]) -> bool:
        return any(other is not group and self._clash(group, other) for other in among)

    def _are_one(self, one: _Group, other: _Group) -> bool:
        if one.suffix and other.suffix:
            return one.suffix == other.suffix
        if all(any(ref in self.recorded for ref in group.refs) for group in (one, other)):
            return True
        shares = not (one.refs | one.borrowed).isdisjoint(other.refs | other.borrowed)
        return shares and not self._clash(one, other)

    def _merged(self, groups: Iterable[_Group]) -> list[_Group]:
        merged: list[_Group] = []
        for group in groups:
            while other := next((other for other in merged if self._are_one(group, other)), None):
                merged.remove(other)
                group = _Group(group.refs | other.refs, group.borrowed | other.borrowed, group.suffix or other.suffix)
            merged.append(group)
        return merged

    def _reached(self, clusters: list[_Group], groups: list[_Group]) -> dict[_Group, set[Ref]]:
        """For each cluster, finds the other resources that are linked to it alone, such as volumes and addresses."""
        placed = {ref for cluster in clusters for ref in cluster.refs}
        # Follow `via` too, because no link joins a backup to its volume, or a detached disk to its machine's port.
        found_through = defaultdict(list)
        for ref, evidence_sources in self.via.items():
            for evidence_source in evidence_sources if self.role(ref) is Role.VOLUME else ():
                found_through[evidence_source].append(ref)
        reached = {}
        for cluster in clusters:
            stack = [*cluster.refs, *(ref for g in groups if g.borrowed & cluster.borrowed for ref in g.refs - placed)]
            # Everything in the management cluster belongs with the cluster whose resources the Cluster object names.
            providers = {self.graph[self.recorded[ref]].provider for ref in cluster.refs if ref in self.recorded}
            if providers:
                stack += [ref for ref in self.via if ref in self.recorded or self.graph[ref].provider in providers]
            seen = set(stack)
            while stack:
                ref = stack.pop()
                for other in (*self._neighbours(ref), *found_through[ref]):
                    if other in self.via and other not in seen and other not in placed:
                        seen.add(other)
                        stack.append(other)
            reached[cluster] = seen - placed
        return {
            cluster: refs.difference(*(others for each, others in reached.items() if each is not cluster))
            for cluster, refs in reached.items()
        }
