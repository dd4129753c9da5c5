"""What a backend must offer create_cluster.yml."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.discovery.provider import Context
from ...core.executor import Pending
from ...core.model import Ref
from .spec import ClusterSpec


@dataclass(frozen=True)
class Change:
    """One line of the plan, and the job that carries it out."""

    key: Hashable
    # "create" or "update".
    action: str
    kind: str
    name: str
    # It is run again from the start after a Retryable error, so it must look before it writes.
    run: Callable[[], Pending | None]
    # Keys that are not in the plan count as done.
    after: Sequence[Hashable] = ()
    detail: str = ""
    priority: int = 0

    @property
    def label(self) -> str:
        return f"{self.kind.replace('_', ' ')} {self.name}"


@dataclass(frozen=True)
class Blueprint:
    # Only what differs: a cluster that is as wanted has none.
    changes: Sequence[Change] = ()
    # What scaling down removes, parts included. The teardown engine judges and deletes it, after the changes.
    departing: frozenset[Ref] = frozenset()
    warnings: Sequence[str] = ()
    # What never came up and stands in the way of its replacement. It goes first, and then `plan` is asked again.
    broken: frozenset[Ref] = frozenset()


@dataclass(frozen=True)
class Host:
    name: str
    # CONTROL_PLANE, BASTION or a node group's name.
    group: str
    id: str = ""
    address: str = ""
    public_address: str = ""


@dataclass(frozen=True)
class Built:
    """The cluster as it stands. In check mode, what does not exist yet is left empty."""

    hosts: Sequence[Host] = ()
    # Where clients reach the API: the floating IP, or else the internal address.
    api_address: str = ""
    api_internal_address: str = ""
    # Further facts for the result, such as the network's id. No secret.
    details: Mapping[str, Any] = field(default_factory=dict)
    # Set where the cluster has its own, which stands when the variable is left out.
    api_port: int | None = None
    # Whether the inventory gives Kubespray the cluster's name.
    named_in_inventory: bool = False


class Builder(ABC):
    @abstractmethod
    def plan(self) -> Blueprint:
        """Only reads. Raises Refusal for bad input, quota, or a change not possible in place."""

    @abstractmethod
    def finish(self) -> Built:
        """Called once all changes are made and the departing are gone, and in check mode right after `plan`."""


@dataclass(frozen=True)
class Backend:
    """A backend's line in the registry. Importing it must not import an SDK."""

    name: str
    # The name of the provider whose login it needs. `build` gets that provider, connected.
    provider: str
    build: Callable[[Context, ClusterSpec, Any], Builder]
    # Its own options, as an argument spec without defaults, since a cluster template may give them too.
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # The common options that it cannot honour. Giving one is refused.
    unsupported: frozenset[str] = frozenset()
    # What `retain` may name.
    retainable: frozenset[str] = frozenset()
