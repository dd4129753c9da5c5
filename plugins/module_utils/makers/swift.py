"""The containers in which Swift keeps another container's old versions, or the segments of its large objects."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.model import LinkType, Ref
from ..core.ownership.findings import Caveat, Finding, MakerInput, OwnedViaParent, Unproven
from ..domain.openstack import kinds
from ..domain.openstack.containers import ContainerDetails, segment_container_names


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    for container in graph.of_kind(kinds.CONTAINER):
        if ContainerDetails.of(container).unreadable:
            yield Caveat(
                f"This login is not allowed to read {container.label}, so it stays, and so do any segments that it "
                "could use. "
                "Ask its owner whether it is the cluster's."
            )
        sides = ContainerDetails.of(container).side_containers
        for side in sides:
            ref, evidence = Ref(kinds.CONTAINER, side.name), f"it holds {side.holds} of {container.label}"
            if side.only:
                users = graph.sources(ref, LinkType.USES, kinds.CONTAINER)
                yield OwnedViaParent(ref, tuple(user.ref for user in users), evidence)
            # This counts only if the container is not owned, as when someone else's container uses it too.
            if graph[ref].holds_data:
                yield Unproven(ref, evidence, "it may hold someone else's objects too", container.ref)
            else:
                evidence = f"{container.label} names it as the place for its {side.holds}"
                yield Unproven(ref, evidence, "it is empty, so nothing shows whose it is", container.ref)
        for name in segment_container_names(container.id):
            if (ref := Ref(kinds.CONTAINER, name)) in graph and all(side.name != name for side in sides):
                evidence = f"it is named for the segments of {container.label}"
                yield Unproven(ref, evidence, "no large object was seen to use it", container.ref)
