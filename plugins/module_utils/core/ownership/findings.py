"""What makers say about resources. They speak of every cluster in sight; ownership.py weighs it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from typing import NamedTuple

from ..cluster import UNKNOWN_MAKER, Cluster
from ..model import Ref
from ..request import Request
from ..resource_graph import ResourceGraph
from .known_clusters import KnownClusters


class Claim(NamedTuple):
    """A mark, or a record elsewhere, gives the resource to this cluster."""

    ref: Ref
    cluster: Cluster
    evidence: str
    # The resources without which this could not be told. Before one goes, the owner is stamped.
    via: tuple[Ref, ...] = ()
    # Our own full mark, which also settles a name on the resource that fits no known cluster.
    stamped: bool = False
    # The record in `via` names the resource by its id.
    by_id: bool = False


class NameMatch(NamedTuple):
    """A mark names a cluster by a bare name, which may fit none, one or several."""

    ref: Ref
    name: str
    evidence: str
    # Second links: what it serves or is attached to, and, more weakly, where it sits.
    users: tuple[Ref, ...] = ()
    places: tuple[Ref, ...] = ()
    # A default such as `kubernetes`, which proves nothing without a second link.
    generic: bool = False
    # The mark holds what users call the cluster, rather than an id that its controllers use.
    by_name: bool = False
    # The maker to report when nothing else knows the cluster.
    maker: str = UNKNOWN_MAKER
    # As on a Claim.
    via: tuple[Ref, ...] = ()


class OwnedViaParent(NamedTuple):
    """A link that a maker defines: the resource belongs to the cluster that owns all of `parents`."""

    ref: Ref
    parents: tuple[Ref, ...]
    evidence: str


class Unproven(NamedTuple):
    """It only looks like the property of `parent`'s owner or, with no parent, of the wanted cluster."""

    ref: Ref
    evidence: str
    reason: str
    parent: Ref | None = None
    # An earlier round's doubt, which no other finding overrules.
    binding: bool = False


class UserProvided(NamedTuple):
    """Unless owned, it is the user's, in the service of `cluster`, of `parent`'s owner, or of the one `known_as`."""

    ref: Ref
    evidence: str
    parent: Ref | None = None
    cluster: Cluster | None = None
    # The cluster's tags to take off it, and what it uses of the cluster's that Kind.detach can remove.
    drop_tags: tuple[str, ...] = ()
    lets_go: tuple[Ref, ...] = ()
    known_as: str = ""


class Keep(NamedTuple):
    """Another tool's keep mark."""

    ref: Ref
    reason: str
    # The mark lives somewhere that will go: write `retain` on the resource, so that a second run knows.
    remember: bool = False


class Release(NamedTuple):
    """An address that someone may still want. Unless floating_ip_mode is delete, it is only disassociated."""

    ref: Ref
    # Empty when an earlier round of this run has found that the address may be deleted.
    reason: str
    # Only if it is older than everything else in its cluster.
    if_oldest: bool = False


class NodeDisk(NamedTuple):
    """A node's own disk, which the data rule does not keep."""

    ref: Ref


class Caveat(NamedTuple):
    """A warning for the report, when the resource is about to be deleted or, with no `ref`, always."""

    text: str
    ref: Ref | None = None


class PossibleMakers(NamedTuple):
    """The makers that could have made a cluster which is known only from owner marks, by the shape of its key."""

    with_id: tuple[str, ...] = ()
    with_namespace: tuple[str, ...] = ()


# A bare Cluster adds aliases to a cluster, or makes one known that owns nothing.
Finding = (
    Cluster
    | Claim
    | NameMatch
    | OwnedViaParent
    | Unproven
    | UserProvided
    | Keep
    | Release
    | NodeDisk
    | Caveat
    | PossibleMakers
)


@dataclass(frozen=True)
class MakerInput:
    graph: ResourceGraph
    request: Request
    # The clusters that earlier makers have found, by key.
    known: KnownClusters
    # The resources whose owner earlier makers have said something about.
    spoken_for: Set[Ref] = frozenset()
    node_disks: Set[Ref] = frozenset()
    # The kinds that were listed without a failure.
    listed: Set[str] = frozenset()


Maker = Callable[[MakerInput], Iterable[Finding]]
