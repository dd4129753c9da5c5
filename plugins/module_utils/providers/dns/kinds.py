"""Builds the dns_record and dns_zone kinds for a provider that has a DNS service."""

from __future__ import annotations

from ...core.discovery.kind import Kind
from ...core.discovery.provider import Context
from ...domain.dns.backend import DnsBackend
from ...domain.dns.kinds import RECORD, ZONE
from ...domain.dns.settings import DnsSettings
from .record_kind import Records
from .zone_kind import Zones

KIND_NAMES = frozenset({RECORD, ZONE})


def dns_kinds(backend: DnsBackend, context: Context) -> list[Kind]:
    settings = context.request.settings.of(DnsSettings)
    return (
        []
        if settings.skips_dns(context.request.name)
        else [Records(backend, context, settings), Zones(backend, context, settings)]
    )
