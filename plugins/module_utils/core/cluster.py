"""A cluster's identity."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import unquote

from .model import Ref

OUR_MAKER = "clusterops"
# Known only from what it made for itself, such as Service load balancers.
UNKNOWN_MAKER = "unknown"

_RESERVED = re.compile(r"[/:@%,;\s]")


@dataclass(frozen=True)
class Cluster:
    """Two values with one key are one cluster, and are merged."""

    name: str
    namespace: str = ""
    # An infra id or a Magnum uuid.
    id: str = ""
    maker: str = UNKNOWN_MAKER
    # The maker, where it has neither namespaces nor ids: its cluster is not ours of the same name.
    origin: str = ""
    # What its controllers may call it in their marks, beyond `known_as`'s defaults.
    aliases: frozenset[str] = frozenset()
    # The `<namespace>-<name>` of further Cluster API clusters that are this one.
    capi_names: frozenset[str] = frozenset()
    # False when the marks do not tell its name: it is listed, but no name selects it.
    settled: bool = True
    # Tells it from another cluster with the very same marks: the start of the id of its network. See namesakes.py.
    suffix: str = ""
    # The record that tells its identity, such as a Cluster object, when its resources' own marks do not.
    via: tuple[Ref, ...] = field(default=(), compare=False)

    @cached_property
    def key(self) -> str:
        """The full identity, as an owner mark holds it: `name`, `namespace/name`, `name@id` or `@origin/name`."""
        return self.marked_key + (f"@@{escape(self.suffix)}" if self.suffix else "")

    @cached_property
    def marked_key(self) -> str:
        """The key without the suffix: all that the installer's own marks tell."""
        if self.origin:
            return f"@{escape(self.origin)}/{escape(self.name)}"
        namespace = f"{escape(self.namespace)}/" if self.namespace else ""
        return namespace + escape(self.name) + (f"@{escape(self.id)}" if self.id else "")

    @property
    def known_as(self) -> frozenset[str]:
        return self.aliases | {self.id or self.name}

    @classmethod
    def from_key(cls, key: str) -> Cluster:
        """A colon stands for the slash where a tag cannot hold one."""
        key, _, suffix = key.partition("@@")
        rest, _, cluster_id = key.partition("@")
        origin, _, name = cluster_id.replace(":", "/").partition("/")
        if origin and name and not rest:
            return cls(unquote(name), maker=unquote(origin), origin=unquote(origin), suffix=unquote(suffix))
        namespace, _, name = rest.replace(":", "/").rpartition("/")
        return cls(unquote(name), unquote(namespace), unquote(cluster_id), maker=OUR_MAKER, suffix=unquote(suffix))

    def merged(self, other: Cluster) -> Cluster:
        # Our stamp on another maker's cluster does not make it one of ours.
        maker = max(self.maker, other.maker, key=lambda name: {UNKNOWN_MAKER: 0, OUR_MAKER: 1}.get(name, 2))
        aliases, capi_names = self.aliases | other.aliases, self.capi_names | other.capi_names
        return replace(self, maker=maker, aliases=aliases, capi_names=capi_names, via=self.via or other.via)


def escape(part: str) -> str:
    return _RESERVED.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), part)


def has_namesake(cluster: Cluster, clusters: Collection[Cluster]) -> bool:
    return any(other.name == cluster.name and other.key != cluster.key for other in clusters)
