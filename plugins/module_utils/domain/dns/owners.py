"""Reads the cluster names in the marks on zones and records, and matches them against the requested cluster."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from ...core import marks
from ...core.cluster import OUR_MAKER, UNKNOWN_MAKER, Cluster, escape
from . import names
from .external_dns import GENERIC_OWNERS
from .model import RecordSet, Zone
from .owner_marks import OwnerMark

_CLUSTER_LABEL = re.compile(r"kubernetes(?:-io-cluster-|\.io/cluster/)(.+)")


class Owner(NamedTuple):
    name: str
    evidence: str
    maker: str = UNKNOWN_MAKER  # When the maker is this collection, `name` is a cluster key.
    # False when `name` is an OpenShift infra id, which must not be matched against a cluster's plain name.
    by_name: bool = True

    @property
    def generic(self) -> bool:
        return self.maker != OUR_MAKER and self.name in GENERIC_OWNERS

    @property
    def is_full_key(self) -> bool:
        return self.maker == OUR_MAKER and any(sign in self.name for sign in "/:@")


def of_mark(mark: OwnerMark) -> Owner:
    if mark.own:
        return Owner(mark.owner, str(mark), OUR_MAKER)
    if mark.owner.startswith("kops-") and "." in mark.owner:
        return Owner(mark.owner.removeprefix("kops-"), str(mark), "kops")
    return Owner(mark.owner, str(mark))


def in_description(thing: RecordSet | Zone) -> list[Owner]:
    found = marks.in_description(thing.description) if thing.description else []
    return [Owner(m.value, f"description says {m}", OUR_MAKER) for m in found if m.key == marks.OWNER and m.value]


def zone_labels(zone: Zone) -> dict[str, str]:
    """Returns a zone's labels, restoring the dots in the owner's name, which a Cloud DNS label cannot hold."""
    return {key: _dotted(value, zone) if key == marks.OWNER else value for key, value in zone.labels.items()}


def _dotted(spelt: str, zone: Zone) -> str:
    """Turns `prod-example-com` back into `prod.example.com`, if that is the zone's domain or a parent of it."""
    spellings = ((name, (name.replace(".", "-"), name.replace(".", "_"))) for name in names.lineage(zone.apex))
    return next((name for name, legal in spellings if spelt in legal), spelt)


def of_zone(zone: Zone, standing: str = "owned") -> list[Owner]:
    """Returns the clusters for which a zone is marked `owned`, or `shared`.

    The mark is a label on Cloud DNS, and part of the description on Designate.
    """
    words = [word.partition("=")[::2] for word in re.split(r"[\s,;]+", zone.description)]
    found = [
        Owner(_dotted(match[1], zone), f"marked {key}={value}", by_name=False)
        for key, value in (*zone.labels.items(), *words)
        if (match := _CLUSTER_LABEL.fullmatch(key)) and value.lower() == standing
    ]
    if standing == "owned":
        found += in_description(zone)
        if name := zone_labels(zone).get(marks.OWNER):
            found.append(Owner(name, f"marked {marks.OWNER}={name}", OUR_MAKER))
    return found


class Fit(Enum):
    OURS = "ours"
    NAMESAKES = "ours or a namesake's"
    GENERIC = "anyone's"
    OTHER = "another's"


class Identity:
    def __init__(self, cluster: Cluster, known: Iterable[Cluster] = ()) -> None:
        self.cluster = cluster
        self._keys: dict[tuple[bool, str], set[str]] = defaultdict(set)
        # Ignore a known cluster whose key is ours in another spelling, such as `Prod.example.com`.
        rivals = [other for other in known if _folded(other.key) != _folded(cluster.key)]
        for each in (cluster, *rivals):
            for name in each.known_as:
                self._keys[False, _folded(name)].add(each.key)
            for name in (*each.known_as, each.name, escape(each.name)):
                self._keys[True, _folded(name)].add(each.key)

    def fit(self, owner: Owner) -> Fit:
        if owner.generic:
            return Fit.GENERIC
        if owner.is_full_key:
            return Fit.OURS if Cluster.from_key(owner.name).key == self.cluster.key else Fit.OTHER
        keys = self._keys.get((owner.by_name, _folded(owner.name)), set())
        if self.cluster.key not in keys:
            named_whole = owner.maker == "kops" and f"kops-{owner.name}" in self.cluster.known_as
            return Fit.OURS if named_whole else Fit.OTHER
        return Fit.OURS if len(keys) == 1 else Fit.NAMESAKES


def _folded(name: str) -> str:
    """Normalises a cluster name that is a domain, so that case and a final dot do not matter."""
    return (names.parse_or_none(name) or name) if "." in name else name
