# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a module, tells it who started the run, and prints its progress if it runs on the controller.

meta/runtime.yml routes every long-running module here. Ansible requires an action plugin to have the name of a module.
"""

from __future__ import annotations

import fcntl
import json
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import IO, Any

from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.utils.display import Display

from ..module_utils.core.errors import Refusal
from ..module_utils.core.text import clean
from ..module_utils.domain.magnum.previewed import PREVIEWED
from ..module_utils.frontend.progress import PROGRESS_VARIABLE
from ..module_utils.frontend.reports.caller import CALLER_VARIABLE, Caller
from ..plugin_utils.awx_variables import retyped_variables
from ..plugin_utils.output_owners import claim_outputs, report_key
from ..plugin_utils.run_folder import locked

POLL_SECONDS = 0.1
# From -vvv on, Ansible shows a module's whole result even when a role prints its summary.
MODULE_VERBOSITY = 3
# These write a report only with state=absent.
_WITH_STATE = ("cluster_addon", "dns_cluster_records", "magnum_cluster")


class ActionModule(NormalAction):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = task_vars or {}
        if "awx_job_id" in variables:
            variables = {**variables, **retyped_variables(self._loader)}
        caller, host = Caller.of_task(variables), str(variables.get("inventory_hostname"))
        try:
            self._claim_outputs(host)
        except Refusal as refusal:
            return {"failed": True, "msg": str(refusal)}
        if self._task.check_mode:
            with locked(PREVIEWED) as file:
                caller = caller._replace(previewed_templates=[json.loads(line) for line in file])
        progress = self._showing_progress() if self._is_local else nullcontext()
        with self._with_environment({CALLER_VARIABLE: caller.encoded()}), progress:
            result: dict[str, Any] = super().run(tmp, task_vars)
        if previewed := result.pop(PREVIEWED, None):
            with locked(PREVIEWED) as file:
                file.writelines(json.dumps(entry) + "\n" for entry in previewed)
        if "report" in result:
            result["report_key"] = report_key(self._task.args, host)
        if caller.summary_follows and Display().verbosity < MODULE_VERBOSITY:
            result["_ansible_verbose_override"] = True  # or -v would print the whole report as JSON too
        return result

    def _claim_outputs(self, host: str) -> None:
        options = self._task.args
        if self._task.action.rpartition(".")[2] in _WITH_STATE and clean(options.get("state")).lower() != "absent":
            return
        on_controller = self._connection.transport.rpartition(".")[2] == "local"
        claim_outputs(options, host, self._task.check_mode, "" if on_controller else self._task.delegate_to or host)

    @contextmanager
    def _with_environment(self, more: dict[str, str]) -> Iterator[None]:
        environment = self._task.environment or []
        self._task.environment = [*(environment if isinstance(environment, list) else [environment]), more]
        try:
            yield
        finally:
            self._task.environment = environment

    @contextmanager
    def _showing_progress(self) -> Iterator[None]:
        with tempfile.NamedTemporaryFile(prefix="clusterops-progress-") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            ended = threading.Event()
            follower = threading.Thread(target=self._follow, args=(file, ended, os.getppid()), daemon=True)
            follower.start()
            try:
                with self._with_environment({PROGRESS_VARIABLE: file.name}):
                    yield
            finally:
                ended.set()
                follower.join()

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
