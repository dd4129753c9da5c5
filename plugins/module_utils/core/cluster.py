"""A cluster's identity."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import unquote

from .model import Ref

OUR_MAKER = "clusterops"
# The maker of a cluster that is known only from what its workloads made, such as Service load balancers.
UNKNOWN_MAKER = "unknown"

_RESERVED = re.compile(r"[/:@%,;\s]")


@dataclass(frozen=True)
class Cluster:
    """A cluster's name and other identifiers. Two instances with the same `key` describe the same cluster."""

    name: str
    namespace: str = ""
    # A unique id from the installer, such as OpenShift's infra id or Magnum's uuid.
    id: str = ""
    maker: str = UNKNOWN_MAKER
    # Set to the maker if it uses neither namespaces nor ids, so that its `prod` and our `prod` get different keys.
    origin: str = ""
    # Other names that the cluster's controllers may write in their marks. See `known_as`.
    aliases: frozenset[str] = frozenset()
    # The `<namespace>-<name>` of each Cluster API cluster that the installer runs to build this cluster.
    capi_names: frozenset[str] = frozenset()
    # False when the marks do not show the cluster's name. Such a cluster is listed, but cannot be selected by name.
    settled: bool = True
    # Other values of cluster_namespace that pick it, such as `garden-dev` for the Gardener project `dev`.
    namespace_aliases: frozenset[str] = frozenset()
    # True when `id` is made from the namespace and the name. Two clusters can then have the same id.
    derived_id: bool = False
    # Why the cluster may be in use although it has no nodes, as a hibernated one is.
    may_be_hibernated: str = ""
    # Set only when another cluster has the same marks. Usually the start of its network's id: see namesakes.py.
    suffix: str = ""
    # The resource that gives the cluster's identity, such as a Cluster object, when the other resources' marks do not.
    via: tuple[Ref, ...] = field(default=(), compare=False)

    @cached_property
    def key(self) -> str:
        """The full identity, as an owner mark holds it: `name`, `namespace/name`, `name@id` or `@origin/name`."""
        return self.marked_key + (f"@@{escape(self.suffix)}" if self.suffix else "")

    @cached_property
    def marked_key(self) -> str:
        """The key without the suffix. Two clusters with the same marks have the same `marked_key`."""
        if self.origin:
            return f"@{escape(self.origin)}/{escape(self.name)}"
        namespace = f"{escape(self.namespace)}/" if self.namespace else ""
        return namespace + escape(self.name) + (f"@{escape(self.id)}" if self.id else "")

    @property
    def known_as(self) -> frozenset[str]:
        return self.aliases | {self.id or self.name}

    @classmethod
    def from_key(cls, key: str) -> Cluster:
        """Parses a key such as `team/prod`. It also accepts `team:prod`, because some tags cannot contain a slash."""
        key, _, suffix = key.partition("@@")
        rest, _, cluster_id = key.partition("@")
        origin, _, name = cluster_id.replace(":", "/").partition("/")
        if origin and name and not rest:
            return cls(unquote(name), maker=unquote(origin), origin=unquote(origin), suffix=unquote(suffix))
        namespace, _, name = rest.replace(":", "/").rpartition("/")
        return cls(unquote(name), unquote(namespace), unquote(cluster_id), maker=OUR_MAKER, suffix=unquote(suffix))

    def merged(self, other: Cluster) -> Cluster:
        # We also write owner marks on other makers' clusters, so any other known maker wins over ours.
        maker = max(self.maker, other.maker, key=lambda name: {UNKNOWN_MAKER: 0, OUR_MAKER: 1}.get(name, 2))
        return replace(
            self,
            maker=maker,
            aliases=self.aliases | other.aliases,
            capi_names=self.capi_names | other.capi_names,
            namespace_aliases=self.namespace_aliases | other.namespace_aliases,
            derived_id=self.derived_id or other.derived_id,
            may_be_hibernated=self.may_be_hibernated or other.may_be_hibernated,
            via=self.via or other.via,
        )


def escape(part: str) -> str:
    return _RESERVED.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), part)


def has_namesake(cluster: Cluster, clusters: Collection[Cluster]) -> bool:
    return any(other.name == cluster.name and other.key != cluster.key for other in clusters)
