"""Turns the outcome of create into the module's return values, diff and summary."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ...core.entry import Entry
from ...core.model import Outcome
from ...core.summary import resource_lines
from ...core.text import printable, some
from ..result import OperationResult
from .run import CreateOutcome


def as_result(outcome: CreateOutcome) -> OperationResult:
    failure = f"The cluster is not complete: {some(outcome.failures)}. Run again to finish it, or delete the cluster."
    return OperationResult(
        outcome.changed,
        _values(outcome),
        diff=as_diff(outcome),
        warnings=[*dict.fromkeys(outcome.warnings)],
        failure=printable(failure) if outcome.failures else "",
    )


def _values(outcome: CreateOutcome) -> dict[str, Any]:
    cluster = outcome.cluster
    return {
        "changes": [
            {"action": change.action, "kind": change.kind, "name": change.name, "detail": change.detail}
            for change in outcome.changes
        ],
        "removed": [entry.as_dict() for entry in outcome.removal],
        "cluster": {
            **cluster.details,
            "name": outcome.spec.name,
            "api_address": cluster.api_address,
            "api_internal_address": cluster.api_internal_address,
            "api_port": outcome.spec.api_port,
            "nodes": [asdict(host) for host in cluster.hosts],
        },
        "inventory_hosts": outcome.hosts,
        "inventory_path": outcome.inventory_path,
        "summary": [printable(line) for line in _summary(outcome)],
    }


def as_diff(outcome: CreateOutcome) -> dict[str, str]:
    return {
        "before": "".join(printable(line) + "\n" for line in _gone(outcome)),
        "after": "".join(printable(f"{change.label} {change.detail}".strip()) + "\n" for change in outcome.changes),
    }


def _going(outcome: CreateOutcome) -> list[Entry]:
    return [entry for entry in outcome.removal if entry.outcome in (Outcome.DELETED, Outcome.RELEASED)]


def _gone(outcome: CreateOutcome) -> list[str]:
    return [f"{entry.kind.replace('_', ' ')} {entry.name}" for entry in _going(outcome)]


def _summary(outcome: CreateOutcome) -> list[str]:
    made = sum(change.action == "create" for change in outcome.changes)
    counts = (made, len(outcome.changes) - made, len(_gone(outcome)))
    wording = "would create {}, update {}, remove {}" if outcome.check_mode else "{} created, {} updated, {} removed"
    lines = [f"Cluster {outcome.spec.key}: {wording.format(*counts)}."]
    if outcome.check_mode:
        lines += [f"{c.action} {c.label}" + (f" ({c.detail})" if c.detail else "") for c in outcome.changes]
    if outcome.cluster.api_address:
        lines.append(f"API address: {outcome.cluster.api_address}, port {outcome.spec.api_port}")
    if outcome.inventory_path:
        lines.append(f"Inventory: {outcome.inventory_path}")
    if key_file := outcome.cluster.details.get("ssh_private_key_file"):
        lines.append(f"SSH key: {key_file}")
    return lines + resource_lines([entry.as_dict() for entry in _going(outcome)], outcome.check_mode)
