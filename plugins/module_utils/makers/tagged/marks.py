"""Clusters of any installer, found by the marks that the user names in owner_tags or owner_tag_keys."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import Ref, Resource
from ...core.owner_tags import TAGGED_MAKER, OwnerTag, from_tags, tagged_cluster, written_on
from ...core.ownership.findings import (
    Caveat,
    Claim,
    Exclusive,
    Finding,
    MakerInput,
    Objection,
    Unproven,
    UserProvided,
)
from ...core.ownership.owner_tag_conflicts import NARROW
from ...core.request import is_cluster_name
from ...core.resource_graph import ResourceGraph
from ...core.text import some
from ...domain.dns.kinds import RECORD, ZONE
from ...domain.magnum.drivers import RANDOM_END
from ...domain.openstack import kinds
from ...domain.openstack.details import StackDetails
from ...domain.vsphere import names as vsphere
from ...domain.vsphere.details import VmDetails
from ..workloads.cloud_controller import DEFAULT_NAMES, Backends
from . import doubts, parts
from .doubts import Written
from .meaning import cluster_in, is_project_wide
from .node_names import is_named_as_node


def read(maker_input: MakerInput) -> Iterator[Finding]:
    request = maker_input.request
    if not (request.owner_tags or request.owner_tag_keys):
        yield from _marks_not_given(maker_input)
        return
    written = {resource.ref: found for resource in maker_input.graph if (found := _marks_on(resource))}
    taken = _other_installers(maker_input)
    yield from _by_keys(written, taken, maker_input)
    if request.owner_tags:
        yield from _by_tags(written, taken, maker_input)


def _marks_not_given(maker_input: MakerInput) -> Iterator[Caveat]:
    """A run without owner_tags must not pass over such a cluster in silence (docs/safety.md, rule 17)."""
    name, graph = maker_input.request.name, maker_input.graph
    if not name or any(name in (cluster.name, cluster.id) for cluster in maker_input.known.values()):
        return
    with_name = ((tag, each.ref) for each in graph for tag in _marks_on(each) if name in str(tag))
    found = {(tag, ref) for tag, ref in with_name if (naming := cluster_in(tag)) and naming[1] == name}
    if found and _other_installers(maker_input).isdisjoint(ref for _, ref in found):
        tag, ref = min(found)
        yield Caveat(
            f"The {graph.label(ref)} is marked {tag}, which is no known installer's mark. If that means this "
            f"cluster, preview again with owner_tags={tag}."
        )


def _marks_on(resource: Resource) -> set[OwnerTag]:
    on_cloud = resource.provider in (kinds.PROVIDER, vsphere.PROVIDER) and resource.kind not in (ZONE, RECORD)
    if resource.outsider or resource.incidental or not on_cloud:
        return set()
    # A CNS volume's metadata holds the labels of its claim, which anyone in any cluster can write.
    return from_tags(resource.seen_tags) if resource.kind == vsphere.VOLUME else written_on(resource)


def _other_installers(maker_input: MakerInput) -> set[Ref]:
    """The resources that a known installer has marked. What a run has noted for a tagged cluster does not count."""
    found = set(maker_input.spoken_for)
    for resource in maker_input.graph:
        owners = [Cluster.from_key(key) for key in marks.values(resource, marks.OWNER) if key]
        if owners := owners + [claim.cluster for claim in maker_input.claims.get(resource.ref, ())]:
            (found.discard if all(owner.maker == TAGGED_MAKER for owner in owners) else found.add)(resource.ref)
    stacks = maker_input.graph.of_kind(kinds.STACK)
    for stack in (stack for stack in stacks if stack.ref in found):
        found.update(member.ref for member in StackDetails.of(stack).members if not member.spared)
    # A listing of all clusters reads no stack's members. Their names start with the name of Magnum's stack.
    unread = (stack for stack in stacks if RANDOM_END.fullmatch(stack.name) and not StackDetails.of(stack).members_read)
    if prefixes := tuple(f"{stack.name}-" for stack in unread):
        found.update(resource.ref for resource in maker_input.graph if resource.name.startswith(prefixes))
    return found


def _by_keys(written: Written, taken: set[Ref], maker_input: MakerInput) -> Iterator[Finding]:
    request, graph = maker_input.request, maker_input.graph
    by_name: dict[str, dict[Ref, str]] = defaultdict(dict)
    project_wide = set()
    for ref, found in written.items():
        for tag in sorted(tag for tag in found if tag.key in request.owner_tag_keys and tag.value):
            if is_project_wide(tag):
                project_wide.add(tag)
            else:
                by_name[tag.value][ref] = str(tag)
    for tag in sorted(tag for tag in project_wide if request.name in ("", tag.value)):
        yield _not_a_name(str(tag), "people put it on a whole environment")
    for name, marked in sorted(by_name.items()):
        if request.owner_tags and name == request.name:
            continue
        is_asked_for = request.name == name and request.maker in ("", TAGGED_MAKER)
        reason = _why_no_cluster(name, [graph[ref] for ref in sorted(taken.intersection(marked))])
        if reason := reason or ("" if is_asked_for else _why_a_namesakes(name, marked, maker_input)):
            if not request.name or is_asked_for:
                yield _not_a_name(min(marked.values()), reason)
            continue
        yield from _cluster(tagged_cluster(name), marked, written, maker_input)
        if is_asked_for:
            yield from doubts.other_names(tagged_cluster(name), marked, written, maker_input)
    for key in () if request.name else request.owner_tag_keys:
        if not any(tag.key == key for found in written.values() for tag in found):
            yield Caveat(doubts.unmatched_key(key, written), in_listing=True)


def _not_a_name(mark: str, reason: str) -> Caveat:
    return Caveat(f"The mark {mark} is not taken as a cluster's name, because {reason}.", in_listing=True)


def _why_a_namesakes(name: str, marked: Mapping[Ref, str], maker_input: MakerInput) -> str:
    """People also put `cluster=prod` on the volumes of a known maker's `prod`, or on the network that they gave it."""
    graph = maker_input.graph
    namesakes = [each.key for each in maker_input.known.values() if each.name == name and each.maker != TAGGED_MAKER]
    if not namesakes or any(graph.is_node(graph[ref]) for ref in marked):
        return ""
    return f"it is on no node, and may mean cluster {min(namesakes)}"


