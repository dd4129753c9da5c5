"""A report as CSV, with one row for each resource. A spreadsheet reads every cell as text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator

from ...core.text import printable
from .account_text import age_of
from .fleet_text import why_stopped
from .parts import PLANNED, Document

_LISTING = (
    *("project", "provider", "kind", "name", "id", "status", "cluster", "why", "reason"),
    *("created_at", "age", "size", "advice", "command"),
)
_TEARDOWN = ("cluster", "provider", "kind", "name", "id", "outcome", "reason", "evidence", "holds_data", "held_by")

# These start with a digit, but no spreadsheet converts them. A German Excel does read 192.168.100.200 as a number.
_KEPT_AS_IT_IS = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?!\d+(\.\d{3}){3}$)\d{1,3}(\.\d{1,3}){3}"
    r"|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"
    r"|\d+ (GB|(second|minute|hour|day)s?)"
)
# These start with a letter, and still become a truth value or a date, as `mar-1` does. It covers Europe's main locales.
_CONVERTED = re.compile(
    r"(true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|waar|onwaar) *"
    r"|(jan|ene|gen|f[eé][bv]|m[aä]r|mr[tz]|a[pvb]r|ma[yig]|mei|ju[nli]|giu|lug|aug|ao[uû]|ago|se[pt]|o[ckut]t|nov"
    r"|d[eéi][cz])[^\W\d]{0,7}[\s./,-]*\d[\d\s./,:-]*",
    re.IGNORECASE,
)
# Where a semicolon separates cells, Excel starts a new cell there even inside these quotes.
_AFTER_SEMICOLON = re.compile(r""";(?=[\s"]*[=+@-])""")


def report_csv(report: Document) -> str:
    """It starts with a byte-order mark, without which Excel does not read it as UTF-8."""
    is_listing = "clusters" in report and "preview" not in report
    columns, text = _LISTING if is_listing else _TEARDOWN, io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    rows = _listed(report) if is_listing else _reaped(report) if "clusters" in report else _entries(report)
    for row in (*_gaps(report), *rows):
        writer.writerow(as_text(row.get(column) or "") for column in columns)
    return "\ufeff" + text.getvalue()


def as_text(value: str) -> str:
    """Puts an apostrophe before whatever a spreadsheet could take for a formula, a number, a date or a truth value."""
    text = _AFTER_SEMICOLON.sub(";'", printable(value))
    is_safe = not text or _KEPT_AS_IT_IS.fullmatch(text) or (text[0].isalpha() and not _CONVERTED.fullmatch(text))
    return text if is_safe else f"'{text}"


def _gaps(report: Document) -> Iterator[Document]:
    """Without these rows, a refused or incomplete run would look like a project with fewer resources."""
    if stopped := why_stopped(report):
        yield {"kind": "run", "status": stopped[0], "outcome": stopped[0], "reason": stopped[1]}
    for failure in report["not_checked"]:
        yield {**failure, "status": "not checked", "outcome": "not checked"}
    for kind in report.get("needs_role", ()):
        yield {"kind": kind, "outcome": "not checked", "reason": "this login lacks a role in the project"}


def _listed(report: Document) -> Iterator[Document]:
    for row in report.get("account", {}).get("resources", ()):
        yield {**row, "age": age_of(row), "size": "" if row["gigabytes"] is None else f"{row['gigabytes']} GB"}


def _reaped(report: Document) -> Iterator[Document]:
    for cluster in report["clusters"]:
        key = {"cluster": cluster["key"]}
        if teardown := cluster["report"]:
            yield from ({**row, **key} for row in (*_gaps(teardown), *_entries(teardown)))
        else:
            yield {
                **key,
                "kind": "cluster",
                "name": cluster["name"],
                "outcome": cluster["action"],
                "reason": cluster["reason"],
            }


def _entries(report: Document) -> Iterator[Document]:
    cluster = report["cluster"]
    name = cluster.get("key") or "/".join(filter(None, (cluster.get("namespace"), cluster["name"])))
    for entry in report["resources"]:
        yield {
            **entry,
            "cluster": name,
            "outcome": PLANNED.get(entry["outcome"], entry["outcome"]) if report["check_mode"] else entry["outcome"],
            "holds_data": "yes" if entry.get("holds_data") else "no",
            "held_by": ", ".join(f"{holder['kind']} {holder['name'] or holder['id']}" for holder in entry["held_by"]),
        }
