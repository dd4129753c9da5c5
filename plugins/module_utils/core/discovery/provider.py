"""What a provider and its kinds must offer the engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..errors import CloudError, Conflict
from ..executor import Pending
from ..guard import WriteGuard
from ..marks import Mark
from ..model import Link, Ref, Resource
from ..request import Request
from ..resource_graph import ResourceGraph
from ..timing import Deadline

if TYPE_CHECKING:
    from ..planning.plan import Plan, Step
    from .discover import Discovery


@dataclass(frozen=True)
class Context:
    """What every provider of one run shares."""

    request: Request
    deadline: Deadline
    guard: WriteGuard
    # Saves the report so far, which it is given a way to make.
    checkpoint: Callable[[Callable[[], Mapping[str, Any]]], None] = lambda so_far: None

    @classmethod
    def start(cls, request: Request, abandoned: Callable[[], bool] = lambda: False) -> Context:
        return cls(request, Deadline(request.timeout), WriteGuard(request.check_mode, abandoned))


class Kind(ABC):
    """One type of resource. No ownership, retry, waiting or Ansible in it: a method asks once, or raises."""

    name: str
    # One of these can hold marks, so one that cannot be seen may protect the whole cluster.
    holds_marks = True
    # For a kind that holds no marks: the kinds that one could keep. They are held back when it cannot be listed.
    protects: frozenset[str] = frozenset()
    # False where something other than its tags, metadata and description tells whose it is, such as its name.
    marks_tell_owner = True
    # What names one of these may be the cluster's only through it, so `fetch` is called whoever names it.
    links_owners = False
    # Its delete is accepted first and finishes later.
    asynchronous = False
    # Slow deletes start first.
    priority = 0
    # When `follow` runs: in pass 1, or in pass 2, which sees what pass 1 added.
    follows_in = 1

    def list(self) -> Iterable[Resource]:
        """Every resource of this kind in the project, all pages."""
        return ()

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        """A closer look, for what is worth a request only once the cluster is known."""
        return ()

    def fetch(self, ids: Sequence[str]) -> Iterable[Resource]:
        """Reads by id what the cluster's resources name, but the listing left out. Only a 404 means gone."""
        return ()

    def expected(self, discovery: Discovery) -> bool:
        """False when the cluster's installer never makes this kind, and nothing found points to one (rule 8)."""
        return True

    def links(self, graph: ResourceGraph) -> Iterable[Link]:
        """Links that take more than one record to see."""
        return ()

    def could_protect(self, resource: Resource, discovery: Discovery) -> bool:
        return resource.kind in self.protects

    @abstractmethod
    def reread(self, resources: Sequence[Resource]) -> Iterable[Resource]:
        """Those that still exist, as they are now."""

    def gathers_reads(self, listed: int) -> bool:
        """Whether `reread` is as cheap for many as for one, when the project holds `listed` of this kind."""
        return False

    def confirm(self, resource: Resource, discovery: Discovery) -> None:  # noqa: B027
        """A last look around before the delete. Raises Stale when something new would suffer."""

    @abstractmethod
    def delete(self, resource: Resource) -> None:
        """`resource` is fresh: pass its revision as the precondition. Gone counts as done."""

    def batch(self, resource: Resource) -> Hashable | None:
        """Deletes that give the same answer go to `delete_batch` together, with no fresh read."""
        return None

    def delete_batch(self, resources: Sequence[Resource]) -> Pending | None:
        """It must carry the service's precondition, and raise Stale when that fails."""
        raise self._cannot("be deleted together")

    def poll(self, waited: Mapping[Ref, float], resources: Sequence[Resource]) -> Iterable[Resource]:
        """Those whose accepted delete has not finished."""
        return self.reread(resources)

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        """A Retryable error sends the delete again; any other ends the wait."""
        if resource.leaving or waited < 2:
            return None
        return Conflict(f"its delete was accepted, but it is now {resource.state or 'still there'}")

    def remarks(self) -> Mapping[Ref, str]:
        """For the report: what it took, beyond a delete, to remove a resource."""
        return {}

    def ends_access(self, resource: Resource) -> bool:
        """The run is logged in with it: it goes after the last listing, since none can follow."""
        return False

    def grace(self, resource: Resource) -> float:
        """For a controller: the seconds that it gets to delete what it governs, before we do."""
        return 0.0

    def spare(self, resource: Resource, refs: Sequence[Ref]) -> None:
        """Saves `refs` from this resource's delete, and confirms it. Raises Blocked if it cannot."""
        raise self._cannot("be parted from what its delete would take")

    def shield(self, resource: Resource, target: Resource) -> Resource:
        """Hides `target`, which is fresh, from this controller's delete. Returns it as it is afterwards."""
        raise self._cannot("be kept from deleting what must stay")

    def mark(self, resource: Resource, add: Sequence[Mark], remove: Sequence[str] = ()) -> None:
        """Writes `add`, and takes off other values of those keys and every mark whose key is in `remove`."""
        raise self._cannot("hold marks")

    def detach(self, resource: Resource, step: Step) -> None:
        """Parts it from `step.detach_from`, and takes off `step.drop_tags`."""
        raise self._cannot("be detached")

    def release(self, resource: Resource, mark: Mark) -> None:
        """Puts `mark` in place of the owner mark, then disassociates."""
        raise self._cannot("be released")

    def _cannot(self, what: str) -> CloudError:
        return CloudError(f"a {self.name.replace('_', ' ')} cannot {what}")


@dataclass(frozen=True)
class Rights:
    """What a login was seen to be allowed, in words."""

    proved: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    # Those that cannot be known without writing.
    unknown: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Provider(ABC):
    """Building one reads the configuration and contacts nothing."""

    name: str
    # Ready once `connect` has returned. A service that the cloud lacks has no kinds here.
    kinds: Sequence[Kind] = ()

    @abstractmethod
    def connect(self) -> None:
        """Logs in, within the deadline's first contact. Raises AccessFault."""

    def diagnose(self) -> None:
        """`connect`, for a credential check: it may spend more requests on telling faults apart."""
        self.connect()

    @abstractmethod
    def place(self) -> Mapping[str, str]:
        """Where this run acts (endpoint, region, project), as configured: known without a login, and no secret."""

    @abstractmethod
    def rights(self) -> Rights:
        """Proves what can be proved without writing."""

    def resolved_place(self) -> Mapping[str, str]:
        """`place`, with the ids and endpoints that the login revealed. An approved plan is bound to it."""
        return self.place()

    def relate(self, discovery: Discovery) -> Iterable[Link]:
        """Links that depend on who owns what, such as a controller's. They cannot change ownership."""
        return ()

    def vet(self, discovery: Discovery, plan: Plan) -> None:  # noqa: B027
        """Raises Refusal when the plan must not run."""

    def close(self) -> None:  # noqa: B027
        """Logs out. Called after a failed `connect` too."""


@dataclass(frozen=True)
class ProviderSpec:
    """A provider's line in the registry. Importing it must not import an SDK."""

    name: str
    build: Callable[[Context], Provider]
    # Its connection options, as an argument spec.
    options: Mapping[str, Mapping[str, Any]]
    # Setting one of these options, or else one of these environment variables, makes it take part.
    named_by: tuple[str, ...]
    environment: tuple[str, ...]
    kind_names: frozenset[str]
    # Options of cluster_teardown that only this provider reads.
    teardown_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
