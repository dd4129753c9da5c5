# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a module on the controller and shows its progress. meta/runtime.yml names the modules that use it."""

from __future__ import annotations

import fcntl
import os
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.plugins.loader import module_loader
from ansible.utils.display import Display

from ..module_utils.frontend.progress import PROGRESS_VARIABLE

POLL_SECONDS = 0.1
PLUGINS = Path(__file__).parents[1]


class ActionModule(NormalAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        if not self._is_local:
            return super().run(tmp, task_vars)
        with tempfile.NamedTemporaryFile(prefix="clusterops-progress-") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            environment = self._task.environment or []
            inherited = environment if isinstance(environment, list) else [environment]
            self._task.environment = [*inherited, {PROGRESS_VARIABLE: file.name, **self._in_place()}]
            ended = threading.Event()
            follower = threading.Thread(target=self._follow, args=(file, ended, os.getppid()), daemon=True)
            follower.start()
            try:
                return super().run(tmp, task_vars)
            finally:
                ended.set()
                follower.join()
                self._task.environment = environment

    @property
    def _is_local(self) -> bool:
        return self._connection.transport.rpartition(".")[2] == "local" and not self._task.async_val

    def _in_place(self) -> dict[str, str]:
        """The stand-in's environment. Another user may not be able to read the collection."""
        if self._connection.become or not self._is_local:
            return {}
        return {"CLUSTEROPS_COLLECTIONS": str(PLUGINS.parents[3]), "CLUSTEROPS_MODULE": self._task.action}

    def _execute_module(self, **arguments: Any) -> dict[str, Any]:
        if self._in_place():
            module_loader.add_directory(str(PLUGINS / "plugin_utils/in_place"))
            arguments["module_name"] = "ansible.legacy.clusterops_in_place"
        return super()._execute_module(**arguments)

    def _follow(self, file: IO[bytes], ended: threading.Event, playbook_pid: int) -> None:
        """On standard error: Ansible does not flush standard output to a pipe, and a JSON callback needs it whole."""
        unfinished, last = b"", False
        while not last:
            last = ended.wait(POLL_SECONDS)
            if os.getppid() != playbook_pid:
                # The playbook was killed and this worker lives on: the free lock tells the module to stop.
                fcntl.flock(file, fcntl.LOCK_UN)
                return
            *lines, unfinished = (unfinished + file.read()).split(b"\n")
            for line in lines if not self._task.no_log else ():
                Display().display(f"  {line.decode(errors='replace')}", stderr=True)
