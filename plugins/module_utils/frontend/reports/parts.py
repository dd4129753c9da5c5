"""The HTML parts that the cluster report and the fleet report share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...core.summary import all_warnings
from ...core.wording import kind_words
from .markup import Markup, folded, tag

Document = Mapping[str, Any]
# Further items under "Needs your action" are collapsed.
MOST_TASKS = 8
# How a preview words an outcome.
PLANNED = {"deleted": "to delete", "released": "to release", "retained": "to retain"}


def words(kind: str) -> str:
    return kind_words(kind)


def chip(tone: str, text: str = "") -> Markup:
    return tag(f"span.chip.{tone}", text or tone)


def header(tone: str, subject: str, verdict: str, explanation: str, facts: Markup) -> Markup:
    return tag(f"header.{tone}", tag("h1", f"{subject}: ", tag("b", verdict)), tag("p", explanation), facts)


def counts(numbers: Iterable[tuple[str, str, int]]) -> Markup:
    """A row of counters. Each is given as its CSS class, its label and its number."""
    return tag(
        "div.counts", (tag(f"div.count.{tone if n else 'none'}", tag("b", n), text) for tone, text, n in numbers)
    )


def task(tone: str, label: str, what: object, advice: str = "") -> Markup:
    return tag("li", chip(tone, label), what, tag("p.advice", advice.strip()) if advice else None)


def listing_failure_tasks(document: Document) -> Iterator[Markup]:
    for failure in document["not_checked"]:
        where = ", ".join(filter(None, (failure["provider"], failure.get("project"))))
        what = [tag("b", words(failure["kind"])), f" ({where}): {failure['reason']}"]
        yield task("failed", "not checked", what, "Run again when it can be listed, or name it in skip_kinds.")


def warnings(document: Document) -> list[Markup]:
    texts = [tag("li", text) for text in all_warnings(document)]
    return [tag("h2.warning", "Warnings"), tag("ul.card", texts)] if texts else []


def needs_your_action(tasks: Sequence[Markup]) -> list[Markup]:
    if not tasks:
        return []
    first, rest = tasks[:MOST_TASKS], tasks[MOST_TASKS:]
    more = [folded(f"{len(rest)} more", tag("ul.card", rest))] if rest else []
    return [tag("h2.blocked", "Needs your action"), tag("ul.card", first), *more]
