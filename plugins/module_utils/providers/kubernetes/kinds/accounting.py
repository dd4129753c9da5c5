"""Refuses to delete what has CAPO's marks but that no object of this management cluster accounts for.

Another management cluster can have a Cluster of the same namespace and name in the same project, and its resources
then have the very same marks (docs/safety.md, rule 2).
"""

from __future__ import annotations

from collections.abc import Iterator

from ....core.discovery.discover import Discovery
from ....core.errors import Refusal
from ....core.model import LinkType, Outcome, Ref, Resource
from ....core.ownership.selection import refs_named
from ....core.planning.plan import Plan
from ....core.request import WORKLOADS, Request
from ....core.text import printable, some
from ....domain.capi import names
from ....domain.capi.details import ObjectDetails
from ....domain.capi.footprint import Footprint, footprints, infrastructure_of
from ....domain.openstack import kinds as openstack


def refuse_unaccounted(discovery: Discovery, plan: Plan, request: Request) -> None:
    cluster = discovery.cluster
    # A cluster with an id, such as Magnum's, has marks that no other can share.
    if not cluster or cluster.id or cluster.maker != "capo":
        return
    if discovery.unlisted(request.skip_kinds) & {names.CLUSTER, names.PART}:
        return
    footprint = next((each for each in footprints(discovery.graph) if each.cluster.ref in plan.decisions), None)
    if request.key and not footprint:
        return
    claimed = refs_named(request.claim_ids, discovery.graph)
    strays = [
        resource
        for resource in _unaccounted(footprint, discovery)
        # With teardown_scope=workloads every node stays, but its Services would not.
        if request.scope == WORKLOADS
        or (resource.ref in plan.decisions and plan.decisions[resource.ref].outcome is not Outcome.RETAINED)
        if resource.ref not in claimed and _is_known_only_by_marks(resource.ref, discovery)
    ]
    if not strays:
        return
    found = some((stray.label for stray in strays), 8)
    whose = "Another management cluster may have a Cluster of the same name in this project."
    if footprint:
        raise Refusal(
            printable(f"Cluster {footprint.cluster.name} does not account for these, which have its marks: {found}."),
            f"{whose} If they are this cluster's, put their ids in claim_ids.",
        )
    raise Refusal(
        printable(f"The management cluster has no Cluster {cluster.marked_key}, but its nodes still run: {found}."),
        printable(f"{whose} If you mean these nodes, set cluster_key={cluster.key}."),
    )


def _unaccounted(footprint: Footprint | None, discovery: Discovery) -> Iterator[Resource]:
    running = (each for each in _marked(openstack.SERVER, discovery) if not each.leaving and each.state != "ERROR")
    if not footprint:
        yield from running
        return
    starting = _machines_without_a_server(footprint)
    recorded = {*footprint.made, *footprint.user_provided}
    yield from (server for server in running if server.ref not in recorded and server.name not in starting)
    kinds = {ObjectDetails.of(part).kind for part in footprint.parts}
    if infrastructure_of(footprint.cluster) == "OpenStackCluster" and "OpenStackCluster" not in kinds:
        # CAPO lets an OpenStackCluster go only after it has deleted the network.
        yield from _marked(openstack.NETWORK, discovery)


def _marked(kind: str, discovery: Discovery) -> list[Resource]:
    """Unlike Discovery.owned, it includes what teardown_scope leaves to the installer."""
    key, owners = discovery.cluster and discovery.cluster.key, discovery.ownership.owners
    return [each for each in discovery.graph.of_kind(kind) if each.ref in owners and owners[each.ref].cluster == key]


def _machines_without_a_server(footprint: Footprint) -> set[str]:
    """CAPO records a server's id some time after it creates the server, which it names after the machine."""
    machines = [ObjectDetails.of(part) for part in footprint.parts]
    machines = [each for each in machines if each.kind in ("OpenStackMachine", "OpenStackServer")]
    return {each.name for each in machines} - {each.name for each in machines if each.field("status.instanceID")}


def _is_known_only_by_marks(ref: Ref, discovery: Discovery) -> bool:
    """Whether CAPO made it, and the Cluster records neither it nor one of its ports.

    An owner mark does not settle it, because the other management cluster's runs write the same one.
    """
    evidence = discovery.ownership.evidence
    ports = [port.ref for port in discovery.graph.targets(ref, LinkType.USES, openstack.PORT)]
    if any(claim.by_id for each in (ref, *ports) for claim in evidence.claims.get(each, ())):
        return False
    return ref in evidence.via_parents or any(not claim.stamped for claim in evidence.claims.get(ref, ()))
