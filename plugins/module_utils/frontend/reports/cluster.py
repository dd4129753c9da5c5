"""The HTML report of one cluster's preview or teardown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...core.text import some
from .blockers import key_of, picture
from .fleet_text import why_stopped
from .markup import Markup, folded, page, table, tag
from .parts import Document, chip, counts, header, listing_failure_tasks, needs_a_person, task, warning_tasks, words

_ORDER = ("failed", "blocked", "unproven", "retained", "released", "deleted")
_PLANNED = {"deleted": "to delete", "released": "to release", "retained": "to retain"}
_ADVICE = {
    "failed": "Deal with the cause and run again.",
    "blocked": "Deal with the cause and run again; what it holds goes then too.",
    "unproven": "If it is this cluster's, put its id in claim_ids.",
}
# A table with more rows than this is split into one collapsed table for each kind.
MOST_ROWS = 30


def cluster_page(report: Document, plan: Document | None = None) -> str:
    cluster = report["cluster"]
    name = "/".join(filter(None, (cluster.get("namespace"), cluster["name"])))
    name += f" ({cluster['id']})" if cluster.get("id") else ""
    subject = f"Cluster {name}" if name else "Selected resources"
    tone, verdict, explanation = _verdict(report)
    if plan:
        explanation += f" Its plan can be approved until {plan['expires_at']}."
    return page(
        f"{subject}: {verdict}",
        header(tone, subject, verdict, explanation, report),
        counts((outcome, _label(report, outcome), number) for outcome, number in report["summary"].items()),
        cluster_details(report),
    )


def cluster_details(report: Document) -> list[Markup]:
    tasks = [
        *lost_tasks(report),
        *listing_failure_tasks(report),
        *_resource_tasks(report["resources"]),
        *warning_tasks(report),
    ]
    groups = [*_by_outcome(report)]
    heading = [tag("h2", "Resources")] if groups else []
    return [*needs_a_person(tasks), *picture(report["resources"]), *heading, *groups]


def _verdict(report: Document) -> tuple[str, str, str]:
    if lost := [resource for resource in report["resources"] if _is_lost(resource)]:
        names = some(f"{words(resource['kind'])} {resource['name']}" for resource in lost)
        return "bad", "a retained resource has gone", f"This was to stay, and is no longer there: {names}."
    if stopped := why_stopped(report):
        return "bad", *stopped
    if report["check_mode"] and report["complete"]:
        return "preview", "preview", "Nothing was changed. This is what a run would do."
    if report["check_mode"]:
        return "bad", "preview, would be incomplete", "Nothing was changed. A run would leave what is named below."
    if not report["complete"]:
        return "bad", "incomplete", "All that could safely go is gone. The rest is named below."
    if not report["providers"]:
        return "preview", "not looked at", "The status record says that nothing was ever made, and no login worked."
    if not report["resources"]:
        return "good", "nothing found", "No resource carries this cluster's marks."
    return "good", "complete", "All that had to go was listed again, and is gone."


def _label(report: Document, outcome: str) -> str:
    return _PLANNED.get(outcome, outcome) if report["check_mode"] else outcome


def _resource_tasks(resources: Sequence[Document]) -> Iterator[Markup]:
    """Lists root causes only. A resource that just waits for another blocked one needs no action of its own."""
    stuck = {key_of(resource) for resource in resources if resource["outcome"] in ("failed", "blocked")}
    waiting = {key_of(r) for r in resources if r["held_by"] and all(key_of(h) in stuck for h in r["held_by"])}
    for outcome, advice in _ADVICE.items():
        for resource in resources:
            is_cause = key_of(resource) not in waiting or stuck <= waiting
            if resource["outcome"] == outcome and is_cause and not _is_lost(resource):
                yield _resource_task(resource, outcome, advice)


def _is_lost(resource: Document) -> bool:
    return bool(resource.get("lost"))


def lost_tasks(report: Document) -> list[Markup]:
    advice = "Find out what deleted it, and restore it if you can."
    return [_resource_task(resource, "gone", advice) for resource in report["resources"] if _is_lost(resource)]


def _resource_task(resource: Document, label: str, advice: str) -> Markup:
    what = [tag("b", f"{words(resource['kind'])} {resource['name']}"), f": {resource['reason']}"]
    return task(resource["outcome"], label, what, f"{advice} Id: {resource['id']}")


def _by_outcome(report: Document) -> Iterator[Markup]:
    for outcome in _ORDER:
        resources = [resource for resource in report["resources"] if resource["outcome"] == outcome]
        by_kind = defaultdict(list)
        for resource in resources:
            by_kind[resource["kind"]].append(resource)
        if len(resources) > MOST_ROWS:
            content = [folded(f"{words(kind)} ({len(found)})", _table(found)) for kind, found in by_kind.items()]
        else:
            content = [_table(resources)]
        if resources:
            yield folded([chip(outcome, _label(report, outcome)), len(resources)], content, shown=True)


def _table(resources: Sequence[Document]) -> Markup:
    rows = (
        (
            [words(resource["kind"]), tag("small", resource["provider"])],
            [resource["name"], tag("small", tag("code", resource["id"])) if resource["id"] != resource["name"] else ""],
            resource["evidence"],
            resource["reason"],
        )
        for resource in resources
    )
    return table(("Kind", "Name", "Evidence", "Reason"), rows, "resources")
