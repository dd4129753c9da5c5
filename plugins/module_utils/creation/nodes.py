"""Which nodes a cluster should have, given those that it has. Pure."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..core.errors import Refusal
from ..core.text import printable, some
from .spec import CONTROL_PLANE, ClusterSpec

_ROLE = re.compile(r"node\.([a-z0-9-]+)\.(\d{1,6})", re.ASCII)


class Node(NamedTuple):
    group: str
    number: int

    @property
    def role(self) -> str:
        """The value of its role mark, by which it is found again even after a rename."""
        return f"node.{self.group}.{self.number}"

    @classmethod
    def from_role(cls, role: str) -> Node | None:
        match = _ROLE.fullmatch(role)
        return cls(match[1], int(match[2])) if match else None

    def name_in(self, cluster_name: str) -> str:
        """A valid host name, and so a valid name for a Kubernetes node."""
        suffix = f"-{self.group}-{self.number}"
        stem = re.sub(r"[^a-z0-9]+", "-", cluster_name.lower())[: 63 - len(suffix)].strip("-")
        return (stem or "cluster") + suffix


class Sizing(NamedTuple):
    # Those that stay and those to make.
    wanted: tuple[Node, ...]
    departing: tuple[Node, ...]
    warnings: tuple[str, ...]


def size(spec: ClusterSpec, existing: Mapping[Node, Collection[str]]) -> Sizing:
    """`existing` gives, for each node, what nodes_to_remove may call it: its name, id and addresses."""
    named = {node for node, handles in existing.items() if set(handles) & set(spec.nodes_to_remove)}
    counts = {group.name: group.count for group in spec.groups}
    counts |= {node.group: 0 for node in sorted(existing) if node.group not in counts}
    wanted: list[Node] = []
    departing: list[Node] = []
    for group, count in counts.items():
        # Those that are named go first, then the newest.
        present = sorted((node for node in existing if node.group == group), key=lambda node: (node in named, node))
        staying = present[:count]
        if stuck := sorted(named.intersection(staying)):
            raise Refusal(
                f"nodes_to_remove names {some(node.name_in(spec.name) for node in stuck)}, "
                f"but the count of {group} ({count}) keeps it.",
                "Lower the count by as many nodes as you name.",
            )
        free = (Node(group, number) for number in itertools.count() if Node(group, number) not in existing)
        wanted += sorted([*staying, *itertools.islice(free, count - len(staying))])
        departing += present[count:]
    _refuse_guessing(spec, existing, [node for node in departing if node not in named])
    warnings = []
    if any(node.group == CONTROL_PLANE for node in departing):
        warnings.append("A control-plane server goes. Its etcd member is not removed for you.")
    return Sizing(tuple(wanted), tuple(departing), tuple(warnings))


def _refuse_guessing(spec: ClusterSpec, existing: Mapping[Node, Collection[str]], unnamed: list[Node]) -> None:
    """An entry that matches nothing is a node already gone, unless another would go in its place."""
    known = {handle for handles in existing.values() for handle in handles}
    unknown = [entry for entry in spec.nodes_to_remove if entry not in known]
    if unknown and unnamed:
        names = some((node.name_in(spec.name) for node in sorted(existing)), 20)
        raise Refusal(
            f"nodes_to_remove names {printable(some(unknown))}, which is no node of this cluster, "
            f"so {some(node.name_in(spec.name) for node in unnamed)} would go instead.",
            f"Correct or drop the entry. The nodes are {names}.",
        )
