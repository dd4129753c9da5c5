"""The findings that makers report about resources, for all clusters. owners.py turns them into ownership."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from ..cluster import UNKNOWN_MAKER, Cluster
from ..marks import Mark
from ..model import Ref
from ..request import Request
from ..resource_graph import ResourceGraph
from .known_clusters import KnownClusters


class Claim(NamedTuple):
    """A mark on the resource, or a record such as a Cluster object, shows that this cluster owns the resource."""

    ref: Ref
    cluster: Cluster
    evidence: str
    # The other resources that this evidence depends on. Before one is deleted, `ref` is deleted or gets an owner mark.
    via: tuple[Ref, ...] = ()
    # True for our cluster-owner mark. It overrules a NameMatch whose name is a default or fits no known cluster.
    stamped: bool = False
    # True when the record in `via` names the resource by its id.
    by_id: bool = False


class NameMatch(NamedTuple):
    """A mark names a cluster by a bare name, which may fit none, one or several."""

    ref: Ref
    name: str
    evidence: str
    # More evidence of the owner. `users` are the resources that it serves or is attached to, such as a load balancer's
    # members. `places` are where it sits, such as its subnet, and count only if no user has an owner.
    users: tuple[Ref, ...] = ()
    places: tuple[Ref, ...] = ()
    # True for a default name such as `kubernetes`, which proves nothing without `users` or `places`.
    generic: bool = False
    # True when the mark holds the cluster's name, and not an id or alias that its controllers use.
    by_name: bool = False
    # The maker to report when nothing else knows the cluster.
    maker: str = UNKNOWN_MAKER
    # See Claim.via.
    via: tuple[Ref, ...] = ()


class OwnedViaParent(NamedTuple):
    """A link that a maker defines: the resource belongs to the cluster that owns all of `parents`."""

    ref: Ref
    parents: tuple[Ref, ...]
    evidence: str


class Unproven(NamedTuple):
    """The resource looks as if a cluster owns it, but there is no proof.

    That cluster is the owner of `parent`. With no parent, it is the cluster that the user named.
    """

    ref: Ref
    evidence: str
    reason: str
    parent: Ref | None = None
    # True when an earlier round found the resource unproven. No other finding can then make it owned.
    binding: bool = False


class UserProvided(NamedTuple):
    """A cluster uses the resource but did not make it, as with a network that the user supplied.

    The cluster is `cluster`, the owner of `parent`, or the one with the alias `known_as`. Proof of ownership overrules
    this finding.
    """

    ref: Ref
    evidence: str
    parent: Ref | None = None
    cluster: Cluster | None = None
    # `drop_tags` are the cluster's tags to remove from it. `lets_go` are the cluster's resources to detach it from.
    drop_tags: tuple[str, ...] = ()
    lets_go: tuple[Ref, ...] = ()
    known_as: str = ""
    # A mark to write on it before `parent` is deleted, if it is unproven too. Later runs can then still report it.
    remember: Mark | None = None
    # Why it stays, if that is not the usual reason.
    reason: str = ""
    # True when its owner may be deleting it during the run. It is then no loss if it disappears.
    may_go: bool = False


class Keep(NamedTuple):
    """Another tool's keep mark."""

    ref: Ref
    reason: str
    # True when the mark is on something that will be deleted. `retain` is then written on `ref`, for later runs.
    remember: bool = False


class Release(NamedTuple):
    """An address that someone may still want. Unless floating_ip_mode is delete, it is only disassociated."""

    ref: Ref
    # Empty when an earlier round of this run has found that the address may be deleted.
    reason: str
    # True to release the address only if it is older than the rest of its cluster, which suggests that a user made it.
    if_oldest: bool = False


class Suffix(NamedTuple):
    """Which of several clusters with the same marks the resource belongs to. It is no evidence of ownership."""

    ref: Ref
    suffix: str


class NodeDisk(NamedTuple):
    """The volume is a node's own disk, not data, so it is deleted even without delete_volumes."""

    ref: Ref
    # The node, if only its attachment shows this. The volume then gets a cluster-role mark before the node is deleted.
    shown_by: Ref | None = None


class Exclusive(NamedTuple):
    """The resource has a mark that the user declared to be this cluster's alone. Another owner refuses the run."""

    ref: Ref
    cluster: Cluster
    mark: str


class Objection(NamedTuple):
    """Why a run for this cluster must be refused, and what the user can do."""

    cluster: Cluster
    cause: str
    fix: str


class Caveat(NamedTuple):
    """A warning for the report, when the resource is about to be deleted or, with no `ref`, always."""

    text: str
    ref: Ref | None = None
    # True when a listing of all clusters shows it too.
    in_listing: bool = False
    # True when it says that owner_tags match no resource.
    nothing_marked: bool = False


class PossibleMakers(NamedTuple):
    """The makers that could have made a cluster which is known only from owner marks, by the shape of its key."""

    with_id: tuple[str, ...] = ()
    with_namespace: tuple[str, ...] = ()


# A maker can also yield a Cluster, to add aliases to it or to report a cluster that owns nothing.
Finding = (
    Cluster
    | Claim
    | NameMatch
    | OwnedViaParent
    | Unproven
    | UserProvided
    | Keep
    | Release
    | Suffix
    | NodeDisk
    | Exclusive
    | Objection
    | Caveat
    | PossibleMakers
)


@dataclass(frozen=True)
class MakerInput:
    graph: ResourceGraph
    request: Request
    # The clusters that earlier makers have found, by key.
    known: KnownClusters
    # The resources for which an earlier maker reported a Claim, a NameMatch or an OwnedViaParent.
    spoken_for: Set[Ref] = frozenset()
    node_disks: Set[Ref] = frozenset()
    # The kinds that were listed without a failure.
    listed: Set[str] = frozenset()
    # The claims of earlier makers, and of earlier rounds.
    claims: Mapping[Ref, Sequence[Claim]] = field(default_factory=dict)


Maker = Callable[[MakerInput], Iterable[Finding]]
