"""Marks the workloads' resources whose only link to the cluster the installer is about to delete (rule 12)."""

from __future__ import annotations

from dataclasses import replace

from ...core import marks
from ...core.discovery.discover import Discovery
from ...core.planning.decide import GOING
from ...core.planning.frozen import is_frozen
from ...core.planning.plan import Action, Plan, Step, StepKey

_NOTE = f"gets the mark {marks.OWNER}, so that it is still found when the nodes are gone"


def with_owner_marks(discovery: Discovery, plan: Plan) -> Plan:
    """For example, a volume under the default name `kubernetes` is the cluster's only while it is attached."""
    if discovery.listing_failures:
        return plan
    graph, owned, steps = discovery.graph, discovery.cluster_resources.owned, dict(plan.steps)
    detaches = [step for step in plan.steps.values() if step.action is Action.DETACH]
    for ref, proof in owned.items():
        resource, stays = graph[ref], plan.decisions[ref].outcome not in GOING
        letting_go = [step for step in detaches if ref in step.detach_from and step.resource.ref not in owned]
        letting_go = [step for step in letting_go if not step.resource.releasable]
        is_at_risk = any(source not in owned for source in proof.via) and (stays or letting_go)
        if not is_at_risk or not resource.markable or resource.incidental or is_frozen(graph, ref):
            continue
        step = steps.setdefault(StepKey(Action.MARK, ref), Step(Action.MARK, resource))
        step.marks = tuple(dict.fromkeys((*step.marks, marks.Mark(marks.OWNER, proof.cluster))))
        step.note = _NOTE if stays else ""
        for later in letting_go:
            later.after.add(step.key)
    return replace(plan, steps=steps)
