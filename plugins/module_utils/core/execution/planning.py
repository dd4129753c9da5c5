"""From a survey to a plan: the refusals, what is held back, and the warnings."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from functools import partial

from ..discovery.discover import Discovery
from ..model import Outcome, Ref, Resource
from ..ownership.selection import named_by, near_names
from ..planning.decide import GOING, BlockReason, decide
from ..planning.plan import Plan, make_plan
from ..planning.release import release_reasons
from ..planning.retention import Retention, unmatched_tags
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
    decisions = decide(
        discovery.graph, discovery.cluster_resources, Retention(evidence, request), request, blocks, unlisted
    )
    in_scope = partial(_in_scope, scope, discovery)
    cluster_resources = discovery.cluster_resources
    if discovery.listing_failures:
        # The cluster's tag on a borrowed thing may be all that leads a later run to what was not listed.
        cluster_resources = replace(
            cluster_resources,
            user_provided={ref: each._replace(drop_tags=()) for ref, each in cluster_resources.user_provided.items()},
        )
    return make_plan(discovery.graph, cluster_resources, decisions, evidence.keeps, in_scope)


def _in_scope(scope: Scope | None, discovery: Discovery, resource: Resource) -> bool:
    return scope is None or scope(resource, discovery)


def losses_among(
    reach: Iterable[Ref], discovery: Discovery, plan: Plan, stays: Container[Outcome], foreign: str
) -> str:
    """What a controller would delete that must stay, causes first. `foreign` is the reason for what has no verdict."""
    losses = []
    for ref in reach:
        decision = plan.decisions.get(ref)
        if decision is None or decision.outcome in stays:
            reason = decision.reason if decision else foreign
            losses.append((bool(decision and decision.held_by), f"{discovery.graph.label(ref)} ({reason})"))
    return some([text for _, text in sorted(losses)], 8)


def opening_warnings(discovery: Discovery, request: Request, plan: Plan) -> list[str]:
    warnings = [
        caveat.text
        for caveat in discovery.ownership.evidence.caveats
        if caveat.ref is None
        or (caveat.ref in plan.decisions and plan.decisions[caveat.ref].outcome is Outcome.DELETED)
    ]
    if discovery.excused:
        warnings.append(
            f"This login may not list {some((failure.kind for failure in discovery.excused), 10)} "
            f"({discovery.excused[0].reason}). Nothing shows that the cluster has any."
        )
    namesakes = discovery.ownership.namesakes.get(discovery.cluster.marked_key, {}) if discovery.cluster else {}
    if others := [cluster for cluster in namesakes if cluster != discovery.cluster]:
        warnings.append(f"Another cluster has the same marks, and is left alone: {some(c.key for c in others)}.")
        if discovery.cluster and not request.key:
            warnings.append(
                f"To run again, set cluster_key={discovery.cluster.key}: once this cluster has gone, the name alone "
                "means the other one."
            )
    unmatched = [entry for entry, refs in named_by(request.claim_ids, discovery.graph).items() if not refs]
    if unmatched:
        warnings.append(f"claim_ids names {some(unmatched)}, which matches no resource; it may be gone already.")
    marked = [discovery.graph[ref] for ref in plan.decisions] if request.retain_tags else []
    if marked and (unused := unmatched_tags(request.retain_tags, marked)):
        warnings.append(f"retain_tags names {some(unused)}, which none of the cluster's resources has.")
    if discovery.cluster and not discovery.cluster_resources.certain and not discovery.listing_failures:
        others = [cluster for cluster in discovery.ownership.clusters.values() if cluster.key != discovery.cluster.key]
        near = near_names(request.name, others)
        hint = f" Near names: {some(near, 10)}." if near else ""
        warnings.append(f"No cluster named {request.wanted.key} was found.{hint}")
    return list(dict.fromkeys(warnings))
