"""The records that a task names, and the zones that they belong in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...core.errors import Refusal
from ...core.settings import Options
from ...core.text import clean, items, printable
from ...domain.dns import names, own_mark
from ...domain.dns.model import Zone
from ...domain.dns.record_owners import INTERNAL_HOSTS
from ...domain.dns.settings import DnsSettings

DEFAULT_TTL = 60
# In a preview, this target stands for an IPv4 address that the real run would allocate.
PENDING, UNKNOWN_ADDRESS = "pending", "(known after the run)"
_LONGEST_TTL = 2**31 - 1
_HOSTS = {"api_addresses": "api", "internal_addresses": "api.internal", "bastion_addresses": "bastion"}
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


class RecordOption(NamedTuple):
    """One item of the `records` option. It has a `host` below the cluster's domain, or a full `name`."""

    host: str
    name: str
    targets: tuple[str, ...]
    ttl: int | None


@dataclass(frozen=True)
class RecordSettings:
    """The options of dns_cluster_records that name records."""

    # The targets of api_addresses, internal_addresses and bastion_addresses, by option.
    targets: Mapping[str, tuple[str, ...]]
    records: tuple[RecordOption, ...]
    default_ttl: int
    # True when the task sets any of these options. An empty list counts as set, and selects no record.
    names_records: bool

    @classmethod
    def parse(cls, options: Options) -> RecordSettings:
        return cls(
            targets={option: _targets(options.get(option)) for option in _HOSTS},
            records=tuple(
                RecordOption(
                    clean(item.get("host")), clean(item.get("name")), _targets(item.get("targets")), item.get("ttl")
                )
                for item in options.get("records") or ()
            ),
            default_ttl=DEFAULT_TTL if options.get("dns_ttl") is None else options["dns_ttl"],
            names_records=any(options.get(option) is not None for option in ("records", *_HOSTS)),
        )


class DesiredRecord(NamedTuple):
    name: str
    values: Mapping[str, tuple[str, ...]]  # By record type, such as "A".
    ttl: int
    internal: bool
    # True when the user gave the full name. It is then an error if no zone can hold it.
    explicit: bool

    def zones(self, zones: Sequence[Zone]) -> list[Zone]:
        """Returns the most specific public zones and private zones that hold the name."""
        fitting = [zone for zone in zones if zone.editable and not zone.deleting and names.within(self.name, zone.apex)]
        if self.internal and any(zone.private for zone in fitting):
            fitting = [zone for zone in fitting if zone.private]
        return [
            zone
            for zone in fitting
            if not any(other.private == zone.private and len(other.apex) > len(zone.apex) for other in fitting)
        ]


def read_desired_records(
    given: RecordSettings, settings: DnsSettings, domain: str, preview: bool = False
) -> list[DesiredRecord]:
    desired_records: dict[str, DesiredRecord] = {}
    internal = {f"{host}.{domain}" for host in INTERNAL_HOSTS}
    for name, targets, ttl, explicit in _asked(given, settings, domain):
        ttl = given.default_ttl if ttl is None else ttl
        if not 1 <= ttl <= _LONGEST_TTL:
            raise Refusal(f"The TTL of {name} is {ttl}.", f"Give seconds from 1 to {_LONGEST_TTL}.")
        if len(own_mark.name_for(name, "CNAME")) > names.LONGEST:
            raise Refusal(f"{name} is too long to have an owner mark below it.", "Choose a shorter name.")
        values: Mapping[str, tuple[str, ...]] = (
            {"A": (UNKNOWN_ADDRESS,)} if preview and targets == (PENDING,) else _by_type(name, targets)
        )
        desired = DesiredRecord(name, values, ttl, name in internal, explicit)
        if desired_records.setdefault(name, desired)[:3] != desired[:3]:
            raise Refusal(f"{name} is asked for twice, in different ways.", "Give each name once.")
    return list(desired_records.values())


def read_selection(given: RecordSettings, settings: DnsSettings, domain: str) -> dict[str, set[str]]:
    """The names that `state: present` would publish, with their types. A name without targets has no types."""
    for option in _HOSTS:
        if given.targets[option] and not domain and not (option == "api_addresses" and settings.names):
            raise Refusal(f"{option} is given, but no domain is known.", "Set cluster_domain.")
    asked = [
        (name, _by_type(name, targets) if targets else {}) for name, targets, _, _ in _asked(given, settings, domain)
    ]
    selection: dict[str, set[str]] = {}
    for name, types in asked:
        selection.setdefault(name, set()).update(types)
    return selection | {name: set() for name, types in asked if not types}


def _targets(value: Any) -> tuple[str, ...]:
    return tuple(word for item in items(value) for word in item.split())


def _asked(
    given: RecordSettings, settings: DnsSettings, domain: str
) -> Iterator[tuple[str, tuple[str, ...], int | None, bool]]:
    for option, host in _HOSTS.items():
        if domain and (targets := given.targets[option]):
            yield f"{host}.{domain}", targets, None, False
    if targets := given.targets["api_addresses"]:
        yield from ((name, targets, None, True) for name in settings.names)
    for host, whole, targets, ttl in given.records:
        if not whole and not domain:
            raise Refusal(f"records has the host '{printable(host)}', but no domain is known.", "Set cluster_domain.")
        typed = whole or (domain if host == "@" else f"{host}.{domain}")
        try:
            name = names.parse(typed)
        except ValueError as error:
            raise Refusal(
                printable(f"records has '{typed[:300]}', which is not a DNS name: {error}."), "Correct that entry."
            ) from None
        yield name, targets, ttl, bool(whole)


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
