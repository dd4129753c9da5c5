"""A report as plain text. A sign at the start of a line gives its colour: see plugin_utils/terminal.py."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence

from .report import NEEDS_ROLE_WARNING, Report
from .request import TEARDOWN, WORKLOADS
from .rows import Document, Row, having, rows, wholes
from .text import printable
from .wording import counted, kind_words, tally

WIDTH = 120
WIDEST_NAME = 44
SEE_ABOVE = "See 'Needs your action' above."
# For each outcome: its sign, its heading in a preview, and its heading after a run.
SECTIONS = {
    "unproven": ("?", "Will be left, as not proven to be the cluster's", "Left, as not proven to be the cluster's"),
    "retained": ("=", "Will be kept", "Kept"),
    "released": ("~", "Will be released", "Released"),
    "deleted": ("-", "Will be deleted", "Deleted"),
}


def summary_lines(report: Report, verbose: bool = False) -> list[str]:
    return report_lines(report.as_dict(), verbose)


def report_lines(report: Document, verbose: bool = False) -> list[str]:
    """`verbose` unfolds every resource, with its id and evidence."""
    lines = [*wrapped(f"{subject(report)}{place(report)}"), *wrapped(state(report))]
    lines += cause_lines(report["causes"])
    if verbose:
        lines += _unfolded("!", "Blocked or failed", having(report["resources"], "failed", "blocked"))
        for failure in report["not_checked"]:
            lines += wrapped(f"Not checked: {failure['kind']} ({failure['provider']}): {failure['reason']}")
    lines += resource_lines(report["resources"], report["check_mode"], verbose)
    of_roles = [warning for warning in report["warnings"] if warning.startswith(NEEDS_ROLE_WARNING)]
    lines += warning_lines([warning for warning in all_warnings(report) if warning not in of_roles])
    return lines + _next_step_lines(report.get("next_steps", ())) + _needs_role_lines(report, of_roles)


def _needs_role_lines(report: Document, warnings: Sequence[str]) -> list[str]:
    """These come last, because Ansible's recap will show no failure."""
    lines = ["", *wrapped(needs_role_sentence(report))] if report.get("needs_role") else []
    for warning in warnings:
        for position, text in enumerate(warning.split("`")):
            # Every second piece is a command. It is not wrapped, so that it can be copied.
            start = "    " if position else "  ! "
            lines += [printable(f"      {text}")] if position % 2 else wrapped(text.lstrip(", "), start)
    return lines


def needs_role_sentence(report: Document) -> str:
    return f"NOT CHECKED, because this login lacks a role: {', '.join(report['needs_role'])}."


def _next_step_lines(steps: Sequence[Document]) -> list[str]:
    lines = ["", "Next steps"] if steps else []
    for step in steps:
        lines += wrapped(step["message"], "  * ")
        lines += [printable(f"    {step['command']}")] if step["command"] else []
    return lines


def all_warnings(report: Document) -> list[str]:
    skipped = ", ".join(report["skipped_kinds"])
    return [*report["warnings"], *([f"Not examined, as skip_kinds asks: {skipped}."] if skipped else [])]


def subject(report: Document) -> str:
    cluster = report["cluster"]
    if not cluster["name"]:
        return "Selected resources"
    name = "/".join(filter(None, (cluster.get("namespace"), cluster["name"])))
    return f"Cluster {cluster.get('key') or name + (cluster.get('id', '') and '@' + cluster['id'])}"


def place(report: Document) -> str:
    """The installer and each provider's place, to follow the subject."""
    logins = report.get("run", {}).get("logins", {})
    places = []
    for provider, found in report["places"].items():
        login = logins.get(provider, {})
        named = {**found, "project": login.get("project_name") or found.get("project")}
        parts = (f"{part} {named[part]}" for part in ("region", "project", "datacenter") if named.get(part))
        places.append(", ".join([login.get("cloud") or found.get("endpoint") or provider, *parts]))
    installer = f" ({report['installer']})" if report.get("installer") else ""
    return installer + (f" on {'; '.join(places)}" if places else "")


def state(report: Document) -> str:
    operation = report.get("operation", TEARDOWN)
    if report["check_mode"]:
        text = "Preview: nothing was changed." + ("" if report["complete"] else " The run would be INCOMPLETE.")
    elif report["complete"] and report.get("needs_role"):
        text = f"The {operation} has ended, but may have left something."
    elif report["complete"]:
        text = f"The {operation} is complete."
    else:
        text = f"The {operation} {'was INTERRUPTED' if report['interrupted'] else 'is INCOMPLETE'}."
    if report.get("teardown_scope") == WORKLOADS:
        text += " It covers only what the running cluster made for itself."
    if report.get("needs_role"):
        return f"{text} {needs_role_sentence(report)}"
    if report["resources"] or not report["complete"]:
        return text
    return f"{text} {'Nothing was found.' if report['providers'] else 'The cloud was not looked at.'}"