def _why_no_cluster(name: str, of_other_installers: Sequence[Resource]) -> str:
    if of_other_installers:
        return f"it is on {of_other_installers[0].label}, which is a known installer's"
    if name in DEFAULT_NAMES:
        return "any cluster may use that default"
    return "" if is_cluster_name(name) else "cluster_name cannot have that value"


def _by_tags(written: Written, taken: set[Ref], maker_input: MakerInput) -> Iterator[Finding]:
    """Any one mark is enough. The run is refused where the user may have meant that a resource needs them all."""
    request, graph = maker_input.request, maker_input.graph
    cluster, wanted = tagged_cluster(request.name), set(request.owner_tags)
    marked = {
        ref: " and ".join(map(str, sorted(wanted & found))) for ref, found in sorted(written.items()) if wanted & found
    }
    for ref in sorted(taken.intersection(marked)):
        cause = (
            f"The mark {min(wanted & written[ref])} is also on {graph.label(ref)}, which has the marks of a known "
            f"installer, or {marks.OWNER}."
        )
        yield Objection(cluster, cause, f"{NARROW} To delete that cluster, leave owner_tags out.")
    yield from doubts.partly_marked(cluster, written, maker_input)
    for ref in marked:
        # A resource with two values of one key, such as a network of two clusters, is shared.
        keys = {tag.key for tag in wanted & written[ref]}
        for tag in sorted(tag for tag in written[ref] - wanted if tag.key in keys and tag.value):
            yield Claim(ref, tagged_cluster(tag.value), f"marked {tag}")
    yield from _cluster(cluster, marked, written, maker_input)
    yield from doubts.other_names(cluster, marked, written, maker_input)
    yield from doubts.about_the_name(cluster, written, maker_input)
    yield from doubts.unmatched_tags(request.owner_tags, written, graph)


def _cluster(
    cluster: Cluster, marked: Mapping[Ref, str], written: Written, maker_input: MakerInput
) -> Iterator[Finding]:
    graph, request = maker_input.graph, maker_input.request
    is_asked_for = cluster.name == request.name and request.maker in ("", TAGGED_MAKER)
    keys = {*request.owner_tag_keys, *(tag.key for tag in request.owner_tags)}
    claimed = []
    backends = Backends(graph) if is_asked_for else None
    for ref, text in marked.items():
        resource, evidence = graph[ref], f"marked {text}"
        doubt = _why_inherited(resource, cluster, keys) or _serves_only_others(resource, marked, backends, graph)
        if ref.kind == kinds.SECURITY_GROUP and resource.name == "default":
            yield UserProvided(ref, f"{evidence}, but it is the project's default group", cluster=cluster)
        elif doubt:
            yield from [Unproven(ref, evidence, doubt)] if is_asked_for else ()
        else:
            claimed.append(resource)
            yield Claim(ref, cluster, evidence)
            own_keys = [tag.key for tag in written[ref] if tag.key in keys]
            if len(own_keys) == len(set(own_keys)):
                yield Exclusive(ref, cluster, text)
    yield from parts.of(cluster, claimed, is_asked_for, maker_input)


def _serves_only_others(
    resource: Resource, marked: Mapping[Ref, str], backends: Backends | None, graph: ResourceGraph
) -> str:
    """Any other resource stays while someone else's server needs it. A load balancer's members do not keep it."""
    members = backends.of(resource, resource) if backends and resource.kind == kinds.LOAD_BALANCER else []
    servers = sorted({member for member in members if member.kind == kinds.SERVER})
    if not servers or not marked.keys().isdisjoint(servers):
        return ""
    return f"it serves only servers without that mark: {some(map(graph.label, servers), 3)}"


def _why_inherited(resource: Resource, cluster: Cluster, keys: set[str]) -> str:
    """Why the resource's marks may be those of another one (docs/safety.md, rule 16)."""
    if resource.template:
        return "it is a template, which may be a copy of a node or serve other clusters"
    if not isinstance(resource.details, VmDetails):
        return resource.copy_of and f"it was made from {resource.copy_of}, and may only have inherited that mark"
    if resource.details.copied_from:
        return f"it is a copy of a node of {resource.details.copied_from}, and may only have inherited that mark"
    # vCenter copies a VM's custom attributes to its clones, and keeps no field that shows which VM is the clone.
    has_tag = any(tag.key in keys for tag in from_tags(resource.seen_tags))
    values = (value for key, value in resource.seen_metadata.items() if key in keys)
    if has_tag or is_named_as_node(resource.name, (cluster.name, *values)):
        return ""
    return "it is not named as a node is, so it may be a clone that only inherited that custom attribute"
