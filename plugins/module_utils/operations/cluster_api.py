"""The parts of a teardown that come before Cluster API's controllers, for a Cluster that someone else deletes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..core import marks
from ..core.cluster import Cluster
from ..core.discovery.discover import Discovery
from ..core.discovery.provider import Context
from ..core.model import Outcome, Ref
from ..core.planning.decide import Decision
from ..core.planning.plan import Action, Plan, Step, StepKey
from ..core.report import Report
from ..domain.capi import hooks, names
from ..domain.capi.footprint import Footprint, addresses, footprints
from ..domain.capi.namesakes import NamesakeRecord
from ..domain.capi.stage import Stage
from ..domain.openstack import kinds as openstack
from ..providers.kubernetes.kinds.governance import within_reach
from ..providers.kubernetes.kinds.same_names import taken_by_name
from .teardown import tear_down

Progress = Callable[[str], None]


def save_from_controllers(context: Context, progress: Progress = lambda line: None, **narrowing: Any) -> Report:
    """Prepares a running Cluster for `kubectl delete`. What its controllers would still delete is `blocked`."""
    context = at_stage(context, Stage.SAVE)
    return tear_down(context, progress=progress, narrow=_saving, protection_stops=False, **narrowing)


def before_controllers(context: Context, progress: Progress = lambda line: None, **narrowing: Any) -> Report:
    """Does all that a teardown does before it deletes the Cluster. Once this is complete, our hook may let go."""
    context = at_stage(context, Stage.BEFORE_CONTROLLERS)
    return tear_down(context, progress=progress, narrow=_before_controllers, **narrowing)


def at_stage(context: Context, stage: Stage) -> Context:
    return replace(context, request=replace(context.request, settings=context.request.settings.replacing(stage)))


def _before_controllers(discovery: Discovery, plan: Plan) -> Plan:
    footprint = _footprint(discovery, plan)
    if not footprint:
        return Plan({}, {})
    cluster = footprint.cluster.ref
    if StepKey(Action.DELETE, cluster) not in plan.steps:
        stuck = {ref: each for ref, each in plan.decisions.items() if each.outcome in (Outcome.BLOCKED, Outcome.FAILED)}
        return Plan({**stuck, cluster: plan.decisions[cluster]._replace(outcome=Outcome.BLOCKED)}, {})
    steps = _unless_written(_earlier_steps(plan, cluster)) | _pins(footprint, discovery, plan)
    return Plan(_decisions(steps, plan), steps)


def _saving(discovery: Discovery, plan: Plan) -> Plan:
    footprint = _footprint(discovery, plan)
    if not footprint:
        return Plan({}, {})
    earlier = _earlier_steps(plan, footprint.cluster.ref)
    steps = {key: step for key, step in earlier.items() if _is_harmless(step)}
    steps = _unless_written(steps) | _pins(footprint, discovery, plan)
    unsaved = {
        ref: Decision(Outcome.BLOCKED, plan.decisions[ref].evidence, reason)
        for ref, reason in _unsaved(footprint, discovery, plan, earlier)
    }
    for other in taken_by_name(footprint, discovery):
        reason = "it is another cluster's, but deleting this Cluster would delete it by its name"
        unsaved[other.ref] = Decision(Outcome.BLOCKED, "it has the name that CAPO gives this cluster's", reason)
    return Plan(_decisions(steps, plan) | unsaved, steps)


def _is_harmless(step: Step) -> bool:
    """Nova can let a volume outlive its server while it stays attached. vSphere has to detach the disk."""
    return step.action is Action.MARK or (step.action is Action.SPARE and step.resource.kind == openstack.SERVER)


def _footprint(discovery: Discovery, plan: Plan) -> Footprint | None:
    return next((each for each in footprints(discovery.graph) if each.cluster.ref in plan.decisions), None)


def _earlier_steps(plan: Plan, cluster: Ref) -> dict[StepKey, Step]:
    """Every step that the Cluster's delete waits for."""
    delete = plan.steps.get(StepKey(Action.DELETE, cluster))
    found: dict[StepKey, Step] = {}
    stack = list(delete.after) if delete else []
    while stack:
        if (key := stack.pop()) not in found:
            found[key] = replace(plan.steps[key], soon_after=set())
            stack += found[key].after
    return found


