"""Works out which resources Magnum's own delete would remove. Magnum ignores our retain marks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core.discovery.discover import Discovery
from ...core.errors import Refusal
from ...core.execution.planning import losses_among
from ...core.model import LinkType, Outcome, Ref, Resource
from ...core.planning.plan import Action, Plan, StepKey
from ...core.resource_graph import ResourceGraph
from ...core.text import printable
from ...domain.magnum.drivers import Driver
from ...domain.openstack import kinds
from ...domain.openstack.details import MagnumClusterDetails, StackDetails
from ..capo.names import described_cluster

# Magnum and the janitor match a floating IP's description from its start, so this prefix hides the address.
KEPT_PREFIX = "Kept: "
# Magnum's delete can remove resources of these kinds, so it is sent only when all of them could be listed.
KINDS_AT_RISK = frozenset(
    {
        kinds.FLOATING_IP,
        kinds.LOAD_BALANCER,
        kinds.LISTENER,
        kinds.SERVER,
        kinds.SERVER_GROUP,
        kinds.PORT,
        kinds.TRUNK,
        kinds.VOLUME,
    }
    | {kinds.NETWORK, kinds.SUBNET, kinds.ROUTER, kinds.SECURITY_GROUP}
)


def stacks_of(record: Resource) -> list[Ref]:
    """The cluster's Heat stacks. Each added node group has a stack of its own."""
    details = MagnumClusterDetails.of(record)
    if details.driver is not Driver.HEAT:
        return []
    stack_ids = (details.stack_id, *(group.stack_id for group in details.node_groups))
    return [Ref(kinds.STACK, stack_id) for stack_id in dict.fromkeys(stack_ids) if stack_id]


def stack_members(record: Resource, graph: ResourceGraph) -> list[Ref]:
    stacks = filter(None, map(graph.get, stacks_of(record)))
    return [member.ref for stack in stacks for member in StackDetails.of(stack).members if not member.spared]


def controller_names(record: Resource) -> list[str]:
    """The names that the cloud controller and the CSI driver may use for this cluster."""
    return [name for name in (record.id, MagnumClusterDetails.of(record).stack_id) if name]


def from_cluster(record: Resource, beginning: str) -> re.Pattern[str]:
    """A pattern for the descriptions by which Magnum and the janitor choose what to delete."""
    return re.compile(f"{beginning} .+ (?:from|in) cluster (?:{'|'.join(map(re.escape, controller_names(record)))})")


def service_balancers(record: Resource, graph: ResourceGraph) -> list[Ref]:
    described = from_cluster(record, "Kubernetes")
    prefixes = tuple(f"kube_service_{name}_" for name in controller_names(record))
    balancers = (balancer for balancer in graph.of_kind(kinds.LOAD_BALANCER) if not balancer.outsider)
    return [b.ref for b in balancers if described.match(b.seen_description) or b.name.startswith(prefixes)]


def _made_by_cluster_api(record: Resource, discovery: Discovery) -> Iterator[Ref]:
    graph, stack_id = discovery.graph, MagnumClusterDetails.of(record).stack_id or record.id
    pinned = record.seen_metadata.get("api_server_floating_ip")
    service_group = from_cluster(record, "Security Group for")
    for ref in (*discovery.cluster_resources.owned, *discovery.cluster_resources.shared):
        resource = graph[ref]
        named_for_it = (
            ref.kind in (kinds.NETWORK, kinds.SECURITY_GROUP, kinds.SERVER_GROUP) and stack_id in resource.name
        )
        janitors = MagnumClusterDetails.of(record).driver is Driver.HELM and service_group.match(
            resource.seen_description
        )
        if ref.kind == kinds.FLOATING_IP:
            # Disassociating the API's floating IP does not save it, because Cluster API attaches it again.
            if described_cluster(resource) and resource.name != pinned:
                yield ref
        elif described_cluster(resource) or ref in discovery.ownership.evidence.node_disks:
            yield ref
            yield from (
                server.ref for server in graph.sources(ref, LinkType.USES, kinds.SERVER) if ref.kind == kinds.PORT
            )
            if ref.kind == kinds.TRUNK:  # Cluster API deletes a trunk's subports with it
                yield from (port.ref for port in graph.targets(ref, LinkType.USES, kinds.PORT))
        elif named_for_it or janitors:
            yield ref
        elif ref.kind == kinds.SERVER and ref in discovery.ownership.evidence.via_parents:
            yield ref  # Cluster API finds a node that has no port by its name


def reach(record: Resource, discovery: Discovery) -> list[Ref]:
    graph = discovery.graph
    found = service_balancers(record, graph)
    if MagnumClusterDetails.of(record).driver is Driver.HEAT:
        found += [*stacks_of(record), *stack_members(record, graph)]
    else:
        found += _made_by_cluster_api(record, discovery)
    return [ref for ref in dict.fromkeys(found) if ref in graph and not graph[ref].incidental]


def refuse_losses(record: Resource, discovery: Discovery, plan: Plan, addresses_stay: bool) -> None:
    """Raises Refusal if Magnum's delete would remove something that must stay.

    `addresses_stay` is true when the user asked to keep all floating IPs, and false when only the cloud's policy
    forbids their delete.
    """
    at_risk = reach(record, discovery)
    to_release = any(StepKey(Action.RELEASE, ref) in plan.steps for ref in at_risk)
    going = (Outcome.DELETED,) if addresses_stay or to_release else (Outcome.DELETED, Outcome.RELEASED)
    if losses := losses_among(at_risk, discovery, plan, set(Outcome) - set(going), "not provably this cluster's"):
        other_way = " To delete an address instead of releasing it, set floating_ip_mode=delete." if to_release else ""
        raise Refusal(
            printable(
                f"Deleting {record.label} would make Magnum delete what must stay, and it cannot be put out of "
                f"Magnum's reach: {losses}."
            ),
            f"Remove the marks or options that keep these resources, or do not delete the cluster.{other_way}",
        )
