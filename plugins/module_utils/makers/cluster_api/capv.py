"""Finds the owner of CAPV's `<name>-crs-0`, and of the Secrets and ConfigMaps that its template made for that set."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.model import LinkType
from ...core.ownership.findings import Claim, Finding, MakerInput, OwnedViaParent, UserProvided
from ...core.text import some
from ...domain.capi import capv, names
from ...domain.capi.details import ObjectDetails
from .clusters import identity


def capv_resource_sets(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    for resource_set in graph.of_kind(names.RESOURCE_SET):
        if not (name := capv.served_cluster(resource_set)):
            continue
        cluster = identity(ObjectDetails.of(resource_set).namespace, name, maker_input.known)
        yield Claim(resource_set.ref, cluster, f"CAPV's template named and labelled it for Cluster {name}")
        for listed in filter(capv.is_capv_default, graph.targets(resource_set.ref, LinkType.KEEPS)):
            others = [each.name for each in graph.sources(listed.ref, LinkType.KEEPS, names.RESOURCE_SET)]
            others.remove(resource_set.name)
            evidence = f"CAPV's template made it for {resource_set.name}"
            if others or set(ObjectDetails.of(listed).owners) - {resource_set.id}:
                users = some(others) or "another owner"
                yield UserProvided(listed.ref, f"{evidence}, but {users} needs it too", parent=resource_set.ref)
            else:
                yield OwnedViaParent(listed.ref, (resource_set.ref,), evidence)
