"""Refuses to purge a cluster that has nodes, may have nodes that the run cannot see, or may soon get its first."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import marks
from ...core.discovery.discover import Discovery
from ...core.errors import Refusal
from ...core.model import NODE_ROLES, Ref, Role
from ...core.owner_tags import TAGGED_MAKER
from ...core.ownership.selection import refs_named
from ...core.planning.plan import Action, Plan
from ...core.request import Request
from ...core.text import printable, some
from ...domain.capi import names as capi
from ...domain.dns.kinds import RECORD, ZONE
from ...domain.openstack import kinds as openstack
from ...domain.vsphere import names as vsphere
from ...providers.connections import ChosenProviders
from .construction import PARTS, sign_of_build

# A node is found through these too: Cluster API marks its port, Heat lists it, and OpenShift tags it or its folder.
_ROLES_THAT_SHOW_NODES = NODE_ROLES | {Role.RECORD, Role.PORT, Role.FOLDER}
_KINDS_THAT_SHOW_NODES = frozenset({openstack.STACK, vsphere.TAG, vsphere.CATEGORY})
_PROVIDERS_OF_NODES = (openstack.PROVIDER, vsphere.PROVIDER, capi.PROVIDER)
_DELETE_IT = "If the cluster should go, run delete_cluster.yml."


def refuse_left_out(choice: ChosenProviders) -> None:
    if left_out := [name for name in choice.left_out if name in _PROVIDERS_OF_NODES]:
        raise Refusal(
            f"There are credentials for {some(left_out)}, but that provider is not enabled, and the cluster may still "
            "have nodes there.",
            "List every provider in cluster_providers, or remove those credentials from this run.",
        )


def refuse_unlisted(discovery: Discovery, request: Request) -> None:
    def shows_nodes(kind: str) -> bool:
        return kind in _KINDS_THAT_SHOW_NODES or discovery.graph.role(Ref(kind, "")) in _ROLES_THAT_SHOW_NODES

    unseen = f"so the run cannot tell whether cluster {_key(discovery)} still has nodes."
    if skipped := [*filter(shows_nodes, request.skip_kinds)]:
        raise Refusal(printable(f"skip_kinds names {some(skipped)}, {unseen}"), "Take that out of skip_kinds.")
    if failed := [failure for failure in discovery.listing_failures if shows_nodes(failure.kind)]:
        cause = f"Could not list {some(failure.kind for failure in failed)} ({failed[0].reason}), {unseen}"
        raise Refusal(printable(cause), "Run again when that works.")


def refuse_nodes(discovery: Discovery) -> None:
    graph, found, start = discovery.graph, discovery.cluster_resources, f"Cluster {_key(discovery)}"

    def labels(refs: list[Ref]) -> str:
        return some((graph.label(ref) for ref in refs if graph.is_node(graph[ref])), 3)

    if nodes := labels([*found.owned, *found.shared]):
        raise Refusal(
            printable(f"{start} still has nodes: {nodes}."),
            "A purge removes only what a teardown left. If the nodes should go, run delete_cluster.yml; clear the "
            "keep mark of a retained node first.",
        )
    if records := [ref for ref in (*found.owned, *found.shared) if graph.role(ref) is Role.RECORD]:
        raise Refusal(printable(f"{start} still exists, as {graph.label(records[0])}."), _DELETE_IT)
    if nodes := labels([*found.unproven]):
        raise Refusal(
            printable(f"{start} may still have nodes: {nodes}."),
            "Preview delete_cluster.yml with --check to see why they are unproven, and claim them there if they "
            "should go.",
        )
    for cause in _signs_of_nodes(discovery):
        raise Refusal(printable(f"{start} may still be in use: {cause}."), _DELETE_IT)


def _signs_of_nodes(discovery: Discovery) -> Iterator[str]:
    graph, found, ownership = discovery.graph, discovery.cluster_resources, discovery.ownership
    if discovery.cluster and discovery.cluster.may_be_hibernated:
        yield discovery.cluster.may_be_hibernated
    for ref in (*found.owned, *found.shared, *found.unproven):
        is_balancer = ref.kind in (openstack.LOAD_BALANCER, openstack.LISTENER)
        for match in ownership.evidence.name_matches.get(ref, ()) if is_balancer else ():
            for user in () if match.generic else filter(None, map(graph.get, match.users)):
                if graph.is_node(user) and not ownership.proofs(user.ref):
                    yield f"{graph.label(ref)} names it and serves {user.label}"
    keys = marks.spellings(_key(discovery))
    for vm in graph.of_kind(vsphere.VM):
        if vm.outsider and graph.is_node(vm) and keys.intersection(marks.values(vm, marks.OWNER)):
            yield f"{vm.label} has its owner mark, and is outside vcenter_datacenter or vcenter_folder"


def refuse_without_owner_tags(discovery: Discovery, request: Request) -> None:
    """Only the user's marks show a tagged cluster's nodes. Without them, any server of no cluster may be one."""
    cluster, graph = discovery.cluster, discovery.graph
    if not cluster or cluster.maker != TAGGED_MAKER or request.owner_tags or request.owner_tag_keys:
        return
    nodes = (each for each in graph if graph.is_node(each) and not each.outsider)
    if unknown := [node.label for node in nodes if not discovery.ownership.proofs(node.ref)]:
        raise Refusal(
            printable(f"Cluster {cluster.key} was found by its tags, and may still have nodes: {some(unknown, 3)}."),
            "Give the owner_tags or owner_tag_keys that its teardown had.",
        )


def refuse_under_construction(discovery: Discovery, plan: Plan, request: Request) -> None:
    graph, owned = discovery.graph, discovery.cluster_resources.owned
    parts = sorted(ref for ref in owned if ref.kind in PARTS and not graph[ref].incidental)
    sign = sign_of_build(graph, discovery.cluster_resources, plan.decisions, request.now)
    if sign and set(parts).isdisjoint(refs_named(request.claim_ids, graph)):
        claim = f" If a teardown left these, set claim_ids={parts[0].id}." if parts else ""
        cause = f"Cluster {_key(discovery)} has no node, but may be under construction: {sign}."
        raise Refusal(printable(cause), printable(_DELETE_IT + claim))


def refuse_dns_alone(discovery: Discovery, plan: Plan, request: Request) -> None:
    """DNS may serve a cluster on any cloud. If nothing else is left here, the cluster may never have been here."""
    graph, found = discovery.graph, discovery.cluster_resources
    going = [step.resource for step in plan.steps.values() if step.action is Action.DELETE]
    only_dns = all(ref.kind in (RECORD, ZONE) for ref in found.owned)
    if going and only_dns and found.owned.keys().isdisjoint(refs_named(request.claim_ids, graph)):
        raise Refusal(
            printable(
                f"Only DNS names cluster {_key(discovery)} ({some((each.name for each in going), 3)}), so it may "
                "still run on a provider that is not enabled."
            ),
            printable(f"Enable that provider. If you know that the cluster is gone, set claim_ids={going[0].id}."),
        )


def _key(discovery: Discovery) -> str:
    return discovery.cluster.key if discovery.cluster else ""
