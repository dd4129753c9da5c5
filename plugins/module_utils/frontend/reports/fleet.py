"""The HTML report of cluster_info and cluster_reap."""

from __future__ import annotations

from collections.abc import Iterator

from .cluster import cause_tasks, cluster_details
from .facts import facts
from .fleet_text import age_of, headline
from .markup import Markup, folded, page, table, tag
from .parts import Document, chip, counts, header, listing_failure_tasks, needs_your_action, task, warnings, words

_HOLDINGS = ("servers", "cores", "addresses", "gigabytes")
_CONCERNS = {
    "remnant": "It has no nodes left. Delete it with delete_cluster.yml, or mark what should stay.",
    "expired": "reap_clusters.yml would delete it.",
}


def fleet_page(report: Document) -> str:
    verdict, explanation = headline(report)
    tone = "bad" if not report["complete"] else "preview" if report.get("preview") else "done"
    clusters = report["clusters"]
    reaped = [cluster for cluster in clusters if cluster.get("report")]
    lost = [each for cluster in reaped for each in cause_tasks(cluster["report"], only="lost")]
    return page(
        f"Fleet: {verdict}",
        header(tone, "Fleet", verdict, explanation, facts(report)),
        counts((name, name, number) for name, number in report["summary"].items()),
        needs_your_action([*lost, *listing_failure_tasks(report), *_tasks(report)]),
        warnings(report),
        [tag("h2", "Clusters"), tag("div.card", _table(report))] if clusters else None,
        tag("h2", "Each teardown") if reaped else None,
        (folded([chip(each["action"]), each["key"]], cluster_details(each["report"])) for each in reaped),
    )


def _tasks(report: Document) -> Iterator[Markup]:
    for cluster in report["clusters"]:
        name, action = tag("b", cluster["key"]), cluster.get("action")
        if action in ("incomplete", "refused"):
            yield task(action, action, [name, f": {cluster['reason']}"])
        elif action is None and cluster["state"] in _CONCERNS:
            held = ", ".join(f"{number} {words(kind)}" for kind, number in cluster["kinds"].items())
            yield task(cluster["state"], cluster["state"], [name, f": {held}"], _CONCERNS[cluster["state"]])
    for resource in report["unattributed"]:
        what = [tag("b", f"{words(resource['kind'])} {resource['name']}"), f": {resource['evidence']}"]
        yield task("unproven", "no cluster", what, f"No mark shows which cluster owns it. Its id is {resource['id']}")


def _table(report: Document) -> Markup:
    reaping = "preview" in report
    headings = ["Cluster", "Maker", "State", "Age", "Expires", *map(str.capitalize, _HOLDINGS), *["Reaper"] * reaping]
    rows = (
        [
            [cluster["key"], tag("small", cluster["project"])],
            cluster["maker"],
            chip(cluster["state"]),
            age_of(cluster),
            cluster["expires_at"] or "",
            *(cluster["holds"][name] for name in _HOLDINGS),
            *([[chip(cluster["action"]), tag("small", cluster["reason"])]] if reaping else []),
        ]
        for cluster in report["clusters"]
    )
    return table(headings, rows)
