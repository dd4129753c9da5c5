"""What a cloud holds, as plain frozen data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from .remedy import Remedy, Repair
from .unknown import Unknown


class Ref(NamedTuple):
    kind: str
    id: str


class LinkType(Enum):
    """How a link's source affects its target in a teardown."""

    USES = "uses"  # the source is deleted first; while it stays, the target stays
    KEEPS = "keeps"  # while the source stays, the target stays
    HOLDS = "holds"  # like KEEPS; also, a target that a foreign source holds is not the cluster's
    WANTS = "wants"  # a retained source keeps the target, but a blocked or foreign source does not
    PRECEDES = "precedes"  # only sets the order: if both are deleted, the source is deleted first
    TAKES = "takes"  # the source's delete removes the target
    TAKES_UNLESS_SPARED = "takes unless spared"  # like TAKES, but Sparing.spare can save the target
    # The source is a controller that finds the target by a mark, and deletes it unless Shielding.shield hides it.
    TAKES_UNLESS_SHIELDED = "takes unless shielded"
    GOVERNS = "governs"  # the source is a controller: it keeps the target, and gets the first chance to delete it
    RESTORES = "restores"  # the source is a controller that would attach the target again, so a detach waits for it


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
    # Text for the report. For WANTS: what the source loses if the target is deleted. For TAKES_UNLESS_SHIELDED: what
    # the shield writes.
    note: str = ""


@dataclass(frozen=True, slots=True)
class Resource:
    provider: str
    ref: Ref
    name: str = ""
    # The next three fields hold the marks. If the service has no such field at all, the value is empty, not Unknown.
    description: str | Unknown = ""
    tags: tuple[str, ...] | Unknown = ()
    # Metadata, labels, annotations or custom attributes.
    metadata: Mapping[str, str] | Unknown = field(default_factory=dict)
    # How a user has locked it against a delete, and how to unlock it; empty when it is not locked.
    lock: str | Unknown = ""
    # What deleting it also removes unless Sparing.spare runs first, such as a server's delete-on-termination volumes.
    cascade: tuple[Ref, ...] | Unknown = ()
    # The links, to or from it, that its own record shows. AddsLinks.links gives the others.
    links: tuple[Link, ...] = ()
    # The typed fields that makers and other layers read. Each provider defines the classes, in domain/.
    details: object = None
    # The service's raw record. Only the resource's own provider reads it, and no report copies it.
    facts: Mapping[str, Any] = field(default_factory=dict)
    # Other names for it in retain_ids and claim_ids, such as an IP address or a DNS name.
    handles: tuple[str, ...] = ()
    created_at: str = ""
    state: str = ""
    revision: str = ""
    # Why a delete cannot succeed, for a cause other than a lock. Empty when nothing is in the way.
    obstacle: str = ""
    # Set while it is in a state that passes by itself, such as PENDING_UPDATE. Its delete waits. The text says why.
    busy: str = ""
    # What a person must do about `obstacle`, or about `busy` if that does not pass. Those texts already quote it.
    remedy: Remedy | None = None
    # The write that its delete needs first. The plan gets a step for it only if the resource is to be deleted.
    repair: Repair | None = None
    # True when its present state makes the service refuse new marks, as for a server in ERROR.
    frozen: bool = False
    # Set when only another user can delete it. The text says why, and names that user.
    beyond_reach: str = ""
    # The source of a restore or snapshot, when its marks may be copies of that source's (docs/safety.md, rule 16).
    copy_of: str = ""
    holds_data: bool = False
    # True for a machine that is only cloned and never runs, such as a vSphere template. It is not a node.
    template: bool = False
    # Its delete has been accepted and is under way.
    leaving: bool = False
    # True when it belongs to another project. Its marks then give it no owner.
    outsider: bool = False
    # True when a service creates and deletes it by itself, as with a DHCP port. We neither delete nor report it.
    incidental: bool = False
    # True when Markable.mark can write marks on it.
    markable: bool = False
    # True for a public address, which Releasable.release can disassociate instead of deleting.
    releasable: bool = False

    @property
    def kind(self) -> str:
        return self.ref.kind

    @property
    def id(self) -> str:
        return self.ref.id

    @property
    def unknowns(self) -> list[str]:
        """The reasons for its Unknown fields. clearance.py blocks deletes while the cluster has such a resource."""
        fields = (self.description, self.tags, self.metadata, self.lock, self.cascade)
        return list(dict.fromkeys(value.reason for value in fields if isinstance(value, Unknown)))

    @property
    def hides_marks(self) -> bool:
        return any(isinstance(value, Unknown) for value in (self.description, self.tags, self.metadata))

    # The seen_ properties treat Unknown as empty. Use them to find a mark, never to conclude that a mark is absent.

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
        """The resource as messages name it, such as `security group web (7f3a)`."""
        kind = self.kind.replace("_", " ")
        if self.name and self.name != self.id:
            return f"{kind} {self.name} ({self.id})"
        return f"{kind} {self.id}"


# The `kind` of a ListingFailure that means: the run ended before it could list everything again.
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
