"""The HTML parts that the cluster report and the fleet report share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from .markup import Markup, folded, tag

Document = Mapping[str, Any]
# Further items under "Needs a person" are collapsed.
MOST_TASKS = 8


def words(kind: str) -> str:
    return kind.replace("_", " ")


def chip(tone: str, text: str = "") -> Markup:
    return tag(f"span.chip.{tone}", text or tone)


def header(tone: str, subject: str, verdict: str, explanation: str, document: Document) -> Markup:
    places = (
        tag("small", f"{provider}: ", ", ".join(f"{words(part)} {text}" for part, text in place.items() if text))
        for provider, place in document["places"].items()
    )
    return tag(f"header.{tone}", tag("h1", f"{subject}: ", tag("b", verdict)), tag("p", explanation), places)


def counts(numbers: Iterable[tuple[str, str, int]]) -> Markup:
    """A row of counters. Each is given as its CSS class, its label and its number."""
    return tag(
        "div.counts", (tag(f"div.count.{tone if n else 'none'}", tag("b", n), text) for tone, text, n in numbers)
    )


def task(tone: str, label: str, what: object, advice: str = "") -> Markup:
    return tag("li", chip(tone, label), what, tag("small", advice) if advice else None)


def listing_failure_tasks(document: Document) -> Iterator[Markup]:
    for failure in document["not_checked"]:
        where = ", ".join(filter(None, (failure["provider"], failure.get("project"))))
        what = [tag("b", words(failure["kind"])), f" ({where}): {failure['reason']}"]
        yield task("failed", "not checked", what, "Run again when it can be listed, or name it in skip_kinds.")


def warning_tasks(document: Document) -> Iterator[Markup]:
    yield from (task("warning", "warning", warning) for warning in document["warnings"])
    if skipped := document["skipped_kinds"]:
        yield task("warning", "skipped", f"Not examined, as skip_kinds asks: {', '.join(skipped)}")


def needs_a_person(tasks: Sequence[Markup]) -> list[Markup]:
    if not tasks:
        return []
    first, rest = tasks[:MOST_TASKS], tasks[MOST_TASKS:]
    more = [folded(f"{len(rest)} more", tag("ul.card", rest))] if rest else []
    return [tag("h2", "Needs a person"), tag("ul.card", first), *more]
