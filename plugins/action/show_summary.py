# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Prints a summary on the controller, and can ask for a confirmation. The module of this name documents it."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleActionFail, AnsiblePromptInterrupt, AnsiblePromptNoninteractive
from ansible.plugins.action import ActionBase

from ..module_utils.core.errors import Refusal
from ..module_utils.core.text import clean, printable
from ..modules.show_summary import argument_spec
from ..plugin_utils.run_folder import locked
from ..plugin_utils.terminal import ask, show

_NO_TERMINAL = Refusal(
    "teardown_confirm is true, but there is no terminal at which to ask.",
    "Run it at a terminal. Or preview with --check and plan_path, then run with approved_plan and no teardown_confirm.",
)


class _Failure(AnsibleActionFail):
    """Fails with one line. From 2.19 on, Ansible would add this task's source and push the plan off the screen."""

    @property
    def omit_exception_key(self) -> bool:
        return True


class ActionModule(ActionBase):
    TRANSFERS_FILES = False
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, options = self.validate_argument_spec(argument_spec())
        failure = options["failure"]
        # One host at a time, so that a question stands right under the plan that it is about.
        with locked("terminal"):
            if options["summary"] and not self._task.no_log:
                show([*options["summary"], ""])
            if options["confirm"] and not failure:
                failure = self._objection(options["confirm"], task_vars or {})
        if failure and options["summary"]:
            raise _Failure(failure)
        if failure:
            return {"failed": True, "msg": failure}
        # The override keeps -v from printing the summary again, as JSON.
        return {"changed": False, "summary": options["summary"], "_ansible_verbose_override": True}

    def _objection(self, name: str, variables: dict[str, Any]) -> str:
        # AWX and ansible-runner give a job a pseudo-terminal at which nobody types.
        if "awx_job_id" in variables or "AWX_ISOLATED_DATA_DIR" in os.environ:
            return str(_NO_TERMINAL)
        if self._task.no_log:
            return str(
                Refusal(
                    "teardown_confirm cannot show the plan, because no_log is set.", "Unset no_log or teardown_confirm."
                )
            )
        try:
            typed = ask(printable(f"To apply this plan, type the cluster's name ({name}):"))
        except AnsiblePromptNoninteractive:
            return str(_NO_TERMINAL)
        except AnsiblePromptInterrupt:
            typed = b""
        if clean(typed.decode(errors="replace")) == name:
            return ""
        return printable(str(Refusal(f"The plan was not confirmed: you did not type {name}.", "Run again to retry.")))
