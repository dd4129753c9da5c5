"""Turns decisions into ordered steps (docs/safety.md, rules 4 and 12)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from .. import marks
from ..marks import Mark
from ..model import CASCADING_LINKS, KEEPING_LINKS, LinkType, Outcome, Ref, Resource
from ..ownership.cluster_resources import ClusterResources
from ..ownership.findings import Keep
from ..resource_graph import ResourceGraph
from .decide import GOING, Decision
from .frozen import is_frozen, is_governed


class Action(Enum):
    MARK = "mark"
    SPARE = "spare"
    DETACH = "detach"
    SHIELD = "shield"
    REPAIR = "repair"
    RELEASE = "release"
    DELETE = "delete"


class StepKey(NamedTuple):
    action: Action
    ref: Ref


@dataclass(slots=True)
class Step:
    """One write to one resource. Only the planner changes its fields."""

    action: Action
    resource: Resource
    after: set[StepKey] = field(default_factory=set)
    # The deletes of controllers. This step starts when those have finished, or their grace period is over.
    soon_after: set[StepKey] = field(default_factory=set)
    # For DELETE and REPAIR: the resources that the delete also removes, and those that must first be saved from it.
    takes: tuple[Resource, ...] = ()
    spare: tuple[Ref, ...] = ()
    # For MARK: the marks to write.
    marks: tuple[Mark, ...] = ()
    # For DETACH: the resources to detach it from, and the cluster's tags to remove from it.
    detach_from: tuple[Ref, ...] = ()
    drop_tags: tuple[str, ...] = ()
    # For SHIELD: the controller to hide the resource from.
    controller: Resource | None = None
    # Text that the report adds to the reason for the resource's outcome.
    note: str = ""

    @property
    def key(self) -> StepKey:
        return StepKey(self.action, self.resource.ref)


@dataclass(frozen=True)
class Plan:
    decisions: Mapping[Ref, Decision]
    steps: Mapping[StepKey, Step]


def make_plan(
    graph: ResourceGraph,
    cluster_resources: ClusterResources,
    decisions: Mapping[Ref, Decision],
    keeps: Mapping[Ref, Keep],
    in_scope: Callable[[Resource], bool] = lambda resource: True,
) -> Plan:
    """Builds the plan. A resource outside `in_scope` still keeps what it needs, but gets no step and no entry."""
    planner = _Planner(graph, cluster_resources, decisions, in_scope)
    planner.add_removals()
    planner.add_detachments()
    planner.order()
    planner.order_cascades()
    planner.preserve_evidence(keeps)
    planner.remember_unproven()
    planner.order_cascades()  # again, because preserve_evidence may have put new steps before a delete that cascades
    planner.order_controllers()
    planner.add_shields()
    planner.add_repairs()
    reported = {
        ref: decision for ref, decision in decisions.items() if ref in planner.scope or ref in planner.removed_by
    }
    for step in planner.steps.values():
        if step.controller:  # the report shows this write even on a resource that is not the cluster's
            foreign = Decision(Outcome.RETAINED, f"a mark names {step.controller.label}", "not this cluster's")
            reported.setdefault(step.resource.ref, decisions.get(step.resource.ref, foreign))
    return Plan(reported, planner.steps)


class _Planner:
    def __init__(
        self,
        graph: ResourceGraph,
        cluster_resources: ClusterResources,
        decisions: Mapping[Ref, Decision],
        in_scope: Callable[[Resource], bool],
    ) -> None:
        self.graph = graph
        self.cluster_resources = cluster_resources
        self.decisions = decisions
        self.scope = {ref for ref in decisions if in_scope(graph[ref])}
        self.going = {ref for ref in cluster_resources.owned if decisions[ref].outcome in GOING}
        self.steps: dict[StepKey, Step] = {}
        # The step that removes each resource: its own, or the delete of a parent that cascades to it.
        self.removed_by: dict[Ref, Step] = {}
        self.followers: dict[StepKey, list[Step]] = defaultdict(list)

    def _add(self, step: Step) -> Step:
        return self.steps.setdefault(step.key, step)

    def _sequence(self, first: Step, then: Step) -> None:
        if first is not then and first.key not in then.after:
            then.after.add(first.key)
            self.followers[first.key].append(then)

    def _carriers(self, ref: Ref) -> list[Ref]:
        """The resources whose deletes cascade to this one, nearest first."""
        chain = [ref]
        while parent := next(
            (
                link.source
                for link in self.graph.links_to(chain[-1])
                if link.link_type is LinkType.TAKES and link.source in self.going and link.source not in chain
            ),
            None,
        ):
            chain.append(parent)
        return chain[1:]

    def add_removals(self) -> None:
        taken: dict[StepKey, list[Resource]] = defaultdict(list)
        for ref in self.cluster_resources.owned:
            if ref not in self.going:
                continue
            root = next((other for other in (*reversed(self._carriers(ref)), ref) if other in self.scope), None)
            if root is None or self.graph[root].incidental:
                continue
            action = Action.DELETE if self.decisions[root].outcome is Outcome.DELETED else Action.RELEASE
            step = self.removed_by[ref] = self._add(Step(action, self.graph[root]))
            if root != ref:
                taken[step.key].append(self.graph[ref])
        for step in self.steps.values():
            step.takes = tuple(taken.get(step.key, ()))
            step.spare = tuple(dict.fromkeys(ref for ref in self._savable(step) if ref not in self.removed_by))

    def _savable(self, step: Step) -> Iterator[Ref]:
        for link in self.graph.links_from(step.resource.ref):
            if link.link_type is LinkType.TAKES_UNLESS_SPARED:
                yield link.target

    def add_detachments(self) -> None:
        for ref in self.decisions:
            if ref in self.going or ref not in self.scope:
                continue
            user_provided = self.cluster_resources.user_provided.get(ref)
            parted = [*self._departing_holders(ref), *(user_provided.lets_go if user_provided else ())]
            detach_from = tuple(other for other in parted if other in self.going)
            # Keep the cluster's tags on the resource while a remaining resource of the cluster needs it.
            drop_tags = user_provided.drop_tags if user_provided and not self._kept_by_ours(ref) else ()
            if detach_from or drop_tags:
                self._add(Step(Action.DETACH, self.graph[ref], detach_from=detach_from, drop_tags=drop_tags))

    def _kept_by_ours(self, ref: Ref) -> bool:
        return any(
            link.source in self.cluster_resources.owned
            and link.source not in self.going
            and (link.link_type in KEEPING_LINKS or link.link_type is LinkType.WANTS)
            for link in self.graph.links_to(ref)
        )

    def _departing_holders(self, ref: Ref) -> list[Ref]:
        """For an address that stays, returns the resources to detach it from so that they can be deleted."""
        movable = (
            self.decisions[ref].outcome in (Outcome.RETAINED, Outcome.RELEASED)
            or ref in self.cluster_resources.user_provided
        )
        if not (self.graph[ref].releasable and movable):
            return []
        links = self.graph.links_to(ref)
        if any(link.link_type is LinkType.WANTS and self._is_retained(link.source) for link in links):
            return []
        return [link.source for link in links if link.link_type is LinkType.HOLDS]

    def _is_retained(self, ref: Ref) -> bool:
        return ref in self.cluster_resources.owned and self.decisions[ref].outcome is Outcome.RETAINED

    def _acting_on(self, ref: Ref) -> Step | None:
        return self.removed_by.get(ref) or self.steps.get(StepKey(Action.DETACH, ref))

    def order(self) -> None:
        for step in list(self.steps.values()):
            for resource in (step.resource, *step.takes):
                for link in self.graph.links_from(resource.ref):
                    then = self._acting_on(link.target)
                    if (
                        then
                        and link.link_type in (LinkType.USES, LinkType.PRECEDES)
                        and self._may_order(step, then, link.link_type)
                    ):
                        self._sequence(step, then)

    def order_cascades(self) -> None:
        for step in list(self.steps.values()):
            for ref in self._savable(step):
                if step.action is Action.DELETE and ref in self.removed_by:
                    self._order_cascade(step, self.removed_by[ref])

    @staticmethod
    def _may_order(first: Step, then: Step, link_type: LinkType) -> bool:
        if first.action is Action.DETACH and then.action is Action.DETACH:
            return False
        # An address is detached without waiting. A user-provided resource loses the cluster's tags after its users are
        # gone.
        return then.action is not Action.DETACH or link_type is LinkType.PRECEDES or not then.detach_from

    def _order_cascade(self, parent: Step, child: Step) -> None:
        """Makes the parent's delete wait for the child's earlier steps too, because it may cascade to the child."""
        for key in list(child.after):
            earlier = self.steps[key]
            if not self._leads_to(parent, earlier):
                self._sequence(earlier, parent)
        if not self._leads_to(child, parent):
            self._sequence(parent, child)

    def _leads_to(self, start: Step, end: Step) -> bool:
        seen, stack = {start.key}, [start]
        while stack:
            step = stack.pop()
            if step is end:
                return True
            for follower in self.followers.get(step.key, ()):
                if follower.key not in seen:
                    seen.add(follower.key)
                    stack.append(follower)
        return False

    def _from_on(self, starts: list[Step]) -> set[StepKey]:
        """These steps, and all that come after them."""
        seen, stack = {step.key for step in starts}, [*starts]
        while stack:
            new = [follower for follower in self.followers.get(stack.pop().key, ()) if follower.key not in seen]
            seen.update(follower.key for follower in new)
            stack += new
        return seen

    def preserve_evidence(self, keeps: Mapping[Ref, Keep]) -> None:
        """Marks a resource with its owner, or deletes it, before deleting what links it to the cluster."""
        for ref, proof in self.cluster_resources.owned.items():
            resource, own = self.graph[ref], self.removed_by.get(ref)
            if resource.incidental:
                continue
            for evidence_source in filter(None, map(self.removed_by.get, proof.via)):
                if own and (self._leads_to(own, evidence_source) or self._cascades(evidence_source, ref)):
                    continue
                if resource.markable and not is_frozen(self.graph, ref):
                    self._sequence(self._mark(resource, Mark(marks.OWNER, proof.cluster)), evidence_source)
                    continue
                # A controller deletes what can never be marked. We delete a broken resource first, or it could hang.
                left = not resource.markable and is_governed(self.graph, ref, evidence_source.resource.ref)
                if own and not left and not self._leads_to(evidence_source, own):
                    self._sequence(own, evidence_source)
        if self.removed_by:
            self._remember(keeps)

    def remember_unproven(self) -> None:
        """Writes UserProvided.remember on an unproven resource, before its link to the cluster is cut."""
        for ref, found in self.cluster_resources.user_provided.items():
            resource, parent = self.graph[ref], found.parent and self.removed_by.get(found.parent)
            is_unproven = ref in self.scope and self.decisions[ref].outcome is Outcome.UNPROVEN
            writable = resource.markable and not resource.outsider
            if (
                found.remember
                and parent
                and is_unproven
                and writable
                and found.remember not in marks.marks_of(resource)
            ):
                self._sequence(self._mark(resource, found.remember), parent)

    def _remember(self, keeps: Mapping[Ref, Keep]) -> None:
        """Copies keep marks that are stored inside the cluster onto the resources that they keep, before any delete."""
        removals = [step for step in self.steps.values() if step.action is Action.DELETE and self._after_marks(step)]
        for ref, keep in keeps.items():
            resource = self.graph[ref]
            remembered = marks.is_retained(resource)
            if keep.remember and ref in self.decisions and resource.markable and not remembered:
                step = self._mark(resource, Mark(marks.RETAIN, "true"))
                for removal in removals:
                    self._sequence(step, removal)

    @staticmethod
    def _after_marks(step: Step) -> bool:
        return all(key.action is not Action.DELETE for key in step.after)

    def _cascades(self, step: Step, ref: Ref) -> bool:
        return any(
            link.link_type in CASCADING_LINKS and link.source == step.resource.ref for link in self.graph.links_to(ref)
        )

    def _mark(self, resource: Resource, mark: Mark) -> Step:
        step = self._add(Step(Action.MARK, resource))
        if mark not in step.marks:
            step.marks += (mark,)
        if own := self._acting_on(resource.ref):
            self._sequence(step, own)
        return step

    def order_controllers(self) -> None:
        """Detaches and marks what must stay before a controller is told to delete, because it ignores keep marks."""
        for controller in [step for step in self.steps.values() if step.action is Action.DELETE]:
            links = [
                link for link in self.graph.links_from(controller.resource.ref) if link.link_type is LinkType.GOVERNS
            ]
            steps = [step for link in links if (step := self._acting_on(link.target))]
            mark_steps = [step for step in self.steps.values() if step.action is Action.MARK] if links else []
            restored = {each.ref for each in self.graph.targets(controller.resource.ref, LinkType.RESTORES)}
            for step in (*mark_steps, *(step for step in steps if step.resource.ref not in restored)):
                if step.action is not Action.DELETE and not self._leads_to(controller, step):
                    self._sequence(step, controller)
                if step.spare:
                    self._sequence(self._add(Step(Action.SPARE, step.resource, spare=step.spare)), controller)
            for step in steps:
                if not self._leads_to(step, controller):
                    step.soon_after.add(controller.key)

    def add_shields(self) -> None:
        """Hides resources from a controller that would find them by a mark and delete them."""
        for controller in [step for step in self.steps.values() if step.action is Action.DELETE]:
            for link in self.graph.links_from(controller.resource.ref):
                if link.link_type is LinkType.TAKES_UNLESS_SHIELDED:
                    self._shield(self.graph[link.target], controller, link.note)

    def _shield(self, resource: Resource, controller: Step, note: str) -> None:
        own = self._acting_on(resource.ref)
        comes_first = own is not None and self._leads_to(own, controller)
        if own and comes_first and own.action is Action.DELETE:
            return
        step = self._add(Step(Action.SHIELD, resource, controller=controller.resource, note=note))
        self._sequence(step, controller)
        if own:
            self._sequence(*((own, step) if comes_first else (step, own)))
        # A shield changes the mark that shows the owner, so write our owner mark first. A released address needs none,
        # because it gets a cluster-released mark.
        proof = self.cluster_resources.owned.get(resource.ref)
        if proof and resource.markable and not resource.frozen and not (own and own.action is Action.RELEASE):
            self._sequence(self._mark(resource, Mark(marks.OWNER, proof.cluster)), step)

    def add_repairs(self) -> None:
        """Puts a repair before each delete that needs one. A resource that stays has no delete, so gets no repair."""
        deletes = [step for step in self.steps.values() if step.action is Action.DELETE]
        early: dict[tuple[str, frozenset[StepKey]], list[Step]] = defaultdict(list)
        early_kinds = {step.resource.kind for step in deletes if step.resource.repair and step.resource.repair.early}
        later = self._from_on([step for step in deletes if step.resource.kind in early_kinds])
        for delete in deletes:
            if not (repair := delete.resource.repair):
                continue
            step = self._add(Step(Action.REPAIR, delete.resource, note=repair.action))
            step.soon_after = set(delete.soon_after)
            if repair.early:
                # It waits for what the delete waits for, because it can end evidence, such as a running VM's address.
                step.after = delete.after - later
                early[delete.resource.kind, frozenset(delete.soon_after)].append(step)
            else:
                step.after, step.takes, step.spare = set(delete.after), delete.takes, delete.spare
                self._sequence(step, delete)
        # Only deletes that wait for the same controllers are grouped, because a controller may wait for the others.
        for delete in deletes if early else ():
            for step in early.get((delete.resource.kind, frozenset(delete.soon_after)), ()):
                self._sequence(step, delete)
