# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a module and, if it runs on the controller, prints its progress while it works.

meta/runtime.yml routes every long-running module here. Ansible requires an action plugin to have the name of a module.
"""

from __future__ import annotations

import fcntl
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import IO, Any

from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.utils.display import Display

from ..module_utils.frontend.progress import PROGRESS_VARIABLE

POLL_SECONDS = 0.1


class ActionModule(NormalAction):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        with self._showing_progress() if self._is_local else nullcontext():
            result: dict[str, Any] = super().run(tmp, task_vars)
        return result

    @contextmanager
    def _showing_progress(self) -> Iterator[None]:
        with tempfile.NamedTemporaryFile(prefix="clusterops-progress-") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            environment = self._task.environment or []
            inherited = environment if isinstance(environment, list) else [environment]
            self._task.environment = [*inherited, {PROGRESS_VARIABLE: file.name}]
            ended = threading.Event()
            follower = threading.Thread(target=self._follow, args=(file, ended, os.getppid()), daemon=True)
            follower.start()
            try:
                yield
            finally:
                ended.set()
                follower.join()
                self._task.environment = environment

    @property
    def _is_local(self) -> bool:
        return self._connection.transport.rpartition(".")[2] == "local" and not self._task.async_val

    def _follow(self, file: IO[bytes], ended: threading.Event, playbook_pid: int) -> None:
        """Prints to stderr: Ansible does not flush stdout to a pipe, and other text there would break JSON output."""
        unfinished, last = b"", False
        while not last:
            last = ended.wait(POLL_SECONDS)
            if os.getppid() != playbook_pid:
                # ansible-playbook was killed but this worker survived. Releasing the lock tells the module to stop.
                fcntl.flock(file, fcntl.LOCK_UN)
                return
            *lines, unfinished = (unfinished + file.read()).split(b"\n")
            for line in lines if not self._task.no_log else ():
                Display().display(f"  {line.decode(errors='replace')}", stderr=True)
