"""Stops writes in check mode and after the playbook was stopped. Every client calls `allow` before it writes."""

from __future__ import annotations

from collections.abc import Callable

from .errors import WriteRefused


class WriteGuard:
    def __init__(self, check_mode: bool, abandoned: Callable[[], bool] = lambda: False) -> None:
        self.check_mode = check_mode
        # True once the playbook that started this run has been stopped.
        self.abandoned = abandoned

    def allow(self, write: str) -> None:
        if self.check_mode:
            raise WriteRefused(f"check mode refuses to send {write}")
        if self.abandoned():
            raise WriteRefused(f"the playbook was stopped, so {write} was not sent")
