"""The server groups of a shoot's worker pools. Gardener has named them in two ways."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ...core.model import Ref, Resource
from ...core.ownership.findings import Claim, Finding, MakerInput, OwnedViaParent, Unproven
from ...domain.openstack import kinds
from ...domain.openstack.by_name import group_by_members, members_of
from . import names
from .infrastructure import Infrastructure

# Earlier: `<technical id>-<pool>-<10 random characters>`.
_BY_TECHNICAL_ID = re.compile(r"(shoot--.+)-[A-Za-z0-9]{10}")
# Now: the first 18 characters of the Shoot's uid, which nothing else in the cloud shows, and a hash of the pool.
_BY_UID = re.compile(r"([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4})-[0-9a-f]{8}")


def server_groups(maker_input: MakerInput, shoots: Mapping[str, Infrastructure]) -> Iterator[Finding]:
    graph = maker_input.graph
    shoot_of = {server.ref: shoot for shoot in shoots.values() for server in shoot.servers}
    # For each uid, the members of its groups.
    nodes: dict[str, tuple[Ref, ...]] = {}
    empty = []
    for group in graph.of_kind(kinds.SERVER_GROUP):
        members, by_uid = members_of(group, graph), _BY_UID.fullmatch(group.name)
        by_id = _BY_TECHNICAL_ID.fullmatch(group.name)
        if members and (by_uid or by_id):
            yield from group_by_members(group, shoot_of.__contains__, graph)
        elif by_id:
            yield from _empty_by_technical_id(group, by_id[1], shoots)
        if by_uid:
            nodes[by_uid[1]] = (*nodes.get(by_uid[1], ()), *members)
            empty += [] if members else [(group, by_uid[1])]
    with_known_uid = {shoot_of[node].id for members in nodes.values() for node in members if node in shoot_of}
    wanted = [shoots[each] for each in shoots.keys() - with_known_uid if names.is_asked_for(each, maker_input.request)]
    for group, uid in empty:
        if nodes[uid] and all(node in shoot_of for node in nodes[uid]):
            yield OwnedViaParent(group.ref, nodes[uid], "named for the same Shoot as the server group of its nodes")
        for shoot in () if nodes[uid] else wanted:
            reason = f"it is empty; it is this shoot's if the Shoot's uid starts with {uid}"
            yield Unproven(group.ref, "named as Gardener names a server group", reason, shoot.source[0])


def _empty_by_technical_id(group: Resource, stem: str, shoots: Mapping[str, Infrastructure]) -> Iterator[Finding]:
    """`shoot--dev--prod-2-a` is the pool `a` of the shoot `prod-2`, or the pool `2-a` of `prod`."""
    readings = names.readings(stem)
    fitting = [shoots[each] for each in readings if each in shoots]
    for shoot in fitting:
        pool = stem.removeprefix(f"{shoot.id}-")
        in_pool = tuple(server.ref for server in shoot.servers if names.pool_of(server.name, shoot.id) == pool)
        if in_pool or len(readings) == 1:
            yield Claim(group.ref, shoot.cluster, f"named for pool {pool} of {shoot.id}", in_pool or shoot.source)
            return
    for shoot in fitting[:1]:
        reason = "it is empty, and the rest of its name may be part of another shoot's"
        yield Unproven(group.ref, f"its name starts with {shoot.id}", reason, shoot.source[0])
