"""Keeps the files at report_path up to date from the start of a run, however the run ends.

They are written as the run goes, not from a signal handler, so they are also correct after SIGKILL.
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
from ...core.files import paths_in
from ...core.report import Report
from ...core.request import PURGE, TEARDOWN, Request
from ...core.text import clean, printable
from ...domain.run_files import RunFiles
from ...operations.fleet.listing import Fleet
from .audit import AuditRecord
from .caller import Caller
from .parts import Document
from .saving import save_report

OPTION = "report_path"
# Checkpoints are skipped while writing has taken more than FREE_SECONDS plus MOST_SHARE of the run's time.
FREE_SECONDS = 1.0
MOST_SHARE = 0.05


class ReportFile:
    """Without a report_path, no method does anything."""

    def __init__(
        self,
        options: Mapping[str, Any],
        check_mode: bool,
        of_fleet: bool = False,
        audit: AuditRecord | None = None,
        of_purge: bool = False,
    ) -> None:
        """Takes raw options, because it must also report a run whose options Ansible or Request.parse refused."""
        self._files, self._paths = RunFiles.parse(options), paths_in(options.get(OPTION))
        self._audit = audit or AuditRecord(Caller.of_module(), options.get("change_reference"))
        name, namespace, id = (clean(options.get(f"cluster_{part}")) for part in ("name", "namespace", "id"))
        self._cluster = Cluster(name, namespace, id)
        self._check_mode, self._of_fleet = check_mode, of_fleet
        self._operation = PURGE if of_purge else TEARDOWN
        self._lock = threading.Lock()
        self._began, self._spent = time.monotonic(), 0.0
        self._so_far: Document | None = None
        self._ended = False

    def begin(self) -> None:
        """Replaces the report of an earlier run with an empty one that says "interrupted"."""
        if self._paths:
            self._files.check_outputs(OPTION)
            self._save_or_refuse({**self._empty(), "interrupted": True})

    def checkpoint(self, so_far: Callable[[], Document]) -> None:
        """Saves the report so far. Only the first call, made before any change, raises if the write fails."""
        with self._lock:
            start = time.monotonic()
            if not self._paths or self._spent > FREE_SECONDS + MOST_SHARE * (start - self._began):
                return
            document = so_far()
            if self._so_far is None:
                self._save_or_refuse(document)
            else:
                self._save(document)
            self._so_far = document
            self._spent += time.monotonic() - start

    def end(self, report: Document, plan: Document | None = None) -> tuple[Document, str]:
        """Saves the final report. Returns it with its audit record, and why a file could not be written, if so."""
        self._ended = True
        report = self._audit.added_to(report)
        return report, self._save(report, plan)

    def fail(self, message: str) -> None:
        """Records the error of a run that has no final report. Never overwrites one of the run's input files."""
        if self._ended or not self._paths:
            return
        self._paths = [path for path in self._paths if self._may_write(path)]
        if self._so_far:
            self.end({**self._so_far, "warnings": [message, *self._so_far["warnings"]]})
        else:
            self.end({**self._empty(), "refused": message})

    def _may_write(self, path: str) -> bool:
        with suppress(Refusal, OSError):
            self._files.check_output(OPTION, path)
            return True
        return False

    def _save(self, document: Document, plan: Document | None = None) -> str:
        """Writes every file that it can, and says why one could not be written."""
        problem, document = "", self._audit.added_to(document)
        for path in self._paths:
            try:
                save_report(path, document, plan)
            except OSError as error:
                problem = f"{OPTION}: cannot write to {printable(path)}: {error.strerror}."
        return problem

    def _save_or_refuse(self, document: Document) -> None:
        if problem := self._save(document):
            raise Refusal(problem, "Choose another file's path.")

    def _empty(self) -> Document:
        if self._of_fleet:
            document = Fleet(Context.start(Request()), {}, (), ()).as_dict()
        else:
            document = Report(self._cluster, self._check_mode, False, (), operation=self._operation).as_dict()
        return {**document, "complete": False}
