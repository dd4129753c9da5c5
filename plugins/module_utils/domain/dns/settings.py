"""The DNS options that Designate and Cloud DNS share. They are checked before any request."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...core.errors import Refusal
from ...core.settings import Options
from ...core.text import clean, items, printable, some
from . import names
from .external_dns import Naming
from .model import Zone

OPTIONS: dict[str, dict[str, Any]] = {
    "cluster_domain": {"type": "str"},
    "dns_zone": {"type": "str"},
    "dns_names": {"type": "list", "elements": "str"},
    "dns_txt_prefix": {"type": "str"},
    "dns_txt_suffix": {"type": "str"},
    "dns_txt_wildcard_replacement": {"type": "str"},
}
_AFFIX = re.compile(r"([a-z0-9_.-]|%\{record_type\})*")


def _default_domain(cluster_name: str) -> str:
    name = names.parse_or_none(cluster_name) or ""
    return name if "." in name and not names.is_gossip(name) else ""


@dataclass(frozen=True)
class DnsSettings:
    domain: str  # The cluster_domain option, or empty. See also `domain_of`.
    zone: str
    names: tuple[str, ...]
    naming: Naming
    # True when cluster_domain ends in .k8s.local. `domain` is then empty.
    gossip_domain: bool
    # Messages about invalid names. They are raised once the zones are known, so that the error can list the zones.
    invalid: tuple[str, ...]

    @classmethod
    def parse(cls, options: Options) -> DnsSettings:
        invalid = []

        def read(option: str, typed: str) -> str:
            try:
                return names.parse(typed) if typed else ""
            except ValueError as error:
                invalid.append(f"{option} '{typed[:300]}' is not a DNS name: {error}.")
                return ""

        domain = read("cluster_domain", clean(options.get("cluster_domain")))
        if domain.startswith("*"):
            invalid.append(f"cluster_domain '{domain}' is a wildcard.")
        typed_names = [word for item in items(options.get("dns_names")) for word in item.replace(";", " ").split()]
        further = tuple(dict.fromkeys(filter(None, (read("dns_names", typed) for typed in typed_names))))
        zone = read("dns_zone", clean(options.get("dns_zone")))
        gossip = names.is_gossip(domain)
        return cls("" if gossip else domain, zone, further, _naming(options), gossip, tuple(invalid))

    def skips_dns(self, cluster_name: str) -> bool:
        """A kOps gossip cluster, such as `prod.k8s.local`, has no records, so no DNS service is contacted."""
        gossip = self.gossip_domain or (not self.domain and names.is_gossip(cluster_name))
        return gossip and not (self.names or self.invalid)

    def domain_of(self, cluster_name: str) -> str:
        """Returns cluster_domain, or else the cluster's name if that is a domain, such as `prod.example.com`."""
        return self.domain or _default_domain(cluster_name)

    def admits(self, zone: Zone) -> bool:
        return self.zone in ("", zone.name, zone.id, zone.apex)

    def has_zone(self, domain: str, zones: Sequence[Zone]) -> bool:
        return any(names.within(domain, z.apex) or names.within(z.apex, domain) for z in zones if self.admits(z))

    def refuse_misplaced(self, zones: Sequence[Zone], domain: str, *, deleting: str = "") -> None:
        """Refuses DNS options that match none of `zones`, which come from every DNS service.

        `deleting` names the cluster being deleted: its own zone may be missing, because an earlier run deleted it.
        """
        if self.invalid:
            raise refusal(" ".join(self.invalid), zones)
        its_own = f"{domain}.".startswith(f"{deleting.lower().rstrip('.')}.") and not self.has_zone(domain, zones)
        gone = bool(deleting) and (its_own or not zones)
        admitted = [zone for zone in zones if self.admits(zone)]
        zone_gone = gone and (not zones or self.zone == domain)
        if self.zone and not admitted and not zone_gone:
            raise refusal(f"dns_zone '{self.zone}' is not the name of a zone.", zones)
        where = f"is not in dns_zone {self.zone}" if self.zone else "is in no zone"
        if self.domain and not self.has_zone(self.domain, zones) and not gone:
            raise refusal(f"cluster_domain {self.domain} {where}.", zones)
        for name in self.names:
            excused = gone and domain and names.within(name, domain)
            if not excused and not any(names.within(name, zone.apex) for zone in admitted):
                raise refusal(f"dns_names holds {name}, which {where}.", zones)


def refusal(cause: str, zones: Sequence[Zone]) -> Refusal:
    existing = f"The zones are {some(sorted(map(str, zones)), 20)}." if zones else "There are no zones."
    fix = "Correct the name, or leave it out if its zone is hosted elsewhere or already deleted."
    return Refusal(printable(cause), printable(f"{existing} {fix}"))


def _naming(options: Options) -> Naming:
    affixes = ("dns_txt_prefix", "dns_txt_suffix", "dns_txt_wildcard_replacement")
    given = {option: clean(options.get(option)).lower() for option in affixes}
    for option, value in given.items():
        if not _AFFIX.fullmatch(value):
            raise Refusal(
                f"{option} '{printable(value)}' cannot be part of a DNS name.", "Give the value that external-dns uses."
            )
    naming = Naming(*given.values())
    if naming.prefix and naming.suffix:
        raise Refusal("dns_txt_prefix and dns_txt_suffix are both set.", "Set only the one that external-dns uses.")
    return naming
