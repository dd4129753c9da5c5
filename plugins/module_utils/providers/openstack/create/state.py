"""Tracks the cluster's existing resources by kind and role, and plans and creates the missing ones."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from ....core import marks
from ....core.discovery.capabilities import Markable, capable
from ....core.errors import CloudError, Refusal, Retryable
from ....core.executor import Pending, Watch
from ....core.marks import Mark
from ....core.model import Ref, Resource
from ....core.planning.retention import retaining_mark
from ....core.resource_graph import ResourceGraph
from ....core.text import printable
from ....domain.create.backend import PlannedChange, Update
from ....domain.create.nodes import Node
from ....domain.create.spec import ClusterSpec
from ....domain.openstack import kinds
from ..client.replies import status_of
from ..client.session import Record, nova_version
from ..kinds.rest import RestKind, as_tag
from ..provider import OpenStack
from .marking import CreateMarks, role_of
from .parts import UNDER_WAY, Key, Part, failed_to_create, failure_of
from .resource_tags import MOST_NEUTRON_TAGS, TagPlanner
from .volume_marks import VOLUME_ID, holder_of, is_copy, is_data

# A cluster may have several of these with one role, so they are not looked up by role.
_UNTRACKED = frozenset({kinds.FLOATING_IP, kinds.MEMBER, kinds.SNAPSHOT, kinds.IMAGE})


class CreateState:
    def __init__(self, provider: OpenStack, spec: ClusterSpec, graph: ResourceGraph) -> None:
        self.client, self.spec, self.graph = provider.client, spec, graph
        self.kinds = {kind.name: kind for kind in provider.kinds if isinstance(kind, RestKind)}
        self.marking = CreateMarks(spec)
        self.changes: list[PlannedChange] = []
        self.warnings: list[str] = []
        self.broken: set[Ref] = set()
        # How much of each quota the planned changes use, such as {"cores": 8}.
        self.needs: Counter[str] = Counter()
        # The highest need of one resource, for quotas such as metadata_items.
        self.largest: Counter[str] = Counter()
        self.own: dict[Key, Resource] = {}
        self._watches: dict[str, Watch] = {name: partial(self._watch, name) for name in self.kinds}
        self._may_land_until: dict[Key, float] = {}
        for resource in sorted(self.ours(graph), key=lambda found: (found.created_at, found.id)):
            self._add_existing(resource)
        self.marking.keep_existing_expiry(self.own.values())
        self.tags = TagPlanner(spec, self.own.values())

    def ours(self, resources: Iterable[Resource]) -> list[Resource]:
        return [found for found in resources if self.marking.names_us(found) and role_of(found)]

    def _add_existing(self, resource: Resource) -> None:
        if resource.kind not in self.kinds or resource.kind in _UNTRACKED:
            return
        if resource.kind == kinds.VOLUME and is_copy(resource):
            if holder_of(role_of(resource)) and not resource.facts["attachments"]:
                self.warnings.append(
                    f"The {resource.label} is a copy of a data volume, and is not used. To use it, delete the "
                    f"original and set the copy's property {VOLUME_ID} to its own id."
                )
            return
        holds_data = resource.kind == kinds.VOLUME and is_data(resource)
        if resource.leaving or (failed_to_create(resource) and not holds_data):
            self.broken.update(() if holds_data else [resource.ref])
            return
        first = self.own.setdefault((resource.kind, role_of(resource)), resource)
        if first is not resource:
            self.warnings.append(
                f"The {resource.label} has the same marks as the older {first.label}, and is not used. "
                "Delete it, or leave it for the cluster's teardown."
            )

    def name(self, purpose: str) -> str:
        return f"{self.spec.name[:200]}-{purpose}"

    @property
    def keypair_name(self) -> str:
        return marks.hashed_name(self.client.project_id, self.spec.key, "key")

    def node_parts(self, *wanted: str) -> Iterator[tuple[Node, Resource]]:
        """The cluster's resources of these kinds that belong to a node, oldest first."""
        for (kind, role), found in list(self.own.items()):
            if kind in wanted and (node := Node.from_role(role)):
                yield node, found

    def servers_of(self, group: str) -> list[Resource]:
        return [server for node, server in self.node_parts(kinds.SERVER) if node.group == group]

    def begun_nodes(self) -> set[Node]:
        """The nodes that have a server or a port.

        A retained port does not count: it may be left from a removed node.
        """
        today = self.client.context.request.now.date()
        parts = self.node_parts(kinds.SERVER, kinds.PORT)
        return {node for node, part in parts if part.kind == kinds.SERVER or not retaining_mark(part, today)}

    def id_of(self, kind: str, role: str) -> str:
        return self.own[kind, role].id

    def ensure(self, part: Part) -> Resource | None:
        """Plans to create the resource or to correct its marks. Returns the resource if it already exists."""
        found = self.own.get(part.key)
        run = partial(self._create_or_mark, part)
        if found is None:
            self.needs[part.kind] += 1
            detail, whole = self.describe(part), part.part_of or part.settles
            change = PlannedChange(part.key, "create", part.kind, part.name, run, part.after, detail, part_of=whole)
            self.changes.append(change)
        elif (updates := self.mark_changes(part, found)) or found.state in UNDER_WAY:
            detail = "" if updates else f"wait while it is {found.state}"
            change = PlannedChange(part.key, "update", part.kind, found.name, run, part.after, detail, updates=updates)
            self.changes.append(change)
        return found

    def describe(self, part: Part) -> str:
        expiry = self.marking.expiry if part.has_expiry else None
        facts = (part.detail, f"expires {expiry.value}" if expiry else "", "marked retain" if part.retained else "")
        tags = "" if part.part_of or part.settles else ", ".join(self.tags.wanted)
        return ", ".join(filter(None, (*facts, tags and f"tags {tags}")))

    def is_editable(self, resource: Resource) -> bool:
        """Warns and returns False if the service would refuse to change the resource's tags or metadata."""
        state = "locked" if resource.lock and isinstance(resource.lock, str) else resource.frozen and resource.state
        if not state or state in UNDER_WAY:
            return True
        self.warnings.append(
            f"The {resource.label} is {state}, so its tags and marks stay as they are. Run again when that has changed."
        )
        return False

    def _tag_changes(self, resource: Resource) -> list[Update]:
        if not self.tags.change(resource) or not self.is_editable(resource):
            return []
        count = len({entry.partition("=")[0] for entry in self.tags.result(resource)})
        if resource.kind == kinds.SERVER:
            self.largest["metadata_items"] = max(count, self.largest["metadata_items"])
        # For a moment it has the old and the new record of our tags.
        elif self.kinds[resource.kind].service == "neutron" and len(self.tags.result(resource)) >= MOST_NEUTRON_TAGS:
            raise Refusal(
                printable(f"resource_tags does not fit on {resource.label}: Neutron allows {MOST_NEUTRON_TAGS} tags."),
                "Give fewer tags, or remove some of those that others added.",
            )
        return self.tags.updates(resource)

    def _lacking(self, part: Part, resource: Resource) -> tuple[list[Mark], list[str]]:
        as_tags = self.kinds[part.kind].service == "neutron"
        return self.marking.lacking(
            resource, part.role, retained=part.retained, has_expiry=part.has_expiry, as_tags=as_tags
        )

    def mark_changes(self, part: Part, resource: Resource) -> list[Update]:
        add, remove = self._lacking(part, resource)
        old = {key: ", ".join(marks.values(resource, key)) for key in (marks.EXPIRES, *remove)}
        return [
            *(Update(m.key, old[m.key], m.value) if old.get(m.key) else Update("mark", "", str(m)) for m in add),
            *(Update("mark", f"{key}={old[key]}", "") for key in remove),
            *self._tag_changes(resource),
        ]

    def _create_or_mark(self, part: Part) -> Pending | None:
        if part.key in self._may_land_until and part.key not in self.own:
            self._look_for(part)
        is_new = part.key not in self.own
        if is_new:
            part.prepare()
            self._create(part)
        self.mark(part, self.own[part.key], is_new)
        waits = part.kind in (kinds.SERVER, kinds.VOLUME, kinds.LOAD_BALANCER) or part.settles
        return self.settling(part.settles or part.key) if waits else None

    def _create(self, part: Part) -> None:
        """Sends the create request. After a lost reply, it waits as long as the request took before sending another."""
        started = time.monotonic()
        if started < self._may_land_until.get(part.key, 0):
            raise Retryable("the request that creates it got no answer")
        try:
            self.own[part.key] = self.post(part)
        except Retryable:
            self._may_land_until[part.key] = 2 * time.monotonic() - started
            raise

    def _look_for(self, part: Part) -> None:
        kind = self.kinds[part.kind]
        for found in self.ours(kind.resources(kind.records())):
            if role_of(found) == part.role and found.kind == part.kind and not found.leaving:
                self.own[part.key] = found

    def post(self, part: Part) -> Resource:
        kind = self.kinds[part.kind]
        body = {**self._marks_in_request(part, kind.service), **part.body()}
        if part.kind == kinds.VOLUME:
            # A lasting cluster that takes the volume over removes these two marks, but only from the metadata.
            keys = (marks.MOLECULE, marks.EXPIRES)
            body["description"] = marks.without(body["description"], keys)
            body["metadata"] |= {mark.key: mark.value for mark in self.marking.wanted(part.role) if mark.key in keys}
        headers = nova_version(part.microversion) if kind.service == "nova" else {}
        # Nova expects os:scheduler_hints next to "server" in the body, not inside it.
        beside = {field: body.pop(field) for field in list(body) if field.startswith("os:")}
        record = self.write(kind.service, "POST", kind.path, {kind.member: body, **beside}, headers).json()[kind.member]
        if part.kind == kinds.SERVER:  # Nova answers with little more than the id
            record = {**body, **record, "status": "BUILD", "created": ""}
        return next(kind.resources([record]))

    def _marks_in_request(self, part: Part, service: str) -> Record:
        fields: Record = {} if part.kind == kinds.FLOATING_IP else {"name": part.name}
        if service != "nova" and part.kind != kinds.HEALTH_MONITOR:
            fields["description"] = self.marking.description(part.role, part.has_expiry)
        if service == "octavia":
            fields["tags"] = self._first_tags(part)
        return fields

    def _first_tags(self, part: Part) -> list[str]:
        own = map(as_tag, self.marking.wanted(part.role, part.retained, part.has_expiry))
        return [*own, *part.tags, *self.tags.as_tags]

    def write(self, service: str, method: str, path: str, body: Any, headers: Mapping[str, str] | None = None) -> Any:
        try:
            return self.client.request(service, method, path, body, headers=headers)
        except Retryable as error:
            if status_of(error) == 501:  # a load balancer provider that lacks a feature
                raise CloudError(str(error)) from None
            raise

    def mark(self, part: Part, resource: Resource, is_new: bool = False) -> None:
        kind = self.kinds[part.kind]
        add, remove = self._lacking(part, resource)
        if is_new and kind.service == "neutron":
            # The resource is new and has no other tags, so one request can replace the whole list.
            self.client.request("neutron", "PUT", f"{kind.path_of(resource)}/tags", {"tags": self._first_tags(part)})
            return
        # Octavia replaces the whole tag list, so each write reads it first.
        if not is_new and self.tags.change(resource) and self.is_editable(resource):
            for fresh in kind.reread([resource]):
                self.tags.write(kind, fresh)
        for fresh in kind.reread([resource]) if add or remove else ():
            capable(kind, Markable).mark(fresh, add, remove)

    def settling(self, key: Key) -> Pending:
        return Pending(self._watches[key[0]], key)

    def _watch(self, kind: str, waited: Mapping[Key, float]) -> dict[Key, Exception | None]:
        fresh = {found.id: found for found in self.kinds[kind].reread([self.own[key] for key in waited])}
        settled: dict[Key, Exception | None] = {}
        for key in waited:
            found = fresh.get(self.own[key].id)
            if found is None or found.leaving:
                settled[key] = CloudError("it was deleted while it was being made")
            elif found.state not in UNDER_WAY:
                self.own[key] = found
                settled[key] = failure_of(found)
        return settled
