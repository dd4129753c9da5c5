"""Checks the rules in docs/safety.md before Magnum removes or replaces nodes. Magnum itself ignores retain marks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...core.discovery.clearance import clearance
from ...core.discovery.discover import Discoverer, Discovery
from ...core.discovery.provider import Context
from ...core.errors import Refusal
from ...core.model import LinkType, Resource
from ...core.planning.retention import Retention
from ...core.text import printable, some
from ...domain.magnum.drivers import Driver, driver_of
from ...domain.openstack import kinds
from ...makers.registry import MAKERS
from ...makers.stranded_nodes import has_port
from ...providers.openstack.client.magnum import Magnum, Record
from ...providers.openstack.provider import OpenStack

_NODE_KINDS = frozenset({kinds.SERVER, kinds.VOLUME, kinds.PORT})


def focused(context: Context, cluster: Record) -> Context:
    return replace(context, request=replace(context.request, name=cluster["name"], cluster_id=cluster["uuid"]))


def _is_node(server: Resource, cluster: Record, group: Record) -> bool:
    """Whether the server is in the node group. Heat lists the nodes' addresses; Cluster API names servers by group."""
    addresses = {entry["addr"] for entries in (server.facts.get("addresses") or {}).values() for entry in entries}
    named = server.name.startswith(f"{cluster.get('stack_id')}-{group['name']}-")
    return named or bool(addresses.intersection(group.get("node_addresses") or ()))


def refuse_kept_nodes(
    magnum: Magnum,
    cluster: Record,
    group: Record,
    named: Sequence[str] = (),
    only_named: bool = False,
    whole: bool = False,
) -> None:
    """Refuses if Magnum could delete a retained node. It may pick any node of the group unless enough are `named`."""
    discovery, retention = _discover(magnum, cluster)
    servers = discovery.graph.of_kind(kinds.SERVER)
    # If nodes_to_remove names a server that is not a current node of the group, Magnum removes another node instead.
    only_named = only_named and set(named) <= {s.id for s in servers if _is_node(s, cluster, group) and not s.leaving}
    nodes = [server for server in servers if _is_node(server, cluster, group)]
    if len(nodes) < (group.get("node_count") or 0) and driver_of(cluster) is Driver.HEAT:
        nodes += discovery.owned(kinds.SERVER)  # Magnum did not give every node's address, so any server may be one
    strangers = [s.label for s in servers if s.id in named and s not in nodes]
    if strangers and driver_of(cluster) is not Driver.UNKNOWN:
        cause = f"nodes_to_remove names {some(strangers)}, not a node of {group['name']}, so Magnum would pick one."
        raise Refusal(printable(cause), "Name nodes of this group. magnum_nodegroup resizes another group.")
    at_risk = [s for s in servers if s.id in named or (not only_named and s in nodes)]
    fix = "Clear the mark." if whole else "Clear the mark, or name other nodes of the group in nodes_to_remove."
    _refuse_losses(at_risk, cluster, discovery, retention, fix)
    _refuse_kept(discovery.owned(kinds.MAGNUM_CLUSTER), retention, "Clear the mark.", "nodes of ")


def refuse_replacing_kept_nodes(magnum: Magnum, cluster: Record) -> None:
    """The Cluster API drivers upgrade by replacing every machine. A protected cluster may still be upgraded."""
    if driver_of(cluster) in (Driver.CLUSTER_API, Driver.HELM):
        discovery, retention = _discover(magnum, cluster, protection_stops=False)
        prefix = f"{cluster['stack_id']}-"
        servers = discovery.graph.of_kind(kinds.SERVER)
        nodes = [s for s in servers if s.ref in discovery.cluster_resources.owned or s.name.startswith(prefix)]
        _refuse_losses(nodes, cluster, discovery, retention, "Clear the mark.")


def _discover(magnum: Magnum, cluster: Record, protection_stops: bool = True) -> tuple[Discovery, Retention]:
    context = focused(magnum.context, cluster)
    if skipped := sorted(_NODE_KINDS.intersection(context.request.skip_kinds)):
        cause = f"skip_kinds names {', '.join(skipped)}, and Magnum could delete one that is marked to stay."
        raise Refusal(cause, "Take that out of skip_kinds.")
    discovery = Discoverer([OpenStack(context, magnum.client)], MAKERS, context).discover()
    clearance(discovery, protection_stops).require()
    return discovery, Retention(discovery.ownership.evidence, context.request)


def _refuse_losses(
    nodes: Sequence[Resource], cluster: Record, discovery: Discovery, retention: Retention, fix: str
) -> None:
    parts = list(_with_their_parts(nodes, cluster, discovery))
    _refuse_kept(parts, retention, fix)
    # A node that has no port is unproven, but Magnum deletes it only if it is one of its own machines.
    portless = {node.ref for node in nodes if not has_port(node, discovery.graph)}
    unsure = {ref: reason for ref, reason in discovery.cluster_resources.unproven.items() if ref not in portless}
    unsure |= discovery.cluster_resources.shared
    if unproven := [f"{part.label} ({unsure[part.ref].reason})" for part in parts if part.ref in unsure]:
        raise Refusal(printable(f"Magnum could delete what is not provably this cluster's: {some(unproven)}."), fix)


def _with_their_parts(servers: Sequence[Resource], cluster: Record, discovery: Discovery) -> Iterator[Resource]:
    for server in servers:
        yield server
        yield from discovery.graph.targets(server.ref, LinkType.TAKES_UNLESS_SPARED)
        for kind in (kinds.PORT, kinds.TRUNK):
            yield from discovery.graph.targets(server.ref, LinkType.USES, kind)
        if driver_of(cluster) is Driver.HEAT:
            yield from discovery.graph.targets(server.ref, LinkType.HOLDS, kinds.FLOATING_IP)


def _refuse_kept(resources: Iterable[Resource], retention: Retention, fix: str, lead: str = "") -> None:
    if kept := [
        f"{resource.label} ({reason})" for resource in resources if (reason := retention.keep_reason(resource))
    ]:
        raise Refusal(printable(f"Magnum reads no retain marks, and could delete {lead}{some(kept)}."), fix)
