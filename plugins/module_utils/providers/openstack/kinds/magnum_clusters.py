"""Magnum clusters. Deleting one starts Magnum's driver, which gets time to delete the resources before we do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ....core.discovery.capabilities import (
    AddsLinks,
    ChecksBeforeDelete,
    ListsForCluster,
    RarelyUsed,
    Shielding,
)
from ....core.discovery.discover import Discovery
from ....core.errors import CloudError, Gone, Retryable, Stale
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.planning.plan import Action, Plan, StepKey
from ....core.resource_graph import ResourceGraph
from ....core.text import some
from ....core.unknown import Unknown
from ....domain.magnum.drivers import UUID, Driver, driver_of
from ....domain.openstack import kinds
from ....domain.openstack.details import MagnumClusterDetails, NodeGroupStack
from ....makers.magnum import reach
from ..client.replies import status_of
from ..client.session import OpenStackClient, Record, segment
from . import magnum_shield, states
from .stateful import MOST_DELETES, StatefulKind

FAILED = "DELETE_FAILED"
# After a delete, the status does not change until Magnum's pre-delete step ends. That can take a minute.
PICKUP_SECONDS = 90


def _condition(record: Resource) -> tuple[Any, ...]:
    return record.state, record.facts.get("status_reason"), record.facts.get("updated_at")


class MagnumClusters(StatefulKind, AddsLinks, ChecksBeforeDelete, ListsForCluster, RarelyUsed, Shielding):
    name = kinds.MAGNUM_CLUSTER
    role = Role.RECORD
    service, path, collection, member, listing_suffix = "magnum", "/clusters", "clusters", "", "/detail"
    table = states.MAGNUM_CLUSTER
    priority = 5
    follows_in = 2  # in the second pass, the members of its stacks are known

    def __init__(self, client: OpenStackClient) -> None:
        super().__init__(client)
        # For each cluster, its state at the time of each delete that we sent.
        self._sent: dict[Ref, list[tuple[Any, ...]]] = {}

    def expected(self, discovery: Discovery) -> bool:
        """True when anything suggests that Magnum made the cluster, such as a Heat stack among its resources."""
        stacks = discovery.graph.of_kind(kinds.STACK)
        asked_for = self.client.context.request.maker == "magnum"
        # When Magnum's record is unreadable, a uuid or a `magnum-` namespace still shows a Magnum cluster.
        cluster = discovery.cluster
        if cluster and (UUID.fullmatch(cluster.id or cluster.name) or cluster.namespace.startswith("magnum-")):
            return True
        return (
            asked_for
            or "magnum" in discovery.makers
            or any(stack.ref in discovery.cluster_resources for stack in stacks)
        )

    def filters(self) -> Mapping[str, Any]:
        return {}

    def ref(self, record: Record) -> Ref:
        return Ref(self.name, record["uuid"])

    def resource(self, record: Record) -> Resource | None:
        if record["project_id"] != self.client.project_id:
            return None  # an admin's listing includes other projects' clusters
        by_state = self.states.fields(record["uuid"], record["status"], record.get("updated_at"))
        labels = (record["labels"] or {}) if "labels" in record else Unknown("magnum did not send its labels")
        details = MagnumClusterDetails(record["project_id"], driver_of(record), record.get("stack_id") or "")
        return self.build(record, description="", tags=(), metadata=labels, details=details, **by_state)

    def list(self) -> Iterable[Resource]:
        return self.each(self._with_groups, [*super().list()])

    def _with_groups(self, record: Resource) -> Iterator[Resource]:
        groups: list[Record] = []
        is_wanted = self.client.context.request.name in (record.name, record.id)
        if is_wanted and MagnumClusterDetails.of(record).driver in (Driver.HEAT, Driver.CLUSTER_API):
            path, version = f"{self.path_of(record)}/nodegroups", {"OpenStack-API-Version": "container-infra 1.9"}
            try:
                with suppress(Gone):
                    groups += self.client.pages("magnum", path, "nodegroups", headers=version)
            except CloudError as error:
                if status_of(error) != 406:  # 406 means that this Magnum is too old to have node groups
                    raise
        node_groups = tuple(NodeGroupStack(group["name"], group.get("stack_id") or "") for group in groups)
        yield replace(record, details=replace(MagnumClusterDetails.of(record), node_groups=node_groups))

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        for record in graph.of_kind(self.name):
            yield from (Link(record.ref, LinkType.WANTS, stack) for stack in reach.stacks_of(record))

    def follow(self, discovery: Discovery) -> Iterator[Resource]:
        for record in discovery.owned(self.name):
            members = reach.stack_members(record, discovery.graph) if record.state == FAILED else ()
            if stuck := [discovery.graph[ref].name for ref in members if ref in discovery.cluster_resources.released]:
                yield replace(
                    record,
                    obstacle=f"Heat will not finish until it has deleted floating IP {some(stuck)}, which was "
                    "released instead; have an admin delete it, and run again",
                )

    def relate(self, discovery: Discovery) -> Iterator[Link]:
        graph = discovery.graph
        # Magnum does not delete Kubernetes objects, and the cluster's logins must be deleted after the record.
        logins = (kinds.APPLICATION_CREDENTIAL, kinds.TRUSTEE)
        parts = [
            ref
            for ref in discovery.cluster_resources.certain
            if ref.kind not in (self.name, *logins) and graph[ref].provider != "kubernetes"
        ]
        for record in discovery.owned(self.name):
            # After a failed Heat delete, we delete the resources first and then ask Magnum again. Heat does not
            # recreate them.
            sweep_first = record.state == FAILED and MagnumClusterDetails.of(record).driver is Driver.HEAT
            balancers = reach.service_balancers(record, graph)
            for ref in (ref for ref in parts if not graph[ref].incidental):
                yield Link(record.ref, LinkType.WANTS if sweep_first else LinkType.GOVERNS, ref)
                # We delete floating IPs and Services' load balancers first. One forbidden floating IP fails Magnum's
                # whole delete, and a load balancer blocks the network.
                if sweep_first or graph[ref].releasable or ref in balancers:
                    yield Link(ref, LinkType.PRECEDES, record.ref)
            yield from magnum_shield.links(record, graph)
            at_risk = reach.KINDS_AT_RISK | {kind.name for kind in magnum_shield.kinds_at_risk(record)}
            for kind in sorted(discovery.unlisted(self.client.context.request.skip_kinds)):
                if kind in at_risk or (kind == kinds.STACK and reach.stacks_of(record)):
                    yield Link(record.ref, LinkType.TAKES, Ref(kind, "of this cluster"))

    def vet(self, discovery: Discovery, plan: Plan) -> None:
        addresses_stay = self.client.context.request.floating_ip_mode == "disassociate"
        for record in discovery.owned(self.name):
            if StepKey(Action.DELETE, record.ref) in plan.steps and not record.leaving:
                reach.refuse_losses(record, discovery, plan, addresses_stay)

    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        magnum_shield.confirm_all_hidden(self.client, resource)

    def shield(self, resource: Resource, target: Resource) -> Resource:
        return magnum_shield.hide(self.client, target)

    def delete(self, resource: Resource) -> None:
        self.client.request("magnum", "DELETE", f"{self.path}/{segment(resource.id)}")
        self._sent.setdefault(resource.ref, []).append(_condition(resource))

    def grace(self, resource: Resource) -> float:
        if self.states.restarted(resource.id):
            return 0.0  # the driver has already had its time
        return min(self.client.settings.controller_timeout, self.client.context.request.timeout / 4)

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        sent = self._sent.get(resource.ref, [])
        failed = resource.state == FAILED
        news = failed and (not sent or _condition(resource) != sent[-1])
        if resource.leaving or (not news and waited < PICKUP_SECONDS):
            return None
        problem = f"Magnum accepted its delete, but it is still {resource.state}"
        if failed:
            problem = f"Magnum's delete failed: {resource.facts.get('status_reason') or 'it gives no reason'}"
        if len(sent) >= MOST_DELETES:
            return CloudError(problem)
        return Stale(problem) if failed else Retryable(problem)
