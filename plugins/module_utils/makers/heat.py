"""Heat stacks: whose a stack is, and what it made."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core import marks
from ..core.model import Resource
from ..core.ownership.findings import Finding, Keep, MakerInput, OwnedViaParent, Unproven, UserProvided
from ..domain.openstack import kinds
from ..domain.openstack.details import StackDetails

_RANDOM_END = re.compile(r"(.*)-[a-z2-7]{12}")


def has_magnums_name(stack: Resource, cluster_name: str) -> bool:
    """Magnum's Heat driver names a stack for the first 30 characters of the cluster's name."""
    match = _RANDOM_END.fullmatch(stack.name)
    return bool(match and match[1] == re.sub(r"[^a-z0-9-]", "", re.sub(r"[_.]", "-", cluster_name[:30].lower())))


def read(maker_input: MakerInput) -> Iterator[Finding]:
    """The stack itself is given to a cluster by Magnum's record, or by our own mark."""
    for stack in maker_input.graph.of_kind(kinds.STACK):
        if has_magnums_name(stack, maker_input.request.name):
            yield Unproven(stack.ref, "it is named as Magnum names a stack", "no Magnum cluster has it as its stack_id")
        for member in StackDetails.of(stack).members:
            if member.spared:
                yield UserProvided(member.ref, f"part of {stack.label}", stack.ref)
                # One that has marks of its own would count as the cluster's once the stack has gone.
                part = maker_input.graph.get(member.ref)
                marked = member.ref in maker_input.spoken_for or bool(part and marks.values(part, marks.OWNER))
                yield Keep(member.ref, f"the template of {stack.label} tells Heat to leave it", remember=marked)
            else:
                yield OwnedViaParent(member.ref, (stack.ref,), f"made by {stack.label}")
