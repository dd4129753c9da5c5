"""The DNS kinds of a provider."""

from __future__ import annotations

from ..core.provider import Context, Kind
from .backend import Backend
from .entries import RECORD, ZONE
from .record_kind import Records
from .settings import Settings
from .zone_kind import Zones

KIND_NAMES = frozenset({RECORD, ZONE})


def dns_kinds(backend: Backend, context: Context) -> list[Kind]:
    settings = Settings.parse(context.request)
    return [] if settings.idle else [Records(backend, context, settings), Zones(backend, context, settings)]
