# Copyright (c) The clusterops.teardown maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: task_files
short_description: The files of tasks that a variable names
version_added: 1.1.0
description:
  - The role C(create) uses it to check C(before_remove_tasks) before the first change.
  - It fails on a file that is missing, is not YAML, or holds no tasks.
  - A relative path starts in the directory where Ansible was started.
author:
  - The clusterops.teardown maintainers (!UNKNOWN)
options:
  _terms:
    description: Paths, as a list or separated by commas.
    type: list
    elements: raw
    required: true
  variable:
    description: The variable's name, for messages.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Run the user's tasks
  ansible.builtin.include_tasks: "{{ item }}"
  loop: "{{ query('clusterops.teardown.task_files', before_remove_tasks, variable='before_remove_tasks') }}"
"""

RETURN = r"""
_raw:
  description: The absolute path of each file.
  type: list
  elements: str
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.lookup import LookupBase

from ..module_utils.core.errors import Refusal
from ..module_utils.core.files import path_of
from ..module_utils.core.text import items, printable


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[str]:
        self.set_options(direct=kwargs)
        paths = [path_of(entry).resolve() for term in terms for entry in items(term)]
        for path in paths:
            if problem := self._problem(path):
                cause = printable(f"{self.get_option('variable')} names {path}, which {problem}.")
                raise AnsibleError(str(Refusal(cause, "Give the path of a file of tasks.")))
        return [str(path) for path in paths]

    def _problem(self, path: Path) -> str:
        if not path.is_file():
            return "is not a file"
        try:
            tasks = (self._loader or DataLoader()).load_from_file(str(path))
        except AnsibleError as error:
            return f"cannot be read ({str(error).splitlines()[0].rstrip('.')})"
        if not tasks or not isinstance(tasks, list) or not all(isinstance(task, Mapping) for task in tasks):
            return "holds no list of tasks"
        if any("hosts" in task or any(str(key).endswith("import_playbook") for key in task) for task in tasks):
            return "is a playbook"
        return ""
