"""The part of a report's `run` record that the logins and the cloud's clock give."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from ..core.discovery.provider import Provider
from ..core.durations import timestamp
from ..core.request import Request


class RunRecorder:
    def __init__(self, request: Request, plan_checksum: str) -> None:
        self._request, self._plan_checksum = request, plan_checksum
        self._began = time.monotonic()

    def record(self, providers: Sequence[Provider], ended: bool) -> dict[str, Any]:
        logins = {
            each.name: {field: str(name) for field, name in each.login_names().items() if name} for each in providers
        }
        now = self._request.now
        return {
            # Counted back from now, because the cloud's clock is unknown until the login.
            "started_at": timestamp(now - timedelta(seconds=time.monotonic() - self._began)),
            "ended_at": timestamp(now) if ended else None,
            **{
                field: next((login[field] for login in logins.values() if login.get(field)), "")
                for field in ("user", "project_name")
            },
            "logins": logins,
            "plan_checksum": self._plan_checksum,
        }
