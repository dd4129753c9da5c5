"""The records that a task names, and the zones that they belong in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...core.errors import Refusal
from ...core.text import clean, items, printable
from ...domain.dns import names, own_mark
from ...domain.dns.model import Zone
from ...domain.dns.record_owners import INTERNAL_HOSTS
from ...domain.dns.settings import Settings

DEFAULT_TTL = 60
_LONGEST_TTL = 2**31 - 1
_HOSTS = {"api_addresses": "api", "internal_addresses": "api.internal", "bastion_addresses": "bastion"}
SELECTORS = ("records", *_HOSTS)
OPTIONS: dict[str, dict[str, Any]] = {
    **{option: {"type": "list", "elements": "str"} for option in _HOSTS},
    "records": {
        "type": "list",
        "elements": "dict",
        "options": {
            "host": {"type": "str"},
            "name": {"type": "str"},
            "targets": {"type": "list", "elements": "str"},
            "ttl": {"type": "int"},
        },
        "required_one_of": [("host", "name")],
        "mutually_exclusive": [("host", "name")],
    },
    "dns_ttl": {"type": "int", "default": DEFAULT_TTL},
}


class DesiredRecord(NamedTuple):
    name: str
    values: Mapping[str, tuple[str, ...]]  # by type
    ttl: int
    internal: bool
    # The user spelt the whole name, so a zone must hold it.
    explicit: bool

    def zones(self, zones: Sequence[Zone]) -> list[Zone]:
        """The nearest public zone and the nearest private one, with their namesakes."""
        fitting = [zone for zone in zones if zone.editable and not zone.deleting and names.within(self.name, zone.apex)]
        if self.internal and any(zone.private for zone in fitting):
            fitting = [zone for zone in fitting if zone.private]
        return [
            zone
            for zone in fitting
            if not any(other.private == zone.private and len(other.apex) > len(zone.apex) for other in fitting)
        ]


def read_wishes(options: Mapping[str, Any], settings: Settings, domain: str) -> list[DesiredRecord]:
    wishes: dict[str, DesiredRecord] = {}
    internal = {f"{host}.{domain}" for host in INTERNAL_HOSTS}
    for name, targets, ttl, explicit in _asked(options, settings, domain):
        ttl = next(value for value in (ttl, options.get("dns_ttl"), DEFAULT_TTL) if value is not None)
        if not 1 <= ttl <= _LONGEST_TTL:
            raise Refusal(f"The TTL of {name} is {ttl}.", f"Give seconds from 1 to {_LONGEST_TTL}.")
        if len(own_mark.name_for(name, "CNAME")) > names.LONGEST:
            raise Refusal(f"{name} is too long to have an owner mark below it.", "Choose a shorter name.")
        wish = DesiredRecord(name, _by_type(name, targets), ttl, name in internal, explicit)
        if wishes.setdefault(name, wish)[:3] != wish[:3]:
            raise Refusal(f"{name} is asked for twice, in different ways.", "Give each name once.")
    return list(wishes.values())


def read_selection(options: Mapping[str, Any], settings: Settings, domain: str) -> dict[str, set[str]]:
    """The names that `state: present` would publish, with their types. A name without targets has no types."""
    for option in _HOSTS:
        if _targets(options.get(option)) and not domain and not (option == "api_addresses" and settings.names):
            raise Refusal(f"{option} is given, but no domain is known.", "Set cluster_domain.")
    asked = [
        (name, _by_type(name, targets) if targets else {}) for name, targets, _, _ in _asked(options, settings, domain)
    ]
    selection: dict[str, set[str]] = {}
    for name, types in asked:
        selection.setdefault(name, set()).update(types)
    return selection | {name: set() for name, types in asked if not types}


def _targets(value: Any) -> tuple[str, ...]:
    return tuple(word for item in items(value) for word in item.split())


def _asked(
    options: Mapping[str, Any], settings: Settings, domain: str
) -> Iterator[tuple[str, tuple[str, ...], int | None, bool]]:
    for option, host in _HOSTS.items():
        if domain and (targets := _targets(options.get(option))):
            yield f"{host}.{domain}", targets, None, False
    if targets := _targets(options.get("api_addresses")):
        yield from ((name, targets, None, True) for name in settings.names)
    for record in options.get("records") or ():
        host, whole = clean(record.get("host")), clean(record.get("name"))
        if not whole and not domain:
            raise Refusal(f"records has the host '{printable(host)}', but no domain is known.", "Set cluster_domain.")
        typed = whole or (domain if host == "@" else f"{host}.{domain}")
        try:
            name = names.parse(typed)
        except ValueError as error:
            raise Refusal(printable(f"records has '{typed[:300]}', which is not a DNS name: {error}.")) from None
        yield name, _targets(record.get("targets")), record.get("ttl"), bool(whole)


def _by_type(name: str, targets: Sequence[str]) -> dict[str, tuple[str, ...]]:
    found: dict[str, set[str]] = {}
    for target in targets:
        host = names.parse_or_none(target)
        if address := names.address(target):
            found.setdefault("AAAA" if ":" in address else "A", set()).add(address)
        # A mistyped address, such as 192.0.2.300, must not become a CNAME.
        elif host and "." in host and not host.rpartition(".")[2][0].isdigit() and host[0] != "*" and host != name:
            found.setdefault("CNAME", set()).add(f"{host}.")
        else:
            raise Refusal(f"{name} cannot point at '{printable(target[:300])}'.", "Give an IP address or a full name.")
    if not found or ("CNAME" in found and sum(map(len, found.values())) > 1):
        raise Refusal(f"{name} has {len(targets)} targets.", "Give it one or more addresses, or else one name.")
    return {kind: tuple(sorted(values)) for kind, values in sorted(found.items())}
