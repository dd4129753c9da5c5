"""From a survey to a plan: the refusals, what is held back, and the warnings."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from functools import partial

from ..discovery.discover import Survey
from ..memory import collector_paused
from ..model import Outcome, Ref, Resource
from ..ownership.selection import named_by, near_names
from ..planning.decide import GOING, Hold, decide
from ..planning.plan import Plan, make_plan
from ..planning.release import release_reasons
from ..planning.retention import Retention, unmatched_tags
from ..request import Request
from ..text import some

Scope = Callable[[Resource, Survey], bool]
# What an approved plan allows for each resource: DELETED or RELEASED.
Approval = Mapping[Ref, Outcome]


def approval_holds(survey: Survey, request: Request, approval: Approval) -> dict[Ref, Hold]:
    released = release_reasons(survey.belongings.owned, Retention(survey.ownership.evidence, request))

    def approved(resource: Resource) -> bool:
        allowed = GOING if resource.ref in released else (Outcome.DELETED,)
        return resource.incidental or approval.get(resource.ref) in allowed

    hold = Hold("not approved: the approved plan does not list it")
    return {ref: hold for ref in survey.belongings.owned if not approved(survey.inventory[ref])}


@collector_paused()
def judge(survey: Survey, request: Request, holds: Mapping[Ref, Hold], scope: Scope | None = None) -> Plan:
    evidence = survey.ownership.evidence
    unlisted = survey.unlisted(request.skip_kinds)
    verdicts = decide(survey.inventory, survey.belongings, Retention(evidence, request), request, holds, unlisted)
    in_scope = partial(_in_scope, scope, survey)
    belongings = survey.belongings
    if survey.gaps:
        # The cluster's tag on a borrowed thing may be all that leads a later run to what was not listed.
        belongings = replace(
            belongings, supplied={ref: each._replace(drop_tags=()) for ref, each in belongings.supplied.items()}
        )
    return make_plan(survey.inventory, belongings, verdicts, evidence.keeps, in_scope)


def _in_scope(scope: Scope | None, survey: Survey, resource: Resource) -> bool:
    return scope is None or scope(resource, survey)


def losses_among(reach: Iterable[Ref], survey: Survey, plan: Plan, stays: Container[Outcome], foreign: str) -> str:
    """What a controller would delete that must stay, causes first. `foreign` is the reason for what has no verdict."""
    losses = []
    for ref in reach:
        verdict = plan.verdicts.get(ref)
        if verdict is None or verdict.outcome in stays:
            reason = verdict.reason if verdict else foreign
            losses.append((bool(verdict and verdict.held_by), f"{survey.inventory.label(ref)} ({reason})"))
    return some([text for _, text in sorted(losses)], 8)


def opening_warnings(survey: Survey, request: Request, plan: Plan) -> list[str]:
    warnings = [
        caveat.text
        for caveat in survey.ownership.evidence.caveats
        if caveat.ref is None or (caveat.ref in plan.verdicts and plan.verdicts[caveat.ref].outcome is Outcome.DELETED)
    ]
    if survey.excused:
        warnings.append(
            f"This login may not list {some((gap.kind for gap in survey.excused), 10)} ({survey.excused[0].reason}). "
            "Nothing shows that the cluster has any."
        )
    namesakes = survey.ownership.namesakes.get(survey.cluster.marked_key, {}) if survey.cluster else {}
    if others := [cluster for cluster in namesakes if cluster != survey.cluster]:
        warnings.append(f"Another cluster has the same marks, and is left alone: {some(c.key for c in others)}.")
        if survey.cluster and not request.key:
            warnings.append(
                f"To run again, set cluster_key={survey.cluster.key}: once this cluster has gone, the name alone "
                "means the other one."
            )
    unmatched = [entry for entry, refs in named_by(request.claim_ids, survey.inventory).items() if not refs]
    if unmatched:
        warnings.append(f"claim_ids names {some(unmatched)}, which matches no resource; it may be gone already.")
    marked = [survey.inventory[ref] for ref in plan.verdicts] if request.retain_tags else []
    if marked and (unused := unmatched_tags(request.retain_tags, marked)):
        warnings.append(f"retain_tags names {some(unused)}, which none of the cluster's resources has.")
    if survey.cluster and not survey.belongings.certain and not survey.gaps:
        others = [cluster for cluster in survey.ownership.clusters.values() if cluster.key != survey.cluster.key]
        near = near_names(request.name, others)
        hint = f" Near names: {some(near, 10)}." if near else ""
        warnings.append(f"No cluster named {request.wanted.key} was found.{hint}")
    return list(dict.fromkeys(warnings))
