"""Writes progress lines to a file. The action plugin prints them, and keeps the file locked while it runs."""

from __future__ import annotations

import fcntl
import os
from contextlib import suppress

from ..core.text import printable

PROGRESS_VARIABLE = "CLUSTEROPS_PROGRESS_FILE"


class Progress:
    def __init__(self) -> None:
        try:
            self._file: int | None = os.open(os.environ[PROGRESS_VARIABLE], os.O_WRONLY | os.O_APPEND)
        except (KeyError, OSError):
            self._file = None  # the module runs on another host, or without the action plugin
        self.secrets: list[str] = []

    def say(self, line: str) -> None:
        if self._file is not None:
            for secret in self.secrets:
                line = line.replace(secret, "********")
            with suppress(OSError):  # a full disk must not stop a teardown halfway
                os.write(self._file, printable(line).encode() + b"\n")

    def abandoned(self) -> bool:
        """Whether the playbook has ended or been killed. Either releases the action plugin's lock."""
        if self._file is None:
            return False
        try:
            fcntl.flock(self._file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:
            return False
        return True