def _unless_written(steps: dict[StepKey, Step]) -> dict[StepKey, Step]:
    """Leaves out marks that are there already. A plan repeats them for as long as their evidence has not gone."""

    def is_written(step: Step) -> bool:
        owners = {Cluster.from_key(value).key for value in marks.values(step.resource, marks.OWNER)}
        return all(mark.key == marks.OWNER and owners & marks.spellings(mark.value) for mark in step.marks)

    needed = {key: step for key, step in steps.items() if not (step.marks and is_written(step))}
    return {key: replace(step, after=step.after & needed.keys()) for key, step in needed.items()}


def _pins(footprint: Footprint, discovery: Discovery, plan: Plan) -> dict[StepKey, Step]:
    """Steps for the writes that a whole teardown makes as part of the Cluster's delete."""
    cluster, by_address, steps = footprint.cluster, addresses(discovery.graph), []
    for pin in footprint.pins:
        decision = plan.decisions.get(by_address[pin.address])
        if decision and decision.outcome is not Outcome.DELETED:
            note = f"written into spec.{pin.path} of {pin.infrastructure.name}"
            steps.append(Step(Action.SHIELD, discovery.graph[by_address[pin.address]], controller=cluster, note=note))
    if NamesakeRecord.still_to_write(discovery):
        steps.append(
            Step(Action.SHIELD, cluster, controller=cluster, note="told apart from its namesake in a ConfigMap")
        )
    return {step.key: step for step in steps}


def _decisions(steps: dict[StepKey, Step], plan: Plan) -> dict[Ref, Decision]:
    """The report lists what stays for a reason of its own, and what these steps touch."""
    found = {ref: each for ref, each in plan.decisions.items() if each.outcome is Outcome.RETAINED and not each.held_by}
    for step in steps.values():
        ref = step.resource.ref
        if ref in plan.decisions and ref not in found:
            evidence = plan.decisions[ref].evidence
            found[ref] = Decision(Outcome.RETAINED, evidence, "it stays until the Cluster's controllers have started")
    for step in steps.values():
        if step.action in (Action.DELETE, Action.RELEASE):
            found.update({each.ref: plan.decisions[each.ref] for each in (step.resource, *step.takes)})
    return found


def _unsaved(
    footprint: Footprint, discovery: Discovery, plan: Plan, earlier: dict[StepKey, Step]
) -> Iterator[tuple[Ref, str]]:
    graph, cluster = discovery.graph, footprint.cluster
    spared = [ref for step in earlier.values() if not _is_harmless(step) for ref in step.spare]
    named = [each.ref for each in graph.of_kind(openstack.VOLUME) if each.name in footprint.volume_names]
    for ref in (*within_reach(footprint, graph, under_way=False), *footprint.exposed, *spared, *named):
        decision = plan.decisions.get(ref)
        if decision and decision.outcome in (Outcome.RETAINED, Outcome.RELEASED) and not decision.held_by:
            advice = "rename it" if ref in named else "take it out of the cluster first, or use delete_cluster.yml"
            yield ref, f"it must stay ({decision.reason}), but deleting the Cluster would delete it; {advice}"
    protected = any(marks.is_protected(graph[ref]) for ref in discovery.cluster_resources.certain)
    decision = plan.decisions[cluster.ref]
    if decision.outcome is not Outcome.DELETED:
        reason = decision.reason
    else:
        reason = f"marked {marks.PROTECTED}" if protected else ""
    if reason and not hooks.may_call_extension(cluster):
        no_hook = (
            f"only a ClusterClass's cluster has a hook, and finalizer {names.TEARDOWN_FINALIZER} does not stop them"
        )
        yield cluster.ref, f"it must stay ({reason}), but its controllers would delete it when told to: {no_hook}"
