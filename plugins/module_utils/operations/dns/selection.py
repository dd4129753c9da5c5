"""The records that `state: absent` removes when the task names some."""

from __future__ import annotations

from ...core.discovery.discover import Discovery
from ...core.model import Resource
from ...core.request import Request
from ...domain.dns import own_mark
from ...domain.dns.kinds import RECORD
from ...domain.dns.resources import RecordDetails
from ...domain.dns.settings import DnsSettings
from .desired_records import RecordSettings, read_selection


class Selection:
    """The records that a task names for removal. The constructor checks the options and makes no request."""

    def __init__(self, request: Request) -> None:
        settings = request.settings.of(DnsSettings)
        self._naming = settings.naming
        domain = settings.domain_of(request.name)
        given = request.settings.of(RecordSettings)
        # The record types to remove, by name. An empty set means every type.
        self.types = {} if settings.skips_dns(request.name) else read_selection(given, settings, domain)
        self._found: set[str] = set()

    @property
    def unmatched(self) -> list[str]:
        return sorted(self.types.keys() - self._found)

    def holds(self, resource: Resource, discovery: Discovery) -> bool:
        if resource.kind != RECORD:
            return False
        details = RecordDetails.of(resource)
        if not details.values:
            return self._selects(details.record.name, details.record.type)
        if details.covers:
            return all(self.holds(discovery.graph[ref], discovery) for ref in details.covers)
        # A run that was killed may have left the mark without its record.
        if target := own_mark.target(details.record.name):
            return self._selects(*target)
        readings = self._naming.readings(details.record.name)[:1]
        return any(self._selects(name, each.type) for each in readings for name in self._naming.names_for(each))

    def _selects(self, name: str, kind: str | None) -> bool:
        selected = name in self.types and (not self.types[name] or kind is None or kind in self.types[name])
        if selected:
            self._found.add(name)
        return selected
