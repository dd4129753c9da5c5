"""Works out when a cluster was created, and which resources an earlier cluster of the same name left behind."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ..model import LinkType, Ref, Resource, Role
from ..resource_graph import ResourceGraph
from ..text import moment
from .evidence import Evidence

_NETWORK_ROLES = frozenset({Role.NETWORK, Role.SUBNET, Role.ROUTER})
# An installer makes a cluster's network and security groups within this time of each other.
ONE_INSTALL = timedelta(minutes=15)


class Age(NamedTuple):
    born: datetime | None
    # The cluster's resources, without those that an earlier cluster of the same name may have left.
    own: list[Resource]


def age_of(resources: Sequence[Resource], evidence: Evidence) -> Age:
    """Dates a cluster from its cluster record, or else from its nodes and networks.

    An installer reuses a leftover network or security group that has the right name. So the newest of those dates the
    cluster, not the oldest.
    """
    graph = evidence.graph
    nodes = [each for each in resources if graph.is_node(each)]
    records = [each for each in resources if graph.role(each.ref) is Role.RECORD]
    used = _used_by([*nodes, *records], graph) if nodes or records else {each.ref for each in resources}
    # Count only what an installer marked, because a Service can add a security group at any time.
    base = [r for r in resources if graph.role(r.ref) in (*_NETWORK_ROLES, Role.FIREWALL) and r.ref in evidence.claims]
    base = [each for each in base if each.ref in used]
    if records:
        born = max(_births(records), default=None)
    elif nodes:
        # Nodes are replaced over time, so the network may show that the cluster is older than all of them.
        network = _last_install(base) if any(graph.role(each.ref) in _NETWORK_ROLES for each in base) else []
        born = min([*_births(nodes), *network], default=None)
    else:
        born = min(_last_install(base) or _births(resources), default=None)

    def is_own(resource: Resource) -> bool:
        made = moment(resource.created_at)
        if born is None or made is None:
            return resource.ref in used
        return made >= (born - ONE_INSTALL if resource.ref in used else born)

    return Age(born, [each for each in resources if is_own(each)])


def _births(resources: Iterable[Resource]) -> list[datetime]:
    return [born for resource in resources if (born := moment(resource.created_at))]


def _last_install(resources: Iterable[Resource]) -> list[datetime]:
    births = _births(resources)
    last = max(births, default=None)
    return [born for born in births if last and last - born <= ONE_INSTALL]


def _used_by(resources: Iterable[Resource], graph: ResourceGraph) -> set[Ref]:
    stack = [resource.ref for resource in resources]
    used = set(stack)
    while stack:
        for link in graph.links_from(stack.pop()):
            if link.link_type in (LinkType.USES, LinkType.KEEPS) and link.target not in used:
                used.add(link.target)
                stack.append(link.target)
    return used
