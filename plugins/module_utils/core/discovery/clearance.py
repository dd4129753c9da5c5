"""Checks that the cluster is not protected, and that no keep mark could be hidden from the run.

Every operation that deletes calls this first. See rules 3, 8 and 14 in docs/safety.md.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .. import marks
from ..errors import Refusal
from ..model import ListingFailure, Ref, Resource
from ..planning.decide import BlockReason
from ..text import printable, some
from .capabilities import ProtectsSome
from .discover import Discovery
from .kind import Kind


class Clearance(NamedTuple):
    # What could not be seen: failed listings, and resources whose marks, lock or cascade flags are unknown.
    unseen: tuple[ListingFailure, ...]
    # The cluster's resources that must not be deleted while anything in `unseen` is unknown.
    blocks: Mapping[Ref, BlockReason]

    def require(self) -> None:
        """Raises Refusal if anything is unseen. Use it before an all-or-nothing delete, such as Magnum's."""
        if self.unseen:
            kinds = ",".join(dict.fromkeys(failure.kind for failure in self.unseen))
            raise Refusal(
                printable(
                    f"Could not check {kinds} ({self.unseen[0].reason}), and one may have a retain or protection mark."
                ),
                f"Run again when that works, or set skip_kinds={kinds} to go on without checking them.",
            )


def clearance(discovery: Discovery, protection_stops: bool = True) -> Clearance:
    """Raises Refusal for a protected cluster, unless `protection_stops` is false."""
    if protection_stops:
        refuse_protected(discovery)
    partly_seen = tuple(_partly_seen(discovery))
    unseen, owned = (*discovery.listing_failures, *partly_seen), discovery.cluster_resources.owned
    hiding_marks = [
        *(
            failure
            for failure in discovery.listing_failures
            if discovery.kinds[failure.provider, failure.kind].holds_marks
        ),
        *partly_seen,
    ]
    if hiding_marks:
        block = BlockReason(f"{hiding_marks[0].kind} could not be checked, and one of that kind may be marked to stay")
        return Clearance(unseen, dict.fromkeys(owned, block))
    blocks = {}
    for failure in discovery.listing_failures:
        block = BlockReason(f"{failure.kind} could not be listed, and one of that kind may need it")
        kind = discovery.kinds[failure.provider, failure.kind]
        blocks.update({ref: block for ref in owned if _could_protect(kind, discovery.graph[ref], discovery)})
    return Clearance(unseen, blocks)


def _could_protect(kind: Kind, resource: Resource, discovery: Discovery) -> bool:
    return kind.could_protect(resource, discovery) if isinstance(kind, ProtectsSome) else resource.kind in kind.protects


def _partly_seen(discovery: Discovery) -> Iterator[ListingFailure]:
    """Yields one failure for each kind that has a resource with an unknown field which may be the cluster's."""
    reported = {(failure.provider, failure.kind) for failure in discovery.listing_failures}
    for resource in discovery.graph:
        key = resource.provider, resource.kind
        if key not in reported and resource.unknowns and _may_be_ours(resource, discovery):
            reported.add(key)
            yield ListingFailure(*key, f"{resource.label}: {resource.unknowns[0]}")


def _may_be_ours(resource: Resource, discovery: Discovery) -> bool:
    if resource.ref in discovery.cluster_resources:
        return True
    hides_owner = resource.hides_marks and discovery.kinds[resource.provider, resource.kind].marks_tell_owner
    owned_by_another = discovery.cluster is not None and resource.ref in discovery.ownership.owners
    return hides_owner and not resource.outsider and not owned_by_another


def refuse_protected(discovery: Discovery) -> None:
    cluster_resources = discovery.cluster_resources
    # A protection mark on an unproven resource counts too, if that resource is inside an owned one or uses one.
    inside = [
        finding.ref for finding in discovery.ownership.evidence.unproven if finding.parent in cluster_resources.owned
    ]
    inside += [
        ref
        for ref in cluster_resources.unproven
        if any(
            link.target in cluster_resources.owned or link.target in cluster_resources.shared
            for link in discovery.graph.links_from(ref)
        )
    ]
    resources = (discovery.graph[ref] for ref in dict.fromkeys([*cluster_resources.certain, *inside]))
    protected = [resource.label for resource in resources if marks.is_protected(resource)]
    if protected:
        name = f"Cluster {discovery.cluster.key}" if discovery.cluster else "The cluster"
        raise Refusal(
            printable(f"{name} is protected: {marks.PROTECTED} is set on {some(protected)}."),
            "To delete it, first clear that mark, for example with the cluster_retain module.",
        )
