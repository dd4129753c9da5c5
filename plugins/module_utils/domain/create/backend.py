"""The interface between create and its backends: OpenStack, vSphere and Magnum."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...core.discovery.provider import Context
from ...core.executor import Pending
from ...core.model import Ref, Resource
from ...core.wording import kind_words
from .spec import ClusterSpec


class Update(NamedTuple):
    """One value that changes. `before` is empty if the value is added, and `after` if it is removed."""

    field: str
    before: str
    after: str

    def __str__(self) -> str:
        if self.before and self.after:
            return f"{self.field}: {self.before} -> {self.after}"
        return f"{'add' if self.after else 'remove'} {self.field} {self.after or self.before}"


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
    # What a new resource gets, such as its flavor, or a step that changes no value.
    detail: str = ""
    priority: int = 0
    updates: Sequence[Update] = ()
    # The key of the change under which the summary shows this one, such as a port's server.
    part_of: Hashable = None

    @property
    def description(self) -> str:
        return "; ".join(filter(None, (self.detail, *map(str, self.updates))))

    @property
    def label(self) -> str:
        return f"{kind_words(self.kind)} {self.name}"


@dataclass(frozen=True)
class CreatePlan:
    # Empty when the cluster already matches the spec.
    changes: Sequence[PlannedChange] = ()
    # The nodes that scaling down removes, with their ports and disks. The teardown engine deletes them last.
    departing: frozenset[Ref] = frozenset()
    warnings: Sequence[str] = ()
    # Resources that failed while they were created. They are deleted first, and then `plan` is called again.
    broken: frozenset[Ref] = frozenset()
    # The user's own floating IPs on departing ports, each with its port. Deleting the port disassociates the address.
    user_addresses: Sequence[tuple[Resource, Ref]] = ()
    # They set or lift the protection, once all other changes and removals have succeeded.
    last_changes: Sequence[PlannedChange] = ()
    # The nodes in `departing`, one by one.
    departures: Sequence[Departure] = ()


@dataclass(frozen=True)
class Host:
    name: str
    # CONTROL_PLANE, BASTION or a node group's name.
    group: str
    id: str = ""
    address: str = ""
    public_address: str = ""
    # By the names in data_volumes. The guest shows the start of the id under /dev/disk/by-id.
    data_volume_ids: Mapping[str, str] = field(default_factory=dict, hash=False)


class Departure(NamedTuple):
    """A node that scaling down removes."""

    host: Host
    # The machine, and what goes with it.
    refs: frozenset[Ref]
    # The values that nodes_to_remove may use for it.
    handles: tuple[str, ...]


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
    # In check mode: which of the addresses "api", "internal" and "bastion" the run would allocate.
    pending_addresses: Sequence[str] = ()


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
    # The common options that the backend does not support. Setting one of them is refused. Naming one of
    # NODE_OPTIONS, such as data_volumes, also refuses its master_ form and its use in node_groups.
    unsupported: frozenset[str] = frozenset()
    # The values that the option `retain` accepts, such as "network".
    retainable: frozenset[str] = frozenset()
