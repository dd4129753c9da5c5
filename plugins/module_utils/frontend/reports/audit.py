"""Completes a report's `run` record with what Ansible knows: the options, the version and who started the run."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any

from ...core.durations import timestamp
from ...core.rows import Document
from ...core.text import clean
from .caller import Caller

# As in galaxy.yml, which a module cannot read.
VERSION = "1.0.0"


class AuditRecord:
    def __init__(self, caller: Caller, change_reference: object = "", options: Mapping[str, Any] | None = None) -> None:
        self._started_at = _now()
        self._own = {
            "version": VERSION,
            "local_user": caller.local_user,
            "awx": caller.awx,
            "change_reference": clean(change_reference),
            "options": dict(options or {}),
        }

    def added_to(self, report: Document) -> dict[str, Any]:
        """A run that never logged in has no user, and its times are by this machine's clock."""
        teardowns = (cluster["report"]["run"] for cluster in report.get("clusters", ()) if cluster.get("report"))
        first: Document = next(teardowns, {})
        run = {
            "started_at": self._started_at,
            "ended_at": None if report.get("interrupted") else _now(),
            "user": first.get("user", ""),
            "project_name": first.get("project_name", ""),
            "logins": first.get("logins", {}),
            "plan_checksum": "",
        }
        return {**report, "run": {**run, **report.get("run", {}), **self._own}}


def _now() -> str:
    return timestamp(datetime.now(timezone.utc))
