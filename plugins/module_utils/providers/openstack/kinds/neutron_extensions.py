"""Neutron's list of API extensions. It is read once for each client."""

from __future__ import annotations

import threading
from weakref import WeakKeyDictionary

from ....core.errors import Forbidden, Gone
from ..client.session import OpenStackClient

_read: WeakKeyDictionary[OpenStackClient, frozenset[str]] = WeakKeyDictionary()
_locks: WeakKeyDictionary[OpenStackClient, threading.Lock] = WeakKeyDictionary()


def lacks(client: OpenStackClient, *aliases: str) -> bool:
    """Whether Neutron shows that it has none of these extensions.

    Every Neutron has some extensions, so an empty or hidden list shows nothing (docs/safety.md, rule 14).
    """
    return bool(shown(client)) and shown(client).isdisjoint(aliases)


def shown(client: OpenStackClient) -> frozenset[str]:
    with _locks.setdefault(client, threading.Lock()):
        if client not in _read:
            _read[client] = _aliases(client)
    return _read[client]


def _aliases(client: OpenStackClient) -> frozenset[str]:
    try:
        return frozenset(entry["alias"] for entry in client.pages("neutron", "/extensions", "extensions"))
    except (Forbidden, Gone):
        return frozenset()
