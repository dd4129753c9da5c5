"""Listeners, pools and the other parts of a load balancer.

They are listed only for load balancers that may belong to the cluster.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ....core.discovery.capabilities import ChecksBeforeDelete, ListsForCluster
from ....core.discovery.discover import Discovery
from ....core.errors import Gone
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.owner_tags import TAGGED_MAKER
from ....core.remedy import Busy
from ....domain.openstack import kinds
from ....domain.openstack.details import MemberDetails
from ..client.session import Record, segment
from . import states
from .health_monitor_ports import networks_near_monitor_ports
from .load_balancers import OctaviaKind, immutable


def candidate_balancers(discovery: Discovery) -> list[Resource]:
    if discovery.cluster is None and not discovery.cluster_resources.owned:
        return []
    graph, name_matches = discovery.graph, discovery.ownership.evidence.name_matches
    networks = {port.facts["network_id"] for port in discovery.owned(kinds.PORT)}
    names = discovery.cluster.known_as if discovery.cluster else frozenset()
    is_tagged = discovery.cluster is not None and discovery.cluster.maker == TAGGED_MAKER

    def may_serve_us(balancer: Resource) -> bool:
        """True for a load balancer on the nodes' network whose name is ambiguous, such as `kubernetes`.

        Only its members can show which cluster it serves.
        """
        if is_tagged and balancer.ref in name_matches:
            return True  # under any name, since it may show that owner_tags are on another cluster's nodes
        near = balancer.facts.get("vip_network_id") in networks
        said = [name_match.name for name_match in name_matches.get(balancer.ref, ())] + list(balancer.seen_tags)
        return near and any(name in text for text in said for name in (*names, "kubernetes"))

    monitored = networks_near_monitor_ports(discovery)
    return [
        lb
        for lb in graph.of_kind(kinds.LOAD_BALANCER)
        if lb.ref in discovery.cluster_resources or may_serve_us(lb) or lb.facts.get("vip_network_id") in monitored
    ]


class _Part(OctaviaKind, ChecksBeforeDelete, ListsForCluster):
    table = states.LOAD_BALANCER_PART

    def list(self) -> Iterable[Resource]:
        return ()

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        return ()

    def parents(self, discovery: Discovery) -> Sequence[Resource]:
        return candidate_balancers(discovery)

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        wanted = {
            link.target for parent in self.parents(discovery) for link in parent.links if link.target.kind == self.name
        }
        listed = [part for part in self.resources(self.records()) if part.ref in wanted] if wanted else []
        return [*listed, *super().fetch([ref.id for ref in wanted - {part.ref for part in listed}])]

    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        """Octavia deletes a single part only while its load balancer is ACTIVE."""
        top = resource
        while parents := discovery.graph.sources(top.ref, LinkType.TAKES):
            top = parents[0]
        if top.kind == kinds.LOAD_BALANCER:
            for balancer in discovery.kinds[top.provider, top.kind].reread([top]):
                if error := immutable(balancer):
                    raise error
                if balancer.busy:
                    raise Busy(f"it waits for {balancer.label}: {balancer.busy}")

    def belongs_to(self, record: Record, kind: str, ids: Iterable[str | None]) -> tuple[Link, ...]:
        return tuple(Link(self.ref(record), LinkType.USES, Ref(kind, id)) for id in ids if id)


def _ids(record: Mapping[str, Any], key: str) -> list[str]:
    return [entry["id"] for entry in record.get(key) or ()]


class Listeners(_Part):
    name, member = kinds.LISTENER, "listener"
    role = Role.CONNECTOR
    path, collection = "/lbaas/listeners", "listeners"

    def resource(self, record: Record) -> Resource:
        links = (
            *self.belongs_to(record, kinds.LOAD_BALANCER, _ids(record, "loadbalancers")),
            *self.belongs_to(record, kinds.POOL, [record.get("default_pool_id")]),
            *self.parts(record, kinds.L7_POLICY, _ids(record, "l7policies")),
        )
        return self.build(record, links=links)


class Pools(_Part):
    name, member = kinds.POOL, "pool"
    role = Role.CONNECTOR
    path, collection = "/lbaas/pools", "pools"

    def resource(self, record: Record) -> Resource:
        links = (
            *self.belongs_to(record, kinds.LOAD_BALANCER, _ids(record, "loadbalancers")),
            *self.parts(record, kinds.MEMBER, _ids(record, "members")),
            *self.parts(record, kinds.HEALTH_MONITOR, filter(None, [record.get("healthmonitor_id")])),
        )
        return self.build(record, links=links)


class HealthMonitors(_Part):
    name, member = kinds.HEALTH_MONITOR, "healthmonitor"
    path, collection = "/lbaas/healthmonitors", "healthmonitors"
    mark_fields = ("tags",)
    follows_in = 2

    def parents(self, discovery: Discovery) -> Sequence[Resource]:
        return discovery.graph.of_kind(kinds.POOL)

    def resource(self, record: Record) -> Resource:
        return self.build(record, links=self.belongs_to(record, kinds.POOL, _ids(record, "pools")))


class _Nested(_Part):
    """A part whose path includes its parent's id, such as a pool's member. Its own record lacks that id."""

    mark_fields = ("tags",)

    def parent_path(self, parent: Record) -> str:
        raise NotImplementedError

    def under(self, parent: Record, expected: Iterable[str] = ()) -> Iterator[Resource]:
        """Lists the parts under `parent`. An id in `expected` that the listing leaves out is read by itself."""
        path = self.parent_path(parent)
        try:
            records = {record["id"]: record for record in self.client.pages("octavia", path, self.collection)}
        except Gone:
            return
        for id in set(expected) - records.keys():
            with suppress(Gone):
                records[id] = self.client.get("octavia", f"{path}/{segment(id)}")[self.member]
        yield from self.resources({**record, **parent, "parent": parent} for record in records.values())

    def path_of(self, resource: Resource) -> str:
        return f"{self.parent_path(resource.facts['parent'])}/{segment(resource.id)}"

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        siblings: dict[str, list[Resource]] = defaultdict(list)
        for resource in resources:
            siblings[self.parent_path(resource.facts["parent"])].append(resource)
        return self.each(
            lambda group: self.under(group[0].facts["parent"], [r.id for r in group]), [*siblings.values()]
        )


class Members(_Nested):
    name, member = kinds.MEMBER, "member"
    role = Role.CONNECTOR
    collection = "members"
    # The pools whose members the latest discovery listed.
    _pools: Sequence[Record] = ()

    def parent_path(self, parent: Record) -> str:
        return f"/lbaas/pools/{segment(parent['pool_id'])}/members"

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        self._pools = [
            {"pool_id": pool["id"], "load_balancer_id": balancer.id}
            for balancer in candidate_balancers(discovery)
            for pool in balancer.facts["pools"]
        ]
        return self.each(self.under, self._pools)

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        """A member's path includes its pool's id, so the pools are read again to find the pool of each member."""
        pools = Pools(self.client).records()
        named = {pool["id"]: set(ids).intersection(_ids(pool, "members")) for pool in pools}
        parents = [parent for parent in self._pools if named.get(parent["pool_id"])]
        found = self.each(lambda parent: self.under(parent, named[parent["pool_id"]]), parents)
        return [member for member in found if member.id in ids]

    def resource(self, record: Record) -> Resource:
        links = (
            *self.belongs_to(record, kinds.POOL, [record["pool_id"]]),
            *self.belongs_to(record, kinds.SUBNET, [record.get("subnet_id")]),
        )
        details = MemberDetails(record["address"], record.get("subnet_id") or "")
        return self.build(record, name=record["name"] or record["address"], links=links, details=details)


class L7Rules(_Nested):
    name, member, collection = kinds.L7_RULE, "rule", "rules"

    def parent_path(self, parent: Record) -> str:
        return f"/lbaas/l7policies/{segment(parent['l7policy_id'])}/rules"

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        return ()

    def resource(self, record: Record) -> Resource:
        return self.build(record, links=self.belongs_to(record, kinds.L7_POLICY, [record["l7policy_id"]]))


class L7Policies(_Part):
    name, member = kinds.L7_POLICY, "l7policy"
    path, collection = "/lbaas/l7policies", "l7policies"
    follows_in = 2

    def parents(self, discovery: Discovery) -> Sequence[Resource]:
        return discovery.graph.of_kind(kinds.LISTENER)

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        policies = [*super().follow(discovery)]
        return [*policies, *self.each(self._rules_of, [policy for policy in policies if policy.facts["rules"]])]

    def _rules_of(self, policy: Resource) -> Iterator[Resource]:
        return L7Rules(self.client).under({"l7policy_id": policy.id}, _ids(policy.facts, "rules"))

    def resource(self, record: Record) -> Resource:
        links = (
            *self.belongs_to(record, kinds.LISTENER, [record["listener_id"]]),
            *self.belongs_to(record, kinds.POOL, [record.get("redirect_pool_id")]),
            *self.parts(record, kinds.L7_RULE, _ids(record, "rules")),
        )
        return self.build(record, links=links)
