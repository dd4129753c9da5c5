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
from ...domain.openstack import kinds
from ...domain.openstack.details import StackDetails
from ...domain.vsphere import names as vsphere
from ...domain.vsphere.details import VmDetails
from ..workloads.cloud_controller import DEFAULT_NAMES, Backends
from . import doubts, parts

Written = Mapping[Ref, set[OwnerTag]]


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
    found = {(tag, each.ref) for each in graph for tag in _marks_on(each) if doubts.names_cluster(tag, name)}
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
    for stack in maker_input.graph.of_kind(kinds.STACK):
        if stack.ref in found:
            found.update(member.ref for member in StackDetails.of(stack).members if not member.spared)
    return found


def _by_keys(written: Written, taken: set[Ref], maker_input: MakerInput) -> Iterator[Finding]:
    request, graph = maker_input.request, maker_input.graph
    by_name: dict[str, dict[Ref, str]] = defaultdict(dict)
    for ref, found in written.items():
        for tag in sorted(tag for tag in found if tag.key in request.owner_tag_keys and tag.value):
            by_name[tag.value][ref] = str(tag)
    for name, marked in sorted(by_name.items()):
        if request.owner_tags and name == request.name:
            continue
        is_asked_for = request.name == name and request.maker in ("", TAGGED_MAKER)
        if reason := _why_no_cluster(name, [graph[ref] for ref in sorted(taken.intersection(marked))]):
            if not request.name or is_asked_for:
                text = f"The mark {min(marked.values())} is not taken as a cluster's name, because {reason}."
                yield Caveat(text, in_listing=True)
            continue
        yield from _cluster(tagged_cluster(name), marked, written, maker_input)
        if is_asked_for:
            yield from doubts.other_names(tagged_cluster(name), marked, written, maker_input)
    for key in () if request.name else request.owner_tag_keys:
        if not any(tag.key == key for found in written.values() for tag in found):
            yield Caveat(doubts.unmatched_key(key, written), in_listing=True)


def _why_no_cluster(name: str, of_other_installers: Sequence[Resource]) -> str:
    if of_other_installers:
        return f"it is on {of_other_installers[0].label}, which is found without it"
    if name in DEFAULT_NAMES:
        return "any cluster may use that default"
    return "" if is_cluster_name(name) else "cluster_name cannot have that value"


def _by_tags(written: Written, taken: set[Ref], maker_input: MakerInput) -> Iterator[Finding]:
    """A resource needs every mark. One with only some is unproven, so neither "any" nor "all" deletes too much."""
    request, graph = maker_input.request, maker_input.graph
    cluster, wanted = tagged_cluster(request.name), set(request.owner_tags)
    keys = {tag.key for tag in wanted}
    marked = {}
    for ref, found in sorted(written.items()):
        if not (has := sorted(wanted & found)):
            continue
        text, lacks = " and ".join(map(str, has)), sorted(wanted - found)
        start = f"The mark {has[0]} is also on {graph.label(ref)}"
        if ref in taken:
            cause = f"{start}, which has the marks of a known installer, or {marks.OWNER}."
            yield Objection(cluster, cause, f"{NARROW} To delete that cluster, leave owner_tags out.")
        if not lacks:
            marked[ref] = text
            continue
        yield Exclusive(ref, cluster, text)
        if rivals := sorted(tag for tag in found if any(tag.key == lacking.key for lacking in lacks)):
            fix = f"Leave {has[0]} out of owner_tags. {NARROW}"
            yield Objection(cluster, f"{start}, which is marked {rivals[0]} and so is another cluster's.", fix)
        yield Unproven(ref, f"marked {text}", f"it lacks {some(map(str, lacks))}, which owner_tags also lists")
    for ref in marked:
        # A resource with two values of one key, such as a network of two clusters, is shared.
        for tag in sorted(tag for tag in written[ref] - wanted if tag.key in keys and tag.value):
            yield Claim(ref, tagged_cluster(tag.value), f"marked {tag}")
    yield from _cluster(cluster, marked, written, maker_input)
    yield from doubts.other_names(cluster, marked, written, maker_input)
    yield from doubts.about_the_name(cluster, written, maker_input)
    if not marked:
        yield doubts.unmatched_tags(request.owner_tags, written, graph)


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
        if ref.kind == kinds.SECURITY_GROUP and resource.name == "default":
            yield UserProvided(ref, f"{evidence}, but it is the project's default group", cluster=cluster)
        elif reason := _why_inherited(resource) or _serves_only_others(resource, marked, backends, graph):
            yield from [Unproven(ref, evidence, reason)] if is_asked_for else ()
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


def _why_inherited(resource: Resource) -> str:
    """Why the resource's marks may be those of another one (docs/safety.md, rule 16)."""
    if resource.template:
        return "it is a template, which may be a copy of a node or serve other clusters"
    if isinstance(resource.details, VmDetails) and resource.details.copied_from:
        return f"it is a copy of a node of {resource.details.copied_from}, and may only have inherited that mark"
    return resource.copy_of and f"it was made from {resource.copy_of}, and may only have inherited that mark"
