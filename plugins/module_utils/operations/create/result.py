"""Turns the outcome of create into the module's result."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ...core.model import Outcome
from ...core.summary import SEE_ABOVE, cause_lines
from ...core.text import printable
from ...core.wording import label, sentence
from ...domain.create.spec import CONTROL_PLANE
from ..result import OperationResult
from .run import CreateOutcome
from .scale_down import CannotShrink
from .summary import as_diff, summary_lines


def as_result(outcome: CreateOutcome) -> OperationResult:
    incomplete = f"Cluster {outcome.spec.key} is incomplete."
    failure = " ".join([incomplete, *(f"{cause.message} {cause.action}" for cause in outcome.causes[:3])])
    staying = [entry for entry in outcome.removal if entry.outcome in (Outcome.RETAINED, Outcome.UNPROVEN)]
    warnings = [*outcome.warnings, *(sentence(f"{label(*entry.holder)} stays: {entry.reason}") for entry in staying)]
    return OperationResult(
        outcome.changed,
        _values(outcome),
        diff=as_diff(outcome),
        warnings=[*dict.fromkeys(warnings)],
        failure=printable(failure) if outcome.causes else "",
        verbose_summary=summary_lines(outcome, verbose=True),
        failure_after_summary=printable(f"{incomplete} {SEE_ABOVE}"),
    )


def refused_result(refusal: CannotShrink) -> OperationResult:
    causes = [cause.as_dict() for cause in refusal.causes]
    return OperationResult(
        False,
        {"causes": causes, "summary": [f"{refusal.headline} Nothing was changed.", *cause_lines(causes)]},
        failure=str(refusal),
        failure_after_summary=f"{refusal.headline} {SEE_ABOVE}",
    )


def _values(outcome: CreateOutcome) -> dict[str, Any]:
    cluster = outcome.cluster
    return {
        "changes": [
            {"action": change.action, "kind": change.kind, "name": change.name, "detail": change.description}
            for change in outcome.changes
        ],
        "causes": [cause.as_dict() for cause in outcome.causes],
        "removed": [entry.as_dict() for entry in outcome.removal],
        "pending_removals": [
            {**asdict(host), "control_plane": host.group == CONTROL_PLANE}
            for host in ([] if outcome.check_mode else outcome.undrained)
        ],
        "cluster": {
            **cluster.details,
            "name": outcome.spec.name,
            "api_address": cluster.api_address,
            "api_internal_address": cluster.api_internal_address,
            "api_port": outcome.spec.api_port,
            "pending_addresses": list(cluster.pending_addresses),
            "nodes": [asdict(host) for host in cluster.hosts],
        },
        "inventory_hosts": outcome.hosts,
        "inventory_path": outcome.inventory_path,
        "summary": summary_lines(outcome),
    }
