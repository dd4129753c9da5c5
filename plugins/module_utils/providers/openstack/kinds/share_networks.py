"""Manila's share networks. Each share server of one has a port on its Neutron subnet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....core.discovery.capabilities import AddsLinks, DeletesLater, ListsForCluster, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.errors import CloudError
from ....core.model import Link, LinkType, Ref, Resource
from ....core.remedy import Remedy, Stuck, Who
from ....core.resource_graph import ResourceGraph
from ....domain.openstack import kinds
from ....domain.openstack.details import PortDetails
from ....domain.openstack.service_ports import is_share_server_port
from ..client.replies import status_of
from ..client.session import Record
from .ports import Ports
from .rest import RestKind
from .shares import OLDEST

# The first version that shows all the subnets of a share network (Train). Before it, a share network is its one subnet.
WITH_SUBNETS = "2.51"
SHARE_SERVER_SECONDS = 90


def _subnets(record: Mapping[str, Any]) -> set[Ref]:
    ids = (subnet["neutron_subnet_id"] for subnet in record.get("share_network_subnets", [record]))
    return {Ref(kinds.SUBNET, id) for id in ids if id}


def _ports_of(network: Resource, ports: Iterable[Resource]) -> list[Resource]:
    """Only an admin can see which share server a port is for, so ports are matched by their subnet."""
    subnets = _subnets(network.facts)
    return [
        port
        for port in ports
        if is_share_server_port(details := PortDetails.of(port))
        and subnets.intersection(details.subnets)
        and not port.outsider
    ]


class ShareNetworks(RestKind, AddsLinks, DeletesLater, ListsForCluster, RarelyUsed):
    name = member = kinds.SHARE_NETWORK
    service, path, collection, listing_suffix = "manila", "/share-networks", "share_networks", "/detail"
    mark_fields = ("description",)
    # Stays true for the later rounds, in which the port or share that showed the need may be gone.
    _needed = False
    _version = WITH_SUBNETS

    def expected(self, discovery: Discovery) -> bool:
        return False

    def headers(self) -> Mapping[str, str]:
        return {"X-OpenStack-Manila-API-Version": self._version}

    def filters(self) -> Mapping[str, Any]:
        return {"project_id": self.client.project_id} if self.client.visiting else {}

    def list(self) -> Iterable[Resource]:
        return ()

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """Lists only if the cluster is a Gardener shoot, or its subnets or its shares show that it has one."""
        graph = discovery.graph
        self._needed |= "gardener" in discovery.makers
        ports = (p for s in discovery.owned(kinds.SUBNET) for p in graph.sources(s.ref, LinkType.USES, kinds.PORT))
        self._needed |= any(is_share_server_port(PortDetails.of(port)) for port in ports)
        self._needed |= any(share.facts.get("share_network_id") for share in discovery.owned(kinds.SHARE))
        try:
            return [*super().list()] if self._needed else ()
        except CloudError as error:
            if status_of(error) != 406:
                raise
        self._version = OLDEST
        return [*super().list()]

    def resource(self, record: Record) -> Resource:
        links = tuple(Link(self.ref(record), LinkType.USES, subnet) for subnet in sorted(_subnets(record)))
        return self.build(record, links=links)

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        for network in graph.of_kind(self.name):
            for port in _ports_of(network, graph.of_kind(kinds.PORT)):
                yield Link(network.ref, LinkType.USES, port.ref)
                yield Link(network.ref, LinkType.TAKES, port.ref)
        for share in graph.of_kind(kinds.SHARE):
            if (used := Ref(self.name, share.facts.get("share_network_id") or "")) in graph:
                yield Link(share.ref, LinkType.USES, used)

    def poll(self, waited: Mapping[Ref, float], resources: Sequence[Resource]) -> Iterable[Resource]:
        """Manila forgets a share network at once, and deletes its share servers and their ports afterwards."""
        neutron = Ports(self.client)
        ports = [*neutron.resources(neutron.records(device_owner="manila:share", **neutron.filters()))]
        return [replace(network, state="deleting", leaving=True) for network in resources if _ports_of(network, ports)]

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        if waited < SHARE_SERVER_SECONDS:
            return None
        remedy = Remedy(Who.ADMIN, "find that server and delete it", "openstack share server list")
        return Stuck("Manila has not deleted its share server", remedy)
