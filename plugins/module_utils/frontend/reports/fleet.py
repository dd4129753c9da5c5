"""The HTML report of cluster_info and cluster_reap."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.wording import counted
from .account_page import account_sections, leftover_tasks, quota_tasks
from .account_text import CONCERNS, account_sentence, age_of, gives_back_words, with_work_left
from .cluster import cause_tasks, cluster_details
from .facts import facts
from .fleet_text import headline
from .markup import Markup, folded, page, tag
from .parts import Document, chip, counts, header, listing_failure_tasks, needs_your_action, task, warnings, words
from .sorting import SCRIPT, number, sortable_table

_HOLDINGS = ("servers", "cores", "addresses", "gigabytes")


def fleet_page(report: Document) -> str:
    verdict, explanation = headline(report)
    tone = "bad" if not report["complete"] else "preview" if report.get("preview") else "done"
    clusters, has_account = report["clusters"], "account" in report
    reaped = [cluster for cluster in clusters if cluster.get("report")]
    lost = [each for cluster in reaped for each in cause_tasks(cluster["report"], only="lost")]
    urgent = [*lost, *listing_failure_tasks(report), *(quota_tasks(report) if has_account else ())]
    rest = leftover_tasks(report) if has_account else _unattributed_tasks(report)
    if has_account:
        explanation += f" {account_sentence(report)}"
    return page(
        f"Fleet: {verdict}",
        header(tone, "Fleet", verdict, explanation, facts(report)),
        counts((name, name, total) for name, total in report["summary"].items()),
        needs_your_action([*urgent, *_tasks(report), *rest]),
        warnings(report),
        [tag("h2", "Clusters"), _table(report)] if clusters else None,
        account_sections(report) if has_account else None,
        tag("h2", "Each teardown") if reaped else None,
        (folded([chip(each["action"]), each["key"]], cluster_details(each["report"])) for each in reaped),
        script=SCRIPT,
    )


def _tasks(report: Document) -> Iterator[Markup]:
    for cluster in with_work_left(report):
        name, action = tag("b", cluster["key"]), cluster.get("action")
        if action in ("incomplete", "refused"):
            yield task(action, action, [name, f": {cluster['reason']}"])
        elif action is None and cluster["state"] in CONCERNS:
            held = ", ".join(counted(total, kind) for kind, total in cluster["kinds"].items())
            yield task(cluster["state"], cluster["state"], [name, f": {held}"], CONCERNS[cluster["state"]])


def _unattributed_tasks(report: Document) -> Iterator[Markup]:
    for resource in report["unattributed"]:
        what = [tag("b", f"{words(resource['kind'])} {resource['name']}"), f": {resource['evidence']}"]
        yield task("unproven", "no cluster", what, f"No mark shows which cluster owns it. Its id is {resource['id']}")


def _table(report: Document) -> Markup:
    reaping, has_account = "preview" in report, "account" in report
    headings = ["Cluster", "Maker", "State", "Age", "Expires", *map(str.capitalize, _HOLDINGS)]
    rows = (
        [
            [cluster["key"], tag("small", cluster["project"])],
            cluster["maker"],
            [chip(cluster["state"]), tag("small", cluster.get("may_run_unseen"))],
            number(cluster["age_seconds"], age_of(cluster)),
            cluster["expires_at"] or "",
            *(number(cluster["holds"][name]) for name in _HOLDINGS),
            *([[chip(cluster["action"]), tag("small", cluster["reason"])]] if reaping else []),
            *([[gives_back_words(cluster), tag("small", cluster["gives_back_note"])]] if has_account else []),
        ]
        for cluster in report["clusters"]
    )
    last = ["Reaper"] * reaping + ["A teardown would give back"] * has_account
    return sortable_table([*headings, *last], rows, choices=("Maker", "State"))
