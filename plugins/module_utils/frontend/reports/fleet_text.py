"""A fleet's report in plain text."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.summary import report_lines, warning_lines, wrapped
from ...core.text import printable, some
from .account_text import (
    CONCERNS,
    account_sentence,
    age_of,
    aligned,
    attention_lines,
    gives_back_lines,
    idle_lines,
    leftover_lines,
    not_checked,
    quota_lines,
)
from .parts import Document


def why_stopped(report: Document) -> tuple[str, str] | None:
    """For a run that did not finish: "refused" or "interrupted", and an explanation. Otherwise None."""
    if report.get("refused"):
        return "refused", report["refused"]
    if report.get("interrupted"):
        done = "This shows what it had done." if report.get("changed") else "It had changed nothing."
        return "interrupted", f"The run was stopped, or has not ended yet. {done} Run it again to finish."
    return None


def headline(report: Document) -> tuple[str, str]:
    """A short status, such as "preview" or "3 clusters", and an explanation."""
    if stopped := why_stopped(report):
        return stopped
    total = len(report["clusters"])
    found = f"{total} cluster{'' if total == 1 else 's'}"
    counts = ", ".join(f"{number} {name}" for name, number in report["summary"].items() if number)
    counts = f"{counts}." if counts else "No resource carries a cluster's marks."
    if "preview" not in report:
        return (found if report["complete"] else f"{found}, but the listing is incomplete"), counts
    if report["preview"]:
        verdict = "preview" if report["complete"] else "preview, would be incomplete"
        return verdict, f"{counts} Nothing was changed: only reap=true deletes, and not in check mode."
    if report["complete"] and any((cluster.get("report") or {}).get("needs_role") for cluster in report["clusters"]):
        return "not all checked", f"{counts} This login lacks a role for some kinds; each cluster's report names them."
    return ("complete" if report["complete"] else "incomplete"), counts


def fleet_lines(report: Document, verbose: bool = False) -> list[str]:
    lines = ["Fleet: {}. {}".format(*headline(report))]
    lines += _reaping_lines(report, verbose) if "preview" in report else _listing_lines(report, verbose)
    lines += warning_lines(report["warnings"])
    return [printable(line) for line in lines]


def _listing_lines(report: Document, verbose: bool) -> list[str]:
    """What needs attention comes first."""
    headings = ("CLUSTER", "PROJECT", "MAKER", "STATE", "AGE", "SERVERS", "CORES", "ADDRESSES", "GB", "EXPIRES")
    clusters = sorted(report["clusters"], key=lambda cluster: cluster["state"] not in CONCERNS)
    table = ["", *aligned([headings, *map(_listing_row, clusters)])] if clusters else []
    if "account" not in report:
        return [*table, *_gaps(report)]
    return [
        account_sentence(report),
        *attention_lines(report, verbose),
        *leftover_lines(report, verbose),
        *idle_lines(report, verbose),
        *table,
        *(line for cluster in clusters for line in _no_nodes(cluster)),
        *gives_back_lines(report, verbose),
        *quota_lines(report, verbose),
    ]


def _no_nodes(cluster: Document) -> list[str]:
    reason = cluster["may_run_unseen"]
    return wrapped(f"No node of {cluster['key']} was found, but it is not a remnant: {reason}.", "  ") if reason else []


def _reaping_lines(report: Document, verbose: bool) -> list[str]:
    clusters = report["clusters"]
    lines = aligned([("CLUSTER", "ACTION", "REASON"), *map(_reaping_row, clusters)]) if clusters else []
    lines += _gaps(report)
    for teardown in (cluster["report"] for cluster in clusters if cluster.get("report")):
        own = [warning for warning in teardown["warnings"] if warning not in report["warnings"]]
        lines += ["", *report_lines({**teardown, "warnings": own}, verbose)]
    return lines


def _gaps(report: Document) -> list[str]:
    strays = some(map(_label, report["unattributed"]), 10)
    return [*[f"Of no known cluster: {strays}"] * bool(strays), *map(not_checked, report["not_checked"])]


def fleet_failure(report: Document, after_summary: bool = False) -> str:
    """Why the run is incomplete, or an empty string."""
    if listing_failures := report["not_checked"]:
        kinds = ",".join(dict.fromkeys(failure["kind"] for failure in listing_failures))
        return printable(
            f"Could not list {kinds} ({listing_failures[0]['reason']}), so clusters may be missing or shown wrongly. "
            f"Run again when that works, or set skip_kinds={kinds} to go on without checking them."
        )
    stuck = [cluster for cluster in report["clusters"] if cluster.get("action") in ("incomplete", "refused")]
    if not stuck:
        return ""
    why = "The summary above says why." if after_summary else stuck[0]["reason"]
    return printable(f"Not every cluster can be reaped: {some(each['key'] for each in stuck)}. {why}")


def fleet_diff(report: Document) -> dict[str, str]:
    lines = [(printable(cluster["key"]) + "\n", cluster["action"]) for cluster in report["clusters"]]
    return {
        "before": "".join(line for line, _ in lines),
        "after": "".join(line for line, action in lines if action not in ("reaped", "due")),
    }


def _label(resource: Document) -> str:
    return f"{resource['kind']} {resource['name']}"


def _reaping_row(cluster: Document) -> Sequence[str]:
    explained = cluster["action"] == "incomplete" and cluster["report"] and cluster["report"]["causes"]
    return cluster["key"], cluster["action"], "see below" if explained else cluster["reason"]


def _listing_row(cluster: Document) -> Sequence[str]:
    holds = (str(cluster["holds"][name]) for name in ("servers", "cores", "addresses", "gigabytes"))
    identity = (cluster["key"], cluster["project"] or "-", cluster["maker"], cluster["state"])
    return (*identity, age_of(cluster), *holds, cluster["expires_at"] or "-")
