"""Routers and their routes."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ....core.discovery.capabilities import AddsLinks
from ....core.errors import Gone
from ....core.model import Link, LinkType, Ref, Resource, Role
from ....core.resource_graph import ResourceGraph
from ....domain.openstack import kinds
from ....domain.openstack.details import PortDetails, RouteDetails
from ..client.session import Record, segment
from .neutron import NeutronKind


class Routers(NeutronKind):
    name = kinds.ROUTER
    member = extension = "router"
    role = Role.ROUTER
    path, collection = "/routers", "routers"

    def resource(self, record: Record) -> Resource:
        gateway = (record.get("external_gateway_info") or {}).get("network_id")
        links = (Link(self.ref(record), LinkType.USES, Ref(kinds.NETWORK, gateway)),) if gateway else ()
        return self.build(record, links=links)

    def list(self) -> Iterator[Resource]:
        return self._with_routes(super().list())

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        return self._with_routes(super().fetch(ids))

    @staticmethod
    def _with_routes(routers: Iterable[Resource]) -> Iterator[Resource]:
        for router in routers:
            yield router
            yield from routes_of(router)

    def delete(self, resource: Resource) -> None:
        """Sends no If-Match. Neutron clears the gateway first, which changes the revision and would fail the check."""
        super().delete(replace(resource, revision=""))


def routes_of(router: Resource) -> Iterator[Resource]:
    for route in router.facts.get("routes") or ():
        ref = Ref(kinds.ROUTER_ROUTE, f"{router.id}:{route['destination']}:{route['nexthop']}")
        yield Resource(
            router.provider,
            ref,
            f"{route['destination']} via {route['nexthop']}",
            links=(Link(ref, LinkType.USES, router.ref),),
            details=RouteDetails(router.id, route["destination"]),
            facts={**route, "router_id": router.id},
            outsider=router.outsider,
        )


class RouterRoutes(Routers, AddsLinks):
    name = kinds.ROUTER_ROUTE
    role = Role.OTHER

    def list(self) -> Iterator[Resource]:
        return iter(())

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        return ()

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        routes = graph.of_kind(self.name)
        ports = {
            (address["subnet_id"], address["ip_address"]): port.ref
            for port in ((*graph.of_kind(kinds.PORT), *graph.of_kind(kinds.ROUTER_INTERFACE)) if routes else ())
            for address in port.facts["fixed_ips"]
        }
        for route in routes:
            next_hop, router, upstream = route.facts["nexthop"], Ref(kinds.ROUTER, route.facts["router_id"]), True
            for interface in graph.sources(router, LinkType.USES, kinds.ROUTER_INTERFACE):
                for subnet in filter(None, map(graph.get, PortDetails.of(interface).subnets)):
                    if ipaddress.ip_address(next_hop) in ipaddress.ip_network(subnet.facts["cidr"], strict=False):
                        upstream = False
                        yield Link(route.ref, LinkType.USES, interface.ref)
                        if port := ports.get((subnet.id, next_hop)):
                            yield Link(port, LinkType.KEEPS, route.ref)
            if upstream:
                yield Link(router, LinkType.KEEPS, route.ref)

    def _routers(self, routes: Sequence[Resource]) -> Sequence[Resource]:
        return [*Routers(self.client).resources(self.records_with("id", (r.facts["router_id"] for r in routes)))]

    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        return [route for router in self._routers(resources) for route in routes_of(router)]

    def delete(self, resource: Resource) -> None:
        route = {key: resource.facts[key] for key in ("destination", "nexthop")}
        path = f"/routers/{segment(resource.facts['router_id'])}/remove_extraroutes"
        with suppress(Gone):
            self.client.request("neutron", "PUT", path, {"router": {"routes": [route]}})
            return
        # This cloud lacks remove_extraroutes. Replace the whole list, with If-Match in case someone has changed it.
        for router in self._routers([resource]):
            self.update(router, routes=[other for other in router.facts["routes"] if other != route])
