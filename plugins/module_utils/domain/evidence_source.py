"""Picks the evidence for a resource that only its name links to a cluster: a marked resource of that cluster."""

from __future__ import annotations

from collections.abc import Iterable

from ..core.model import Ref, Resource
from .openstack.kinds import NETWORK, PORT, ROUTER, SECURITY_GROUP, SUBNET

# The kinds that a teardown usually deletes last come first.
_LASTING = (NETWORK, SUBNET, SECURITY_GROUP, ROUTER, PORT)


def evidence_source(marked: Iterable[Resource]) -> tuple[Ref, ...]:
    """Returns the marked resource that will be deleted last, for use as a Claim's `via`.

    The plan then deletes the claimed resource, or writes an owner mark on it, before it deletes this one.
    """

    def rank(resource: Resource) -> tuple[int, Ref]:
        return _LASTING.index(resource.kind) if resource.kind in _LASTING else len(_LASTING), resource.ref

    return tuple(resource.ref for resource in sorted(marked, key=rank)[:1])
