"""The HTML report of one cluster's preview or teardown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...core.request import PURGE
from ...core.rows import Row, having, rows
from ...core.summary import SECTIONS, blocks_sentence, needs_role_sentence, subject
from ...core.text import some
from ...core.wording import counted, tally
from .blockers import picture
from .facts import facts
from .fleet_text import why_stopped
from .markup import Markup, folded, page, table, tag
from .parts import PLANNED, Document, chip, header, needs_your_action, task, warnings, words

_ORDER = ("failed", "blocked", "unproven", "retained", "released", "deleted")
# A table of evidence with more rows than this is split into one for each kind.
MOST_ROWS = 30


def cluster_page(report: Document, plan: Document | None = None) -> str:
    """A report of release 1.0.0 has no `run`, `causes`, `part_of` or `holds_data`. Its page goes without them."""
    tone, verdict, explanation = _verdict(report)
    verdict = f"purge, {verdict}" if report.get("operation") == PURGE else verdict
    return page(
        f"{subject(report)}: {verdict}",
        header(tone, subject(report), verdict, explanation, facts(report, plan)),
        _outcomes(report),
        _signature(plan) if plan else None,
        _reasons(report),
    )


def cluster_details(report: Document) -> list[object]:
    return [_outcomes(report), _reasons(report)]


def _verdict(report: Document) -> tuple[str, str, str]:
    if lost := [resource for resource in report["resources"] if resource.get("lost")]:
        names = some(f"{words(resource['kind'])} {resource['name']}" for resource in lost)
        return "bad", "a retained resource has gone", f"This was to stay, and is no longer there: {names}."
    if stopped := why_stopped(report):
        return "bad", *stopped
    if report["complete"] and report.get("needs_role"):
        verdict = "preview, not all checked" if report["check_mode"] else "not all checked"
        return "bad", verdict, f"{needs_role_sentence(report)} The warnings say how to finish."
    if report["check_mode"] and report["complete"]:
        return "preview", "preview", "Nothing was changed. This is what a run would do."
    if report["check_mode"]:
        return "bad", "preview, would be incomplete", "Nothing was changed. A run would leave part of the cluster."
    if not report["complete"]:
        return "bad", "incomplete", "Everything that could be deleted safely was deleted. The rest is listed below."
    if not report["providers"]:
        return "preview", "not looked at", "The status record says that nothing was ever made, and no login worked."
    if not report["resources"]:
        return "done", "nothing found", "No resource carries this cluster's marks."
    return "done", "complete", "A final listing confirmed that everything to be deleted is gone."


def _outcomes(report: Document) -> list[object]:
    """An approver reads first what will be destroyed. After a run, what needs action comes first."""
    first = [_destroyed(report), needs_your_action(cause_tasks(report))]
    staying = (_section(report, outcome) for outcome in ("released", "retained", "unproven"))
    return [first if report["check_mode"] else first[::-1], *staying, warnings(report), _next_steps(report)]


def _next_steps(report: Document) -> list[Markup]:
    steps = [
        tag("li", step["message"], tag("p.advice", tag("code", step["command"])) if step["command"] else None)
        for step in report.get("next_steps", ())
    ]
    return [tag("h2", "Next steps"), tag("ul.card", steps)] if steps else []


def cause_tasks(report: Document, only: str = "") -> list[Markup]:
    return [
        task(cause["type"], words(cause["type"]), cause["message"], f"{blocks_sentence(cause)} {cause['action']}")
        for cause in report.get("causes", ())
        if only in ("", cause["type"])
    ]


def _destroyed(report: Document) -> list[Markup]:
    going = having(report["resources"], "deleted")
    if not going:
        return []
    title = "Will be destroyed" if report["check_mode"] else "Destroyed"
    if data := [resource["kind"] for resource in going if resource.get("holds_data")]:
        note = tag("p.alarm", f"This includes data that cannot be recovered: {tally(data)}.")
    elif all("holds_data" in resource for resource in going):
        note = tag("p.faint", "No persistent volume, snapshot or share is among them. A node's own disks go with it.")
    else:
        note = Markup()
    return [tag("h2.deleted", f"{title}: {counted(len(going), 'resource')}"), note, _rows(report, going, "deleted")]


def _section(report: Document, outcome: str) -> list[Markup]:
    found, (_, planned, done) = having(report["resources"], outcome), SECTIONS[outcome]
    heading = f"{planned if report['check_mode'] else done}: {counted(len(found), 'resource')}"
    return [tag(f"h2.{outcome}", heading), _rows(report, found, outcome)] if found else []


def _rows(report: Document, resources: Sequence[Document], outcome: str) -> Markup:
    def cells(row: Row) -> Iterator[Markup]:
        data = chip("deleted", "data") if row.holds_data and outcome == "deleted" else None
        last = row.resources[-1]
        names = ([tag("span", each["name"], "" if each is last else ","), " "] for each in row.resources)
        yield from (tag("td", data, row.title), tag("td", names), tag("td.faint", row.remark))

    body = tag("tbody", (tag("tr", cells(row)) for row in rows(resources, report["resources"])))
    return tag(f"div.panel.{outcome}", tag("table.rows", body))


def _signature(plan: Document) -> Markup:
    return tag(
        "section.signature",
        tag("h2", "Approval"),
        tag("p", "I approve the plan with the checksum ", tag("code", plan["checksum"]), "."),
        tag("div", (tag("span", field) for field in ("Name", "Date", "Signature"))),
    )


def _reasons(report: Document) -> list[Markup]:
    groups = [*_by_outcome(report)]
    return [
        *picture(report["resources"]),
        *([tag("h2", "Every resource, with its evidence")] if groups else []),
        *groups,
    ]


def _by_outcome(report: Document) -> Iterator[Markup]:
    for outcome in _ORDER:
        resources = having(report["resources"], outcome)
        by_kind = defaultdict(list)
        for resource in resources:
            by_kind[resource["kind"]].append(resource)
        if len(resources) > MOST_ROWS:
            content = [folded(f"{words(kind)} ({len(found)})", _table(found)) for kind, found in by_kind.items()]
        else:
            content = [_table(resources)]
        if resources:
            title = PLANNED.get(outcome, outcome) if report["check_mode"] else outcome
            # A report without causes explains a blocked resource only here.
            unexplained = outcome in ("failed", "blocked") and "causes" not in report
            yield folded([chip(outcome, title), len(resources)], content, shown=unexplained)


def _table(resources: Sequence[Document]) -> Markup:
    cells = (
        (
            [words(resource["kind"]), tag("small", resource["provider"])],
            [resource["name"], tag("small", tag("code", resource["id"])) if resource["id"] != resource["name"] else ""],
            resource["evidence"],
            resource["reason"],
        )
        for resource in resources
    )
    return table(("Kind", "Name", "Evidence", "Reason"), cells, "resources")