def what_is_left(report: Report) -> str:
    """Why the run is incomplete and what to do, for a reader who does not see the summary."""
    parts = [_incomplete(report), *(f"{cause.message} {cause.action}" for cause in report.causes[:3])]
    rest = len(report.causes) - 3
    return printable(" ".join([*parts, *[f"The report has {counted(rest, 'more cause')}."] * (rest > 0)]))


def where_to_look(report: Report) -> str:
    """The failure's message after the summary has been printed. It does not repeat the causes."""
    return printable(f"{_incomplete(report)} {SEE_ABOVE}")


def _incomplete(report: Report) -> str:
    what = f"cluster {report.cluster.key}" if report.cluster.name else "the selected resources"
    return f"The {report.operation} of {what} {'would be' if report.check_mode else 'is'} incomplete."


def blocks_sentence(cause: Document) -> str:
    if not cause["blocks"]:
        return ""
    verb = "This holds back" if cause["resource"] is None else "It blocks"
    return f"{verb} {tally(blocked['kind'] for blocked in cause['blocks'])}."


def cause_lines(causes: Sequence[Document]) -> list[str]:
    lines = [line for cause in causes for line in _cause(cause)]
    return ["", f"Needs your action ({len(causes)})", *lines] if causes else []


def _cause(cause: Document) -> list[str]:
    advice = f"{blocks_sentence(cause)} {cause['action']}".strip()
    # A command is not wrapped, so that it can be copied.
    rest = [printable(f"    {advice}")] if cause["command"] else wrapped(advice, "    ")
    return [*wrapped(cause["message"], "  ! "), *rest]


def warning_lines(warnings: Sequence[str]) -> list[str]:
    lines = [line for warning in warnings for line in wrapped(warning, "  * ")]
    return ["", f"Warnings ({len(warnings)})", *lines] if warnings else []


def resource_lines(resources: Sequence[Document], preview: bool, verbose: bool = False) -> list[str]:
    lines: list[str] = []
    for outcome, (sign, planned, done) in SECTIONS.items():
        found, heading = having(resources, outcome), planned if preview else done
        if verbose:
            lines += _unfolded(sign, heading, found)
        elif found:
            lines += ["", f"{heading} ({len(found)})"]
            if outcome == "deleted" and not preview:
                # The progress lines have named each resource already.
                lines += wrapped(tally(resource["kind"] for resource in found), f"  {sign} ")
                found = [resource for resource in found if resource["reason"] or resource["holds_data"]]
            lines += table_lines(sign, rows(found, resources), outcome)
    return lines


def table_lines(sign: str, table: Sequence[Row], outcome: str = "") -> Iterator[str]:
    def names(row: Row) -> str:
        with_ids = outcome == "unproven"  # for claim_ids
        return ", ".join(_name_and_id(each) if with_ids else each["name"] for each in row.resources)

    title_width = max((len(row.title) for row in table), default=0)
    name_width = max((len(names(row)) for row in table if row.remark and len(names(row)) <= WIDEST_NAME), default=0)
    for row in table:
        start, name = printable(f"  {sign} {row.title:<{title_width}}  "), printable(names(row))
        remark = "; ".join(filter(None, ("HOLDS DATA" if row.holds_data and outcome == "deleted" else "", row.remark)))
        lines = wrapped(name, start)
        last = f"{lines[-1]:<{len(start) + name_width}}  "
        if len(last) + min(len(remark), WIDEST_NAME) <= WIDTH:
            yield from (*lines[:-1], *wrapped(remark, last))
        else:
            yield from (*lines, *(wrapped(remark, " " * (len(start) + 2)) if remark else ()))


def _unfolded(sign: str, heading: str, resources: Sequence[Document]) -> Iterator[str]:
    if resources:
        yield from ("", f"{heading} ({len(resources)})")
    for whole, parts in wholes(resources):
        for resource in (whole, *parts):
            indent = "  " if resource is whole else "    "
            data = " HOLDS DATA" if resource["holds_data"] else ""
            yield printable(f"{indent}{sign} {kind_words(resource['kind'])} {_name_and_id(resource)}{data}")
            for field in ("evidence", "reason"):
                yield from [printable(f"{indent}    {field}: {resource[field]}")] if resource[field] else []


def _name_and_id(resource: Document) -> str:
    return str(resource["name"] if resource["name"] == resource["id"] else f"{resource['name']} ({resource['id']})")


def wrapped(text: str, start: str = "") -> list[str]:
    """Never breaks a name or an id, or parts a count from its noun."""
    lines = textwrap.wrap(
        re.sub(r"(?<![^ ])([0-9]+) ", "\\1\0", printable(text.strip())),
        WIDTH,
        initial_indent=start,
        subsequent_indent=" " * max(len(start), 2),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines] or [start.rstrip()]
