"""The interface between create and its backends: OpenStack, vSphere and Magnum."""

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
class PlannedChange:
    """One step of the plan, such as "create server prod-worker-0", and the function that performs it."""

    key: Hashable
    # "create" or "update".
    action: str
    kind: str
    name: str
    # The executor calls it again after a Retryable error, so it must check what exists before it writes.
    run: Callable[[], Pending | None]
    # The keys of the changes that must finish first. A key that is not in the plan counts as finished.
    after: Sequence[Hashable] = ()
    detail: str = ""
    priority: int = 0

    @property
    def label(self) -> str:
        return f"{self.kind.replace('_', ' ')} {self.name}"


@dataclass(frozen=True)
class CreatePlan:
    # Empty when the cluster already matches the spec.
    changes: Sequence[PlannedChange] = ()
    # The nodes that scaling down removes, with their ports and disks. The teardown engine deletes them last.
    departing: frozenset[Ref] = frozenset()
    warnings: Sequence[str] = ()
    # Resources that failed while they were created. They are deleted first, and then `plan` is called again.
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
class CreatedCluster:
    """The cluster's nodes and addresses after the run. In check mode, the values of missing resources are empty."""

    hosts: Sequence[Host] = ()
    # Where clients reach the API: the floating IP, or else the internal address.
    api_address: str = ""
    api_internal_address: str = ""
    # More return values, such as the network's id. They must hold no secret.
    details: Mapping[str, Any] = field(default_factory=dict)
    # The port that the existing cluster uses. It replaces the default when api_port is left out.
    api_port: int | None = None
    # Whether the inventory gives Kubespray the cluster's name.
    named_in_inventory: bool = False


class Creator(ABC):
    @abstractmethod
    def plan(self) -> CreatePlan:
        """Plans without writing.

        Raises Refusal for bad input, too little quota, or a change that is not possible in place.
        """

    @abstractmethod
    def finish(self) -> CreatedCluster:
        """Describes the cluster after all changes and removals. In check mode it is called right after `plan`."""


@dataclass(frozen=True)
class CreateBackend:
    """A backend's entry in operations/create/registry.py. Importing it must not import a cloud SDK."""

    name: str
    # The name of the provider that it logs in to. `creator` receives that provider, already connected.
    provider: str
    creator: Callable[[Context, ClusterSpec, Any], Creator]
    # The argument spec of the backend's own options. It has no defaults, because a cluster template may set them.
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # The common options that the backend does not support. Setting one of them is refused.
    unsupported: frozenset[str] = frozenset()
    # The values that the option `retain` accepts, such as "network".
    retainable: frozenset[str] = frozenset()
