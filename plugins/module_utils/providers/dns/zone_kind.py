"""The kind `dns_zone`, for both Designate and Cloud DNS."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...core.discovery.capabilities import AddsLinks, ChecksBeforeDelete, DeletesLater
from ...core.discovery.discover import Discovery
from ...core.discovery.provider import Context
from ...core.errors import Stale
from ...core.model import Link, LinkType, Resource
from ...core.resource_graph import ResourceGraph
from ...domain.dns import names, owners
from ...domain.dns.backend import DnsBackend
from ...domain.dns.kinds import RECORD, ZONE
from ...domain.dns.model import Zone
from ...domain.dns.resources import zone_ref
from ...domain.dns.settings import DnsSettings


class Zones(DeletesLater, AddsLinks, ChecksBeforeDelete):
    name = ZONE

    def __init__(self, backend: DnsBackend, context: Context, settings: DnsSettings) -> None:
        self.backend, self.settings = backend, settings
        self.asynchronous = not backend.atomic
        self._records_skipped = RECORD in context.request.skip_kinds

    def list(self) -> Iterable[Resource]:
        return map(self._resource, self.backend.zones())

    def _resource(self, zone: Zone) -> Resource:
        unexamined = f"skip_kinds names {RECORD}, so its records were not examined" if self._records_skipped else ""
        return Resource(
            self.backend.provider,
            zone_ref(zone),
            name=zone.apex,
            description=zone.description,
            metadata=owners.zone_labels(zone),
            details=zone,
            handles=(zone.apex, names.readable(zone.apex)),
            created_at=zone.created,
            obstacle=zone.obstacle or unexamined,
            remedy=zone.remedy,
            leaving=zone.deleting,
            # A zone that the dns_zone option excludes is listed only so that error messages can name it.
            outsider=zone.outsider or not self.settings.admits(zone),
        )

    def links(self, graph: ResourceGraph) -> Iterator[Link]:
        if self.backend.nests_zones:
            refs = {r.name: r.ref for r in graph.of_kind(ZONE) if r.provider == self.backend.provider}
            for apex, ref in refs.items():
                yield from (
                    Link(ref, LinkType.USES, refs[up]) for up in names.lineage(apex) if up in refs and up != apex
                )

    def reread(self, resources: Sequence[Resource]) -> Iterator[Resource]:
        for resource in resources:
            if now := self.backend.zone(Zone.of(resource)):
                yield replace(self._resource(now), ref=resource.ref)

    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        """Checks that the zone is empty, because Designate would delete a newly added record along with the zone."""
        zone = Zone.of(resource)
        for record in self.backend.records(zone) if zone.editable else ():
            if not record.is_zones_own and not record.deleting:
                raise Stale(f"zone {zone} holds {record}")

    def delete(self, resource: Resource) -> None:
        self.backend.delete_zone(Zone.of(resource))
