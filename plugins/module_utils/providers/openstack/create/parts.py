"""One resource that the cluster should have, and how to tell whether it came up."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NoReturn

from ....core.errors import CloudError, Refusal
from ....core.model import Resource
from ....core.text import printable
from ....domain.openstack import kinds
from ..client.session import Record

Key = tuple[str, str]
# The first version that takes tags in the request that creates a server.
_TAGGING_NOVA = "2.52"
UNDER_WAY = frozenset({"BUILD", "creating", "downloading", "extending", "PENDING_CREATE", "PENDING_UPDATE"})


def refuse_change(option: str, resource: Resource, actual: object, wanted: object, fix: str = "") -> NoReturn:
    raise Refusal(
        printable(
            f"{option} cannot be changed in place: {resource.label} has {actual or 'none'}, not {wanted or 'none'}."
        ),
        fix or f"Restore {option}, or delete the cluster and create it again.",
    )


@dataclass(frozen=True)
class Part:
    """One resource that the cluster should have."""

    kind: str
    role: str
    name: str
    # Returns the body of the create request, without the name and marks. It is called once `after` has finished.
    body: Callable[[], Record]
    after: Sequence[Hashable] = ()
    retained: bool = False
    # Whether the resource carries the cluster's expiry mark.
    has_expiry: bool = False
    # The resource to wait for after a write, if it is another one. For a listener it is the load balancer.
    settles: Key | None = None
    # For the summary: what a new resource gets, and the resource under which it is shown.
    detail: str = ""
    part_of: Key | None = None
    # More tags for a new Neutron resource.
    tags: Sequence[str] = ()
    # A write that must precede the create request.
    prepare: Callable[[], None] = lambda: None
    microversion: str = _TAGGING_NOVA

    @property
    def key(self) -> Key:
        return self.kind, self.role


def failed_to_create(resource: Resource) -> bool:
    """Whether the resource failed while it was created, so it holds no data. One that failed later is left alone."""
    if resource.state.upper() != "ERROR":
        return False
    if resource.kind == kinds.SERVER:
        return not resource.facts.get("OS-SRV-USG:launched_at")
    if resource.kind == kinds.VOLUME:
        return resource.facts.get("bootable") != "true"
    return resource.kind == kinds.LOAD_BALANCER and not resource.facts["listeners"]


def failure_of(resource: Resource) -> Exception | None:
    if resource.state.upper() != "ERROR":
        return None
    fault = (resource.facts.get("fault") or {}).get("message", "")
    return CloudError(f"it went into {resource.state}" + (f": {fault[:300]}" if fault else ""))
