"""kops on OpenStack. It marks servers, ports, volumes and networks. names.py finds the rest by name."""

from __future__ import annotations

import base64
from collections import defaultdict
from collections.abc import Iterator

from ...core.cluster import Cluster
from ...core.model import Ref, Resource
from ...core.ownership.findings import Claim, Finding, MakerInput, NodeDisk, UserProvided
from ...core.resource_graph import ResourceGraph
from ...domain.openstack import kinds
from ...domain.openstack.details import SubnetDetails
from .names import dashed, named_resources

MAKER = "kops"
KEY = "KubernetesCluster"
LONGEST_TAG = 60


def port_tag(name: str) -> str:
    """The cluster's tag on a port. kops shortens a long tag, and appends the start of its 32-bit FNV-1a hash."""
    tag, digest = f"{KEY}={name}", 0x811C9DC5
    if len(tag) <= LONGEST_TAG:
        return tag
    for byte in tag.encode():
        digest = (digest ^ byte) * 0x01000193 % 2**32
    return f"{tag[: LONGEST_TAG - 7]}-{base64.b32hexencode(digest.to_bytes(4, 'big')).decode().lower()[:6]}"


def _cluster(name: str) -> Cluster:
    return Cluster(name, maker=MAKER, origin=MAKER)


def read(maker_input: MakerInput) -> Iterator[Finding]:
    graph = maker_input.graph
    marks = [*_marks(graph)]
    marks += _port_marks(graph, {name for _, name, _ in marks} | {maker_input.request.name})
    marked: dict[str, list[Resource]] = defaultdict(list)
    for resource, name, evidence in marks:
        if not resource.outsider:
            marked[name].append(resource)
            yield Claim(resource.ref, _cluster(name), evidence)
            if any(key.startswith("k8s.io/etcd/") for key in resource.seen_metadata):
                yield NodeDisk(resource.ref)
    clusters = {name: _cluster(name) for name in marked}
    for kind in (kinds.NETWORK, kinds.SUBNET):
        for resource in graph.of_kind(kind):
            for name in clusters.keys() & set(resource.seen_tags):
                yield UserProvided(resource.ref, f"tagged {name}", cluster=clusters[name], drop_tags=(name,))
    yield from named_resources(maker_input, clusters, marked)


def _marks(graph: ResourceGraph) -> Iterator[tuple[Resource, str, str]]:
    for server in graph.of_kind(kinds.SERVER):
        # A bastion lacks the KubernetesCluster key. Anyone might use the key `k8s`, so KopsInstanceGroup must be there
        # too.
        if "KopsInstanceGroup" in server.seen_metadata and (name := server.seen_metadata.get("k8s")):
            yield server, name, f"marked k8s={name} by kops"
    for volume in graph.of_kind(kinds.VOLUME):
        name = volume.seen_metadata.get(KEY)
        if name and (
            volume.name.endswith(f".{name}") or any(key.startswith("k8s.io/") for key in volume.seen_metadata)
        ):
            yield volume, name, f"marked {KEY}={name}"
    for network in graph.of_kind(kinds.NETWORK):
        if "." in network.name and network.name in network.seen_tags:
            yield network, network.name, f"named and tagged {network.name}"
    for subnet in graph.of_kind(kinds.SUBNET):
        # kops also tags a user's subnet, so the name must fit too. `a.dev.example.com` counts as subnet `a.dev` of
        # cluster `example.com` only if it is on that cluster's own network.
        name, parent = subnet.name.partition(".")[2], graph.get(Ref(kinds.NETWORK, SubnetDetails.of(subnet).network_id))
        if name not in subnet.seen_tags and parent and parent.name in parent.seen_tags:
            name = parent.name
        if "." in name and name in subnet.seen_tags and subnet.name.endswith(f".{name}"):
            yield subnet, name, f"named for and tagged {name}"


def _port_marks(graph: ResourceGraph, names: set[str]) -> Iterator[tuple[Resource, str, str]]:
    whole = {port_tag(name): name for name in names}
    for port in graph.of_kind(kinds.PORT):
        by_kops = any(tag.startswith("KopsInstanceGroup=") for tag in port.seen_tags)
        for tag in port.seen_tags:
            if by_kops and tag.startswith(f"{KEY}=") and (tag in whole or len(tag) < LONGEST_TAG):
                yield port, whole.get(tag) or tag.partition("=")[2], f"tagged {tag}"
            elif tag in names and port.name.startswith("port-") and port.name.endswith(f"-{dashed(tag)}"):
                yield port, tag, f"named for and tagged {tag}"  # older releases of kops tagged ports this way
