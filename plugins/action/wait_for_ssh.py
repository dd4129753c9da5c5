# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Waits until a node accepts an SSH login. The module of this name documents it."""

from __future__ import annotations

import time
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase

from ..module_utils.core.text import printable
from ..modules.wait_for_ssh import argument_spec

PAUSE_SECONDS = 3
# What ssh says of a fault on the controller, which waiting cannot end.
_LOCAL_FAULTS = (
    "ControlPath too long",
    "too long for Unix domain socket",
    "Bad configuration option",
    "bad permissions",
)
_LOGIN = "Set ssh_user to the image's login user. With keypair or ssh_public_key, also set ssh_private_key_path."
_ROUTE = (
    "Check that allowed_cidrs has the address that this machine connects from. If this machine cannot reach "
    "the node's network, set bastion_enabled to true. For a slow image, raise wait_for_ssh_timeout."
)


class ActionModule(ActionBase):
    TRANSFERS_FILES = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, options = self.validate_argument_spec(argument_spec())
        variables = task_vars or {}
        node = f"{variables['inventory_hostname']} ({self._templar.template(variables.get('ansible_host', ''))})"
        if self._connection.transport.rpartition(".")[2] == "local":
            cause = f"ansible_connection is local for {node}, so converge would run on this machine."
            return {"failed": True, "msg": f"{cause} Set it only for localhost, or set wait_for_ssh to false."}
        deadline = time.monotonic() + options["timeout"]
        while problem := self._problem():
            if any(text in problem for text in _LOCAL_FAULTS):
                return {"failed": True, "msg": printable(f"ssh cannot log in to {node} from this machine: {problem}.")}
            if time.monotonic() + PAUSE_SECONDS > deadline:
                fix = _LOGIN if "Permission denied" in problem or "login as" in problem else _ROUTE
                cause = f"{node} did not accept an SSH login within {options['timeout']} seconds: {problem}."
                return {"failed": True, "msg": printable(f"{cause} {fix}")}
            time.sleep(PAUSE_SECONDS)
        return {"changed": False}

    def _problem(self) -> str:
        """Runs a shell's builtin, and no module, because the image may have no Python until prepare.yml has run."""
        try:
            status, output, errors = self._connection.exec_command("exit 0", sudoable=False)
        except AnsibleConnectionFailure as failure:
            text = str(failure).removeprefix("Failed to connect to the host via ssh:")
        else:
            if not status:
                return ""
            text = f"{(output + errors).decode(errors='replace')} (exit status {status})"
        # With -vvv, ssh's own debug lines come first.
        lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("debug")]
        return " ".join(lines)[-400:].rstrip(".") or "ssh gave no reason"
