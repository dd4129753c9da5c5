"""OpenStack's part of the account. docs/account.md counts the requests that it adds to the listing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ....core.errors import Gone, describe
from ....core.model import ListingFailure, Resource
from ....core.resource_graph import ResourceGraph
from ....core.timing import Deadline, retrying
from ....domain.account import QUOTA, Meter, MeterReading, Use
from ....domain.openstack import kinds
from ..client.session import OpenStackClient
from ..kinds.load_balancer_parts import Listeners, Pools
from ..kinds.neutron_extensions import lacks
from ..kinds.ports import Ports
from .idle import EXTENSIONS, FOREIGN_PORT, RBAC_POLICY, IdleRules
from .on_demand import on_demand_reads
from .quotas import TOTALS, amounts, read_quotas

# The clusters are known by now, so a service that is down must not hold up the result for long.
RETRY_SECONDS = 30


class OpenStackMeter(Meter):
    provider = kinds.PROVIDER

    def __init__(self, client: OpenStackClient) -> None:
        self.client = client
        self.totals = {name: total.kinds for name, total in TOTALS.items() if client.has(total.service)}
        self._shared_ids: set[str] = set()
        self._occupied: set[str] = set()
        self._lacking: set[str] = set()

    def read(self, graph: ResourceGraph) -> MeterReading:
        reading, context = MeterReading(), self.client.context
        reads: list[tuple[str, Callable[[], None]]] = []
        if self.client.has("octavia"):
            # A pool's record has its members' ids, so the members need no request of their own.
            wanted = [kind for kind in (Pools, Listeners) if kind.name not in context.request.skip_kinds]
            reads += [(kind.name, partial(self._read_parts, kind(self.client), reading)) for kind in wanted]
        if self.client.has("neutron"):
            reads += [(FOREIGN_PORT, partial(self._read_ports, graph, reading)), (RBAC_POLICY, self._read_sharing)]
        if not self.client.project_deleted:  # Nova refuses to show the quota of such a project
            services = dict.fromkeys(TOTALS[name].service for name in self.totals)
            reads += [(f"{service} {QUOTA}", partial(self._read_quotas, service, reading)) for service in services]
        deadline = context.deadline.within(RETRY_SECONDS)
        self._run(reads, reading, deadline)
        listeners = [part for part in reading.resources if part.kind == kinds.LISTENER]
        later = on_demand_reads(self.client, listeners).items()
        self._run([(kind, partial(self._read_on_demand, read, reading)) for kind, read in later], reading, deadline)
        return reading

    def _run(self, reads: list[tuple[str, Callable[[], None]]], reading: MeterReading, deadline: Deadline) -> None:
        context = self.client.context
        with context.deadline.listing(), ThreadPoolExecutor(context.request.concurrency) as pool:
            futures = [(name, pool.submit(retrying, read, deadline)) for name, read in reads]
        reading.failures += [
            ListingFailure(self.provider, name, describe(error))
            for name, future in futures
            if (error := future.exception())
        ]

    def _read_on_demand(self, read: Callable[[], Iterable[Resource]], reading: MeterReading) -> None:
        reading.on_demand.extend([*read()])

    def _read_parts(self, kind: Pools | Listeners, reading: MeterReading) -> None:
        reading.resources.extend([part for part in kind.resources(kind.records()) if not part.outsider])

    def _read_quotas(self, service: str, reading: MeterReading) -> None:
        reading.quotas.update(read_quotas(self.client, service))

    def _read_ports(self, graph: ResourceGraph, reading: MeterReading) -> None:
        """Other projects' ports on this project's networks. They keep a network in use, and block its delete."""
        ports, networks = Ports(self.client), {each.id for each in graph.of_kind(kinds.NETWORK) if not each.outsider}
        # Without a filter, a member gets its own ports and all those on its networks. An admin would get the cloud's.
        if self.client.is_admin:
            records = ports.records_with("network_id", networks)
        else:
            records = self.client.pages("neutron", ports.path, ports.collection)
        found = [port for port in ports.resources(r for r in records if r["network_id"] in networks) if port.outsider]
        self._occupied = {port.facts["network_id"] for port in found}
        # An amphora's port goes with its load balancer, but only that one's members could show which it is.
        if kinds.PORT not in self.client.context.request.skip_kinds:
            reading.resources.extend([port for port in found if not port.incidental])

    def _read_sharing(self) -> None:
        self._lacking = {alias for alias in EXTENSIONS.values() if lacks(self.client, alias)}
        try:
            policies = self.client.pages("neutron", "/rbac-policies", "rbac_policies", {"fields": ["id", "object_id"]})
            self._shared_ids = {policy["object_id"] for policy in policies}
        except Gone:
            if not lacks(self.client, "rbac-policies"):
                raise

    def uses(self, graph: ResourceGraph, unlisted: frozenset[str]) -> Callable[[Resource], Use]:
        return IdleRules(graph, unlisted, self._shared_ids, self._occupied, self._lacking).use_of

    def amounts(self, resource: Resource) -> Mapping[str, int]:
        return amounts(resource)
