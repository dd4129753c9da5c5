"""Load balancers, and the ports that Octavia makes for them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ....core import marks
from ....core.discovery.capabilities import AddsLinks, Detachable, FindsObstacles, Markable
from ....core.discovery.discover import Discovery
from ....core.marks import Mark
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.planning.decide import BlockReason
from ....core.planning.plan import Step
from ....core.remedy import Remedy, Stuck, Who
from ....core.resource_graph import ResourceGraph
from ....core.unknown import known
from ....domain.openstack import kinds
from ....domain.openstack.details import LoadBalancerDetails
from ..client.session import Record
from . import states
from .rest import as_tag, outdated
from .stateful import StatefulKind, for_id

# The first version of Octavia's API that has tags (Stein).
WITH_TAGS = (2, 5)
_FAIL_OVER = Remedy(Who.ADMIN, "rebuild the load balancer", "openstack loadbalancer failover {id}")


def immutable(balancer: Resource) -> Stuck | None:
    """Why Octavia will refuse every change to the load balancer and its parts, until an admin acts."""
    if balancer.state == "ERROR":
        return Stuck(f"Octavia cannot change {balancer.label} while that is in ERROR", for_id(_FAIL_OVER, balancer.id))
    if balancer.obstacle and balancer.remedy:
        return Stuck(f"Octavia cannot change {balancer.label}: {balancer.obstacle}", balancer.remedy)
    return None


class OctaviaKind(StatefulKind, Detachable, Markable):
    service = "octavia"
    most_single_reads = 1
    mark_fields: tuple[str, ...] = ("description", "tags")

    def offers(self, field: str) -> bool:
        return field != "tags" or (self.client.endpoints["octavia"].newest or WITH_TAGS) >= WITH_TAGS

    def build(self, record: Record, **fields: Any) -> Resource:
        state = record["provisioning_status"]
        by_state = self.states.fields(record["id"], state, record.get("updated_at") or record.get("created_at"))
        return super().build(record, state=state, markable="tags" in record, **by_state, **fields)

    def resources(self, records: Iterable[Record]) -> Iterator[Resource]:
        return super().resources(record for record in records if record["provisioning_status"] != "DELETED")

    def parts(self, record: Record, kind: str, ids: Iterable[str]) -> tuple[Link, ...]:
        ref = self.ref(record)
        return tuple(
            Link(ref, link_type, Ref(kind, id)) for id in ids for link_type in (LinkType.TAKES, LinkType.WANTS)
        )

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        old = outdated(known(resource.tags), add, remove)
        description = marks.without(
            known(resource.description), {*remove, *(m.key for m in add if m.key != marks.OWNER)}
        )
        changes = {"description": description} if description != known(resource.description) else {}
        self._retag(resource, [*(tag for tag in known(resource.tags) if tag not in old), *map(as_tag, add)], **changes)

    def detach(self, resource: Resource, step: Step) -> None:
        self._retag(resource, [tag for tag in known(resource.tags) if tag not in step.drop_tags])

    def _retag(self, resource: Resource, tags: Sequence[str], **changes: str) -> None:
        if changes or set(tags) != set(known(resource.tags)):
            if resource.frozen and (error := immutable(resource)):
                raise error
            # Octavia reads an empty list as "no change".
            body = {self.member: {"tags": tags or [""], **changes}}
            self.client.request("octavia", "PUT", self.path_of(resource), body)


class LoadBalancers(OctaviaKind, AddsLinks, FindsObstacles):
    name, member = kinds.LOAD_BALANCER, "loadbalancer"
    role = Role.LOAD_BALANCER
    path, collection = "/lbaas/loadbalancers", "loadbalancers"
    table = states.LOAD_BALANCER
    priority = 4
    links_owners = True

    def resource(self, record: Record) -> Resource:
        ref = self.ref(record)
        used = [
            Ref(kind, record[f"vip_{kind}_id"])
            for kind in (kinds.PORT, kinds.SUBNET, kinds.NETWORK)
            if record.get(f"vip_{kind}_id")
        ]
        used += [Ref(kinds.SUBNET, vip["subnet_id"]) for vip in record.get("additional_vips") or ()]
        links = (
            *(Link(ref, LinkType.USES, other) for other in used),
            *self.parts(record, kinds.LISTENER, (listener["id"] for listener in record["listeners"])),
            *self.parts(record, kinds.POOL, (pool["id"] for pool in record["pools"])),
        )
        details = LoadBalancerDetails(record.get("vip_subnet_id") or "", record.get("vip_network_id") or "")
        return self.build(
            record, links=links, details=details, handles=tuple(filter(None, [record.get("vip_address")]))
        )

    def build(self, record: Record, **fields: Any) -> Resource:
        balancer = super().build(record, **fields)
        return replace(balancer, frozen=True) if balancer.leaving or immutable(balancer) else balancer

    def relate(self, discovery: Discovery) -> Iterator[Link]:
        """The parts of a stuck load balancer wait for it, because they cannot be deleted by themselves."""
        for balancer in discovery.owned(self.name):
            for part in _parts(balancer, discovery.graph) if balancer.obstacle else ():
                yield Link(balancer.ref, LinkType.KEEPS, part.ref)

    def obstacles(self, discovery: Discovery) -> dict[Ref, BlockReason]:
        """Blocks the cluster's parts of a broken load balancer that is not the cluster's."""
        return {
            part.ref: BlockReason(str(error), remedy=error.remedy)
            for balancer in discovery.graph.of_kind(self.name)
            if balancer.ref not in discovery.cluster_resources.owned and (error := immutable(balancer))
            for part in _parts(balancer, discovery.graph)
        }

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        for balancer in graph.of_kind(self.name):
            for port in graph.targets(balancer.ref, LinkType.USES, kinds.PORT):
                if port.name.endswith(balancer.id):
                    yield Link(balancer.ref, LinkType.TAKES, port.ref)
                    yield Link(port.ref, LinkType.WANTS, balancer.ref)
        for port in graph.of_kind(kinds.PORT):
            if port.facts.get("role") == "amphora":
                for ref in _served_by(port, graph):
                    yield Link(ref, LinkType.TAKES, port.ref)
                    yield Link(ref, LinkType.KEEPS, port.ref)

    def delete(self, resource: Resource) -> None:
        self.client.request("octavia", "DELETE", self.path_of(resource), params={"cascade": "true"})


def _parts(parent: Resource, graph: ResourceGraph) -> Iterator[Resource]:
    for part in graph.targets(parent.ref, LinkType.TAKES):
        if part.kind != kinds.PORT:
            yield part
            yield from _parts(part, graph)


def _served_by(port: Resource, graph: ResourceGraph) -> set[Ref]:
    """The load balancers that an amphora's port may serve, since the port names none.

    A port that carries a VIP serves that VIP's load balancer. Any other port may serve each load balancer that has its
    VIP on the port's network, or members on the port's subnet.
    """
    vips = {pair["ip_address"] for pair in port.facts.get("allowed_address_pairs") or ()}
    near = graph.sources(Ref(kinds.NETWORK, port.facts["network_id"]), LinkType.USES, kinds.LOAD_BALANCER)
    if vips:
        return {balancer.ref for balancer in near if vips.intersection(balancer.handles)}
    subnets = graph.targets(port.ref, LinkType.USES, kinds.SUBNET)
    members = [member for subnet in subnets for member in graph.sources(subnet.ref, LinkType.USES, kinds.MEMBER)]
    return {balancer.ref for balancer in near} | {
        Ref(kinds.LOAD_BALANCER, m.facts["load_balancer_id"]) for m in members
    }
