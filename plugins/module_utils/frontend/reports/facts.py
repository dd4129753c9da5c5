"""The facts at the top of a page: where, who, when, under which plan and with which options."""

from __future__ import annotations

from collections.abc import Iterator

from .markup import Markup, tag
from .parts import Document, words


def facts(report: Document, plan: Document | None = None) -> Markup:
    return tag("dl", ([tag("dt", name), tag("dd", value)] for name, value in _facts(report, plan or {}) if value))


def _facts(report: Document, plan: Document) -> Iterator[tuple[str, object]]:
    run: Document = report.get("run", {})
    yield "Made by", report.get("installer")
    for provider, place in report["places"].items():
        yield "Place", _place(provider, place, run.get("logins", {}).get(provider, {}))
    yield "Asked by" if report.get("check_mode") or report.get("preview") else "Run by", _who(run)
    yield "Change", run.get("change_reference")
    yield "Time", " to ".join(dict.fromkeys(filter(None, (run.get("started_at"), run.get("ended_at")))))
    if checksum := plan.get("checksum") or run.get("plan_checksum"):
        yield "Plan", tag("code", checksum)
    elif run and report.get("resources") and not report["check_mode"]:
        yield "Plan", "None: the run had no approved plan."
    yield "Plan expires", plan.get("expires_at")
    yield (
        "Options",
        [[tag("code", f"{name}={_text(value)}"), " "] for name, value in sorted(run.get("options", {}).items())],
    )
    yield "Version", run.get("version") and f"clusterops.teardown {run['version']}"


def _place(provider: str, place: Document, login: Document) -> list[object]:
    names = [login.get("cloud") or provider]
    names += [f"region {place['region']}"] if place.get("region") else []
    names += [f"project {login['project_name']}"] if login.get("project_name") else []
    exact = ", ".join(f"{words(part)} {text}" for part, text in place.items() if text and part != "region")
    return [", ".join(names), tag("small", exact)]


def _who(run: Document) -> str:
    person = run.get("local_user", "")
    if awx := run.get("awx"):
        launcher = awx["launched_by"] or (f"the schedule {awx['schedule']}" if awx["schedule"] else "AWX")
        workflow = f" of workflow job {awx['workflow_job_id']}" if awx["workflow_job_id"] else ""
        person = f"{launcher}, in AWX job {awx['job_id']}{workflow}"
    users = [f"{login['user']} on {provider}" for provider, login in run.get("logins", {}).items() if "user" in login]
    return ", ".join(filter(None, (person, f"logged in as {' and '.join(users)}" if users else "")))


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
