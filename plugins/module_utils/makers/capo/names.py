"""Works out which cluster Cluster API's `<namespace>-<name>` stands for (docs/safety.md, rule 2).

For example, `a-b-c` can be cluster `b-c` in namespace `a`, or cluster `c` in namespace `a-b`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...core import marks
from ...core.cluster import Cluster
from ...core.model import LinkType, Ref, Resource
from ...core.ownership.findings import MakerInput
from ...domain.installer_text import installer_text
from ...domain.openstack import kinds
from ..workloads.cloud_controller import cluster_named_on

MAKER = "capo"
_DESCRIPTION = "Created by cluster-api-provider-openstack cluster "


def described_cluster(resource: Resource) -> str:
    text = installer_text(resource)
    name = text.removeprefix(_DESCRIPTION) if text.startswith(_DESCRIPTION) else ""
    # If a user added marks to the description, only the first word is the name. Kubernetes names have no spaces.
    return name if text == resource.seen_description else name.partition(" ")[0].rstrip(",;.")


def name_readings(joined: str) -> list[tuple[str, str]]:
    """Every way to split the text into (namespace, name) at a hyphen."""
    cuts = [at for at, char in enumerate(joined) if char == "-" and 0 < at < len(joined) - 1]
    return [(joined[:at], joined[at + 1 :]) for at in cuts]


@dataclass
class JoinedName:
    """The resources that carry one `<namespace>-<name>`."""

    name: str
    marked: list[tuple[Resource, str]] = field(default_factory=list)
    # Each port, the cluster name in its description, and the network or security group that links it to this name.
    ports: list[tuple[Resource, str, Ref | None]] = field(default_factory=list)

    def may_be_called(self, name: str) -> bool:
        return bool(name) and (name == self.name or self.name.endswith(f"-{name}"))

    @property
    def has_network_or_group(self) -> bool:
        return any(resource.kind in (kinds.NETWORK, kinds.SECURITY_GROUP) for resource, _ in self.marked)

    def clusters(self, maker_input: MakerInput) -> list[Cluster]:
        """The clusters that this name stands for: at least one. If there are several, they share these resources."""
        readings = {name: namespace for namespace, name in name_readings(self.name)}
        found = self._known(maker_input, len(readings) == 1)
        for port, name, _ in self.ports:
            if name in readings and not any(cluster.id or name == cluster.name for cluster in found):
                found.append(self._cluster(name, readings, port.ref))
        if found:
            return found
        if len(readings) == 1:
            return [self._cluster(next(iter(readings)), readings, None)]
        for evidence_sources in (dict(self._service_marks(maker_input, readings)), dict(self._machine_names(readings))):
            if len(evidence_sources) == 1:
                return [self._cluster(name, readings, ref) for name, ref in evidence_sources.items()]
        if readings.get(maker_input.request.name) == maker_input.request.namespace:
            return [self._cluster(maker_input.request.name, readings, None)]
        return [Cluster(self.name, id="unsettled", maker=MAKER, settled=False)]

    @staticmethod
    def _cluster(name: str, readings: dict[str, str], evidence_source: Ref | None) -> Cluster:
        return Cluster(
            name, readings[name], maker=MAKER, via=(evidence_source,) if evidence_source and len(readings) > 1 else ()
        )

    def _known(self, maker_input: MakerInput, plain: bool) -> list[Cluster]:
        """The clusters with this name that earlier makers found.

        Magnum and OpenShift give Cluster API a name that differs from the cluster's. Our owner mark links the two after
        their own records are gone.
        """
        stamped = {key for resource, _ in self.marked for key in marks.values(resource, marks.OWNER) if "@" in key}
        hosts = [
            *maker_input.known.by_capi_name[self.name],
            *(maker_input.known[k] for k in sorted(stamped) if k in maker_input.known),
        ]
        return [*dict.fromkeys(hosts)] or [
            replace(cluster, maker=MAKER, via=() if plain else cluster.via)
            for cluster in maker_input.known.by_joined_name[self.name]
        ]

    def _service_marks(self, maker_input: MakerInput, readings: dict[str, str]) -> Iterator[tuple[str, Ref]]:
        for resource, _ in self.marked:
            for balancer in maker_input.graph.sources(resource.ref, LinkType.USES, kinds.LOAD_BALANCER):
                if (name := cluster_named_on(balancer)) in readings:
                    yield name, balancer.ref

    def _machine_names(self, readings: dict[str, str]) -> Iterator[tuple[str, Ref]]:
        for port, _, _ in self.ports:
            yield from ((name, port.ref) for name in readings if port.name.startswith(f"{name}-"))
