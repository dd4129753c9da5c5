"""Signs that owner_tags are not the marks of the cluster that the user named, or of one cluster only."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from ...core.cluster import Cluster
from ...core.model import Ref
from ...core.owner_tags import TAGGED_MAKER, OwnerTag
from ...core.ownership.findings import Caveat, Finding, MakerInput, Objection
from ...core.ownership.owner_tag_conflicts import NARROW
from ...core.resource_graph import ResourceGraph
from ...core.text import some
from ...domain.openstack import kinds
from ..workloads.cloud_controller import DEFAULT_NAMES
from .meaning import NAMING_KEY, cluster_in, names_one_cluster

# The key=value marks on each resource.
Written = Mapping[Ref, set[OwnerTag]]


def partly_marked(cluster: Cluster, written: Written, maker_input: MakerInput) -> Iterator[Objection]:
    """Objects to a resource with only some of the marks, if the user may have meant that it needs them all."""
    wanted = set(maker_input.request.owner_tags)
    each_names_it = all(names_one_cluster(tag, cluster.name) for tag in wanted)
    are_used_together = any(wanted <= found for found in written.values())
    for ref, found in sorted(written.items()):
        has, lacks = sorted(wanted & found), sorted(wanted - found)
        if not (has and lacks):
            continue
        label = maker_input.graph.label(ref)
        if rivals := sorted(tag for tag in found if any(tag.key == lacking.key for lacking in lacks)):
            cause = f"The mark {has[0]} is also on {label}, which is marked {rivals[0]} and so is another cluster's."
            yield Objection(cluster, cause, f"Leave {has[0]} out of owner_tags. {NARROW}")
        elif not each_names_it or (are_used_together and not any(map(cluster_in, has))):
            yield Objection(
                cluster,
                f"The {label} is marked {has[0]} but not {lacks[0]}, so it may not be this cluster's.",
                f"If it is not, leave {has[0]} out of owner_tags. If it is, run once for each mark, and start with "
                "the mark of the nodes.",
            )


def other_names(
    cluster: Cluster, marked: Mapping[Ref, str], written: Written, maker_input: MakerInput
) -> Iterator[Finding]:
    """Objects when a marked resource names another cluster, as `cluster=dev` beside `env=prod` does."""
    request = maker_input.request
    ours, given = {request.name, *request.aliases}, {*request.owner_tag_keys, *(tag.key for tag in request.owner_tags)}
    families: dict[str, dict[str, tuple[Ref, OwnerTag]]] = defaultdict(dict)
    for ref in marked:
        named = [(*naming, tag) for tag in sorted(written[ref]) if tag.key not in given and (naming := cluster_in(tag))]
        naming_us = {family for family, name, _ in named if name in ours}
        for family, name, tag in named:
            # A resource that names this cluster and another one is shared, and no sign of a wrong mark.
            if name in ours or family not in naming_us:
                families[family].setdefault(request.name if name in ours else name, (ref, tag))
    # A mark such as `env=prod` does not name a cluster, so any name beside it must be this cluster's.
    is_vague = bool(request.owner_tags) and not any(map(cluster_in, request.owner_tags))
    for family, found in families.items():
        is_id = (match := NAMING_KEY.fullmatch(family)) and match["id"]
        others = [each for name, each in found.items() if name != request.name]
        if len(found) > 1 or (others and is_vague and not is_id):
            ref, tag = others[0]
            examples = some((str(tag) for _, tag in found.values()), 3)
            yield Objection(
                cluster,
                f"The mark {marked[ref]} is also on {maker_input.graph.label(ref)}, which is marked {tag} and so may "
                "be another cluster's.",
                f"{NARROW} These marks name a cluster: {examples}.",
            )
    if kinds.PORT in request.skip_kinds and any(ref.kind == kinds.SERVER for ref in marked):
        cause = "skip_kinds names port, and only their ports show that the marked servers are one cluster."
        yield Objection(cluster, cause, "Take port out of skip_kinds.")


def about_the_name(cluster: Cluster, written: Written, maker_input: MakerInput) -> Iterator[Finding]:
    """Catches owner_tags that were left in a variables file while cluster_name was changed."""
    request, graph = maker_input.request, maker_input.graph
    given = " and ".join(map(str, request.owner_tags))
    if all(tag.value in DEFAULT_NAMES for tag in request.owner_tags):
        yield Objection(cluster, f"owner_tags has {given}, which is a default that any cluster may use.", NARROW)
    fix = "Correct cluster_name or owner_tags, so that both describe the same cluster."
    for named in (tag._replace(value=request.name) for tag in request.owner_tags if tag.value != request.name):
        if bearers := sorted(ref for ref, found in written.items() if named in found):
            cause = (
                f"cluster_name is {request.name} and {graph.label(bearers[0])} is marked {named}, "
                f"but owner_tags has {given}."
            )
            yield Objection(cluster, cause, fix)
    namesakes = [
        other.key for other in maker_input.known.values() if other.name == request.name and other.maker != TAGGED_MAKER
    ]
    if namesakes and request.name not in given:
        cause = f"cluster_name fits cluster {namesakes[0]}, which has marks of its own, but owner_tags has {given}."
        yield Objection(cluster, cause, f"{fix} To delete {namesakes[0]}, leave owner_tags out.")
    elif namesakes:
        yield Caveat(f"Cluster {some(namesakes)} has the same name but not these owner_tags, so it is left alone.")


def unmatched_tags(wanted: Sequence[OwnerTag], written: Written, graph: ResourceGraph) -> Iterator[Caveat]:
    present = {tag for found in written.values() for tag in found}
    if not (absent := [tag for tag in wanted if tag not in present]):
        return
    bare = {tag for resource in graph if not resource.outsider for tag in resource.seen_tags if "=" not in tag}
    similar = _similar([str(tag) for tag in absent], {*map(str, present), *bare})
    same_key = sorted(str(tag) for tag in present if any(tag.key == each.key for each in absent))
    hint = f" Similar marks: {some(dict.fromkeys([*similar, *same_key]), 8)}." if similar or same_key else ""
    yield Caveat(f"owner_tags has {some(map(str, absent))}, which is on no resource.{hint}", nothing_marked=True)


def unmatched_key(key: str, written: Written) -> str:
    similar = _similar([key], {tag.key for found in written.values() for tag in found})
    return f"owner_tag_keys has {key}, which is on no resource." + (f" Similar keys: {some(similar)}." * bool(similar))


def _similar(wanted: Sequence[str], present: Collection[str]) -> list[str]:
    """The closest first. Long texts are left out, since metadata can hold a secret or a whole script."""
    short = [text for text in present if len(text) <= 2 * max(map(len, wanted))]
    ratios = {text: max(SequenceMatcher(None, each.lower(), text.lower()).ratio() for each in wanted) for text in short}
    return sorted((text for text in short if ratios[text] >= 0.7), key=lambda text: (-ratios[text], text))
