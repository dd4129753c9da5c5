"""Keeps the file at report_path up to date from the start of a run, however the run ends.

The file is written as the run goes, not from a signal handler, so it is also correct after SIGKILL.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ...core.cluster import Cluster
from ...core.discovery.provider import Context
from ...core.errors import Refusal
from ...core.report import Report
from ...core.request import Request
from ...core.text import clean, printable
from ...domain.run_files import RunFiles
from ...operations.fleet.listing import Fleet
from .parts import Document
from .saving import save_report

OPTION = "report_path"
# Checkpoints are skipped while writing has taken more than FREE_SECONDS plus MOST_SHARE of the run's time.
FREE_SECONDS = 1.0
MOST_SHARE = 0.05


class ReportFile:
    """Without a report_path, no method does anything."""

    def __init__(self, options: Mapping[str, Any], check_mode: bool, of_fleet: bool = False) -> None:
        """Takes raw options, because it must also report a run whose options Ansible or Request.parse refused."""
        self._files, self._path = RunFiles.parse(options), clean(options.get(OPTION))
        name, namespace, id = (clean(options.get(f"cluster_{part}")) for part in ("name", "namespace", "id"))
        self._cluster = Cluster(name, namespace, id)
        self._check_mode, self._of_fleet = check_mode, of_fleet
        self._lock = threading.Lock()
        self._began, self._spent = time.monotonic(), 0.0
        self._so_far: Document | None = None
        self._ended = False

    def begin(self) -> None:
        """Replaces the report of an earlier run with an empty one that says "interrupted"."""
        if self._path:
            self._files.check_outputs(OPTION)
            self._save_or_refuse({**self._empty(), "interrupted": True})

    def checkpoint(self, so_far: Callable[[], Document]) -> None:
        """Saves the report so far. Only the first call, made before any change, raises if the write fails."""
        with self._lock:
            start = time.monotonic()
            if not self._path or self._spent > FREE_SECONDS + MOST_SHARE * (start - self._began):
                return
            document = so_far()
            if self._so_far is None:
                self._save_or_refuse(document)
            else:
                with suppress(OSError):
                    save_report(self._path, document)
            self._so_far = document
            self._spent += time.monotonic() - start

    def end(self, report: Document, plan: Document | None = None) -> None:
        """Saves the final report. Raises OSError if it cannot be written."""
        self._ended = True
        if self._path:
            save_report(self._path, report, plan)

    def fail(self, message: str) -> None:
        """Records the error of a run that has no final report. Never overwrites one of the run's input files."""
        if self._ended or not self._path:
            return
        with suppress(Refusal, OSError):
            self._files.check_outputs(OPTION)
            if self._so_far:
                self.end({**self._so_far, "warnings": [message, *self._so_far["warnings"]]})
            else:
                self.end({**self._empty(), "refused": message})

    def _save_or_refuse(self, document: Document) -> None:
        try:
            save_report(self._path, document)
        except OSError as error:
            cause = f"{OPTION}: cannot write to {printable(self._path)}: {error.strerror}."
            raise Refusal(cause, "Choose another file's path.") from None

    def _empty(self) -> Document:
        if self._of_fleet:
            document = Fleet(Context.start(Request()), {}, (), ()).as_dict()
        else:
            document = Report(self._cluster, self._check_mode, False, ()).as_dict()
        return {**document, "complete": False}
