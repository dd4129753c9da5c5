"""Writes a report as HTML if its path ends in .html or .htm, as CSV if it ends in .csv, and otherwise as JSON."""

from __future__ import annotations

from ...core.file_output import write_json, write_text
from ...core.files import path_of
from .cluster import cluster_page
from .fleet import fleet_page
from .parts import Document
from .spreadsheet import report_csv


def save_report(path: object, report: Document, plan: Document | None = None) -> None:
    suffix = path_of(path).suffix.lower()
    if suffix == ".csv":
        write_text(path, report_csv(report))
    elif suffix not in (".html", ".htm"):
        write_json(path, report)
    elif "clusters" in report:
        write_text(path, fleet_page(report))
    else:
        write_text(path, cluster_page(report, plan))
