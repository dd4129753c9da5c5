"""Decides which nodes to keep, create and remove. It sends no request."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core.errors import Refusal
from ...core.text import printable, some
from .draining import DrainSettings
from .spec import BASTION, CONTROL_PLANE, DEFAULT_GROUP, ClusterSpec, NodeGroup

_ROLE = re.compile(r"node\.([a-z0-9-]+)\.(\d{1,6})", re.ASCII)


class Node(NamedTuple):
    group: str
    number: int

    @property
    def role(self) -> str:
        """The value of the node's role mark, such as node.worker.0. A later run finds even a renamed node by it."""
        return f"node.{self.group}.{self.number}"

    @classmethod
    def from_role(cls, role: str) -> Node | None:
        match = _ROLE.fullmatch(role)
        return cls(match[1], int(match[2])) if match else None

    def name_in(self, cluster_name: str) -> str:
        """The node's name, such as prod-worker-0. It is valid as a host name and as a Kubernetes node name."""
        suffix = f"-{self.group}-{self.number}"
        stem = re.sub(r"[^a-z0-9]+", "-", cluster_name.lower())[: 63 - len(suffix)].strip("-")
        return (stem or "cluster") + suffix


class Sizing(NamedTuple):
    # The existing nodes to keep and the new nodes to create.
    wanted: tuple[Node, ...]
    departing: tuple[Node, ...]
    warnings: tuple[str, ...]


def with_present_counts(spec: ClusterSpec, nodes: Collection[Node], is_new: bool) -> ClusterSpec:
    """Fills in each count, node group or bastion that was left out from the existing `nodes` (docs/safety.md).

    The default of one worker applies only if the cluster `is_new`, which means that it has no control-plane node yet.
    """
    present = Counter(node.group for node in nodes)
    groups = {group.name: group for group in spec.groups}
    for name in sorted({*groups, *present}):
        if not spec.sized_by(name):
            least = int(name in groups and (is_new or name != DEFAULT_GROUP))
            groups[name] = replace(groups.get(name) or NodeGroup(name, 0), count=max(least, present[name]))
    control_plane, bastion = groups.pop(CONTROL_PLANE), groups.pop(BASTION, None)
    return replace(spec, control_plane=control_plane, bastion=bastion, node_groups=tuple(groups.values()))


def size(
    spec: ClusterSpec,
    existing: Mapping[Node, Collection[str]],
    begun: Collection[Node] = (),
    zones: Mapping[Node, str] | None = None,
) -> Sizing:
    """Chooses the nodes to keep, create and remove.

    `existing` maps each node to the values that nodes_to_remove may use for it: its name, id and addresses. A node in
    `begun` already has a port or a server from an interrupted run, so it is created before any other new node.
    `zones` has the zone of each existing node, so that a group with availability_zones stays even when it shrinks.
    """
    listed_zones = {group.name: group.availability_zones for group in spec.groups}
    named = {node for node, handles in existing.items() if set(handles) & set(spec.nodes_to_remove)}
    counts = {group.name: group.count for group in spec.groups}
    counts |= {node.group: 0 for node in sorted(existing) if node.group not in counts}
    wanted: list[Node] = []
    departing: list[Node] = []
    for group, count in counts.items():
        members = sorted(node for node in existing if node.group == group)
        present = _in_order_of_staying([n for n in members if n not in named], listed_zones.get(group, ()), zones or {})
        present += [node for node in members if node in named]
        staying = present[:count]
        if stuck := sorted(named.intersection(staying)):
            raise Refusal(
                f"nodes_to_remove names {some(node.name_in(spec.name) for node in stuck)}, "
                f"but the count of {group} ({count}) keeps it.",
                "Lower the count by as many nodes as you name. A count that is left out stays as it is.",
            )
        unfinished = sorted(node for node in begun if node.group == group and node not in existing)
        numbered = (Node(group, number) for number in itertools.count())
        free = itertools.chain(unfinished, (node for node in numbered if node not in existing and node not in begun))
        wanted += sorted([*staying, *itertools.islice(free, count - len(staying))])
        departing += present[count:]
    if departing:
        spec.require_removal_allowed(some(node.name_in(spec.name) for node in departing))
    unnamed = [node for node in departing if node not in named]
    _refuse_guessing(spec, existing, unnamed)
    if any(node.group == CONTROL_PLANE for node in unnamed):
        _refuse_unnamed_control_plane(spec, sorted(node for node in existing if node.group == CONTROL_PLANE))
    for group, nodes in itertools.groupby(unnamed, lambda node: node.group):
        spec.refuse_removal_by_template(spec.sized_by(group), some(node.name_in(spec.name) for node in nodes))
    warnings = list(_not_reached(spec))
    if any(node.group == CONTROL_PLANE for node in departing) and not spec.settings.of(DrainSettings).required:
        warnings.append(
            "This run deletes a control-plane server. Its etcd member is not removed for you, so remove that yourself."
        )
    return Sizing(tuple(wanted), tuple(departing), tuple(warnings))


