"""Prevents two concurrent runs of create from taking the same free floating IP.

If-Match is not enough: Neutron ignores it when it retries a request after a database conflict, and then moves the
address. So a run first tags the address, and attaches it only if a fresh read shows no tag from another run.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ....core.errors import Conflict
from ....core.marks import Mark
from ....core.model import Resource
from ..kinds.floating_ips import FloatingIps

KEY = "cluster-reserved"
# An older tag is ignored, because the run that wrote it was probably killed.
LIFETIME_SECONDS = 120

_TAG = re.compile(rf"{KEY}=(\d{{1,12}})-(.+)")


def is_reserved_by_another(address: Resource, port_id: str) -> bool:
    tags = filter(None, map(_TAG.fullmatch, address.seen_tags))
    return any(tag[2] != port_id and abs(time.time() - int(tag[1])) < LIFETIME_SECONDS for tag in tags)


def own_tags(address: Resource, port_id: str) -> list[str]:
    return [tag[0] for tag in filter(None, map(_TAG.fullmatch, address.seen_tags)) if tag[2] == port_id]


@contextmanager
def reserved(kind: FloatingIps, address: Resource, port_id: str) -> Iterator[Resource]:
    """Reserves the address and yields its fresh record. Raises Conflict if another run has reserved or attached it."""
    kind.add_tag(address, str(Mark(KEY, f"{int(time.time())}-{port_id}")))
    fresh = next(iter(kind.reread([address])), None)
    try:
        if fresh is None or fresh.facts["port_id"] or is_reserved_by_another(fresh, port_id):
            raise Conflict(f"someone else is taking {address.name}")
        yield fresh
    finally:
        if fresh:
            kind.drop_tags(fresh, own_tags(fresh, port_id))
