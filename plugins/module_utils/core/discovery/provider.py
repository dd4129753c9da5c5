"""What a provider must offer the engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..guard import WriteGuard
from ..model import Link
from ..request import Request
from ..timing import Deadline
from .kind import Kind

if TYPE_CHECKING:
    from ..planning.plan import Plan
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
