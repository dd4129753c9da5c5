"""For what only its name ties to a cluster: the marked resource that shows that the cluster exists."""

from __future__ import annotations

from collections.abc import Iterable

from ..core.model import Ref, Resource

# In the order in which a teardown is likely to leave them standing, longest first.
_LASTING = ("network", "subnet", "security_group", "router", "port")


def evidence_source(marked: Iterable[Resource]) -> tuple[Ref, ...]:
    """As a claim's `via`: the plan then finishes with the claimed resource, or stamps it, before the witness goes."""

    def rank(resource: Resource) -> tuple[int, Ref]:
        return _LASTING.index(resource.kind) if resource.kind in _LASTING else len(_LASTING), resource.ref

    return tuple(resource.ref for resource in sorted(marked, key=rank)[:1])
