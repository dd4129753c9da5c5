"""The DNS kinds of a provider."""

from __future__ import annotations

from ...core.discovery.kind import Kind
from ...core.discovery.provider import Context
from ...domain.dns.backend import Backend
from ...domain.dns.entries import RECORD, ZONE
from ...domain.dns.settings import Settings
from .record_kind import Records
from .zone_kind import Zones

KIND_NAMES = frozenset({RECORD, ZONE})


def dns_kinds(backend: Backend, context: Context) -> list[Kind]:
    settings = Settings.parse(context.request)
    return [] if settings.idle else [Records(backend, context, settings), Zones(backend, context, settings)]
