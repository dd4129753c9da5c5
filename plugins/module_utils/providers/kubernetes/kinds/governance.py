"""Works out what a Cluster's controllers would rebuild or delete, and refuses a plan that would lose something."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from ....core.discovery.discover import Discovery
from ....core.errors import Refusal
from ....core.execution.planning import losses_among
from ....core.model import Link, LinkType, Outcome, Ref
from ....core.planning.plan import Action, Plan, StepKey
from ....core.planning.retention import Retention
from ....core.request import Request
from ....core.resource_graph import ResourceGraph
from ....core.text import printable
from ....domain.capi import hooks, names
from ....domain.capi.capv import is_capv_default
from ....domain.capi.details import ObjectDetails
from ....domain.capi.footprint import Footprint, footprints, infrastructure_of
from ....domain.capi.stage import Stage
from ....domain.dns.kinds import RECORD
from ....domain.openstack import kinds as openstack
from ....domain.vsphere.names import VM
from .clusters import pause_reason


def controller_links(discovery: Discovery, request: Request, addons_may_linger: bool) -> Iterator[Link]:
    graph, owned = discovery.graph, discovery.cluster_resources.owned
    unlisted, retention = discovery.unlisted(request.skip_kinds), Retention(discovery.ownership.evidence, request)
    for footprint in footprints(graph):
        cluster = footprint.cluster.ref
        if cluster not in owned:
            # An unproven or shared Cluster is not deleted, so its controllers would rebuild whatever we delete.
            unproven = cluster in discovery.cluster_resources.shared or cluster in discovery.cluster_resources.unproven
            needed = owned if unproven else footprint.user_provided
            yield from (Link(cluster, LinkType.KEEPS, ref) for ref in needed if ref in owned)
            continue
        yield from (Link(cluster, LinkType.TAKES, part.ref) for part in footprint.parts)
        yield from (Link(cluster, LinkType.TAKES, ref) for ref in footprint.unidentified)
        # The controllers also delete resources of kinds that were not listed, and those may carry a retain mark.
        machines = (
            Ref(VM, ObjectDetails.of(part).name)
            for part in footprint.parts
            if ObjectDetails.of(part).kind == "VSphereVM"
        )
        doomed = (*footprint.made, *machines, *(Ref(openstack.VOLUME, name) for name in footprint.volume_names))
        yield from (Link(cluster, LinkType.TAKES, ref) for ref in doomed if ref.kind in unlisted)
        held = request.settings.of(Stage) is not Stage.ADDONS and hooks.others_may_hold(
            footprint.cluster, footprint.parts
        )
        yield from _order(footprint, discovery, retention, held, addons_may_linger)
        yield from (Link(cluster, LinkType.RESTORES, ref) for ref in footprint.reattached)
        if held and request.floating_ip_mode != "disassociate":
            # Leave the Services reachable too. A retained address cannot wait, since the hook may delete its Service.
            in_use = (each for each in discovery.owned(openstack.FLOATING_IP) if not retention.keep_reason(each))
            at_risk = {*footprint.made, *footprint.exposed, *footprint.clinging}
            yield from (Link(cluster, LinkType.RESTORES, each.ref) for each in in_use if each.ref not in at_risk)
    for proxy in discovery.owned(names.CHART_PROXY):
        for release in graph.targets(proxy.ref, LinkType.GOVERNS, names.RELEASE_PROXY):
            if release.ref not in owned or retention.keep_reason(release):
                yield Link(proxy.ref, LinkType.TAKES, release.ref)


def _order(
    footprint: Footprint, discovery: Discovery, retention: Retention, held: bool, addons_may_linger: bool
) -> Iterator[Link]:
    """Says what goes before the Cluster and what after. While someone's hook may hold it (`held`), nothing is first."""
    graph, owned, cluster = discovery.graph, discovery.cluster_resources.owned, footprint.cluster.ref
    for ref in discovery.cluster_resources.certain:
        resource = graph[ref]
        if resource.provider == names.PROVIDER:
            if ref.kind not in names.ADDON_KINDS or ref not in owned or retention.keep_reason(resource):
                continue
            if held or is_capv_default(resource):
                yield Link(cluster, LinkType.GOVERNS, ref)
                continue
            yield Link(cluster, LinkType.KEEPS, ref)
            # remove_finalizers acts only after the cloud resources are gone, so with it a stuck add-on must not delay
            # their deletion.
            yield Link(ref, LinkType.GOVERNS if addons_may_linger else LinkType.PRECEDES, cluster)
        elif ref.kind == RECORD and ref in owned and not held:
            # Delete DNS records first, because the controllers release addresses that the records point at.
            yield from (Link(cluster, LinkType.KEEPS, ref), Link(ref, LinkType.PRECEDES, cluster))
        elif ref in footprint.in_the_way and not held:
            # CAPO is deleting this address, and hangs if Neutron forbids that. Waiting for it would gain nothing.
            yield Link(cluster, LinkType.KEEPS, ref)
        elif not resource.incidental:
            # A running cluster also rebuilds its Service load balancers, so the Cluster governs every resource.
            yield Link(cluster, LinkType.GOVERNS, ref)


