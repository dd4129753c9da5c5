"""Heat stacks. Heat ignores retain marks, so a stack is deleted only after all its resources are gone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ....core import marks
from ....core.discovery.capabilities import ChecksBeforeDelete, ListsForCluster, RarelyUsed
from ....core.discovery.discover import Discovery
from ....core.errors import CloudError, Forbidden, Gone, Stale
from ....core.model import Link, LinkType, Resource
from ....core.remedy import Stuck
from ....domain.magnum.drivers import RANDOM_END, UUID
from ....domain.openstack import kinds
from ....domain.openstack.details import StackDetails
from ....makers.magnum import stacks as magnum
from ..client.session import Record, segment
from . import states
from .stack_contents import has_known_kind, members, stack_path
from .stack_trusts import trust_remedy
from .stateful import StatefulKind


class Stacks(StatefulKind, ChecksBeforeDelete, ListsForCluster, RarelyUsed):
    name, member = kinds.STACK, "stack"
    service, path, collection = "heat", "/stacks", "stacks"
    table = states.STACK
    project_field = "project"  # only admins get this field, and they see every project's stacks
    mark_fields = ("description", "tags")
    most_single_reads = 0  # reading one stack is slow, because Heat computes all its outputs

    def filters(self) -> Mapping[str, Any]:
        return {}

    def expected(self, discovery: Discovery) -> bool:
        return "magnum" in discovery.makers

    def path_of(self, resource: Resource) -> str:
        """Magnum's record gives only a stack's id. Such a path works for a GET, which Heat redirects."""
        return stack_path(resource.name, resource.id) if resource.name else super().path_of(resource)

    def resource(self, record: Record) -> Resource | None:
        state = record["stack_status"]
        if state == "DELETE_COMPLETE" or (self.client.visiting and "project" not in record):
            return None
        fields = {"name": record["stack_name"], "created_at": record["creation_time"], "details": StackDetails()}
        return self.build(
            record, state=state, **fields, **self.states.fields(record["id"], state, record.get("updated_time"))
        )

    def list(self) -> Iterator[Resource]:
        """Also reads the members of each stack that may be the cluster's, for other kinds' `follow` to use."""
        request = self.client.context.request
        name, stacks = request.name, [*self.each(self._with_magnums_parameters, [*super().list()])]
        uuid_of = {stack.ref: getattr(stack.details, "cluster_uuid", None) for stack in stacks}
        named = {
            stack.ref
            for stack in stacks
            if magnum.is_named_for(stack.name, name) or any(name in each for each in marks.values(stack, marks.OWNER))
        }
        uuids = {name, request.cluster_id, *filter(None, map(uuid_of.get, named))}
        for stack in stacks:
            # Only its stack shows that a server is another Magnum cluster's, which the user must not take.
            guards = self._takes_users_word and RANDOM_END.fullmatch(stack.name)
            is_wanted = name and not stack.outsider and (stack.ref in named or uuid_of[stack.ref] in uuids or guards)
            yield self._with_members(stack) if is_wanted else stack

    @property
    def _takes_users_word(self) -> bool:
        request = self.client.context.request
        return bool(request.claim_ids or request.owner_tags or request.owner_tag_keys)

    def _with_magnums_parameters(self, stack: Resource) -> Iterator[Resource]:
        """Only a stack's parameters show its Magnum cluster once the record is gone, and the listing omits them."""
        request = self.client.context.request
        # Any of Magnum's stacks may show that a resource which the user claims is another cluster's.
        any_stack = self._takes_users_word or UUID.fullmatch(request.cluster_id or request.name)
        by_uuid = any_stack and RANDOM_END.fullmatch(stack.name)
        by_name = magnum.is_named_for(stack.name, request.name) or magnum.may_be_a_node_groups(stack.name, request.name)
        if stack.outsider or not request.name or not (by_uuid or by_name):
            yield stack
            return
        with suppress(Gone):
            record = self.client.get("heat", f"{self.path_of(stack)}?resolve_outputs=false")["stack"]
            yield replace(stack, details=magnum.details_of(stack.name, record.get("parameters") or {}))

    def follow(self, discovery: Discovery) -> Iterable[Resource]:
        return [
            self._with_members(stack) for stack in discovery.owned(self.name) if not StackDetails.of(stack).members_read
        ]

    def _with_members(self, stack: Resource) -> Resource:
        found = tuple(members(self.client, self.path_of(stack)))
        taken = [member for member in found if not member.spared]
        links = [Link(member.ref, LinkType.USES, stack.ref) for member in taken if has_known_kind(member)]
        links += [Link(stack.ref, LinkType.WANTS, member.ref) for member in found if has_known_kind(member)]
        request, obstacle = self.client.context.request, stack.obstacle
        taken_kinds = {member.ref.kind for member in taken}
        if skipped := taken_kinds.intersection(request.skip_kinds):
            obstacle = f"Heat would delete a {min(skipped)} with it, and that kind is in skip_kinds"
        elif kinds.FLOATING_IP in taken_kinds and request.floating_ip_mode == "disassociate":
            obstacle = "Heat would delete a floating IP with it, and floating_ip_mode is disassociate"
        # A member of a type that we cannot examine, such as a database, may hold data.
        opaque = not all(has_known_kind(member) for member in taken)
        details = replace(StackDetails.of(stack), members_read=True, members=found)
        return replace(stack, details=details, links=tuple(links), holds_data=opaque, obstacle=obstacle)

    def confirm(self, resource: Resource, discovery: Discovery) -> None:
        planned = StackDetails.of(discovery.graph[resource.ref]).members
        unlisted = discovery.unlisted(())
        for member in members(self.client, self.path_of(resource)):
            if member not in planned:
                raise Stale(f"{resource.label} has changed")
            if member.ref.kind in unlisted and not member.spared:
                raise CloudError(f"Heat would delete a {member.ref.kind} with it, and that kind could not be listed")
            if member.ref.kind == kinds.FLOATING_IP and not member.spared:
                with suppress(Gone):
                    self.client.get("neutron", f"/floatingips/{segment(member.ref.id)}")
                    raise Stale(f"{resource.label} holds an address that was released, not deleted")

    def delete(self, resource: Resource) -> None:
        try:
            super().delete(resource)
        except Forbidden:
            if self.client.is_admin and (remedy := trust_remedy(self.client)):
                raise Stuck("Heat cannot use the trust of the stack's user, who has left", remedy) from None
            raise

    def stalled(self, resource: Resource, waited: float) -> Exception | None:
        if resource.state == "DELETE_FAILED" and waited >= 2:
            return CloudError(f"Heat could not delete it: {resource.facts.get('stack_status_reason')}")
        return super().stalled(resource, waited)
