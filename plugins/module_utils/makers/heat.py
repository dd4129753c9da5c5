"""Gives the resources of a Heat stack to the stack's owner."""

from __future__ import annotations

from collections.abc import Iterator

from ..core import marks
from ..core.ownership.findings import Finding, Keep, MakerInput, OwnedViaParent, Unproven, UserProvided
from ..domain.openstack import kinds
from ..domain.openstack.details import StackDetails
from .magnum.stacks import is_named_for


def read(maker_input: MakerInput) -> Iterator[Finding]:
    """This maker claims no stack. Magnum's maker or our owner mark does that."""
    for stack in maker_input.graph.of_kind(kinds.STACK):
        if is_named_for(stack.name, maker_input.request.name):
            yield Unproven(stack.ref, "it is named as Magnum names a stack", "no Magnum cluster has it as its stack_id")
        for member in StackDetails.of(stack).members:
            if member.spared:
                yield UserProvided(member.ref, f"part of {stack.label}", stack.ref)
                # A member with the cluster's marks would look owned after the stack is gone, so it gets a retain mark.
                part = maker_input.graph.get(member.ref)
                marked = member.ref in maker_input.spoken_for or bool(part and marks.values(part, marks.OWNER))
                yield Keep(member.ref, f"the template of {stack.label} tells Heat to leave it", remember=marked)
            else:
                yield OwnedViaParent(member.ref, (stack.ref,), f"made by {stack.label}")
