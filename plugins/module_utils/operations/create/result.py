"""An outcome as the module's result."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ...core.model import Outcome as Fate
from ...core.text import printable, some
from ..result import OperationResult
from .run import Outcome


def as_result(outcome: Outcome) -> OperationResult:
    failure = f"The cluster is not complete: {some(outcome.failures)}. Run again to finish it, or delete the cluster."
    return OperationResult(
        outcome.changed,
        _values(outcome),
        diff=as_diff(outcome),
        warnings=[*dict.fromkeys(outcome.warnings)],
        failure=printable(failure) if outcome.failures else "",
    )


def _values(outcome: Outcome) -> dict[str, Any]:
    built = outcome.built
    return {
        "changes": [
            {"action": change.action, "kind": change.kind, "name": change.name, "detail": change.detail}
            for change in outcome.changes
        ],
        "removed": [entry.as_dict() for entry in outcome.removal],
        "cluster": {
            **built.details,
            "name": outcome.spec.name,
            "api_address": built.api_address,
            "api_internal_address": built.api_internal_address,
            "api_port": outcome.spec.api_port,
            "nodes": [asdict(host) for host in built.hosts],
        },
        "inventory_hosts": outcome.hosts,
        "inventory_path": outcome.inventory_path,
        "summary": [printable(line) for line in _summary(outcome)],
    }


def as_diff(outcome: Outcome) -> dict[str, str]:
    return {
        "before": "".join(printable(line) + "\n" for line in _gone(outcome)),
        "after": "".join(printable(f"{change.label} {change.detail}".strip()) + "\n" for change in outcome.changes),
    }


def _gone(outcome: Outcome) -> list[str]:
    gone = [entry for entry in outcome.removal if entry.outcome in (Fate.DELETED, Fate.RELEASED)]
    return [f"{entry.kind.replace('_', ' ')} {entry.name}" for entry in gone]


def _summary(outcome: Outcome) -> list[str]:
    made = sum(change.action == "create" for change in outcome.changes)
    counts = (made, len(outcome.changes) - made, len(_gone(outcome)))
    wording = "would create {}, update {}, remove {}" if outcome.check_mode else "{} created, {} updated, {} removed"
    lines = [f"Cluster {outcome.spec.key}: {wording.format(*counts)}."]
    if outcome.check_mode:
        lines += [f"{c.action} {c.label}" + (f" ({c.detail})" if c.detail else "") for c in outcome.changes]
    lines += [f"remove{'' if outcome.check_mode else 'd'} {name}" for name in _gone(outcome)]
    if outcome.built.api_address:
        lines.append(f"API address: {outcome.built.api_address}, port {outcome.spec.api_port}")
    if outcome.inventory_path:
        lines.append(f"Inventory: {outcome.inventory_path}")
    if key_file := outcome.built.details.get("ssh_private_key_file"):
        lines.append(f"SSH key: {key_file}")
    return lines
