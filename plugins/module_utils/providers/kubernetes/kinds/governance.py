"""What a Cluster's controllers would rebuild or delete, as links and as reasons to refuse a plan."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from ....core.discovery.discover import Discovery
from ....core.errors import Refusal
from ....core.execution.planning import losses_among
from ....core.model import Link, LinkType, Outcome, Ref
from ....core.planning.plan import Action, Plan, StepKey
from ....core.planning.retention import Retention
from ....core.resource_graph import ResourceGraph
from ....core.text import printable
from ....domain.capi import names
from ....domain.capi.details import ObjectDetails
from ....domain.capi.footprint import Footprint, footprints, infrastructure_of
from ....domain.dns.kinds import RECORD
from ....domain.vsphere.names import VM
from .clusters import pause_reason


def controller_links(
    discovery: Discovery, retention: Retention, skipped: Collection[str], addons_may_linger: bool
) -> Iterator[Link]:
    graph, owned = discovery.graph, discovery.cluster_resources.owned
    unlisted = discovery.unlisted(skipped)
    for footprint in footprints(graph):
        cluster = footprint.cluster.ref
        if cluster not in owned:
            # One that may be this cluster's stays, so its controllers would rebuild whatever went.
            unproven = cluster in discovery.cluster_resources.shared or cluster in discovery.cluster_resources.unproven
            needed = owned if unproven else footprint.user_provided
            yield from (Link(cluster, LinkType.KEEPS, ref) for ref in needed if ref in owned)
            continue
        yield from (Link(cluster, LinkType.TAKES, part.ref) for part in footprint.parts)
        yield from (Link(cluster, LinkType.TAKES, ref) for ref in footprint.unidentified)
        # A kind that was not listed may carry a retain mark.
        machines = (
            Ref(VM, ObjectDetails.of(part).name)
            for part in footprint.parts
            if ObjectDetails.of(part).kind == "VSphereVM"
        )
        doomed = (*footprint.made, *machines, *(Ref("volume", name) for name in footprint.volume_names))
        yield from (Link(cluster, LinkType.TAKES, ref) for ref in doomed if ref.kind in unlisted)
        # While it lives, its nodes rebuild Service load balancers and records too, so it governs everything.
        for ref in discovery.cluster_resources.certain:
            if ref.kind == RECORD and ref in owned:
                # The controllers give addresses back to the pool without a thought for what points at them.
                yield from (Link(cluster, LinkType.KEEPS, ref), Link(ref, LinkType.PRECEDES, cluster))
            elif graph[ref].provider != names.PROVIDER and not graph[ref].incidental:
                yield Link(cluster, LinkType.GOVERNS, ref)
            elif ref.kind in names.ADDON_KINDS and ref in owned and not retention.keep_reason(graph[ref]):
                if not footprint.cluster.obstacle:  # the hook that holds it may be waiting for this very add-on
                    yield Link(cluster, LinkType.KEEPS, ref)
                # A finalizer is removed only after the sweep, so then a stuck add-on must not hold the sweep back.
                yield Link(ref, LinkType.GOVERNS if addons_may_linger else LinkType.PRECEDES, cluster)
    for proxy in discovery.owned(names.CHART_PROXY):
        for release in graph.targets(proxy.ref, LinkType.GOVERNS, names.RELEASE_PROXY):
            if release.ref not in owned or retention.keep_reason(release):
                yield Link(proxy.ref, LinkType.TAKES, release.ref)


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
            f"Cluster {cluster.name} runs on {cloud}, which takes no part, so what is marked to stay there is unseen.",
            f"Give {cloud}'s credentials, and name it in cluster_providers if you set that.",
        )


def refuse_unlisted(footprint: Footprint, graph: ResourceGraph, skipped: Collection[str]) -> None:
    """The controllers would delete resources whose marks this run has not seen."""
    cluster = footprint.cluster
    cloud = names.CLOUDS.get(infrastructure_of(cluster))
    needed = {names.PART, "floating_ip"} if cloud == "openstack" else {names.PART}
    if cloud and (blind := sorted(needed.intersection(skipped))):
        raise Refusal(
            f"skip_kinds names {', '.join(blind)}, so what the controllers of Cluster {cluster.name} would delete "
            "is unseen.",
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
    """Controllers know no marks. Once they are `under_way`, holding back helps only what is meant to stay."""
    stays = _staying(under_way)
    losses = losses_among(_reach(footprint, discovery.graph, under_way), discovery, plan, stays, "not this cluster's")
    if losses:
        raise Refusal(
            printable(
                f"Deleting Cluster {footprint.cluster.name} would make its controllers delete what must stay, "
                f"and it cannot be saved from them: {losses}."
            ),
            "Clear what keeps these, or take them out of the Cluster first.",
        )


def refuse_named_volumes(footprint: Footprint, discovery: Discovery, plan: Plan, under_way: bool) -> None:
    """Detaching does not save these. CAPO also looks for them when it repeats a delete that it had begun."""
    volumes = discovery.graph.of_kind("volume")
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


def _reach(footprint: Footprint, graph: ResourceGraph, under_way: bool) -> list[Ref]:
    reach = [ref for ref in (*footprint.made, *([] if under_way else footprint.clinging)) if ref in graph]
    seen = set(reach)
    for ref in reach:  # grows as cascades are found
        trunks = [link.source for link in graph.links_to(ref) if link.source.kind == "trunk"]
        for other in (*trunks, *(link.target for link in graph.links_from(ref) if link.link_type is LinkType.TAKES)):
            if other in graph and other not in seen:
                seen.add(other)
                reach.append(other)
    return [ref for ref in reach if not graph[ref].incidental]


def is_deleted(cluster: Ref, plan: Plan) -> bool:
    return StepKey(Action.DELETE, cluster) in plan.steps
