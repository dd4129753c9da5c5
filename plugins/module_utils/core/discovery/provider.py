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
    # Saves a partial report, in case the run is killed. Its argument is a function that builds that report.
    checkpoint: Callable[[Callable[[], Mapping[str, Any]]], None] = lambda so_far: None

    @classmethod
    def start(cls, request: Request, abandoned: Callable[[], bool] = lambda: False) -> Context:
        deadline = Deadline(request.timeout, request.timeout_variable, abandoned)
        return cls(request, deadline, WriteGuard(request.check_mode, abandoned))


@dataclass(frozen=True)
class Rights:
    """The permissions that a credential check found, as phrases for the user."""

    proved: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    # Permissions that only a write could test.
    unknown: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Provider(ABC):
    """A connection to one cloud or API. The constructor only reads the configuration, and sends no request."""

    name: str
    # Set by `connect`. It leaves out the kinds of any service that the cloud lacks.
    kinds: Sequence[Kind] = ()

    @abstractmethod
    def connect(self) -> None:
        """Logs in, with `retrying`. Raises AccessFault if the login fails."""

    def diagnose(self) -> None:
        """Logs in for a credential check.

        Unlike `connect`, it may send extra requests to find out why a login fails.
        """
        self.connect()

    @abstractmethod
    def place(self) -> Mapping[str, str]:
        """The configured endpoint, region and project. It needs no login, and must contain no secret."""

    @abstractmethod
    def rights(self) -> Rights:
        """Tests the login's permissions, using reads only."""

    def resolved_place(self) -> Mapping[str, str]:
        """Like `place`, with the ids and endpoints that the login returned. An approved plan is valid only there."""
        return self.place()

    def login_names(self) -> Mapping[str, str | None]:
        """Who has logged in, for the audit record: any of cloud, user, user_id and project_name. Sends nothing."""
        return {}

    def relate(self, discovery: Discovery) -> Iterable[Link]:
        """Returns links that depend on ownership, such as from a controller to its resources.

        They never change an owner.
        """
        return ()

    def vet(self, discovery: Discovery, plan: Plan) -> None:  # noqa: B027
        """Raises Refusal when the plan must not run."""

    def close(self) -> None:  # noqa: B027
        """Logs out. Called after a failed `connect` too."""


@dataclass(frozen=True)
class ProviderSpec:
    """A provider's entry in the registry. The file that defines it must not import an SDK."""

    name: str
    build: Callable[[Context], Provider]
    # The provider's connection options, as an Ansible argument spec.
    options: Mapping[str, Mapping[str, Any]]
    # The provider is enabled by one of these options, or else by one of these environment variables.
    named_by: tuple[str, ...]
    environment: tuple[str, ...]
    kind_names: frozenset[str]
    # Options of cluster_teardown that only this provider reads.
    teardown_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