def _not_reached(spec: ClusterSpec) -> Iterator[str]:
    """A run without node_groups cannot tell which groups have values of their own, so it changes none of them."""
    left_out = [group.name for group in spec.node_groups if group.name != DEFAULT_GROUP and not group.given]
    for option in ("availability_zones", "data_volumes", "security_groups") if left_out else ():
        if option in spec.given:
            yield f"{option} does not reach the node group {some(left_out)}. To apply it there, give node_groups too."


def _in_order_of_staying(nodes: Sequence[Node], listed: Collection[str], zones: Mapping[Node, str]) -> list[Node]:
    """A node outside the listed zones goes first, then one from the fullest zone, then the highest number."""
    seen: Counter[str] = Counter()
    rank = {}
    for node in nodes:
        zone = zones.get(node, "") if listed else ""
        seen[zone] += 1
        rank[node] = (zone not in listed, seen[zone], node)
    return sorted(nodes, key=rank.__getitem__)


def spread(nodes: Sequence[Node], listed: Sequence[str], fixed: Mapping[Node, str]) -> dict[Node, str]:
    """The zone of each node of one group. A node in `fixed` keeps its zone, and each other goes to the emptiest one."""
    zones = {node: fixed[node] for node in nodes if node in fixed}
    filled = Counter(zones.values())
    for node in nodes:
        if node not in zones:
            zones[node] = min(listed, key=filled.__getitem__, default="")
            filled[zones[node]] += 1
    return zones


def passed_over(sizing: Sizing, new: Collection[Node], volumes: Iterable[tuple[Node, str]]) -> list[str]:
    """Warns if a group gets new nodes, while some of its data volumes belong to other numbers and stay detached.

    A cluster that had only db-1 is rebuilt with db-0. `volumes` has each data volume's node and name.
    """
    growing, present = {node.group for node in new}, {*sizing.wanted, *sizing.departing}
    names = sorted(name for node, name in volumes if node.group in growing and node not in present)
    warning = (
        f"These data volumes stay detached, because the cluster has no node of their name: {some(names, 10)}. "
        "To get them back, raise the count. Then name the nodes that you do not need in nodes_to_remove."
    )
    return [warning] if names else []


def _refuse_unnamed_control_plane(spec: ClusterSpec, present: list[Node]) -> None:
    raise Refusal(
        f"master_count is {spec.control_plane.count}, and the control plane has {len(present)} nodes: "
        f"{some((node.name_in(spec.name) for node in present), 9)}. Deleting one can cost etcd its quorum.",
        "For each node that is to go, remove its etcd member first, with Kubespray's remove-node.yml or in "
        "before_remove_tasks. Name the node in nodes_to_remove.",
    )


def _refuse_guessing(spec: ClusterSpec, existing: Mapping[Node, Collection[str]], unnamed: list[Node]) -> None:
    """Refuses an unknown entry in nodes_to_remove if another node would be removed instead, as after a typo."""
    known = {handle for handles in existing.values() for handle in handles}
    unknown = [entry for entry in spec.nodes_to_remove if entry not in known]
    if unknown and unnamed:
        names = some((node.name_in(spec.name) for node in sorted(existing)), 20)
        raise Refusal(
            f"nodes_to_remove names {printable(some(unknown))}, which is no node of this cluster, "
            f"so {some(node.name_in(spec.name) for node in unnamed)} would go instead.",
            f"Correct or drop the entry. The nodes are {names}.",
        )
