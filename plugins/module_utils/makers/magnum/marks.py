"""Magnum clusters. Magnum's record links the cluster's name to the ids that its driver writes on resources."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import LinkType, Resource
from ...core.ownership.findings import Claim, Finding, Keep, MakerInput, NodeDisk, Unproven, UserProvided
from ...core.resource_graph import ResourceGraph
from ...domain.magnum.drivers import MAKER, UUID, Driver
from ...domain.openstack import kinds
from ...domain.openstack.details import MagnumClusterDetails
from ..capo.names import described_cluster
from ..workloads.barbican import MAGNUM_SECRETS
from .reach import KEPT_PREFIX, controller_names, stack_members, stacks_of
from .without_record import WithoutRecord


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    stamped = list(_stamped(graph))
    by_uuid = {
        name: cluster
        for cluster in (*stamped, *maker_input.known.values())
        for name in cluster.known_as
        if UUID.fullmatch(name)
    }
    for record in graph.of_kind(kinds.MAGNUM_CLUSTER):
        cluster = by_uuid[record.id] = _identity(record, graph)
        yield Claim(record.ref, cluster, "Magnum's record of the cluster")
        for stack in stacks_of(record):
            yield Claim(stack, cluster, f"a stack of {record.label}", cluster.via)
        yield from (NodeDisk(ref) for ref in stack_members(record, graph) if ref.kind == kinds.VOLUME)
        yield from _server_groups(record, cluster, graph)
        yield from _pinned_address(record, cluster, graph)
    yield from stamped
    yield from WithoutRecord(maker_input, by_uuid).findings()
    yield from _certificates(maker_input)
    for address in graph.of_kind(kinds.FLOATING_IP):
        if address.seen_description.startswith(f"{KEPT_PREFIX}Floating IP for Kubernetes ingress "):
            yield Keep(address.ref, "the ingress controller writes this description on users' own addresses too")


def _identity(record: Resource, graph: ResourceGraph) -> Cluster:
    aliases, capi_names = frozenset(controller_names(record)), frozenset(_capi_names(record, graph))
    return Cluster(record.name, id=record.id, maker=MAKER, aliases=aliases, capi_names=capi_names, via=(record.ref,))


def _capi_names(record: Resource, graph: ResourceGraph) -> Iterator[str]:
    details = MagnumClusterDetails.of(record)
    stack_id, driver = details.stack_id, details.driver
    if not stack_id or driver is Driver.HEAT:
        return
    ending = f"-{re.sub('[^a-z0-9]', '', details.project_id.lower())}-{stack_id}"
    yield from (f"magnum-system-{stack_id}", f"magnum{ending}")
    if driver is Driver.HELM:
        # The operator may have chosen another prefix for the namespace.
        for kind in (kinds.SUBNET, kinds.LOAD_BALANCER, kinds.FLOATING_IP, kinds.PORT):
            yield from (name for name in map(described_cluster, graph.of_kind(kind)) if name.endswith(ending))


def _server_groups(record: Resource, cluster: Cluster, graph: ResourceGraph) -> Iterator[Finding]:
    details = MagnumClusterDetails.of(record)
    if details.driver is Driver.CLUSTER_API:
        stack_id = details.stack_id
        # Every cluster has default-worker, also when Magnum lists no node groups.
        node_groups = {"default-worker", *(group.name for group in details.node_groups)}
        names = {stack_id, *(f"{stack_id}-{name}" for name in node_groups)}
        for group in graph.of_kind(kinds.SERVER_GROUP):
            if group.name in names:
                yield Claim(group.ref, cluster, f"named for stack_id {stack_id} of {record.label}", cluster.via)
            elif group.name.startswith(f"{stack_id}-"):
                evidence = f"its name starts with stack_id {stack_id} of {record.label}"
                yield Unproven(group.ref, evidence, "Magnum lists no node group of that name", record.ref)


def _pinned_address(record: Resource, cluster: Cluster, graph: ResourceGraph) -> Iterator[Finding]:
    evidence = "the cluster's label api_server_floating_ip names it"
    for address in graph.of_kind(kinds.FLOATING_IP):
        if address.name == record.seen_metadata.get("api_server_floating_ip"):
            yield UserProvided(address.ref, evidence, cluster=cluster)
            if described_cluster(address):
                yield Keep(address.ref, evidence, remember=True)


def _stamped(graph: ResourceGraph) -> Iterator[Cluster]:
    """The Magnum clusters in our owner marks. After Magnum's record is gone, only the uuid there shows the maker."""
    for key in {key for resource in graph for key in marks.values(resource, marks.OWNER) if "@" in key}:
        if UUID.fullmatch(key.rpartition("@")[2]):
            yield replace(Cluster.from_key(key), maker=MAKER)


def _certificates(maker_input: MakerInput) -> Iterator[Finding]:
    """Reports leftover certificates as unproven.

    Magnum deletes certificates with their cluster, so they are leftovers only when no Magnum cluster has that name.
    """
    graph, name = maker_input.graph, maker_input.request.name
    if any(record.name == name for record in graph.of_kind(kinds.MAGNUM_CLUSTER)):
        return
    for container in graph.of_kind(kinds.SECRET_CONTAINER):
        secrets = graph.targets(container.ref, LinkType.USES, kinds.SECRET)
        if container.name == name and secrets and all(secret.name in MAGNUM_SECRETS for secret in secrets):
            reason = "Magnum's names are not unique, and its API does not show which certificates are whose"
            yield Unproven(
                container.ref, "it holds a certificate as Magnum stores one, under the cluster's name", reason
            )
