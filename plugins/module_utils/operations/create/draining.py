"""Decides which surplus nodes a run removes when before_remove_tasks is set.

A module cannot run tasks. So the first run only reports the surplus nodes. The role create then runs the user's tasks
for one node, and calls the module again with that node's id.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core.errors import Refusal
from ...core.model import Ref
from ...core.rows import natural
from ...core.text import printable, some
from ...domain.create.backend import CreatedCluster, CreatePlan, Departure, Host
from ...domain.create.draining import DrainSettings
from ...domain.create.spec import BASTION, CONTROL_PLANE, ClusterSpec


def to_drain(spec: ClusterSpec, plan: CreatePlan) -> list[Departure]:
    """The nodes that need the user's tasks, in order. The bastion runs no Kubernetes, so it needs none."""
    if not spec.settings.of(DrainSettings).required:
        return []
    nodes = [each for each in plan.departures if each.host.group != BASTION]
    if nodes and len(nodes) < len(plan.departures):
        names = some(each.host.name for each in nodes)
        raise Refusal(
            printable(f"This run would remove the bastion, through which before_remove_tasks reach {names}."),
            "Remove the nodes first. Then set bastion_enabled to false in a second run.",
        )

    # Named nodes go last: once one is gone, its entry in nodes_to_remove looks like a typo while unnamed nodes remain.
    def turn(each: Departure) -> tuple[bool, bool]:
        return not set(each.handles).isdisjoint(spec.nodes_to_remove), each.host.group == CONTROL_PLANE

    return sorted(sorted(nodes, key=lambda each: natural(each.host.name), reverse=True), key=turn)


def removable(plan: CreatePlan, nodes: Sequence[Departure], waiting: Sequence[Departure]) -> frozenset[Ref]:
    """What belongs to no single node, such as a server group, goes with the last node."""
    if not waiting:
        return plan.departing
    return frozenset(ref for each in nodes if each not in waiting for ref in each.refs)


def with_hosts(cluster: CreatedCluster, surplus: Sequence[Host]) -> CreatedCluster:
    """Lists surplus nodes in their old places, because Kubespray treats the first control-plane node specially."""
    if not surplus:
        return cluster
    hosts = [*cluster.hosts, *surplus]
    groups = list(dict.fromkeys(host.group for host in hosts))
    return replace(cluster, hosts=sorted(hosts, key=lambda host: (groups.index(host.group), natural(host.name))))
