"""What Magnum's delete would take along, knowing none of our marks. Pure."""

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
from ...domain.magnum.drivers import Driver, driver_of
from ..capo.names import described_cluster

KIND = "magnum_cluster"
# Put before an address's description, which Magnum and the janitor both match from its start.
KEPT_PREFIX = "Kept: "
# A resource of one of these kinds may be lost to the delete, so each must have been listed.
KINDS_AT_RISK = frozenset(
    {"floating_ip", "load_balancer", "listener", "server", "server_group", "port", "trunk", "volume"}
    | {"network", "subnet", "router", "security_group"}
)


def stacks_of(record: Resource) -> list[Ref]:
    """Under Heat, each further node group has a stack of its own."""
    holders = (record.facts, *record.facts.get("nodegroups", ())) if driver_of(record.facts) is Driver.HEAT else ()
    return list(dict.fromkeys(Ref("stack", holder["stack_id"]) for holder in holders if holder.get("stack_id")))


def stack_members(record: Resource, graph: ResourceGraph) -> list[Ref]:
    stacks = filter(None, map(graph.get, stacks_of(record)))
    return [member.ref for stack in stacks for member in stack.facts.get("members", ()) if not member.spared]


def controller_names(record: Resource) -> list[str]:
    """What the cloud controller and the CSI driver may call it."""
    return [name for name in (record.id, record.facts.get("stack_id")) if name]


def from_cluster(record: Resource, beginning: str) -> re.Pattern[str]:
    """The descriptions by which Magnum and the janitor pick what to delete."""
    return re.compile(f"{beginning} .+ (?:from|in) cluster (?:{'|'.join(map(re.escape, controller_names(record)))})")


def service_balancers(record: Resource, graph: ResourceGraph) -> list[Ref]:
    described = from_cluster(record, "Kubernetes")
    prefixes = tuple(f"kube_service_{name}_" for name in controller_names(record))
    balancers = (balancer for balancer in graph.of_kind("load_balancer") if not balancer.outsider)
    return [b.ref for b in balancers if described.match(b.seen_description) or b.name.startswith(prefixes)]


def _made_by_cluster_api(record: Resource, discovery: Discovery) -> Iterator[Ref]:
    graph, stack_id = discovery.graph, record.facts.get("stack_id") or record.id
    pinned = record.seen_metadata.get("api_server_floating_ip")
    service_group = from_cluster(record, "Security Group for")
    for ref in (*discovery.cluster_resources.owned, *discovery.cluster_resources.shared):
        resource = graph[ref]
        named_for_it = ref.kind in ("network", "security_group", "server_group") and stack_id in resource.name
        janitors = driver_of(record.facts) is Driver.HELM and service_group.match(resource.seen_description)
        if ref.kind == "floating_ip":
            # A live controller attaches its API address again, so parting it from the port does not save it.
            if described_cluster(resource) and resource.name != pinned:
                yield ref
        elif described_cluster(resource) or ref in discovery.ownership.evidence.node_disks:
            yield ref
            yield from (server.ref for server in graph.sources(ref, LinkType.USES, "server") if ref.kind == "port")
        elif named_for_it or janitors:
            yield ref


def reach(record: Resource, discovery: Discovery) -> list[Ref]:
    graph = discovery.graph
    found = service_balancers(record, graph)
    if driver_of(record.facts) is Driver.HEAT:
        found += [*stacks_of(record), *stack_members(record, graph)]
    else:
        found += _made_by_cluster_api(record, discovery)
    return [ref for ref in dict.fromkeys(found) if ref in graph and not graph[ref].incidental]


def refuse_losses(record: Resource, discovery: Discovery, plan: Plan, addresses_stay: bool) -> None:
    """`addresses_stay` when the user asked that none be deleted, as against a policy that forbids it."""
    at_risk = reach(record, discovery)
    to_release = any(StepKey(Action.RELEASE, ref) in plan.steps for ref in at_risk)
    going = (Outcome.DELETED,) if addresses_stay or to_release else (Outcome.DELETED, Outcome.RELEASED)
    if losses := losses_among(at_risk, discovery, plan, set(Outcome) - set(going), "not provably this cluster's"):
        other_way = " To let an address go that would be released, set floating_ip_mode=delete." if to_release else ""
        raise Refusal(
            printable(
                f"Deleting {record.label} would make Magnum delete what must stay, and it cannot be put out of "
                f"Magnum's reach: {losses}."
            ),
            f"Clear what keeps these, or leave the cluster.{other_way}",
        )
