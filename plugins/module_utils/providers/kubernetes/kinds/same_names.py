"""Refuses a delete in which CAPO would take another cluster's resource for its own (docs/safety.md, rule 4).

CAPO finds the API load balancer, the network and the security groups by name, and not by the ids in its status.
"""

from __future__ import annotations

from collections.abc import Iterator

from ....core.discovery.discover import Discovery
from ....core.errors import Refusal
from ....core.model import LinkType, Resource
from ....core.text import printable, some
from ....domain.capi.details import ObjectDetails
from ....domain.capi.footprint import Footprint
from ....domain.openstack import kinds as openstack


def refuse_same_names(footprint: Footprint, discovery: Discovery) -> None:
    if losses := [found.label for found in taken_by_name(footprint, discovery)]:
        raise Refusal(
            printable(
                f"Deleting Cluster {footprint.cluster.name} would make Cluster API Provider OpenStack delete these "
                f"by name, and they are another cluster's: {some(losses, 8)}."
            ),
            "Pause that Cluster in its own management cluster, and rename them until this one has gone.",
        )


def taken_by_name(footprint: Footprint, discovery: Discovery) -> Iterator[Resource]:
    graph, theirs = discovery.graph, {cluster.key for cluster in discovery.other_namesakes}
    wanted = set(_names_deleted(footprint))
    for ref, proof in discovery.ownership.owners.items():
        if proof.cluster in theirs and (ref.kind, graph[ref].name) in wanted:
            # Neutron refuses to delete a network or group that is in use, so CAPO only hangs on those.
            users = graph.sources(ref, LinkType.USES) if ref.kind != openstack.LOAD_BALANCER else []
            if not any(user.kind == openstack.PORT and not user.incidental for user in users):
                yield graph[ref]


def _names_deleted(footprint: Footprint) -> Iterator[tuple[str, str]]:
    name = ObjectDetails.of(footprint.cluster).cloud_name
    for details in map(ObjectDetails.of, footprint.parts):
        if details.kind != "OpenStackCluster":
            continue
        if details.field("status.apiServerLoadBalancer") or details.field("status.apiServerManagedLoadBalancer"):
            yield openstack.LOAD_BALANCER, f"k8s-clusterapi-cluster-{name}-kubeapi"
        if details.field("spec.managedSubnets") or details.field("spec.nodeCidr"):
            yield openstack.NETWORK, f"k8s-clusterapi-cluster-{name}"
        for role in ("controlplane", "worker", "bastion"):
            yield openstack.SECURITY_GROUP, f"k8s-cluster-{name}-secgroup-{role}"
