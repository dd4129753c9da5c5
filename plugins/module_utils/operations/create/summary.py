"""The outcome of create as plain text, in the form of a teardown's plan, and as a diff."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from ...core.model import Outcome
from ...core.rows import Row, natural
from ...core.summary import cause_lines, resource_lines, table_lines, warning_lines, wrapped
from ...core.text import printable
from ...core.wording import counted, kind_words
from ...domain.create.backend import PlannedChange
from .run import CreateOutcome
from .scale_down import MACHINES

# For each action: its sign, its heading in a preview, and its heading after a run.
_SECTIONS = {"create": ("+", "Will be created", "Created"), "update": ("~", "Will be changed", "Changed")}


def summary_lines(outcome: CreateOutcome, verbose: bool = False) -> list[str]:
    """`verbose` unfolds the parts, and adds the ids and evidence of what is removed."""
    lines = [*wrapped(f"Cluster {outcome.spec.key}{outcome.place}"), _state(outcome)]
    lines += cause_lines([cause.as_dict() for cause in outcome.causes])
    for action, (sign, planned, done) in _SECTIONS.items():
        if found := [change for change in outcome.changes if change.action == action]:
            lines += ["", f"{planned if outcome.check_mode else done} ({len(found)})"]
            lines += table_lines(sign, _rows(found, fold=not verbose))
    lines += resource_lines([entry.as_dict() for entry in outcome.removal], outcome.check_mode, verbose)
    if outcome.undrained:
        heading = "before_remove_tasks would run for" if outcome.check_mode else "Waiting for before_remove_tasks"
        lines += ["", *wrapped(printable(f"{heading}: {', '.join(host.name for host in outcome.undrained)}"))]
    lines += warning_lines([*dict.fromkeys(outcome.warnings)])
    address = outcome.cluster.api_address
    facts = {
        "API address": address and f"{address}, port {outcome.spec.api_port}",
        "Inventory": outcome.inventory_path,
        "SSH key": outcome.cluster.details.get("ssh_private_key_file"),
    }
    ending = [printable(f"{name}: {value}") for name, value in facts.items() if value]
    return [*lines, "", *ending] if ending else lines


def _state(outcome: CreateOutcome) -> str:
    if outcome.causes:
        return "The cluster is INCOMPLETE."
    if outcome.undrained and not outcome.check_mode:
        return f"The cluster still has {counted(len(outcome.undrained), 'node')} to remove."
    if not outcome.changed:
        return "The cluster is up to date. Nothing was changed."
    return "Preview: nothing was changed." if outcome.check_mode else "The cluster is complete."


def _rows(changes: Sequence[PlannedChange], fold: bool) -> list[Row]:
    """Resources that get the same values share a row, as the nodes of a group do. Nodes come first."""
    keys = {change.key for change in changes} if fold else set()
    parts: dict[Hashable, list[str]] = defaultdict(list)
    for part in sorted((change for change in changes if change.part_of in keys), key=lambda change: change.kind):
        noun = kind_words(part.kind) if part.kind.endswith("s") else counted(1, part.kind)  # as in "members"
        parts[part.part_of].append(noun + (f" ({part.description})" if part.description else ""))
    alike: dict[tuple[str, str, str], list[dict[str, str]]] = defaultdict(list)
    for change in sorted(changes, key=lambda c: (c.kind not in MACHINES, c.kind, natural(c.name))):
        if change.part_of not in keys:
            alike[change.kind, change.description, ", ".join(parts[change.key])].append({"name": change.name})
    rows = []
    for (kind, description, its_parts), found in alike.items():
        with_parts = its_parts and f"{'each ' * (len(found) > 1)}with {its_parts}"
        rows.append(Row(kind, found, "", "; ".join(filter(None, (description, with_parts))), holds_data=False))
    return rows


def as_diff(outcome: CreateOutcome) -> dict[str, str]:
    """One line for each resource that comes or goes, and one on each side for a value that changes."""
    before, after = [], []
    for change in outcome.changes:
        if change.detail or not change.updates:
            after.append(": ".join(filter(None, (change.label, change.detail))))
        before += [f"{change.label}: {each.field} {each.before}" for each in change.updates if each.before]
        after += [f"{change.label}: {each.field} {each.after}" for each in change.updates if each.after]
    for entry in outcome.removal:
        name = f"{kind_words(entry.kind)} {entry.name}"
        if entry.outcome is Outcome.DELETED:
            before.append(name)
        elif entry.outcome is Outcome.RELEASED or entry.detached_from:
            before.append(f"{name}: attached to {entry.detached_from}" if entry.detached_from else name)
            after.append(f"{name}: {'released' if entry.outcome is Outcome.RELEASED else 'detached'}")
    return {
        side: "".join(f"{printable(line)}\n" for line in lines)
        for side, lines in (("before", before), ("after", after))
    }
