"""The project's account on the HTML page of cluster_info."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.wording import sentence, tally
from .account_text import (
    NEARLY_FULL,
    SHARES,
    STATUS_WORDS,
    age_of,
    command_title,
    fullness,
    grouped,
    has_several_projects,
    having_status,
    limit_words,
    quota_concerns,
    total_words,
)
from .markup import Markup, tag
from .parts import Document, chip, task, words
from .sorting import number, sortable_table


def quota_tasks(report: Document) -> list[Markup]:
    return [task("failed", "quota", *concern) for concern in quota_concerns(report)]


def leftover_tasks(report: Document) -> Iterator[Markup]:
    several = has_several_projects(report)
    for rows in grouped(having_status(report, "leftover"), lambda row: (row["project_id"], row["cluster"])):
        origin = (rows[0]["cluster"] or "An unknown cluster") + f" in project {rows[0]['project']}" * several
        advice = dict.fromkeys(row["advice"] for row in rows if row["advice"] and row["why"] != "needed")
        commands = sorted({row["command"] for row in rows} - {""}, key=len)
        yield tag(
            "li",
            [chip("leftover"), tag("b", origin), f": {tally(row['kind'] for row in rows)}"],
            (tag("p.advice", text) for text in advice),
            (tag("p", tag("small", command_title(command)), tag("code.command", command)) for command in commands),
        )
    if idle := having_status(report, "idle"):
        advice_for_idle = "No cluster owns these, and no playbook deletes them."
        yield task("idle", "idle", tally(row["kind"] for row in idle), advice_for_idle)


def account_sections(report: Document) -> list[object]:
    account, several = report["account"], has_several_projects(report)
    quotas = [quota for quota in account["quotas"] if quota["used"] != 0]
    project = ["Project"] * several
    totals = ["Total", *project, "Provider", "Used", "Limit", "Full", "In clusters", "Left over", "Idle", "Other use"]
    columns = ["Name", "Kind", "Status", *project, "Cluster", "Age", "GB", "Why"]
    quota_rows = (_quota_cells(quota, several) for quota in quotas)
    rows = (_resource_cells(row, several) for row in account["resources"])
    return [
        [tag("h2", "Totals and quotas"), sortable_table(totals, quota_rows, project)] if quotas else None,
        [tag("h2", "Every resource"), sortable_table(columns, rows, ("Kind", "Status", "Project", "Cluster"))]
        if account["resources"]
        else None,
    ]


def _quota_cells(quota: Document, several: bool) -> list[object]:
    share, limit = fullness(quota), quota["limit"]
    full = number(None, "")
    if share is not None:
        gauge = tag("meter", value=f"{share:.2f}", high=str(NEARLY_FULL), optimum="0")
        full = number(round(share * 100), [gauge, f"{share:.0%}"])
    return [
        total_words(quota["name"]),
        *[quota["project"]] * several,
        quota["provider"],
        number(quota["used"]),
        number(None if limit is None or limit < 0 else limit, limit_words(quota)),
        full,
        *(number(quota[status]) for status in SHARES),
    ]


def _resource_cells(row: Document, several: bool) -> list[object]:
    return [
        [row["name"], tag("small", tag("code", row["id"])) if row["id"] != row["name"] else None],
        tag("span.whole", words(row["kind"])),
        chip(row["status"], STATUS_WORDS[row["status"]]),
        *[row["project"]] * several,
        row["cluster"],
        number(row["age_seconds"], age_of(row)),
        number(row["gigabytes"], "" if row["gigabytes"] is None else None),
        [row["reason"] and sentence(row["reason"]), tag("small", row["advice"]) if row["advice"] else None],
    ]
