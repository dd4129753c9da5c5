"""What a cloud holds, as plain frozen data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from .unknown import Unknown


class Ref(NamedTuple):
    kind: str
    id: str


class LinkType(Enum):
    """What a link's source means for its target."""

    USES = "uses"  # the source goes first; while it stays, the target stays
    KEEPS = "keeps"  # while the source stays, the target stays
    HOLDS = "holds"  # as KEEPS, and what a stranger holds is not ours
    WANTS = "wants"  # the target stays only with a retained source
    PRECEDES = "precedes"  # order alone: when both go, the source goes first
    TAKES = "takes"  # the source's delete removes the target
    TAKES_UNLESS_SPARED = "takes unless spared"  # the same, but Kind.spare can save the target
    TAKES_UNLESS_SHIELDED = "takes unless shielded"  # a controller finds the target by a mark; Kind.shield hides it
    GOVERNS = "governs"  # a controller: it keeps the target, and gets the first chance to delete it


KEEPING_LINKS = frozenset({LinkType.USES, LinkType.KEEPS, LinkType.HOLDS, LinkType.GOVERNS})
CASCADING_LINKS = frozenset({LinkType.TAKES, LinkType.TAKES_UNLESS_SPARED})


class Role(Enum):
    """What a kind is to a cluster, whichever provider has it. The engine knows roles, and no kind's name."""

    RECORD = "record"  # stands for the whole cluster, as a Cluster object does
    NODE = "node"  # a machine that is connected to its networks by ports, as a Nova server is
    PORTLESS_NODE = "portless node"  # a machine whose network connections are not resources, such as a vSphere VM
    VOLUME = "volume"  # a node's volume, or a backup of one
    NETWORK = "network"
    ROUTER = "router"
    FIREWALL = "firewall"  # a security group
    SUBNET = "subnet"
    LOAD_BALANCER = "load balancer"
    PORT = "port"
    CONNECTOR = "connector"  # joins others, as a router interface or a pool member does
    FOLDER = "folder"
    OTHER = "other"


NODE_ROLES = frozenset({Role.NODE, Role.PORTLESS_NODE})


class Link(NamedTuple):
    source: Ref
    link_type: LinkType
    target: Ref
    # On WANTS: what the source loses when the target goes all the same. On TAKES_UNLESS_SHIELDED: what is written.
    note: str = ""


@dataclass(frozen=True, slots=True)
class Resource:
    provider: str
    ref: Ref
    name: str = ""
    # The three places for marks. Where a service has no such field at all, it is empty, not unknown.
    description: str | Unknown = ""
    tags: tuple[str, ...] | Unknown = ()
    # Metadata, labels, annotations or custom attributes.
    metadata: Mapping[str, str] | Unknown = field(default_factory=dict)
    # How a user has locked it against a delete, and how to unlock it; empty when it is not locked.
    lock: str | Unknown = ""
    # What its delete removes, unless Kind.spare saves it first: a server's delete-on-termination volumes.
    cascade: tuple[Ref, ...] | Unknown = ()
    # Links that this resource's own record shows, from either end. Others come from Kind.links.
    links: tuple[Link, ...] = ()
    # The typed fields that makers and other layers read. Each provider defines the classes, in domain/.
    details: object = None
    # The service's raw record. Only the resource's own provider reads it, and no report copies it.
    facts: Mapping[str, Any] = field(default_factory=dict)
    # What else a user may call it in retain_ids and claim_ids: addresses, record names.
    handles: tuple[str, ...] = ()
    created_at: str = ""
    state: str = ""
    revision: str = ""
    # Why no delete can pass, other than a lock.
    obstacle: str = ""
    # Why only another user can remove it, and who.
    beyond_reach: str = ""
    # What it was restored or snapshotted from, when its marks may have been copied from there (rule 16).
    copy_of: str = ""
    holds_data: bool = False
    # True for a machine that is only cloned and never runs, such as a vSphere template. It is not a node.
    template: bool = False
    # Its delete has been accepted and is under way.
    leaving: bool = False
    # In another project: its marks count for nothing.
    outsider: bool = False
    # Plumbing that a service makes and removes by itself: never deleted directly, not reported.
    incidental: bool = False
    # Kind.mark works on it.
    markable: bool = False
    # An address, which Kind.release can disassociate instead of deleting.
    releasable: bool = False

    @property
    def kind(self) -> str:
        return self.ref.kind

    @property
    def id(self) -> str:
        return self.ref.id

    @property
    def unknowns(self) -> list[str]:
        """Why each unknown field is unknown. clearance.py lets nothing be deleted that one of them could protect."""
        fields = (self.description, self.tags, self.metadata, self.lock, self.cascade)
        return list(dict.fromkeys(value.reason for value in fields if isinstance(value, Unknown)))

    @property
    def hides_marks(self) -> bool:
        return any(isinstance(value, Unknown) for value in (self.description, self.tags, self.metadata))

    # The seen_ fields are for finding a mark. They never show that a mark is absent.

    @property
    def seen_description(self) -> str:
        return "" if isinstance(self.description, Unknown) else self.description

    @property
    def seen_tags(self) -> tuple[str, ...]:
        return () if isinstance(self.tags, Unknown) else self.tags

    @property
    def seen_metadata(self) -> Mapping[str, str]:
        return {} if isinstance(self.metadata, Unknown) else self.metadata

    @property
    def label(self) -> str:
        """How messages name it."""
        kind = self.kind.replace("_", " ")
        if self.name and self.name != self.id:
            return f"{kind} {self.name} ({self.id})"
        return f"{kind} {self.id}"


# In place of a kind: the run ended before it could list everything again.
FINAL_LISTING = "final_listing"


class ListingFailure(NamedTuple):
    """A kind that could not be listed."""

    provider: str
    kind: str
    reason: str


class Outcome(str, Enum):
    DELETED = "deleted"
    RELEASED = "released"
    RETAINED = "retained"
    UNPROVEN = "unproven"
    BLOCKED = "blocked"
    FAILED = "failed"