def refuse_undeletable(footprint: Footprint, discovery: Discovery) -> None:
    cluster = footprint.cluster
    if evidence := ObjectDetails.of(cluster).management_evidence:
        fix = "Move it to another management cluster first, with clusterctl move."
        raise Refusal(f"Cluster {cluster.name} is the management cluster itself: {evidence}.", fix)
    for resource in (cluster, *footprint.parts):
        if reason := pause_reason(resource):
            what = f"Cluster {cluster.name}" if resource is cluster else resource.name
            raise Refusal(f"{what} {reason}, so the cluster may be alive elsewhere.", "Finish the move, or unpause it.")
    cloud = names.CLOUDS.get(infrastructure_of(cluster))
    if cloud and cloud not in discovery.providers:
        raise Refusal(
            f"Cluster {cluster.name} runs on {cloud}, but that provider is not enabled, so its retain marks "
            "cannot be checked.",
            f"Give {cloud}'s credentials, and name it in cluster_providers if you set that.",
        )


def refuse_unlisted(footprint: Footprint, graph: ResourceGraph, skipped: Collection[str]) -> None:
    """Refuses the run when the controllers would delete resources whose retain marks it has not read."""
    cluster = footprint.cluster
    cloud = names.CLOUDS.get(infrastructure_of(cluster))
    needed = {names.PART, openstack.FLOATING_IP} if cloud == openstack.PROVIDER else {names.PART}
    if cloud and (blind := sorted(needed.intersection(skipped))):
        raise Refusal(
            f"skip_kinds names {', '.join(blind)}, so what the controllers of Cluster {cluster.name} would delete "
            "cannot be checked.",
            "Take that out of skip_kinds.",
        )
    recorded = [*footprint.made, *footprint.user_provided]
    has_built = recorded or any(ObjectDetails.of(part).field("spec.biosUUID") for part in footprint.parts)
    if cloud and has_built and not ObjectDetails.of(cluster).deleted_at and not any(ref in graph for ref in recorded):
        raise Refusal(
            f"Nothing that Cluster {cluster.name} records is in this {cloud}: it may be in another project or vCenter.",
            "Give the credentials for that. If all of it is gone, kubectl delete the Cluster and run again.",
        )


def refuse_losses(footprint: Footprint, discovery: Discovery, plan: Plan, under_way: bool) -> None:
    """Refuses the run when the controllers, which ignore retain marks, would delete something that must stay.

    If the Cluster is already deleting (`under_way`), only retained and unproven resources count.
    """
    stays = _staying(under_way)
    losses = losses_among(
        within_reach(footprint, discovery.graph, under_way), discovery, plan, stays, "not this cluster's"
    )
    if losses:
        raise Refusal(
            printable(
                f"Deleting Cluster {footprint.cluster.name} would make its controllers delete what must stay, "
                f"and it cannot be saved from them: {losses}."
            ),
            "Remove the marks or options that keep these resources, or take them out of the Cluster first.",
        )


def refuse_named_volumes(footprint: Footprint, discovery: Discovery, plan: Plan, under_way: bool) -> None:
    """Refuses the run when CAPO would delete, by its name, a volume that must stay.

    Detaching the volume does not save it, and CAPO looks for it again each time it retries a delete.
    """
    volumes = discovery.graph.of_kind(openstack.VOLUME)
    named = [volume.ref for volume in volumes if volume.name in footprint.volume_names and not volume.outsider]
    if losses := losses_among(named, discovery, plan, _staying(under_way), "not this cluster's"):
        raise Refusal(
            printable(
                f"Deleting Cluster {footprint.cluster.name} would make Cluster API Provider OpenStack delete "
                f"its machines' volumes by name, and these must stay: {losses}."
            ),
            "Rename each one, for example with openstack volume set --name <name>-kept <id>, and run again.",
        )


def refuse_bastion_address(
    footprint: Footprint, discovery: Discovery, plan: Plan, under_way: bool, threat: Callable[[], str]
) -> None:
    reach = [footprint.bastion_address] if footprint.bastion_address else []
    loss = losses_among(reach, discovery, plan, _staying(under_way), "not this cluster's")
    if loss and (why := threat()):
        raise Refusal(
            printable(
                f"The bastion of Cluster {footprint.cluster.name} has {loss}. Cluster API Provider OpenStack "
                f"deletes that address before v0.12.2, whatever the spec says, and {why}."
            ),
            "Upgrade it, or let this login see its version. If the address may go, clear what keeps it, "
            "and set floating_ip_mode=delete.",
        )


def _staying(under_way: bool) -> list[Outcome]:
    return [Outcome.RETAINED, Outcome.UNPROVEN, *([] if under_way else [Outcome.BLOCKED, Outcome.RELEASED])]


def within_reach(footprint: Footprint, graph: ResourceGraph, under_way: bool) -> list[Ref]:
    """What the controllers delete whatever we do first."""
    reach = [ref for ref in (*footprint.made, *([] if under_way else footprint.clinging)) if ref in graph]
    seen = set(reach)
    for ref in reach:  # The list grows while we loop, as each cascade is found.
        trunks = [link.source for link in graph.links_to(ref) if link.source.kind == openstack.TRUNK]
        # CAPO deletes a trunk's subports with it.
        taking = LinkType.USES if ref.kind == openstack.TRUNK else LinkType.TAKES
        for other in (*trunks, *(link.target for link in graph.links_from(ref) if link.link_type is taking)):
            if other in graph and other not in seen:
                seen.add(other)
                reach.append(other)
    return [ref for ref in reach if not graph[ref].incidental]


def is_deleted(cluster: Ref, plan: Plan) -> bool:
    return StepKey(Action.DELETE, cluster) in plan.steps
