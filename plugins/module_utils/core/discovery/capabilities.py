"""What a kind can do beyond list, read and delete. A kind inherits the capabilities that it has."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from ..errors import CloudError, Conflict
from ..executor import Pending
from ..marks import Mark
from ..model import Link, Ref, Resource
from ..planning.decide import BlockReason
from ..planning.plan import Step
from ..resource_graph import ResourceGraph
from .kind import Kind

if TYPE_CHECKING:
    from .discover import Discovery

Capability = TypeVar("Capability")


def capable(kind: Kind, capability: type[Capability]) -> Capability:
    """Returns `kind`, typed as `capability`. Raises CloudError, which fails the step, if the kind lacks it."""
    if not isinstance(kind, capability):
        raise CloudError(f"a {kind.name.replace('_', ' ')} is not {capability.__name__.lower()}")
    return kind


# Capabilities for discovery


class ListsForCluster(ABC):
    """Lists more once the cluster is known, such as the members of the cluster's load balancers only."""

    # `follow` runs in pass 1, or in pass 2, which sees what pass 1 added.
    follows_in = 1

    @abstractmethod
    def follow(self, discovery: Discovery) -> Iterable[Resource]: ...


class ReadsContents(ABC):
    @abstractmethod
    def contents(self, discovery: Discovery) -> Iterable[Resource]:
        """Looks inside the cluster's resources, after the last `follow`. Returns those that it learned more about."""


class ReadsById(ABC):
    """Reads by id a resource that a link names, but that the listing left out. Only a 404 means that it is gone."""

    # True when this kind can be the only evidence of another resource's owner, as a port is for its server.
    # `fetch` is then called for every id that is named, not only for those that the cluster's resources name.
    links_owners = False

    @abstractmethod
    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]: ...

    def found_gone(self, id: str) -> bool:
        """True when the latest `fetch` of this id proved that the resource is gone."""
        return False


class RarelyUsed(ABC):
    """Few installers make this kind, so a 403 on its listing may be only a warning (docs/safety.md, rule 8)."""

    @abstractmethod
    def expected(self, discovery: Discovery) -> bool:
        """False when the cluster's installer never makes this kind, and nothing that was found points to one."""


class AddsLinks(ABC):
    @abstractmethod
    def links(self, graph: ResourceGraph) -> Iterable[Link]:
        """Returns links that take several records to work out, such as from a floating IP to its port's server."""


class ProtectsSome(ABC):
    """Chooses which resources to hold back when this kind cannot be listed. It replaces `Kind.protects`."""

    @abstractmethod
    def could_protect(self, resource: Resource, discovery: Discovery) -> bool:
        """Whether `resource` must be held back while this kind cannot be listed."""


# Capabilities for deletes


class FindsObstacles(ABC):
    @abstractmethod
    def obstacles(self, discovery: Discovery) -> Mapping[Ref, BlockReason]:
        """Returns obstacles that a resource's own record does not show, such as the state of its load balancer."""


class Repairable(ABC):
    @abstractmethod
    def repair(self, resource: Resource) -> Pending | None:
        """Carries out `Resource.repair` on a resource that was just read again, and is about to be deleted.

        It must do nothing if the resource no longer needs the repair.
        """


class SharesReads(ABC):
    @abstractmethod
    def gathers_reads(self, listed: int) -> bool:
        """Whether `reread` is as cheap for many as for one, when the project holds `listed` of this kind."""


class ChecksBeforeDelete(ABC):
    @abstractmethod
    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        """Runs just before the delete. Raises Stale if the delete would harm something that appeared after planning."""


class DeletesInBatches(ABC):
    @abstractmethod
    def batch(self, resource: Resource) -> Hashable | None:
        """Returns a batch key, or None to delete the resource alone.

        Resources with the same key are passed to `delete_batch` together, and are not read again first.
        """

    @abstractmethod
    def delete_batch(self, resources: Sequence[Resource]) -> Pending | None:
        """Deletes the resources in one request.

        It must send the service's precondition, and raise Stale if that fails.
        """


class DeletesLater(Kind):
    """The service accepts a delete first, and finishes it later."""

    # Set it to False when the service at hand finishes deletes at once, as Cloud DNS does.
    asynchronous = True

    def accepted(self, resource: Resource) -> None:
        """Called when the service has accepted a delete."""

    def poll(self, waited: Mapping[Ref, float], resources: Sequence[Resource]) -> Iterable[Resource]:
        """The resources whose delete has not finished."""
        return self.reread(resources)

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        """Decides about a resource that still exists `waited` seconds after its delete was accepted.

        Return None to keep waiting, a Retryable error to send the delete again, or any other error to fail the step.
        """
        if resource.leaving or waited < 2:
            return None
        return Conflict(f"its delete was accepted, but it is now {resource.state or 'still there'}")

    def grace(self, resource: Resource) -> float:
        """How many seconds a controller gets to delete the resources that it manages, before we delete them."""
        return 0.0


class HoldsLogin(ABC):
    @abstractmethod
    def ends_access(self, resource: Resource) -> bool:
        """True when the run logs in with this credential. The credential is then deleted after the final listing."""


class AddsRemarks(ABC):
    @abstractmethod
    def remarks(self) -> Mapping[Ref, str]:
        """Returns notes for the report on extra work that a delete needed, such as removing finalizers."""


# Capabilities for writes other than a delete


class Markable(ABC):
    @abstractmethod
    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        """Writes `add`. Removes other values of those keys, and every mark whose key is in `remove`."""


class Detachable(ABC):
    @abstractmethod
    def detach(self, resource: Resource, step: Step) -> None:
        """Detaches the resource from `step.detach_from`, and removes the tags in `step.drop_tags`."""


class Releasable(ABC):
    """A public address that can be disassociated and kept, instead of deleted."""

    # What the report says when a delete gets a 403, and the address is released instead.
    forbidden_reason = "policy forbids the delete"

    @abstractmethod
    def release(self, resource: Resource, add: Sequence[Mark]) -> None:
        """Writes the marks in place of the owner mark, then disassociates the address."""


class Sparing(ABC):
    @abstractmethod
    def spare(self, resource: Resource, refs: Sequence[Ref]) -> None:
        """Stops this resource's delete from removing `refs`, such as a server's volumes.

        Raises Blocked if it cannot.
        """


class Shielding(ABC):
    @abstractmethod
    def shield(self, resource: Resource, target: Resource) -> Resource:
        """Changes the marks on `target` so that the controller `resource` cannot find and delete it.

        Returns the changed `target`.
        """
