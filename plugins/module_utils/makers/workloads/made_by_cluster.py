"""Tells what a running cluster made for itself from what its installer made, for `teardown_scope: workloads`."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterator, Set

from ...core import marks
from ...core.model import KEEPING_LINKS, LinkType, Ref, Resource
from ...core.ownership.findings import Claim, MakerInput, NameMatch, OwnedViaParent, Unproven
from ...core.resource_graph import ResourceGraph
from ...domain.dns.kinds import RECORD
from ...domain.dns.resources import RecordDetails
from ...domain.openstack import kinds
from ...domain.openstack.details import PortDetails, RouteDetails
from ...domain.openstack.service_ports import is_gone, is_health_monitor_port, is_leaked_vip_port, node_of_egress_ip
from ...domain.vsphere.names import TAG
from . import barbican, cinder_csi, cloud_controller, manila_csi, vsphere_csi

# Kubernetes' in-tree Cinder driver named a volume so.
_IN_TREE_VOLUME = re.compile(r".+-dynamic-pvc-[0-9a-f-]{36}")
_EXTERNAL_DNS = "heritage=external-dns"
# By IP version: the shortest prefix that is taken for one node's pods. Kubernetes' defaults are 24 and 64.
_POD_PREFIX = {4: 22, 6: 64}


def made_by_controllers(maker_input: MakerInput) -> set[Ref]:
    """What has the mark of a cloud controller, an ingress controller, a CSI driver or external-dns, in any cluster."""
    graph = maker_input.graph
    found = {
        finding.ref
        for read in (cloud_controller.read, barbican.read)
        for finding in read(maker_input)
        if isinstance(finding, NameMatch)
    }
    # A snapshot that someone made by hand counts too, because it can be the cluster's only through claim_ids.
    found |= {
        finding.ref
        for read in (cinder_csi.read, manila_csi.read, vsphere_csi.read)
        for finding in read(maker_input)
        if isinstance(finding, (NameMatch, Claim, OwnedViaParent, Unproven))
    }
    found |= {volume.ref for volume in graph.of_kind(kinds.VOLUME) if _IN_TREE_VOLUME.fullmatch(volume.name)}
    found |= {record.ref for record in graph.of_kind(RECORD) if _is_external_dns(RecordDetails.of(record))}
    found |= {port.ref for port in graph.of_kind(kinds.PORT) if _has_leaked(port, maker_input)}
    # We make such a tag to mark a CNS volume.
    found |= {tag.ref for tag in graph.of_kind(TAG) if tag.name == tag.description and marks.values(tag, marks.OWNER)}
    return found - maker_input.node_disks


def _is_external_dns(details: RecordDetails) -> bool:
    values = details.values or (value for holder in details.holders for value in holder.values)
    return any(_EXTERNAL_DNS in value for value in values)


def _has_leaked(port: Resource, maker_input: MakerInput) -> bool:
    return is_leaked_vip_port(port, maker_input) or is_gone(node_of_egress_ip(PortDetails.of(port)), maker_input)


def routes(graph: ResourceGraph, has_nodes: bool) -> Iterator[tuple[Ref, bool]]:
    """Each route that may lead to pods, with True if the cloud controller is known to have made it.

    A route has no mark, and an installer may add its own. But the controller also allows the pods' range on the node's
    port, if that has port security. And once the nodes are gone, their routes lead to unused addresses.
    """
    for route in graph.of_kind(kinds.ROUTER_ROUTE):
        destination = RouteDetails.of(route).destination
        ports = graph.sources(route.ref, LinkType.KEEPS, kinds.PORT)
        if destination.endswith("/0") or graph.sources(route.ref, LinkType.KEEPS, kinds.ROUTER_INTERFACE):
            continue
        if ports:
            yield route.ref, _is_pod_range(destination, ports[0], graph)
        elif graph.targets(route.ref, LinkType.USES, kinds.ROUTER_INTERFACE):
            yield route.ref, not has_nodes


def _is_pod_range(destination: str, port: Resource, graph: ResourceGraph) -> bool:
    """A VPN gateway's port allows its routes' ranges too. A node has one small range for each IP version."""
    allowed, pods = PortDetails.of(port).allowed_addresses, ipaddress.ip_network(destination, strict=False)
    routed = {RouteDetails.of(each).destination for each in graph.targets(port.ref, LinkType.KEEPS, kinds.ROUTER_ROUTE)}
    same_version = {each for each in routed.intersection(allowed) if (":" in each) == (pods.version == 6)}
    return same_version == {destination} and pods.prefixlen >= _POD_PREFIX[pods.version]


def health_monitor_ports(graph: ResourceGraph, workloads: Set[Ref], has_nodes: bool) -> Iterator[Ref]:
    """OVN's ports that serve only Services, or that they have leaked on a subnet whose nodes are gone."""
    for port in graph.of_kind(kinds.PORT):
        if is_health_monitor_port(PortDetails.of(port)):
            keepers = (link.source for link in graph.links_to(port.ref) if link.link_type in KEEPING_LINKS)
            users = {keeper for keeper in keepers if keeper.kind != kinds.SUBNET}
            if users <= workloads and (users or not has_nodes):
                yield port.ref
