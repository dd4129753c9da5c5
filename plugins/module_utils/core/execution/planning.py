"""Turns a Discovery into a Plan, and finds the resources that an approved plan does not cover."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from functools import partial

from .. import marks
from ..discovery.capabilities import FindsObstacles
from ..discovery.discover import Discovery
from ..model import Outcome, Ref, Resource
from ..planning.decide import GOING, BlockReason, decide
from ..planning.frozen import evidence_to_keep
from ..planning.plan import Action, Plan, Step, StepKey, make_plan
from ..planning.release import release_reasons
from ..planning.retention import Retention
from ..request import Request
from ..text import some

Scope = Callable[[Resource, Discovery], bool]
# What an approved plan allows for each resource: DELETED or RELEASED.
Approval = Mapping[Ref, Outcome]


def unapproved(discovery: Discovery, request: Request, approval: Approval) -> dict[Ref, BlockReason]:
    released = release_reasons(discovery.cluster_resources.owned, Retention(discovery.ownership.evidence, request))

    def approved(resource: Resource) -> bool:
        allowed = GOING if resource.ref in released else (Outcome.DELETED,)
        return resource.incidental or approval.get(resource.ref) in allowed

    block = BlockReason("not approved: the approved plan does not list it")
    return {ref: block for ref in discovery.cluster_resources.owned if not approved(discovery.graph[ref])}


def plan_teardown(
    discovery: Discovery, request: Request, blocks: Mapping[Ref, BlockReason], scope: Scope | None = None
) -> Plan:
    evidence = discovery.ownership.evidence
    unlisted = discovery.unlisted(request.skip_kinds)
    graph, cluster_resources, retention = discovery.graph, discovery.cluster_resources, Retention(evidence, request)
    for kind in discovery.kinds.values():
        if isinstance(kind, FindsObstacles):
            blocks = {**kind.obstacles(discovery), **blocks}
    decisions = decide(graph, cluster_resources, retention, request, blocks, unlisted)
    while kept := evidence_to_keep(graph, cluster_resources, decisions):
        blocks = {**kept, **blocks}
        decisions = decide(graph, cluster_resources, retention, request, blocks, unlisted)
    in_scope = partial(_in_scope, scope, discovery)
    if discovery.listing_failures:
        # Keep the cluster's tags on user-provided resources. A later run may need them to find what was not listed.
        cluster_resources = replace(
            cluster_resources,
            user_provided={ref: each._replace(drop_tags=()) for ref, each in cluster_resources.user_provided.items()},
        )
    plan = make_plan(graph, cluster_resources, decisions, evidence.keeps, in_scope)
    return _with_node_disks_marked(plan, evidence.disks_shown_by)


def _with_node_disks_marked(plan: Plan, nodes_by_disk: Mapping[Ref, Ref]) -> Plan:
    """Once its server is gone, a boot disk would look like data to the next run (docs/safety.md, rule 12)."""
    steps = dict(plan.steps)
    for disk, node in nodes_by_disk.items():
        own, servers = (steps.get(StepKey(Action.DELETE, ref)) for ref in (disk, node))
        if not (own and servers) or own.resource.frozen or marks.NODE_DISK in marks.values(own.resource, marks.ROLE):
            continue
        step = steps.setdefault(StepKey(Action.MARK, disk), Step(Action.MARK, own.resource))
        step.marks += (marks.Mark(marks.ROLE, marks.NODE_DISK),)
        servers.after.add(step.key)
    return replace(plan, steps=steps)


def _in_scope(scope: Scope | None, discovery: Discovery, resource: Resource) -> bool:
    return scope is None or scope(resource, discovery)


def losses_among(
    reach: Iterable[Ref], discovery: Discovery, plan: Plan, stays: Container[Outcome], foreign: str
) -> str:
    """Names the resources in `reach` that a controller would delete although they must stay.

    Resources that stay for their own reason come before those that another one needs. `foreign` is the reason to show
    for a resource that is not in the plan.
    """
    losses = []
    for ref in reach:
        decision = plan.decisions.get(ref)
        if decision is None or decision.outcome in stays:
            reason = decision.reason if decision else foreign
            losses.append((bool(decision and decision.held_by), f"{discovery.graph.label(ref)} ({reason})"))
    return some([text for _, text in sorted(losses)], 8)
