"""Every cluster that one survey shows, and what each holds. Pure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ..capi.names import CLUSTER as CLUSTER_OBJECT
from ..core import marks
from ..core.belongings import Belongings, BelongingsIndex
from ..core.cluster import Cluster
from ..core.evidence import Evidence
from ..core.memory import collector_paused
from ..core.model import Resource
from ..core.request import Request
from ..core.survey import Survey
from ..durations import timestamp
from ..makers.magnum_reach import KIND as MAGNUM_RECORD
from .lifetime import Lifetime, lifetime_of

STATES = ("active", "remnant", "retained", "expired", "protected")
NODE_KINDS = frozenset({"server", "vm"})
# A Cluster object's nodes may be on a provider that takes no part.
SIGNS_OF_LIFE = NODE_KINDS | {CLUSTER_OBJECT}
_SIZED_KINDS = frozenset({"volume", "snapshot", "backup", "share", "share_snapshot"})


@dataclass(frozen=True)
class Sighting:
    cluster: Cluster
    resources: Sequence[Resource]
    lifetime: Lifetime
    # The resources that carry cluster-protected.
    protected_by: Sequence[str]
    remnant: bool
    seen_at: datetime

    @property
    def age(self) -> float | None:
        born = self.lifetime.born
        return None if born is None else max(0.0, (self.seen_at - born).total_seconds())

    @property
    def expired(self) -> bool:
        return self.lifetime.expired(self.seen_at)

    @property
    def state(self) -> str:
        if self.protected_by:
            return "protected"
        if self.expired:
            return "expired"
        if self.remnant:
            return "remnant" if self.lifetime.has_unretained else "retained"
        return "active"

    def as_dict(self) -> dict[str, Any]:
        cluster, lifetime = self.cluster, self.lifetime
        return {
            "key": cluster.key,
            "name": cluster.name,
            "namespace": cluster.namespace,
            "id": cluster.id,
            "maker": cluster.maker,
            "providers": sorted({resource.provider for resource in self.resources}),
            "state": self.state,
            "created_at": lifetime.born and timestamp(lifetime.born),
            "age_seconds": None if self.age is None else int(self.age),
            "expires_at": lifetime.expires and timestamp(lifetime.expires),
            "expired": self.expired,
            "protected": bool(self.protected_by),
            "remnant": self.remnant,
            "holds": _holdings(self.resources),
            "kinds": dict(sorted(Counter(resource.kind for resource in self.resources).items())),
        }


def sighting_of(
    cluster: Cluster, belongings: Belongings, evidence: Evidence, request: Request, sees_nodes: bool = True
) -> Sighting:
    inventory = evidence.inventory
    resources = [inventory[ref] for ref in (*belongings.owned, *belongings.shared) if not inventory[ref].incidental]
    alive = any(_is_node(resource) or _stands_for_nodes(resource) for resource in resources)
    return Sighting(
        cluster,
        resources,
        lifetime_of(belongings, evidence, request),
        protected_by=[inventory[ref].label for ref in belongings.certain if marks.is_protected(inventory[ref])],
        remnant=sees_nodes and not alive,
        seen_at=request.now,
    )


@collector_paused()
def sightings(survey: Survey, request: Request, listed_kinds: Iterable[str]) -> list[Sighting]:
    """A name that only a user's own resource mentions is no cluster."""
    unlisted = survey.unlisted(request.skip_kinds)
    sees_nodes = bool(SIGNS_OF_LIFE.intersection(listed_kinds)) and not SIGNS_OF_LIFE & unlisted
    ownership = survey.ownership
    index = BelongingsIndex(ownership)
    found = (
        sighting_of(cluster, index.of(cluster), ownership.evidence, request, sees_nodes)
        for _, cluster in sorted(ownership.clusters.items())
    )
    return [sighting for sighting in found if sighting.resources]


def unattributed(survey: Survey) -> Iterator[dict[str, str]]:
    """What a cluster made, when the marks do not tell which."""
    for ref, suspicions in survey.ownership.suspicions.items():
        resource = survey.inventory[ref]
        if suspicions and not survey.ownership.proofs(ref) and not resource.incidental:
            evidence = next(iter(suspicions.values())).evidence
            yield {
                "provider": resource.provider,
                **ref._asdict(),
                "name": resource.name or ref.id,
                "evidence": evidence,
            }


def _is_node(resource: Resource) -> bool:
    return resource.kind in NODE_KINDS and not resource.facts.get("template")


def _stands_for_nodes(resource: Resource) -> bool:
    """A listing opens no Heat stack, so Magnum's record speaks for its nodes."""
    in_magnum = resource.kind == MAGNUM_RECORD and not resource.state.startswith("DELETE")
    return in_magnum or resource.kind == CLUSTER_OBJECT


def _holdings(resources: Sequence[Resource]) -> Mapping[str, int]:
    nodes = [resource.facts for resource in resources if _is_node(resource)]
    return {
        "servers": len(nodes),
        "cores": sum(int(node.get("cores") or (node.get("flavor") or {}).get("vcpus") or 0) for node in nodes),
        "addresses": sum(resource.releasable for resource in resources),
        "load_balancers": sum(resource.kind == "load_balancer" for resource in resources),
        "gigabytes": sum(
            int(resource.facts.get("size" if resource.kind in _SIZED_KINDS else "gigabytes") or 0)
            for resource in resources
        ),
    }
